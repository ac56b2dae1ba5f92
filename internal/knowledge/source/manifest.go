package source

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"

	"annals/internal/text"
)

// manifestReader returns what reads a manifest of some name, or nil if it is none.
func manifestReader(file string) func(*builder) error {
	dir, name := path.Split(strings.ToLower(file))
	switch {
	case name == "go.mod":
		return (*builder).goMod
	case text.Among(name, "package.json composer.json"):
		return (*builder).packageJSON
	case text.Among(name, "pyproject.toml cargo.toml pipfile"):
		return (*builder).projectTOML
	case name == "pom.xml":
		return (*builder).pom
	case name == "gemfile":
		return (*builder).gemfile
	case hasPrefix(name, "docker-compose", "compose.") && hasSuffix(name, ".yml", ".yaml"):
		return (*builder).compose
	case strings.Contains(name, "requirements") || strings.HasSuffix(dir, "requirements/"):
		if hasSuffix(name, ".txt", ".in") {
			return (*builder).pipRequirements
		}
	}
	return nil
}

// fact adds a field whose evidence is the source text [from, to).
func (b *builder) fact(key, text string, from, to int) {
	b.field(key)
	b.words.replace(text, from, to)
	b.flush()
}

// lineFact adds a field whose evidence is line i, from 0.
func (b *builder) lineFact(key, text string, i int) {
	b.fact(key, text, b.starts[i]+margin(b.lines[i]), b.starts[i]+len(strings.TrimRight(b.lines[i], " \t")))
}

func (b *builder) goMod() error {
	group := ""
	for i, line := range b.lines {
		code, comment, _ := strings.Cut(line, "//")
		words := strings.Fields(group + " " + strings.ReplaceAll(code, `"`, ""))
		switch {
		case len(words) < 2:
		case words[1] == "(":
			group = words[0]
		case words[1] == ")":
			group = ""
		case words[0] == "module":
			b.lineFact("name", words[1], i)
		case words[0] == "go":
			b.lineFact("runtime", "go "+words[1], i)
		case words[0] == "require" && !strings.Contains(comment, "indirect"):
			b.lineFact("dependency", words[1], i)
		}
	}
	return nil
}

func (b *builder) packageJSON() error {
	if !json.Valid([]byte(b.text)) {
		return errors.New("it is not JSON")
	}
	members(b.text, 0, func(key, value string, from, to int) {
		if key == "name" || key == "description" {
			b.fact(key, jsonString(value), from, to)
		}
		members(value, to-len(value), func(name, version string, from, to int) {
			switch {
			case key == "engines", key == "require" && name == "php":
				b.fact("runtime", name+" "+jsonString(version), from, to)
			case text.Among(key, "dependencies peerDependencies require"):
				b.fact("dependency", name, from, to)
			}
		})
	})
	return nil
}

// members visits those of a JSON object that stands at an offset of the source, each with its bounds there.
func members(object string, offset int, visit func(key, value string, from, to int)) {
	decoder := json.NewDecoder(strings.NewReader(object))
	if t, err := decoder.Token(); err != nil || t != json.Delim('{') {
		return
	}
	for decoder.More() {
		from := int(decoder.InputOffset())
		t, err := decoder.Token()
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return
		}
		key, _ := t.(string)
		visit(key, string(value), offset+from+span(object[from:], ", \t\n"), offset+int(decoder.InputOffset()))
	}
}

func jsonString(value string) (s string) {
	if json.Unmarshal([]byte(value), &s) != nil {
		return ""
	}
	return s
}

func (b *builder) projectTOML() error {
	var p unstable.Parser
	p.Reset([]byte(b.text))
	var table []string
	for p.NextExpression() {
		e := p.Expression()
		var keys []string
		from := 0
		for it := e.Key(); it.Next(); {
			keys = append(keys, string(it.Node().Data))
			from = int(it.Node().Raw.Offset)
		}
		if e.Kind == unstable.KeyValue {
			b.tomlValue(slices.Concat(table, keys), len(table), e.Value(), from)
			continue
		}
		table = keys
		if len(keys) == 2 && keys[0] == "dependencies" {
			b.lineFact("dependency", keys[1], b.lineAt(from)-1)
		}
	}
	return p.Error()
}

// tomlValue reads a value whose key stands at an offset. The first depth parts of the key name its table.
func (b *builder) tomlValue(keys []string, depth int, value *unstable.Node, from int) {
	line := b.lineAt(from) - 1
	given, to := "", from
	if value.Kind == unstable.String {
		given = string(value.Data)
		to = int(value.Raw.Offset + value.Raw.Length)
	}
	switch key := strings.Join(keys, "."); {
	case text.Among(key, "project.name package.name tool.poetry.name project.description package.description tool.poetry.description"):
		b.fact(keys[len(keys)-1], given, from, to)
	case text.Among(key, "project.requires-python tool.poetry.dependencies.python requires.python_version"):
		b.lineFact("runtime", "python "+given, line)
	case key == "package.rust-version" && given != "":
		b.lineFact("runtime", "rust "+given, line)
	case key == "project.dependencies":
		for it := value.Children(); it.Next(); {
			if n := it.Node(); n.Kind == unstable.String {
				b.fact("dependency", pipName(string(n.Data)), int(n.Raw.Offset), int(n.Raw.Offset+n.Raw.Length))
			}
		}
	case text.Among(strings.Join(keys[:depth], "."), "dependencies workspace.dependencies tool.poetry.dependencies packages"):
		b.lineFact("dependency", keys[depth], line)
	}
}

