package shell

import (
	"slices"
	"strings"
)

// keywords are the words that shape a line when they come first in a part.
const keywords = "{ } [[ if then elif else fi for while until do done case esac select function coproc"

// CannotFail reports whether a command line exits with 0 whatever the project does:
// it checks nothing, or it hides the result of what it checks. In doubt it is false.
func CannotFail(command string) bool { return !run{}.line(command).mayFail() }

// An outcome is the ways in which a command may end. None means that it is never reached.
type outcome uint8

const (
	succeeds outcome = 1 << iota
	fails
	either = succeeds | fails
)

func (o outcome) mayFail() bool { return o&fails != 0 }

// run follows every way through a line that one shell may take.
type run struct {
	depth             int
	errexit, pipefail bool
	exits             outcome // how the shell may have ended before the end of the line
}

func (r run) line(text string) outcome {
	s, ok := parse(text, r.depth)
	unfinished := len(s.parts) > 0 && among(s.parts[len(s.parts)-1].then, "&& || |")
	if !ok || unfinished || strings.Contains(text, "${") && strings.Contains(text, "?") { // ${X:?} ends the shell
		return either
	}
	return r.subshell(s.parts)
}

// subshell returns how parts end in a shell of their own.
func (r run) subshell(parts []part) outcome {
	if r.depth++; r.depth > maxDepth {
		return either
	}
	r.exits = 0
	status := succeeds
	for len(parts) > 0 && status != 0 {
		var list []part
		list, parts = cutAfter(parts, "; &")
		if list[len(list)-1].then == "&" {
			status = succeeds
		} else {
			status = r.andOr(list, status)
		}
	}
	return status | r.exits
}

// cutAfter splits parts after the first that one of operators follows, outside parentheses.
func cutAfter(parts []part, operators string) (head, tail []part) {
	open := 0
	for i, p := range parts {
		if p.then == "(" {
			open++
		} else if p.closes {
			open--
		}
		if open == 0 && among(p.then, operators) {
			return parts[:i+1], parts[i+1:]
		}
	}
	return parts, nil
}

// andOr follows pipelines joined by && and ||, given the status before them.
func (r *run) andOr(parts []part, status outcome) outcome {
	for needs := either; len(parts) > 0; {
		var pipeline []part
		pipeline, parts = cutAfter(parts, "&& ||")
		if status&needs != 0 {
			own := r.pipeline(pipeline, status&needs)
			if r.errexit && len(parts) == 0 {
				r.exits |= own & fails
			}
			status = status&^needs | own
		}
		if needs = succeeds; pipeline[len(pipeline)-1].then == "||" {
			needs = fails
		}
	}
	return status
}

func (r *run) pipeline(parts []part, before outcome) outcome {
	stage, rest := cutAfter(parts, "|")
	status := r.stage(stage, before)
	for len(rest) > 0 {
		earlier := status
		stage, rest = cutAfter(rest, "|")
		if status = succeeds; !stage[0].unwrap().onlyFilters() {
			status = r.subshell(stage)
		}
		if r.pipefail {
			status |= earlier & fails
		}
	}
	if len(parts[0].words) > 0 && parts[0].words[0].raw == "!" {
		return either
	}
	return status
}

// stage follows a simple command, or a list in parentheses.
func (r *run) stage(parts []part, before outcome) outcome {
	p, c := parts[0], parts[0].unwrap()
	line, isShell := c.line()
	switch {
	case p.then == "(" && parts[len(parts)-1].closes:
		return r.subshell(parts[1 : len(parts)-1])
	case len(parts) > 1 || len(p.words) == 0 || among(p.words[0].raw, keywords+" exec eval source . trap return kill"):
		r.exits = either // Control flow is not followed, and may end the shell.
	case slices.ContainsFunc(p.words, func(w word) bool { return w.text == "timeout" }) && c.name == "sleep":
	case c.name == "exit":
		r.exit(c.args, before)
		return 0
	case c.name == "set":
		r.set(c.args)
		return succeeds
	case isShell && !among(c.name, "pwsh powershell"):
		inner := run{depth: r.depth}
		inner.set(c.args[:len(c.args)-1])
		return inner.line(line)
	case among(c.name, "true : echo printf sleep pwd date export"), among(c.name, "wait ls") && len(c.args.operands("")) == 0,
		c.name == "" && arguments(c.assignments).known():
		return succeeds
	}
	return either
}

func (r *run) exit(a arguments, before outcome) {
	switch {
	case len(a) == 0 || a[0].raw == "$?":
		r.exits |= before
	case a[0].raw == "0":
		r.exits |= succeeds
	default:
		r.exits = either
	}
}

// set takes the options that let a failure through. Turning one off is not followed.
func (r *run) set(a arguments) {
	for _, w := range a {
		r.errexit = r.errexit || w.text == "errexit" || w.isFlag() && strings.Contains(w.text, "e")
		r.pipefail = r.pipefail || w.text == "pipefail"
	}
}

// onlyFilters reports whether c passes on its input and succeeds whatever that holds.
func (c command) onlyFilters() bool {
	return among(c.name, "head tail tee cat cut tr uniq wc nl less more") || c.name == "sort" && c.args.lack("-c -C --check")
}
