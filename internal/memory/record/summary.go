package record

import (
	"strings"

	"annals/internal/text"
)

// Summary gives a field's value on one line of at most n bytes. Of a diff in it, it keeps the lines that changed, each in quotes.
func Summary(value string, n int) string {
	lead, diff, hasDiff := strings.Cut("\n"+value, "\n--- a/")
	if !hasDiff {
		return text.Line(value, n)
	}
	parts := []string{lead}
	for line := range strings.Lines(diff) {
		changed := strings.TrimSpace(line[1:])
		switch {
		case strings.HasPrefix(line, "--- a/"), strings.HasPrefix(line, "+++ b/"), changed == "":
		case line[0] == '+':
			parts = append(parts, "added `"+changed+"`")
		case line[0] == '-':
			parts = append(parts, "removed `"+changed+"`")
		}
	}
	return text.Line(parts[0]+" "+strings.Join(parts[1:], ", "), n)
}
