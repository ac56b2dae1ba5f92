// Package detect finds mistakes in the steps of one session: a command that failed and the form or
// the step that made it work, and a linter's rule that was tripped. It reads no store and runs nothing.
//
// Copying whichever command worked next would teach bypasses and coincidences. So a pair counts only
// if the error's own words connect it, and if what worked neither weakens a check nor destroys anything.
package detect

import (
	"os"
	"path"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

// elided stands for a word that is prose or a script, and so no part of how a command is run.
const elided = "…"

// Command is one simple command, without its long words.
type Command struct {
	// Dir is the project's folder that it ran in: "" for the root, or session.Elsewhere.
	Dir      string   `json:"dir,omitempty"`
	Source   string   `json:"source,omitempty"` // a file that the line sourced before it
	Env      []string `json:"env,omitempty"`
	Wrappers []string `json:"wrappers,omitempty"` // such as timeout
	Words    []string `json:"words"`              // the program and its arguments
	ReadOnly bool     `json:"read_only,omitempty"`

	hidden   bool // the line's exit code says nothing of it
	filtered bool // nor does the line's output
	literal  bool // it has no pattern or variable
	fallback bool // the line goes on with another if it fails
	redirect bool // it writes a file or feeds a shell
}

// Commands returns the commands of a line that starts its work in dir, which is as a step gives it.
func Commands(line, dir string) []Command {
	parsed, valid := shell.Commands(line)
	if !valid {
		return nil
	}
	var commands []Command
	var source, firstDir string
	for i, p := range parsed {
		sources := text.Among(p.Name, "source .") && len(p.Args) > 0
		prepares := sources || p.Name == "export"
		if sources {
			source = p.Args[0]
		}
		switch {
		case p.Program == "", p.Name == "?", text.Among(p.Name, "cd pushd popd echo printf true : set sleep exit [ [[ test"):
			continue
		case prepares && i < len(parsed)-1: // it is part of how the next command is run
			continue
		case len(commands) == 0:
			firstDir = p.Dir
		}
		c := commandOf(p, parsed[i+1:])
		c.Dir = dir
		if p.DirUnknown || p.Dir != firstDir {
			c.Dir = session.Elsewhere
		}
		if !sources {
			c.Source = source
		}
		c.filtered = c.filtered || strings.Contains(line, "2>/dev/null")
		commands = append(commands, c)
	}
	return commands
}

func commandOf(p shell.Command, following []shell.Command) Command {
	const maxWords = 24
	c := Command{ReadOnly: p.ReadOnly, literal: p.Literal, hidden: p.StatusHidden, redirect: p.Writes || p.Document, filtered: p.Then == "||" || p.Substituted}
	c.fallback = p.Then == "||" && len(following) > 0 && !text.Among(following[0].Name, "true : echo exit")
	program, args := p.Program, p.Args
	if !strings.Contains(p.Name, "/") {
		program = path.Base(program)
	}
	if program == "git" && len(args) > 2 && args[0] == "-C" {
		args = args[2:]
	}
	c.Words = []string{program}
	for _, arg := range args[:min(len(args), maxWords)] {
		c.Words = append(c.Words, shorten(arg))
	}
	for _, assignment := range slices.Concat(p.Exported, p.Env) {
		c.Env = append(c.Env, shorten(assignment))
	}
	c.Wrappers = slices.DeleteFunc(slices.Clone(p.Wrappers), func(name string) bool { return text.Among(name, "env annals") })
	for _, next := range following {
		if !next.Piped {
			break
		}
		c.filtered = c.filtered || !text.Among(next.Name, "head tail cat tee")
		c.redirect = c.redirect || text.Among(next.Name, "sh bash zsh")
	}
	return c
}

// HasFallback reports whether the line goes on with another command if this one fails.
func (c Command) HasFallback() bool { return c.fallback }

// AsksForHelp reports whether the program is asked only about itself, and so does none of its work.
func (c Command) AsksForHelp() bool {
	return text.AnyAmong(c.Words, "--help -h help --version")
}

// shorten elides a word that is prose or a script. The name of an option or a variable stays.
func shorten(word string) string {
	const maxBytes = 100
	isShort := len(word) <= maxBytes && !strings.ContainsAny(word, "\n`")
	name, _, hasValue := strings.Cut(word, "=")
	isSetting := hasValue && isPlain(name)
	switch {
	case isShort && !strings.ContainsAny(word, " \t"):
		return word
	case isShort && isSetting && name == strings.ToUpper(name):
		return word
	case isSetting:
		return name + "=" + elided
	}
	return elided
}

// isPlain reports whether a word is a bare name, such as that of a subcommand, a task or an option.
func isPlain(word string) bool {
	return word != "" && len(word) <= 40 && !strings.ContainsFunc(word, func(r rune) bool { return !isWordRune(r) && r != ':' })
}

func isWordRune(r rune) bool {
	return r == '-' || r == '_' || (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z')
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

// nameOf returns an option or an assignment without its value.
func nameOf(word string) string {
	name, _, _ := strings.Cut(word, "=")
	return name
}

// systemTools differ from one system to the next, and take no subcommand.
const systemTools = "cat sed grep egrep awk find ls date stat head tail xargs sort cut tr wc cp mv ln du df ps tar readlink realpath mktemp base64 diff"

// Head returns the program and its subcommands: `gh pr diff`, `npm run test`, `python -m pytest`.
func (c Command) Head() []string {
	const longest = 4
	program := c.Words[0]
	if text.Among(program, systemTools+" rg pytest rspec jest eslint mypy tsc") {
		return c.Words[:1]
	}
	n := 1
	for n < min(len(c.Words), longest) {
		previous, word := c.Words[n-1], c.Words[n]
		isGroup := text.Among(previous, "run exec dlx x tool compose mod pip -m") || (program == "gh" && n == 2)
		isName := isPlain(strings.ReplaceAll(word, ".", "")) && previous == "-m"
		isSubcommand := isPlain(word) && !isFlag(word) && (word[0] > '9')
		isModuleFlag := word == "-m" && strings.Contains(previous, "python")
		takesSubcommand := n == 1 || isGroup
		goesOn := isModuleFlag || isName || (isSubcommand && takesSubcommand)
		if !goesOn {
			break
		}
		n++
	}
	return c.Words[:n]
}

// task is Head, with the subcommand of a tool that a package runner starts: `npx playwright install`.
func (c Command) task() string {
	words := c.Head()
	hasSubcommand := text.Among(words[0], "npx bunx pnpx") && len(c.Words) > 2 && isPlain(c.Words[2]) && !isFlag(c.Words[2])
	if hasSubcommand {
		words = c.Words[:3]
	}
	return strings.Join(words, " ")
}

func (c Command) args() []string { return c.Words[len(c.Head()):] }

func (c Command) flags() []string {
	return slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool { return !isFlag(word) })
}

func (c Command) operands() []string {
	return slices.DeleteFunc(slices.Clone(c.args()), isFlag)
}

// has reports whether the command has an argument, an option with any value, or a variable given as NAME=.
func (c Command) has(word string) bool {
	if strings.HasSuffix(word, "=") {
		return slices.ContainsFunc(c.Env, func(assignment string) bool { return strings.HasPrefix(assignment, word) })
	}
	return slices.Contains(c.names(), word)
}

// names returns the arguments without options' values, and each letter of a cluster such as -oP as an option too.
func (c Command) names() []string {
	var names []string
	takesClusters := slices.ContainsFunc(c.Words[:min(len(c.Words), 2)], func(word string) bool { // also behind a wrapper
		return text.Among(word, systemTools) && word != "find"
	})
	for _, word := range c.Words[1:] {
		if !isFlag(word) {
			names = append(names, word)
			continue
		}
		names = append(names, nameOf(word))
		if word[1] != '-' && len(word) > 2 && isPlain(word) && takesClusters {
			for _, letter := range word[1:] {
				names = append(names, "-"+string(letter))
			}
		}
	}
	return names
}

// from returns the command that starts at one of c's words, as the one that a wrapper runs does.
func (c Command) from(word int) Command {
	c.Words = c.Words[word:]
	return c
}

// withoutDisplayOptions drops the options that only say how much is printed, which agents vary from one try to the next.
func (c Command) withoutDisplayOptions() Command {
	const display = "-v -vv -vvv -q --verbose --silent --short --tb --no-header --color --no-color --pretty --reporter --nocapture --console"
	args := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(word string) bool {
		stopsEarly := word == "-x" && slices.Contains(c.Words, "pytest")
		return stopsEarly || text.Among(nameOf(word), display)
	})
	c.Words = slices.Concat(c.Words[:1], args)
	return c
}

// missingFrom returns those of words that others lacks.
func missingFrom(others, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// String returns the command as one would type it at the project's root.
func (c Command) String() string {
	var words []string
	if c.Dir != "" && c.Dir != session.Elsewhere {
		words = append(words, "cd", quote(c.Dir), "&&")
	}
	if c.Source != "" {
		words = append(words, "source", quote(c.Source), "&&")
	}
	for _, assignment := range c.Env {
		name, value, _ := strings.Cut(assignment, "=")
		words = append(words, name+"="+quote(value))
	}
	for _, word := range c.Words {
		words = append(words, quote(word))
	}
	return strings.Join(words, " ")
}

// quote is text.ShellQuote for a word of a recorded command, in which a variable or a leading tilde is still the shell's to expand.
func quote(word string) string {
	literal := os.Expand(strings.TrimPrefix(word, "~"), func(name string) string { return name })
	literal = strings.NewReplacer("=", "", "…", "").Replace(literal) // neither is special in an argument
	if word != "" && text.ShellQuote("x"+literal) == "x"+literal {
		return word
	}
	return text.ShellQuote(word)
}

// Portable returns the command without the folders of one machine.
func (c Command) Portable() Command {
	c.Source = withoutHome(c.Source)
	c.Env, c.Words = slices.Clone(c.Env), slices.Clone(c.Words)
	for _, words := range [][]string{c.Env, c.Words} {
		for i, word := range words {
			words[i] = withoutHome(word)
		}
	}
	return c.WithoutSecrets()
}

// WithoutSecrets elides the value of each variable that is named like a secret, unless it is plainly made up.
func (c Command) WithoutSecrets() Command {
	c.Env = slices.Clone(c.Env)
	for i, assignment := range c.Env {
		name, value, _ := strings.Cut(assignment, "=")
		isSecret := mentions(strings.ToLower(name), "key|token|secret|passw|credential")
		isMadeUp := len(value) <= 3 || (isPlain(value) && len(value) <= 16 && hasPart(value, "test dummy fake placeholder"))
		if isSecret && !isMadeUp {
			c.Env[i] = name + "=" + elided
		}
	}
	return c
}

// withoutHome shortens each path in s that belongs to one machine to its last part.
func withoutHome(s string) string {
	var out strings.Builder
	for {
		start := machinePathIn(s)
		if start < 0 {
			return out.String() + s
		}
		length := strings.IndexAny(s[start:], " \t'\"`),;")
		if length < 0 {
			length = len(s) - start
		}
		name := strings.TrimRight(strings.ReplaceAll(s[start:start+length], `\`, "/"), "/")
		out.WriteString(s[:start] + elided)
		isHome := strings.Count(name, "/") <= 2 && text.Among(path.Base(path.Dir(name)), "home Users")
		if !isHome && strings.Contains(name, "/") {
			out.WriteString("/" + path.Base(name))
		}
		s = s[start+length:]
	}
}

// machinePathIn returns where the first path in s that belongs to one machine starts, or -1.
func machinePathIn(s string) int {
	for i := range len(s) {
		if i > 0 && !strings.ContainsRune(" \t'\"`(=:,[/", rune(s[i-1])) {
			continue
		}
		rest := s[i:]
		isDrive := len(rest) > 3 && (rest[1:3] == `:\` || rest[1:3] == ":/") && rest[3] != '/'
		if isDrive {
			return i
		}
		for _, prefix := range []string{"~/", "$HOME", "${HOME}", "/Users/", "/home/", "/root/", "/private/", "/var/", "/tmp/", "/opt/", "/usr/", "/mnt/", "/nix/", "/Volumes/"} {
			if strings.HasPrefix(rest, prefix) {
				return i
			}
		}
	}
	return -1
}
