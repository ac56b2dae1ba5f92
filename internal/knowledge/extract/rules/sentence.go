package rules

import (
	"strings"

	"annals/internal/text"
)

// sentences also parts sentences that lack their full stop, as in a list that was pasted as plain lines.
func sentences(paragraph string) []string {
	var all []string
	for _, s := range text.Sentences(paragraph) {
		if n := len(all) - 1; n >= 0 && len(all[n]) < maxBody && (hasDigit(all[n]) && !strings.Contains(all[n], " ") || strings.Count(all[n], "`")%2 == 1 || strings.Count(all[n], "(") > strings.Count(all[n], ")") && strings.Contains(s, ")") || abbreviations.has(strings.ToLower(all[n][strings.LastIndexAny(all[n], " (")+1:]))) {
			all[n] += " " + s
			continue
		}
		for from := 0; ; {
			i := strings.Index(s[from:], " The ")
			if i < 0 {
				break
			}
			if from += i + 1; from > 30 && isWordRune(rune(s[from-2])) && auxiliary.in(wordsOf(s[max(from-maxBody, 0):from])) && auxiliary.in(wordsOf(s[from:min(from+maxBody, len(s))])) {
				all, s, from = append(all, s[:from-1]), s[from:], 0
			}
		}
		all = append(all, s)
	}
	return all
}

var abbreviations = &lexicon{list: `u.s., fig., no., eg., ie., inc., max., min., sec., incl., resp., a.m., p.m., a.k.a., ref., ex.`}

// cutLabel parts a sentence from the identifier or the word of notice before it.
func cutLabel(s string) (label, rest string) {
	first, after, _ := strings.Cut(s, " ")
	bare := strings.Trim(first, "[]():.!")
	marked := bare != first
	switch {
	case notices.has(strings.ToLower(bare)) && (marked || bare == strings.ToUpper(bare)) && after != "",
		hasDigit(bare) && capitalised(bare) && bare == strings.ToUpper(bare) && len(bare) > 1 && (marked || strings.Contains(bare, "-") && capitalised(strings.TrimLeft(after, "-–— "))),
		strings.Trim(bare, "0123456789.") == "" && strings.Contains(first, ".") && capitalised(after),
		len(bare) == 1 && strings.HasSuffix(first, ")"):
		return bare, strings.TrimLeft(after, "-–—: ")
	}
	if before, after, ok := strings.Cut(s, ": "); ok && notices.has(strings.ToLower(strings.TrimSpace(before))) || ok && strings.EqualFold(before, "open question") {
		return before, after
	}
	return "", strings.TrimPrefix(s, ": ")
}

var notices = &lexicon{list: `note, nb, important, warning, caution, danger, risk, todo, fixme, tbd, decision, requirement, non-goal, assumption, action`}
