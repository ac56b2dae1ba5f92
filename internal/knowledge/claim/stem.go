package claim

import "strings"

// stem takes the inflection off a word in lower case. It leaves derivation, which
// a search can afford to fold and a merge cannot: "generic" is not "general".
func stem(w string) string {
	switch w {
	case "https", "news", "windows", "ios", "macos", "aws", "sms", "does", "has", "was", "its", "this", "his", "during", "being",
		"staging", "testing", "using", "note", "none", "one", "here", "there", "these", "bee", "use", "need", "limited", "excluding", "following", "setting":
		return w
	case "uses", "used":
		return "use"
	case "notes", "noted", "noting":
		return "note"
	case "needs", "needed":
		return "need"
	}
	if base, ok := irregular(w); ok {
		w = base
	}
	if len(w) <= 3 || strings.ContainsFunc(w, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return w
	}
	cut := func(suffix string) bool {
		base, ok := strings.CutSuffix(w, suffix)
		ok = ok && len(base) >= 3 && strings.ContainsAny(base, "aeiouy")
		if ok {
			w = base
		}
		return ok
	}
	switch {
	case cut("ies"), cut("ied"):
		return w + "y"
	case !strings.HasSuffix(w, "ss") && !strings.HasSuffix(w, "us") && !strings.HasSuffix(w, "is"):
		cut("s")
	}
	wasPast := !strings.HasSuffix(w, "eed") && cut("ed")
	if wasPast || cut("ing") {
		n := len(w)
		if n > 3 && w[n-1] == w[n-2] && !strings.ContainsAny(w[n-1:], "lsfz") {
			return w[:n-1]
		}
		if isShort(w) {
			return w + "e"
		}
	} else if !isShort(w[:len(w)-1]) {
		cut("e")
	}
	return w
}

// isShort reports whether a final e would change the word, as in plan and plane.
func isShort(w string) bool {
	n := len(w)
	return n >= 3 && strings.IndexAny(w, "aeiou") == n-2 && !strings.ContainsAny(w[n-1:], "aeiouwxy")
}

func irregular(w string) (string, bool) {
	const forms = " kept:keep sent:send written:write wrote:write built:build chosen:choose chose:choose made:make taken:take " +
		"held:hold shown:show given:give forbidden:forbid done:do goes:go hidden:hide ran:run "
	if len(w) > len("forbidden") {
		return "", false
	}
	_, rest, ok := strings.Cut(forms, " "+w+":")
	base, _, _ := strings.Cut(rest, " ")
	return base, ok
}
