package shell

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// commands returns every simple command of a line, those that it substitutes or hands to a shell included.
func commands(line string, depth int) (all []command) {
	s, _ := parse(line, depth) // what was read before any fault is still part of it
	for _, p := range slices.Concat(s.parts, s.substituted) {
		c := p.unwrap()
		if inner, ok := c.line(); ok && depth < maxDepth {
			all = append(all, commands(inner, depth+1)...)
		} else if c.name != "" {
			i := len(p.words) - len(c.args) - 1
			c.program = p.words[i].text
			all = append(all, c)
		}
	}
	return all
}

// Programs returns the words of a line that name something to run: each command's program, and the script
// that an interpreter is given. A path is given from the folder that the line starts in.
func Programs(line string) (names []string) {
	for dir, c := range located(line) {
		if strings.Contains(c.program, "/") {
			c.program = from(dir, c.program)
		}
		names = append(names, c.program)
		operands := c.args.operands("")
		if among(c.name, "go deno bun uv npx") && len(operands) > 1 && among(operands[0].text, "run tsx ts-node") {
			names = append(names, from(dir, operands[1].text))
		} else if among(strings.TrimRight(c.name, "0123456789."), "sh bash zsh dash source python node ruby perl php pwsh tsx") && len(operands) > 0 && c.args.index("-m") < 0 {
			names = append(names, from(dir, operands[0].text))
		}
	}
	return names
}

// Words returns the programs and arguments of a line, without their quotes, as paths from the folder that it starts in.
func Words(line string) (words []string) {
	for dir, c := range located(line) {
		words = append(words, from(dir, c.program))
		for _, arg := range c.args {
			words = append(words, from(dir, arg.text))
		}
	}
	return words
}

// located yields each command of a line with the folder that it runs in, or "" for the first. A subshell's cd is taken to last.
func located(line string) iter.Seq2[string, command] {
	return func(yield func(string, command) bool) {
		dir := ""
		for _, c := range commands(line, 0) {
			if !yield(dir, c) {
				return
			}
			if operands := c.args.operands(""); c.name == "cd" && len(operands) == 1 {
				dir = from(dir, operands[0].text)
			}
		}
	}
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
	if !ok || slices.ContainsFunc(s.parts, func(p part) bool { return p.document }) {
		return []string{line}
	}
	first := 0
	for i, p := range s.parts {
		if !among(p.then, "| |&") {
			pipelines, first = append(pipelines, line[s.parts[first].start:p.end]), i+1
		}
	}
	return pipelines
}

// WithoutProse returns a line less what only speaks of commands: comments, and the
// phrases and documents that it prints, searches for, commits or records. In doubt it leaves the line whole.
func WithoutProse(line string) string {
	s, ok := parse(line, 0)
	if !ok {
		return line
	}
	var out strings.Builder
	for i, p := range s.parts {
		c := p.unwrap()
		inert := among(c.name, "echo printf cat grep egrep rg annals gh tee") || c.name == "git" && among(c.args.at(0), "commit log grep tag notes")
		if p.then == "|" && i+1 < len(s.parts) && among(s.parts[i+1].unwrap().name, "sh bash zsh dash xargs eval") || p.document && !inert {
			return line
		}
		at := p.start
		for _, w := range c.args {
			quoted := w.kind == literal || strings.HasPrefix(w.raw, `"$(cat <<'`)
			if inert && quoted && strings.ContainsAny(w.raw, " \n") {
				out.WriteString(line[at:w.start] + `""`)
				at = w.start + len(w.raw)
			}
		}
		if out.WriteString(line[at:p.end]); i+1 < len(s.parts) && p.then != "(" && p.then != "" {
			out.WriteString(" " + p.then + " ")
		}
	}
	return strings.ReplaceAll(out.String(), "\\\n", "")
}