func (b *builder) pom() error {
	decoder := xml.NewDecoder(strings.NewReader(b.text))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	decoder.Entity = xml.HTMLEntity
	var open []string
	var text string
	var from int
	for len(open) < maxNesting {
		before := int(decoder.InputOffset())
		t, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		switch t := t.(type) {
		case xml.StartElement:
			open = append(open, t.Name.Local)
			text, from = "", before
		case xml.CharData:
			text = string(t)
		case xml.EndElement:
			b.pomValue(strings.Join(open[1:], "/"), strings.TrimSpace(text), from, int(decoder.InputOffset()))
			open = open[:len(open)-1]
		}
	}
	return nil
}

func (b *builder) pomValue(element, text string, from, to int) {
	switch element {
	case "artifactId":
		b.fact("name", text, from, to)
	case "description":
		b.fact("description", text, from, to)
	case "properties/java.version", "properties/maven.compiler.release", "properties/maven.compiler.source":
		if !strings.HasPrefix(text, "$") {
			b.fact("runtime", "java "+text, from, to)
		}
	case "dependencies/dependency/artifactId":
		// Its scope may stand before or after it.
		before := b.text[max(0, from-reach):from]
		after, _, _ := strings.Cut(b.text[from:min(len(b.text), from+reach)], "</dependency>")
		if !strings.Contains(before[strings.LastIndex(before, "<dependency>")+1:]+after, "<scope>test<") {
			b.fact("dependency", text, from, to)
		}
	}
}

func (b *builder) gemfile() error {
	for i, line := range b.lines {
		// What is indented is in a group, for tests or development.
		words := strings.FieldsFunc(line, func(r rune) bool { return r == '"' || r == '\'' })
		switch {
		case len(words) < 2 || strings.Contains(line, "group:"):
		case words[0] == "gem ":
			b.lineFact("dependency", words[1], i)
		case words[0] == "ruby ":
			b.lineFact("runtime", "ruby "+words[1], i)
		}
	}
	return nil
}

// compose gives each service, and the image that it runs as a dependency.
func (b *builder) compose() error {
	var file struct{ Services yaml.Node }
	if err := yaml.Unmarshal([]byte(b.text), &file); err != nil {
		return err
	}
	for name, service := range yamlPairs(&file.Services) {
		b.yamlFact("service", name.Value, name)
		for key, value := range yamlPairs(service) {
			image, _, _ := strings.Cut(value.Value, "@")
			dir, name := path.Split(image)
			name, _, _ = strings.Cut(name, ":")
			if key.Value == "image" && !strings.Contains(dir+name, "$") {
				b.yamlFact("dependency", dir+name, key)
			}
		}
	}
	return nil
}

// yamlFact adds a field whose evidence is a node's line. YAML also ends lines at characters that we do not.
func (b *builder) yamlFact(key, text string, at *yaml.Node) {
	b.lineFact(key, text, min(at.Line, len(b.lines))-1)
}

// yamlPairs yields a mapping's keys and values, and nothing for any other node.
func yamlPairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if mapping.Kind != yaml.MappingNode || !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func (b *builder) pipRequirements() error {
	for i, line := range b.lines {
		name := pipName(line)
		if name == "" {
			continue
		}
		// A compiled file says under each package what needs it: an input file, if it is direct.
		notes := b.between(i+1, b.until(i+1, func(s string) bool { return margin(s) == 0 }))
		if !strings.Contains(notes, "# via") || contains(notes, "-r ", "pyproject.toml") {
			b.lineFact("dependency", name, i)
		}
	}
	return nil
}

// pipName returns the package that a line of pip's syntax requires, or "".
func pipName(s string) string {
	n := 0
	for isAlnum(byteAt(s, n)) {
		n++
		n += span(s[n:], "._-")
	}
	if rest := strings.TrimSpace(s[n:]); rest != "" && !hasPrefix(rest, "=", "<", ">", "~=", "!=", "[", ";", "@", "#", "(") {
		return ""
	}
	return s[:n]
}

// isProse reports whether a file that is named like pip's requirements holds people's.
func isProse(s string) bool {
	balance := 0
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		if pipName(line) != "" && !endsSentence(line) {
			balance--
		} else if !hasPrefix(line, "#", "--") && strings.Count(line, " ") >= 3 {
			balance += 2
		}
	}
	return balance > 0
}
