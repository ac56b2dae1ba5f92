package outdated

import (
	"encoding/json"
	"iter"
	"path"
	"slices"
	"strings"

	"annals/internal/code"
)

// spellings returns the ways in which code may write a name.
func (n name) spellings() []string { return append(n.literals(), n.fields()...) }

// literals returns the ways in which code may spell a name out.
func (n name) literals() []string {
	// A program may put its name before "LOG_LEVEL" when it runs.
	if _, rest, _ := strings.Cut(n.text, "_"); n.kind == Variable && strings.Contains(rest, "_") {
		return []string{n.text, `"` + rest + `"`, `"_` + rest + `"`}
	}
	if n.kind != Flag {
		return []string{n.text}
	}
	all := []string{"--" + n.text, `"` + n.text + `"`, "'" + n.text + "'"}
	if positive, negated := strings.CutPrefix(n.text, "no-"); negated {
		all = append(all, "--"+positive)
	}
	return all
}

// fields returns the names from which a library may make a flag, as --dry-run from dryRun.
func (n name) fields() []string {
	if n.kind != Flag {
		return nil
	}
	words := strings.FieldsFunc(n.text, func(r rune) bool { return r == '-' })
	if len(words) == 1 {
		return []string{n.text + ": bool", n.text + ": Option<", strings.ToUpper(n.text[:1]) + n.text[1:]}
	}
	snake := strings.Join(words, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	camel := strings.Join(words, "")
	return []string{snake, camel, strings.ToUpper(camel[:1]) + camel[1:]}
}

// finder picks, from many names, the few that a text may hold, in one pass over its words.
type finder struct {
	byWord map[string][]name // by the longest word of each spelling
	sought map[name]bool
}

func newFinder() *finder { return &finder{byWord: map[string][]name{}, sought: map[name]bool{}} }

func (f *finder) add(n name) {
	for _, spelling := range n.spellings() {
		longest := ""
		for word := range asciiWords(strings.TrimSuffix(strings.TrimSuffix(spelling, ": bool"), ": Option<")) {
			if len(word) > len(longest) {
				longest = word
			}
		}
		if !slices.Contains(f.byWord[longest], n) {
			f.byWord[longest] = append(f.byWord[longest], n)
		}
	}
	f.sought[n] = true
}

func (f *finder) remove(n name) { delete(f.sought, n) }

func (f *finder) isEmpty() bool { return len(f.sought) == 0 }

func (f *finder) candidates(s string) (found []name) {
	var met map[string]bool
	for word := range asciiWords(s) {
		names := f.byWord[word]
		if names == nil || met[word] {
			continue
		}
		if met == nil {
			met = map[string]bool{}
		}
		met[word] = true
		for _, n := range names {
			if f.sought[n] && n.isIn(s) {
				found = append(found, n)
			}
		}
	}
	return found
}

func (n name) isIn(s string) bool { return hasAnyWhole(s, n.spellings()) }

func hasAnyWhole(s string, spellings []string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool { return hasWhole(s, spelling) })
}

