package rejected

import (
	"slices"
	"strings"

	"annals/internal/text"
)

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// objection returns the sentences in which words speak against what was just written, or "".
func objection(words string) string {
	sentences := text.Sentences(words)
	for i, sentence := range sentences {
		plain := " " + strings.NewReplacer("’", "'", "n't", " not", "cannot", "can not").Replace(strings.ToLower(sentence))
		if containsAny(plain, "nothing wrong", "nothing is wrong", "anything wrong", " not wrong", "what is wrong", "what's wrong", "what went wrong", "no need to") {
			continue
		}
		if !containsAny(plain, " instead", "rather than", " not work", "not going to work", " not use ", " not do that", " not do it", " not the right", " not scale",
			" wrong", " incorrect", " revert", " undo", " back out", " roll back", " violat", " breaks ", " would break", " too slow", " unsafe", " forbid",
			"bad idea", "dead end", " scrap", " abandon", "different approach", "another approach", " switch to", " switching to") {
			continue
		}
		// "Use X instead" is half a reason: the other half came just before. "That is wrong" is followed by its own.
		from, to := i, i+1
		switch {
		case i > 0 && containsAny(plain, " instead", " switch", " approach", " revert", " undo"):
			from--
		case to < len(sentences):
			to++
		}
		return `"` + text.Line(strings.Join(sentences[from:to], " "), 400) + `"`
	}
	return ""
}

// admitsTypo reports whether words say that the next edit is only a correction of form.
func admitsTypo(words string) bool {
	return len(words) < 400 && containsAny(strings.ToLower(words), "typo", "misspel", "renam", "syntax error")
}

// isIncidental reports whether a line is no part of an approach: a comment, an import, or printing to debug.
func isIncidental(line string) bool {
	line = strings.TrimSpace(line)
	return slices.ContainsFunc([]string{
		"//", "# ", "/*", "* ", "-- ", "import ", "from ", "use ", "#include",
		"print(", "println", "printf(", "fmt.Print", "fmt.Fprintln(os.Stderr", "fmt.Fprintf(os.Stderr", "log.Print", "console.", "debugger", "breakpoint(",
		"dbg!", "eprintln!", "System.out.", "System.err.", "puts ", "pp ", "var_dump(", "logger.debug(", "logging.debug(",
	}, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) || len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"'
}

// isCorrection reports whether one line is another with a typo mended, or with something added that it lacked.
func isCorrection(was, now string) bool {
	if within(strings.Join(strings.Fields(was), ""), strings.Join(strings.Fields(now), ""), 2) {
		return true
	}
	rest := tokens(now)
	for _, token := range tokens(was) {
		i := slices.Index(rest, token)
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

// within reports whether at most n bytes must be put in, taken out or replaced to make b of a.
func within(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= n
	}
	return n > 0 && (within(a[1:], b[1:], n-1) || within(a[1:], b, n-1) || within(a, b[1:], n-1))
}

func isWordByte(b byte) bool { return b >= 0x80 || b == '_' || b-'0' < 10 || (b|0x20)-'a' < 26 }

// tokens splits a line into words and single marks of punctuation.
func tokens(line string) (all []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		n := 1
		for isWordByte(line[0]) && n < len(line) && isWordByte(line[n]) {
			n++
		}
		all, line = append(all, line[:n]), line[n:]
	}
	return all
}
