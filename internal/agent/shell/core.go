package shell

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// mayHideFailure reports whether a failure of one of parts may be missing from the exit code.
func mayHideFailure(parts []part) bool {
	return slices.ContainsFunc(parts, func(p part) bool {
		return text.Among(p.then, "| || ; &") || p.negated || p.branches || mayHideFailure(p.body)
	})
}

// trimTail drops the parts at the end that only filter or comment on what the others print.
func trimTail(parts []part) []part {
	for n := len(parts); n > 1 && isAfterthought(parts[n-2].then, parts[n-1]); n-- {
		parts = parts[:n-1]
	}
	return parts
}

// isAfterthought reports whether p, coming after the operator op, adds nothing to what a line tests.
func isAfterthought(op string, p part) bool {
	c := p.unwrap()
	switch {
	case p.writes || c.from != p.start:
		return false
	case op == "|":
		return text.Among(c.name, "head tail grep egrep rg sed awk cut tr sort uniq wc cat nl tee less jq select-object select-string out-string")
	}
	return text.Among(op, "&& || ;") && text.Among(c.name, "true : echo printf exit")
}

func hasDocument(parts []part) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.document || hasDocument(p.body) })
}

// text returns the source of consecutive parts, without their wrappers.
func (s script) text(parts []part) string {
	if len(parts) == 0 {
		return ""
	}
	var text strings.Builder
	at, end := parts[0].start, parts[len(parts)-1].end
	for _, p := range simpleParts(parts) {
		if c := p.unwrap(); c.to > c.from && c.from >= at && c.to <= end {
			text.WriteString(s.source[at:c.from] + c.environment())
			at = c.to
		}
	}
	if hasDocument(parts) {
		end = len(s.source) // the body comes after whatever ends the line
	}
	return strings.TrimSpace(text.String() + s.source[at:end])
}
