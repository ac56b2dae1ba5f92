package shell

import (
	"slices"
	"strings"

	"annals/internal/text"
)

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
	options
	depth int
	exits outcome // how the shell may have ended before the end of the line
}

func (r run) line(text string) outcome {
	s, ok := parse(text, r.depth)
	mayExit := strings.Contains(text, "${") && strings.Contains(text, "?") // as ${X:?} does
	if !ok || mayExit {
		return either
	}
	return r.subshell(s.parts)
}

// subshell returns how parts end in a shell of their own.
func (r run) subshell(parts []part) outcome {
	r.depth++
	if r.depth > maxDepth {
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

// cutAfter splits parts after the first that one of operators follows.
func cutAfter(parts []part, operators string) (head, tail []part) {
	for i, p := range parts {
		if text.Among(p.then, operators) {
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
		needs = succeeds
		if pipeline[len(pipeline)-1].then == "||" {
			needs = fails
		}
	}
	return status
}

func (r *run) pipeline(parts []part, before outcome) outcome {
	status := r.stage(parts[0], before)
	for _, stage := range parts[1:] {
		earlier := status
		status = succeeds
		if !stage.unwrap().onlyFilters() {
			stage.then = ""
			status = r.subshell([]part{stage})
		}
		if r.pipefail {
			status |= earlier & fails
		}
	}
	if parts[0].negated {
		return either
	}
	return status
}

// stage follows one part of a pipeline.
func (r *run) stage(p part, before outcome) outcome {
	c := p.unwrap()
	line, isShell := c.line()
	switch {
	case p.subshell:
		return r.subshell(p.body)
	case len(p.words) == 0 || text.Among(p.words[0].raw, "[[ exec eval source . trap return kill"):
		r.exits = either // Control flow is not followed, and may end the shell.
	case slices.ContainsFunc(p.words, func(w word) bool { return w.text == "timeout" }) && c.name == "sleep":
	case c.name == "exit":
		r.exit(c.args, before)
		return 0
	case c.name == "set":
		r.set(c.args)
		return succeeds
	case isShell && !text.Among(c.name, "pwsh powershell"):
		inner := run{depth: r.depth}
		inner.set(c.args[:len(c.args)-1])
		return inner.line(line)
	case text.Among(c.name, "true : echo printf sleep pwd date export"), text.Among(c.name, "wait ls") && len(c.args.operands("")) == 0,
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

// options are the shell's options that let a failure through.
type options struct{ errexit, pipefail bool }

// set takes the arguments of `set`. Turning an option off is not followed.
func (o *options) set(a arguments) {
	for _, w := range a {
		shortErrexit := w.isFlag() && strings.Contains(w.text, "e")
		o.errexit = o.errexit || shortErrexit || w.text == "errexit"
		o.pipefail = o.pipefail || w.text == "pipefail"
	}
}

// onlyFilters reports whether c passes on its input and succeeds whatever that holds.
func (c command) onlyFilters() bool {
	if c.name == "sort" {
		return c.args.lack("-c -C --check")
	}
	return text.Among(c.name, "head tail tee cat cut tr uniq wc nl less more")
}
