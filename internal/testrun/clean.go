package testrun

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"annals/internal/text/charset"
)

// cleanLine returns what the tool itself printed on a line: valid, composed UTF-8 with
// no escape sequences, no-break spaces, log prefixes or trailing space.
func cleanLine(line string) string {
	if !utf8.ValidString(line) {
		line = strings.ToValidUTF8(line, "\uFFFD")
	}
	line = norm.NFC.String(stripEscapes(line))                // macOS writes accents apart from their letters
	for _, noBreak := range [...]string{"\u00A0", "\u202F"} { // a log copied from a web page is indented with them
		line = strings.ReplaceAll(line, noBreak, " ")
	}
	for {
		rest := stripPrefix(line)
		if len(rest) == len(line) {
			return strings.TrimRight(line, " \t")
		}
		line = rest
	}
}

// stripEscapes removes terminal escape sequences and control characters but tab.
func stripEscapes(line string) string {
	var out strings.Builder
	for i := 0; i < len(line); i++ {
		if line[i] < ' ' && line[i] != '\t' {
			out.WriteString(line[:i])
			line, i = afterControl(line[i:]), -1
		}
	}
	return out.String() + line
}

// afterControl returns what follows the control character or sequence that opens s.
func afterControl(s string) string {
	var isFinal func(rune) bool
	switch {
	case hasPrefix(s, "\x1b[", "\x1b("):
		isFinal = func(r rune) bool { return '@' <= r && r <= '~' }
	case hasPrefix(s, "\x1b]"): // a link or title, ended by BEL or ESC \
		isFinal = func(r rune) bool { return r == '\a' || r == '\\' }
	default:
		return s[1:]
	}
	if i := strings.IndexFunc(s[2:], isFinal); i >= 0 {
		return s[2+i+1:]
	}
	return ""
}

var (
	buildKitPrefix = pattern{prefix: "#", expr: `^#\d+ \d+\.\d+(?: |$)`}
	composePrefix  = pattern{needle: "|", expr: `^[a-z][\w.-]* +\|(?: |$)`}
)

// stripPrefix removes one prefix that a CI system or supervisor put on line.
func stripPrefix(line string) string {
	for _, mark := range [...]string{charset.Mark, "##[error]"} {
		line = strings.TrimPrefix(line, mark)
	}
	if rest, ok := cutTimestamp(line); ok {
		return rest
	}
	// `gh run view --log` prints the job and the step before the timestamp.
	if _, rest, ok := strings.Cut(line, "\t"); ok {
		_, rest, _ = strings.Cut(rest, "\t")
		rest = strings.TrimPrefix(rest, charset.Mark)
		if hasShape(rest, "0000-00-00T") {
			return rest
		}
	}
	for _, p := range [...]*pattern{&buildKitPrefix, &composePrefix} {
		if m := p.match(line); m != nil {
			return line[len(m[0]):]
		}
	}
	return line
}

// cutTimestamp removes a leading date and time, or either in brackets, and one
// space. It avoids a regular expression because it runs on every line of a CI log.
func cutTimestamp(line string) (rest string, ok bool) {
	rest, bracketed := strings.CutPrefix(line, "[")
	switch {
	case hasShape(rest, "0000?00?00?00:00:00"):
		rest = rest[len("0000-00-00T"):]
	case !hasShape(rest, "00:00:00"):
		return line, false
	}
	rest = strings.TrimLeft(rest, "0123456789:.,+-Z")
	if bracketed {
		rest, ok = strings.CutPrefix(rest, "]")
		if !ok {
			return line, false
		}
	}
	return strings.TrimPrefix(rest, " "), true
}

// hasShape reports whether s starts like shape, in which 0 is any digit and ?
// any ASCII character.
func hasShape(s, shape string) bool {
	if len(s) < len(shape) {
		return false
	}
	for i := range len(shape) {
		c, want := s[i], shape[i]
		switch {
		case c == want:
		case want == '0' && isDigit(rune(c)):
		case want == '?' && c <= '~':
		default:
			return false
		}
	}
	return true
}
