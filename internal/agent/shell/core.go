package shell

import (
	"slices"
	"strings"
)

// trimTail drops the parts at the end that only filter or comment on what the
// others print. It also reports whether a failure may be missing from the exit code.
func trimTail(parts []part) (core []part, masked bool) {
	for i, p := range parts {
		last := i == len(parts)-1
		masked = masked || p.then == "&" || !last && among(p.then, "| || ;") ||
			len(p.words) > 0 && p.words[0].raw == "!"
	}
	for n := len(parts); n > 1 && isAfterthought(parts[n-2].then, parts[n-1]); n-- {
		parts = parts[:n-1]
	}
	return parts, masked
}

// isAfterthought reports whether p, coming after the operator op, adds nothing to what a line tests.
func isAfterthought(op string, p part) bool {
	c := p.unwrap()
	switch {
	case p.writes || c.from != p.start:
		return false
	case op == "|":
		return among(c.name, "head tail grep egrep rg sed awk cut tr sort uniq wc cat nl tee less jq select-object select-string out-string")
	}
	return among(op, "&& || ;") && among(c.name, "true : echo printf exit")
}

// text returns the source of consecutive parts, without their wrappers.
func (s script) text(parts []part) string {
	if len(parts) == 0 {
		return ""
	}
	var text strings.Builder
	at, end := parts[0].start, parts[len(parts)-1].end
	for _, p := range parts {
		if c := p.unwrap(); c.to > c.from {
			text.WriteString(s.source[at:c.from] + c.environment())
			at = c.to
		}
	}
	if slices.ContainsFunc(parts, func(p part) bool { return p.document }) {
		end = len(s.source) // the body comes after whatever ends the line
	}
	return strings.TrimSpace(text.String() + s.source[at:end])
}