func asciiWords(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(s); i++ {
			if i < len(s) && isWordByte(s[i]) {
				continue
			}
			if i > start && !yield(s[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

// codeFile is one version of a file that is no document.
type codeFile struct {
	path, text string
	stripped   bool // of its comments
}

// has reports whether the file still has a name. A comment that mentions it does not count.
func (f *codeFile) has(n name) bool {
	if n.kind == Script {
		isNear := n.dir == "" || !strings.Contains(f.path, "/") || strings.HasPrefix(n.dir+"/", path.Dir(f.path)+"/")
		return isNear && slices.Contains(scriptsOf(f.path, f.text), n.text)
	}
	f.stripComments()
	if hasAnyWhole(f.text, n.literals()) {
		return true
	}
	return hasAnyWhole(f.text, n.fields()) && f.derivesFlags()
}

// derivesFlags reports whether the file uses a library that makes flags of fields or parameters.
// Elsewhere a dryRun is only a variable, which outlives the renaming of its flag.
func (f *codeFile) derivesFlags() bool {
	return hasAnyWhole(f.text, []string{
		"#[arg", "#[clap", "#[structopt", "#[argh", "clap", `help:"`, "typer", "tyro", "cyclopts", "import fire",
		"yargs", "meow", "citty", "@oclif", "ArgumentParser", "clikt",
	})
}

func (f *codeFile) stripComments() {
	syntax := code.SyntaxOf(f.path)
	if f.stripped || syntax == nil {
		return
	}
	var kept strings.Builder
	from := 0
	for l := range syntax.Lex(f.text) {
		if l.Kind == code.Comment {
			kept.WriteString(f.text[from:l.From])
			from = l.To
		}
	}
	f.text = kept.String() + f.text[from:]
	f.stripped = true
}

// defines returns the kind of thing that the file makes of a name, or "" if it only uses another project's.
func (f *codeFile) defines(n name) Kind {
	isOwn := !code.IsTest(f.path)
	if isExample(f.path) || !f.has(n) {
		return ""
	}
	mayBeOwnSymbol := isOwn || code.IsCompound(n.text)
	isSymbol := func() bool { return slices.Contains(code.Symbols(f.path, []byte(f.text)), n.text) }
	switch {
	case n.kind == Script:
		return Script
	case n.kind == Flag && isOwn && f.definesFlag(n):
		return Flag
	case n.kind == Variable && f.readsVariable(n.text):
		return Variable
	case n.kind != Flag && mayBeOwnSymbol && isSymbol():
		return Symbol
	}
	return ""
}

// readsVariable reports whether the file takes a variable from the environment, and is not a script that only keeps a value in it.
func (f *codeFile) readsVariable(variable string) bool {
	isShell := strings.HasSuffix(f.path, "sh")
	if isShell && hasWhole(f.text, variable+"=") && !hasWhole(f.text, "${"+variable+":") {
		return false
	}
	return strings.Contains(path.Base(f.path), ".env") || slices.ContainsFunc([]string{`"`, "'", "env.", "Env.", "$", "${"}, func(before string) bool {
		return hasWhole(f.text, before+variable)
	})
}

// definesFlag tells a flag that the program takes from one that it passes to another.
func (f *codeFile) definesFlag(n name) bool {
	marks := []string{
		"flag", "option(", "argument(", "var(", "varp(", "#[arg", "#[clap", "long", "case ", `" =>`, "== ", "includes(",
		"--" + n.text + ")", "--" + n.text + "=*",
	}
	previous := ""
	for line := range strings.Lines(f.text) {
		if n.isIn(line) {
			around := strings.ToLower(previous + line)
			if slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(around, mark) }) {
				return true
			}
		}
		previous = line
	}
	return false
}

// scriptsOf returns the scripts or targets that a file defines, if it is one that does.
func scriptsOf(file, content string) (names []string) {
	switch base := strings.ToLower(path.Base(file)); {
	case base == "package.json", base == "composer.json", base == "deno.json":
		var manifest struct{ Scripts, Tasks map[string]json.RawMessage }
		_ = json.Unmarshal([]byte(content), &manifest) // one that is broken defines none
		for _, scripts := range []map[string]json.RawMessage{manifest.Scripts, manifest.Tasks} {
			for name := range scripts {
				names = append(names, name)
			}
		}
	case strings.HasSuffix(base, "makefile"), strings.HasSuffix(base, "justfile"), strings.HasSuffix(base, ".mk"):
		for line := range strings.Lines(content) {
			targets, rest, found := strings.Cut(strings.TrimPrefix(line, "@"), ":")
			if found && targets != "" && isWordByte(targets[0]) && !strings.HasPrefix(rest, "=") {
				names = append(names, strings.Fields(targets)...)
			}
		}
	case strings.HasSuffix(base, "mise.toml"):
		for line := range strings.Lines(content) {
			if task, found := strings.CutPrefix(line, "[tasks."); found {
				names = append(names, strings.Trim(task, "\"']\r\n "))
			}
		}
	case strings.HasPrefix(base, "taskfile."):
		for line := range strings.Lines(content) {
			if task, found := strings.CutPrefix(line, "  "); found && task != "" && isWordByte(task[0]) {
				names = append(names, strings.TrimSuffix(strings.Fields(task)[0], ":"))
			}
		}
	}
	return names
}
