package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/testrun"
	"annals/internal/text"
)

// wraps returns the words that outer has before all of inner's, if it ends with them.
func wraps(outer, inner Command) ([]string, bool) {
	n := len(outer.Words) - len(inner.Words)
	if n <= 0 || !slices.Equal(outer.Words[n:], inner.Words) {
		return nil, false
	}
	return outer.Words[:n], true
}

// addsSomething reports whether a wrapper is there to confine, check or configure a command, so that the command is not the same without it.
func addsSomething(wrapper string) bool {
	const confining = "docker podman firejail bwrap ssh kubectl sandbox-exec flock sfw socket"
	const checking = "valgrind c8 nyc coverage xvfb-run"
	const configuring = "dotenv dotenvx doppler infisical op aws-vault"
	name := path.Base(wrapper)
	return text.Among(name, confining) || text.Among(name, checking) || text.Among(name, configuring) || hasPart(name, "safe guard sandbox")
}

// withoutWrapper: a wrapper objected to the command, which worked without it.
func (p pair) withoutWrapper() (Trigger, bool) {
	wrapper, ok := wraps(p.failed, p.worked)
	if !ok || addsSomething(wrapper[0]) {
		return Trigger{}, false
	}
	if trigger, rejected := p.rejectedBehind(len(wrapper)); rejected {
		return trigger, true
	}
	// A tool's own wording is trusted, unless it gives a verdict on the work or the wrapper is the project's way to its tools.
	isVerdict := p.complaint.says("errors|threshold|coverage|leak|timed out|exit|failed")
	namesWrapper := names(p.complaint.Detail, path.Base(wrapper[0])) && !isVerdict && !p.edited && !text.Among(wrapper[0], managers)
	isUnknown := p.complaint.says("unknown command|unsupported command|unrecognized command|invalid command")
	return Trigger{Head: slices.Concat(wrapper, p.worked.Head()), Always: true}, namesWrapper || isUnknown
}

// otherWrapper: a wrapper rejected a command or did not find it, and it worked through another.
func (p pair) otherWrapper() (Trigger, bool) {
	const longestWrapper = 3
	for n := 1; n <= longestWrapper && n < len(p.failed.Words); n++ {
		inner := p.failed.from(n)
		wrapper, ok := wraps(p.worked, inner)
		if !ok || slices.Equal(wrapper, p.failed.Words[:n]) || addsSomething(p.failed.Words[0]) {
			continue
		}
		if p.complaint.Cause == (testrun.Cause{Kind: testrun.CauseCommand, Name: inner.Words[0]}) {
			return Trigger{Head: p.failed.Words[:n+1], Always: true}, true
		}
		passesThrough := len(wrapper) > n && slices.Equal(wrapper[:n], p.failed.Words[:n]) // as `npm run lint` does for `npm lint`
		if passesThrough && p.complaint.says(rejecting) && p.complaint.blames(inner.Words[0]) {
			return Trigger{Head: p.failed.Words[:n+1], Always: true}, true
		}
	}
	return Trigger{}, false
}

// rejectedBehind returns the trigger of what the complaint rejects among the words after a wrapper of n words.
func (p pair) rejectedBehind(n int) (Trigger, bool) {
	if !p.complaint.says(rejecting) {
		return Trigger{}, false
	}
	head := p.failed.from(n).Head()
	whole := Trigger{Head: p.failed.Words[:n+len(head)], Always: true}
	for _, name := range missingFrom(whole.Head, p.failed.names()) {
		if isPlain(name) && names(p.complaint.line(), name) {
			whole.With = name
			return whole, true
		}
	}
	for i := len(head); i > 0; i-- {
		if p.complaint.blames(head[i-1]) {
			return Trigger{Head: p.failed.Words[:n+i], Always: true}, true
		}
	}
	if p.complaint.says("unexpected argument") && slices.ContainsFunc(p.failed.from(n).operands(), p.complaint.blames) {
		return whole, true
	}
	// An option parser names the first letter of a word such as -name.
	for _, flag := range p.failed.flags() {
		if isPlain(flag) && !strings.HasPrefix(flag, "--") && names(p.complaint.line(), flag[:2]) {
			whole.With = flag
			return whole, true
		}
	}
	return Trigger{}, false
}
