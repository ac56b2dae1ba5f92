package shell

import (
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

// Programs returns the words of a line that name something to run: each command's program, and the script that an interpreter is given.
func Programs(line string) (names []string) {
	for _, c := range commands(line, 0) {
		names = append(names, c.program)
		operands := c.args.operands("")
		if among(c.name, "go deno bun uv npx") && len(operands) > 1 && among(operands[0].text, "run tsx ts-node") {
			names = append(names, operands[1].text)
		} else if among(strings.TrimRight(c.name, "0123456789."), "sh bash zsh dash source python node ruby perl php pwsh tsx") && len(operands) > 0 && c.args.index("-m") < 0 {
			names = append(names, operands[0].text)
		}
	}
	return names
}

// Words returns the programs and arguments of a line, without their quotes.
func Words(line string) (words []string) {
	for _, c := range commands(line, 0) {
		words = append(words, c.program)
		for _, arg := range c.args {
			words = append(words, arg.text)
		}
	}
	return words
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
