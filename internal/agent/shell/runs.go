package shell

import (
	"path"
	"slices"
	"strings"

	"annals/internal/text"
)

// Programs returns the words of a line that name something to run: each command's program, and the script
// that an interpreter is given. A path is given from the folder that the line starts in.
func Programs(line string) (names []string) {
	commands, _ := Commands(line) // what comes before a fault still runs
	for _, c := range commands {
		if strings.Contains(c.Program, "/") {
			names = append(names, from(c.Dir, c.Program))
		} else if c.Name != "" {
			names = append(names, c.Program)
		}
		operands := c.args.operands("")
		launcher := text.Among(c.Name, "go deno bun uv npx")
		interpreter := text.Among(strings.TrimRight(c.Name, "0123456789."), "sh bash zsh dash source python node ruby perl php pwsh tsx")
		if launcher && len(operands) > 1 && text.Among(operands[0].text, "run tsx ts-node") {
			names = append(names, from(c.Dir, operands[1].text))
		} else if interpreter && len(operands) > 0 && c.args.index("-m") < 0 {
			names = append(names, from(c.Dir, operands[0].text))
		}
	}
	return names
}

// Words returns the programs and arguments of a line, without their quotes, as paths from the folder that it starts in.
func Words(line string) (words []string) {
	commands, _ := Commands(line) // what comes before a fault still runs
	for _, c := range commands {
		if c.Name != "" {
			words = append(words, from(c.Dir, c.Program))
		}
		for _, arg := range c.Args {
			words = append(words, from(c.Dir, arg))
		}
	}
	return words
}

func from(dir, name string) string {
	if dir == "" || path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

// Pipelines cuts a line where one pipeline ends and the next begins. In doubt it leaves the line whole.
func Pipelines(line string) (pipelines []string) {
	s, ok := parse(line, 0)
	if !ok || hasDocument(s.parts) {
		return []string{line}
	}
	parts := simpleParts(s.parts)
	for len(parts) > 0 {
		last := max(slices.IndexFunc(parts, func(p part) bool { return p.then != "|" }), 0)
		pipelines = append(pipelines, line[parts[0].start:parts[last].end])
		parts = parts[last+1:]
	}
	return pipelines
}

// WithoutProse returns a line less what only speaks of commands: comments, and the
// phrases and documents that it prints, searches for, commits or records. In doubt it leaves the line whole.
func WithoutProse(line string) string {
	s, ok := parse(line, 0)
	if !ok || runsItsProse(simpleParts(s.parts)) {
		return line
	}
	var out strings.Builder
	for i, p := range s.parts {
		at := p.start
		for _, w := range phrases(p) {
			out.WriteString(line[at:max(at, w.start)] + `""`)
			at = w.start + len(w.raw)
		}
		out.WriteString(line[at:max(at, p.end)])
		if i < len(s.parts)-1 {
			out.WriteString(" " + p.then + " ")
		}
	}
	return strings.ReplaceAll(out.String(), "\\\n", "")
}

// runsItsProse reports whether text that one of parts prints or is given may be run.
func runsItsProse(parts []part) bool {
	for i, p := range parts {
		c := p.unwrap()
		piped := i > 0 && parts[i-1].then == "|"
		if piped && text.Among(c.name, "sh bash zsh dash xargs eval") {
			return true
		}
		if p.document && !c.takesProse() {
			return true
		}
	}
	return false
}

// phrases returns the words in a part that are only prose.
func phrases(in part) (found []word) {
	for _, p := range simpleParts([]part{in}) {
		c := p.unwrap()
		for _, w := range c.args {
			quoted := w.kind == literal || strings.HasPrefix(w.raw, `"$(cat <<'`)
			if c.takesProse() && quoted && strings.ContainsAny(w.raw, " \n") {
				found = append(found, w)
			}
		}
	}
	return found
}

// takesProse reports whether c never runs the text that it is given.
func (c command) takesProse() bool {
	if c.name == "git" {
		return text.Among(c.args.at(0), "commit log grep tag notes")
	}
	return text.Among(c.name, "echo printf cat grep egrep rg annals gh tee")
}
