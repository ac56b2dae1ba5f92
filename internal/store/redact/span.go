package redact

import (
	"cmp"
	"slices"
	"strings"
)

const markerPrefix = "[redacted:"

// The rules that are not in the generated table.
const (
	ruleBasicAuth   = "basic-auth"
	ruleBearerToken = "bearer-token"
	ruleCookie      = "cookie"
	ruleEnv         = "env"
	rulePassword    = "password"
	rulePrivateKey  = "private-key"
	ruleSecret      = "secret"
	ruleURLPassword = "url-password"
)

// A span is the bytes [start, end) of a text, which a rule takes for a secret.
type span struct {
	start, end int
	rule       string
}

func shift(spans []span, by int) {
	for i := range spans {
		spans[i].start += by
		spans[i].end += by
	}
}

// merge sorts spans and joins those that overlap. The first names the whole;
// of several that start together, it is the one that says most.
func merge(spans []span) []span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortStableFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(vagueness(a.rule), vagueness(b.rule)))
	})
	merged := spans[:1]
	for _, s := range spans[1:] {
		if last := &merged[len(merged)-1]; s.start < last.end {
			last.end = max(last.end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// vagueness ranks the rules that name no vendor after those that do.
func vagueness(rule string) int {
	return slices.Index([]string{ruleURLPassword, ruleBearerToken, ruleCookie, rulePassword, ruleSecret, ruleGeneric, ruleEnv}, rule)
}

// replace returns s with a marker for each of the merged spans, followed by the
// line endings that the span held.
func replace(s string, spans []span) string {
	var b strings.Builder
	b.Grow(len(s))
	at := 0
	for _, secret := range spans {
		b.WriteString(s[at:secret.start])
		b.WriteString(markerPrefix + secret.rule + "]")
		for line := range strings.Lines(s[secret.start:secret.end]) {
			if strings.HasSuffix(line, "\r\n") {
				b.WriteByte('\r')
			}
			if strings.HasSuffix(line, "\n") {
				b.WriteByte('\n')
			}
		}
		at = secret.end
	}
	b.WriteString(s[at:])
	return b.String()
}

// nextMarker returns the bounds of the first marker in s at or after from.
// Both are len(s) if there is none.
func nextMarker(s string, from int) (start, end int) {
	for {
		i := strings.Index(s[from:], markerPrefix)
		if i < 0 {
			return len(s), len(s)
		}
		start = from + i
		from = (lower | digit | dash).skip(s, start+len(markerPrefix))
		if byteAt(s, from) == ']' {
			return start, from + 1
		}
	}
}
