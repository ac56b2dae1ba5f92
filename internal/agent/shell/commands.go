package shell

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// Command is one simple command of a line. Its words have no quotes; a variable or substitution stays as it was written.
type Command struct {
	Text     string   // as it was written
	Env      []string // the variables that are set for it alone, as NAME=value
	Exported []string // those that the line exported before it
	Wrappers []string // the programs that only run it, outermost first: env, time, timeout, `sh -c`, `annals run`
	Program  string   // "" if it only sets variables
	// Name is the program's name in lower case, without a system folder or .exe. It is "?" if it is not spelled out.
	Name string
	Args []string
	// Dir is where the cd commands before it lead: absolute, relative to where the line starts, or "" for there.
	Dir        string
	DirUnknown bool   // one of them does not spell out its folder, as in cd "$X" or cd -
	Then       string // the operator after it: "&&", "||", "|", "&", ";" (also for a new line), or ""
	Piped      bool   // it reads the output of the command before it
	// StatusHidden says that the line may exit with 0 although this command failed or did not run.
	StatusHidden bool
	Substituted  bool     // it is inside $(...) or the like
	Literal      bool     // no word holds a variable, a substitution or a pattern
	ReadOnly     bool     // it changes no file and runs no project code
	Writes       bool     // it redirects output to a file
	Outputs      []string // the files that its own redirections name, where they are spelled out
	Document     bool     // it reads a here-document

	args arguments
}

// Commands returns the simple commands of a line in the order in which they run, with those in loops,
// substitutions and `sh -c`. For a line that is not valid it reports false, and gives those before the fault.
func Commands(line string) ([]Command, bool) {
	var w walk
	valid := w.line(line, scope{})
	return w.commands, valid
}

// walk collects commands.
type walk struct{ commands []Command }

// scope is what a command inherits from those before it and around it.
type scope struct {
	options
	depth                   int
	dir                     string
	dirUnknown              bool
	env, exported, wrappers []string
	hidden, substituted     bool
}

func (w *walk) line(line string, in scope) bool {
	s, valid := parse(line, in.depth)
	w.list(s.source, s.parts, &in)
	return valid
}

// list visits parts, which change the scope as they would change the shell.
func (w *walk) list(source string, parts []part, in *scope) {
	lastSeparator, lastOr := -1, -1
	for i, p := range parts {
		switch p.then {
		case ";", "&":
			lastSeparator = i
		case "||":
			lastOr = i
		}
	}
	negated := false
	for i, p := range parts {
		piped := i > 0 && parts[i-1].then == "|"
		if !piped {
			negated = p.negated
		}
		// With set -e a failure ends the shell, unless && follows it.
		endsShell := in.errexit && !text.Among(p.then, "&& &")
		overtaken := i <= lastSeparator && !endsShell
		hiddenByPipe := p.then == "|" && !in.pipefail
		alternative := lastOr >= 0 && i <= lastOr+1

		own := *in
		own.hidden = in.hidden || negated || overtaken || hiddenByPipe || alternative || p.branches
		first := w.part(source, p, &own)
		if first < len(w.commands) {
			w.commands[first].Piped = piped
			w.commands[len(w.commands)-1].Then = p.then
		}
		ownProcess := p.subshell || piped || text.Among(p.then, "| &")
		if !ownProcess {
			own.hidden = in.hidden
			*in = own
		}
	}
}

// part visits one part, and returns the index of its first command that is not substituted.
func (w *walk) part(source string, p part, in *scope) int {
	substituted := *in
	substituted.hidden, substituted.substituted = true, true
	w.list(source, p.substituted, &substituted)

	first := len(w.commands)
	c := p.unwrap()
	line, isShell := c.line()
	switch {
	case len(p.words) == 0:
		w.list(source, p.body, in)
	case isShell && in.depth < maxDepth:
		inner := *in
		inner.depth, inner.options = in.depth+1, options{}
		inner.set(c.args[:len(c.args)-1])
		inner.env = slices.Concat(in.env, texts(c.assignments))
		inner.wrappers = slices.Concat(in.wrappers, c.wrappers, []string{c.name})
		w.line(line, inner)
	default:
		w.commands = append(w.commands, in.describe(source, p, c))
		in.follow(c)
	}
	for i := first; i < len(w.commands); i++ {
		inner := &w.commands[i]
		inner.Writes = inner.Writes || p.writes
		inner.ReadOnly = inner.ReadOnly && !p.writes
	}
	return first
}

func (in *scope) describe(source string, p part, c command) Command {
	return Command{
		Text: source[p.start:max(p.start, p.end)], Program: c.program.text, Name: c.name, Args: texts(c.args),
		Env: slices.Concat(in.env, texts(c.assignments)), Exported: in.exported, Wrappers: slices.Concat(in.wrappers, c.wrappers),
		Dir: in.dir, DirUnknown: in.dirUnknown, StatusHidden: in.hidden, Substituted: in.substituted, Document: p.document,
		Outputs:  texts(slices.DeleteFunc(slices.Clone(p.outputs), func(w word) bool { return w.kind != literal })),
		Literal:  !slices.ContainsFunc(p.words, func(w word) bool { return w.kind != literal }),
		ReadOnly: p.ownEffect(in.depth).ReadOnly, args: c.args,
	}
}

// follow notes what a command changes for those after it.
func (in *scope) follow(c command) {
	switch operands := c.args.operands(""); {
	case c.name == "set":
		in.set(c.args)
	case c.name == "export":
		in.exported = slices.Concat(in.exported, slices.DeleteFunc(texts(operands), func(s string) bool { return !strings.Contains(s, "=") }))
	case movesDir(c.name) && len(operands) == 1:
		dir := operands[0]
		spelledOut := dir.kind == literal && dir.text != "-"
		fromUnknown := in.dirUnknown && !isAbs(dir.path())
		in.dirUnknown = !spelledOut || fromUnknown
		in.dir = join(in.dir, dir.path())
	case movesDir(c.name) || c.name == "popd":
		in.dirUnknown = true
	}
}

func texts(words []word) []string {
	var all []string
	for _, w := range words {
		all = append(all, w.text)
	}
	return all
}
