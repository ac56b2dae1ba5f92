// Package shell says what a command line can be known to do, without running it.
//
// It reads POSIX shell and a little PowerShell. What it does not understand, it
// takes to be able to do anything. It trusts the user's own set-up: that cat is
// not an alias, and that git's configuration starts no program that writes.
package shell

import (
	"path"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/text"
)

// Effect is what can be known of a command line.
type Effect struct {
	// ReadOnly says that it changes no file in a work tree and runs no project code. In doubt it is false.
	ReadOnly bool
	// Reads are the files that it shows, absolute or relative to Dir. Start is 0 where the lines are not known.
	Reads []agent.Read
	// Dir is where a leading `cd X &&` or a sole `git -C X` moves to, or "".
	Dir string
	// Brings says that it runs a git or gh command that puts existing content in the work tree.
	Brings bool
	// OnlyGit says that every part that is not read-only is a git or gh command, and none of
	// those that are the agent's own writing, such as git apply. ReadOnly implies it.
	OnlyGit bool
	// Rewrites says that its words show it to change files: by a redirection, git, an editor or a formatter. Others may too.
	Rewrites bool
	// Core is the command without what differs between two runs of the same test: the
	// leading cd, wrappers such as timeout and `annals run --`, and filters on its output.
	Core string
	// Masked says that the line may exit with 0 although a command in Core failed.
	Masked bool
}

// Analyze returns what can be known of a command line. It accepts any text.
func Analyze(command string) Effect { return analyze(command, 0) }

func analyze(line string, depth int) Effect {
	s, ok := parse(line, depth)
	if !ok {
		return Effect{Core: strings.TrimSpace(line), Masked: true, Rewrites: true}
	}
	e := Effect{ReadOnly: true, OnlyGit: true}
	parts := s.parts
	for len(parts) > 1 && text.Among(parts[0].then, "&& ;") {
		dir, ok := parts[0].destination()
		if !ok {
			break
		}
		e.Dir, parts = join(e.Dir, dir), parts[1:]
	}
	e.Reads = reads(parts)
	core := trimTail(parts)
	e.Core, e.Masked = s.text(core), mayHideFailure(parts)

	for i, p := range parts {
		own := p.effect(depth)
		e.include(own)
		if i == 0 && len(core) == 1 {
			e.adopt(p, own)
		}
	}
	return e
}

// include counts what one part of the line may do to files.
func (e *Effect) include(part Effect) {
	e.ReadOnly = e.ReadOnly && part.ReadOnly
	e.OnlyGit = e.OnlyGit && part.OnlyGit
	e.Brings = e.Brings || part.Brings
	e.Rewrites = e.Rewrites || part.Rewrites
}

// adopt takes over what is known of the line's only real command, which may be a line of its own.
func (e *Effect) adopt(p part, own Effect) {
	e.Dir = join(e.Dir, own.Dir)
	e.Masked = e.Masked || own.Masked
	if own.Core != "" {
		e.Core = p.unwrap().environment() + own.Core
	}
	if p.then != "|" && !p.writes {
		e.Reads = append(e.Reads, own.Reads...)
	}
}

// effect returns what a part does, with its body and the commands that it substitutes.
func (p part) effect(depth int) Effect {
	e := p.ownEffect(depth)
	for _, inner := range slices.Concat(p.body, p.substituted) {
		e.include(inner.effect(depth))
	}
	return e
}

// ownEffect returns what a part does by itself. Only a shell that is given a line has a Core or Reads.
func (p part) ownEffect(depth int) Effect {
	c := p.unwrap()
	var e Effect
	switch line, isShell := c.line(); {
	case isShell:
		e = analyze(line, depth+1)
	case c.name == "git":
		e = gitEffect(c.args)
		e.Rewrites = !e.ReadOnly
	case c.name == "gh":
		e = ghEffect(c.args)
		e.Rewrites = e.Brings
	default:
		e.ReadOnly = c.readOnly()
		e.Rewrites = !e.ReadOnly && (p.document || c.rewrites())
	}
	e.Rewrites = e.Rewrites || p.writes
	e.OnlyGit = (e.OnlyGit || e.ReadOnly) && !p.writes
	if p.writes || !c.plainEnvironment() {
		e.ReadOnly = false
		e.OnlyGit = e.OnlyGit && (c.name == "git" || c.name == "gh")
	}
	return e
}

// destination returns the folder that p moves to, if that is all it does and the folder is spelled out.
func (p part) destination() (string, bool) {
	if len(p.words) != 2 || !movesDir(strings.ToLower(p.words[0].text)) || p.writes {
		return "", false
	}
	dir := p.words[1]
	return dir.path(), dir.kind == literal && !dir.isFlag() && dir.text != "-"
}

func movesDir(program string) bool { return text.Among(program, "cd pushd set-location") }

// join returns where one ends up by moving to dir and then to next.
func join(dir, next string) string {
	switch {
	case next == "":
		return dir
	case dir == "" || isAbs(next):
		return next
	}
	return path.Join(dir, next)
}

// isAbs reports whether a path is absolute on any system, since transcripts travel.
func isAbs(name string) bool { return strings.HasPrefix(name, "/") || hasDrive(name) }

func hasDrive(name string) bool { return len(name) > 2 && isLetter(rune(name[0])) && name[1] == ':' }
