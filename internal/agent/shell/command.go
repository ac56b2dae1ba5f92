package shell

import (
	"path"
	"slices"
	"strings"

	"annals/internal/text"
)

// command is the program that a part runs in the end.
type command struct {
	name        string // in lower case; "" if the part runs none, and "?" if it is not known
	program     word
	wrappers    []string
	args        arguments
	assignments []word
	// from and to bound the wrappers and assignments before the program, in the source.
	from, to int
}

// unwrap looks through assignments, and programs that only run another.
func (p part) unwrap() command {
	words := p.words
	if len(words) == 0 {
		return command{from: p.start, to: p.start}
	}
	c := command{from: words[0].start, to: words[0].start}
	for len(words) > 0 {
		if isAssignment(words[0]) {
			c.assignments, words = append(c.assignments, words[0]), words[1:]
			continue
		}
		c.name, c.program, c.args, c.to = programName(words[0]), words[0], words[1:], words[0].start
		n := c.wrapping()
		if n < 0 || n >= len(c.args) {
			break
		}
		c.wrappers = append(c.wrappers, c.name)
		words = c.args[n:]
		c.name, c.program, c.args = "", word{}, nil
	}
	if c.name == "" {
		c.to = c.from
	}
	return c
}

// wrapping returns how many arguments come before the command that c only runs, or -1 if c is no such wrapper.
func (c command) wrapping() int {
	switch c.name {
	case "env", "time", "command", "exec", "nice":
		if len(c.args) > 0 && !c.args[0].isFlag() {
			return 0
		}
	case "timeout":
		for i := 0; i < len(c.args); i++ {
			switch {
			case !c.args[i].isFlag():
				return i + 1
			case text.Among(c.args[i].text, "-k -s --kill-after --signal"):
				i++
			}
		}
	case "annals":
		if i := c.args.index("--"); i > 0 && c.args.at(0) == "run" {
			return i + 1
		}
	}
	return -1
}

// programName returns the name by which a program is known here. One in the project keeps its path, and so stays unknown.
func programName(w word) string {
	name := strings.ToLower(strings.ReplaceAll(w.path(), `\`, "/"))
	spelledOut := w.kind == literal || name == "["
	if !spelledOut || name == "" {
		return "?"
	}
	dir, base := path.Split(name)
	if text.Among(dir, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/") ||
		strings.HasPrefix(dir, "c:/windows/") || strings.HasPrefix(dir, "c:/program files/") {
		name = base
	}
	return strings.TrimSuffix(name, ".exe")
}

func isAssignment(w word) bool {
	name, _, found := strings.Cut(w.raw, "=")
	return found && name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isLetter(r) && !isDigit(r) && r != '_' })
}

// environment returns the assignments as they would be written before the program.
func (c command) environment() string {
	var text strings.Builder
	for _, a := range c.assignments {
		text.WriteString(a.raw + " ")
	}
	return text.String()
}

// plainEnvironment reports that c sets no variable that could make a program run another, as PATH and GIT_PAGER can.
func (c command) plainEnvironment() bool {
	return !slices.ContainsFunc(c.assignments, func(a word) bool {
		name, value, _ := strings.Cut(a.text, "=")
		return name != strings.ToLower(name) && !text.Among(name, "LANG LC_ALL TZ TERM COLUMNS NO_COLOR IFS") &&
			(!strings.HasSuffix(name, "PAGER") || value != "cat")
	})
}

// line returns the command line that c hands to a shell, if it does.
func (c command) line() (string, bool) {
	n := len(c.args)
	if n < 2 || c.args[n-1].kind != literal || len(c.args[:n-1].operands("")) > 0 {
		return "", false
	}
	option := strings.ToLower(c.args.at(n - 2))
	posix := text.Among(c.name, "sh bash zsh dash") && text.Among(option, "-c -lc -ec -euc")
	powerShell := text.Among(c.name, "pwsh powershell") && text.Among(option, "-c -command")
	return c.args.at(n - 1), posix || powerShell
}
