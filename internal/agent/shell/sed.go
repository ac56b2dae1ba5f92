package shell

import (
	"strconv"
	"strings"

	"annals/internal/text"
)

// sedArguments tells sed's scripts from its files.
func sedArguments(a arguments) (scripts []string, files arguments) {
	const valued = "-e -ne -Ee -nEe --expression"
	for i, w := range a {
		switch {
		case text.Among(w.text, valued):
			scripts = append(scripts, a.at(i+1))
		case w.isFlag() && !text.Among(w.text, "-- --quiet --silent") && strings.Trim(w.text, "-nEr") != "":
			// It may hold a script, or take the next word. Read as a script itself, it is not understood.
			scripts = append(scripts, w.text)
		}
	}
	files = a.operands(valued)
	if len(scripts) == 0 && len(files) > 0 {
		return []string{files[0].text}, files[1:]
	}
	return scripts, files
}

// sedMayWrite reports whether a script does anything but select, print and substitute.
func sedMayWrite(script string) bool {
	for script != "" {
		var ok bool
		switch c, rest := script[0], script[1:]; {
		case c == '/':
			script, ok = pastDelimiter(rest, c)
		case c == 's' && rest != "":
			script, _ = pastDelimiter(rest[1:], rest[0])
			script, ok = pastDelimiter(script, rest[0])
		default:
			script, ok = rest, strings.IndexByte("0123456789,$+~!{}; \npdqngI=", c) >= 0
		}
		if !ok {
			return true
		}
	}
	return false
}

// pastDelimiter returns what follows the first delimiter in s that is not escaped.
func pastDelimiter(s string, delimiter byte) (string, bool) {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case delimiter:
			return s[i+1:], true
		case '\\':
			i++
		}
	}
	return "", false
}

// sedSpans returns the lines that `sed -n` prints with these scripts.
func sedSpans(scripts []string) []span {
	var spans []span
	for instruction := range strings.SplitSeq(strings.Join(scripts, ";"), ";") {
		instruction = strings.TrimSpace(instruction)
		if instruction == "" || strings.HasSuffix(instruction, "q") {
			continue
		}
		address, prints := strings.CutSuffix(instruction, "p")
		s := parseSpan(strings.TrimSpace(address), ",")
		if !prints || s.start == 0 {
			return somewhere()
		}
		spans = append(spans, s)
	}
	return spans
}

// parseSpan reads "5", or "5,9", "5,+4" or "5,$" with the given separator.
func parseSpan(text, separator string) span {
	first, last, isRange := strings.Cut(text, separator)
	start, end := number(first), number(last)
	switch {
	case start == 0:
		return span{}
	case !isRange:
		return span{start, start}
	case last == "$" || last == "":
		return span{start, 0}
	case end == 0:
		return span{}
	case last[0] == '+':
		return span{start, start + end}
	}
	return span{start, max(start, end)}
}

// number returns the count of lines that text spells, or 0.
func number(text string) int {
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 28)
	if err != nil {
		return 0
	}
	return int(n)
}
