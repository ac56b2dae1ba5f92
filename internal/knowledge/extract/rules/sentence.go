package rules

import (
	"strings"

	"annals/internal/knowledge/source"
	"annals/internal/text"
)

// passages returns the text of b, parted at its line ends if it was written with a statement on each line.
func (r *reader) passages(b source.Block) []string {
	lines := r.doc.Lines[b.Start-1 : b.End]
	if b.Kind != source.Paragraph || !r.linewise {
		return []string{b.Text}
	}
	var all []string
	rest := b.Text
	for i := 1; i < len(lines); i++ {
		before, after := strings.Fields(lines[i-1]), strings.Fields(lines[i])
		if len(before) == 0 || len(after) == 0 {
			continue
		}
		// Markup at the seam hides it, and then the two lines stay together.
		end := strings.Join(before[max(len(before)-3, 0):], " ")
		if at := strings.Index(rest, end+" "+after[0]); at >= 0 {
			all = append(all, rest[:at+len(end)])
			rest = rest[at+len(end)+1:]
		}
	}
	return append(all, rest)
}

// isLinewise reports whether nearly every line of d's paragraphs opens a statement, which wrapping does not bring about.
func isLinewise(d *source.Document) bool {
	var later, opening int
	for _, b := range d.Blocks {
		if b.Kind != source.Paragraph {
			continue
		}
		for _, line := range d.Lines[b.Start:b.End] {
			later++
			if capitalised(strings.TrimLeft(line, ` "(0123456789.`)) {
				opening++
			}
		}
	}
	return later >= 4 && opening*5 >= later*4
}

// sentences parts a passage into sentences, and not at a full stop in code, in brackets or after an abbreviation.
func sentences(passage string) []string {
	var all []string
	for _, s := range text.Sentences(passage) {
		if last := len(all) - 1; last >= 0 && goesOn(all[last], s) {
			all[last] += " " + s
		} else {
			all = append(all, s)
		}
	}
	return all
}

// goesOn reports whether next belongs to the same sentence as s.
func goesOn(s, next string) bool {
	if len(s) >= maxBody {
		return false
	}
	isNumber := hasDigit(s) && !strings.Contains(s, " ")
	inCode := strings.Count(s, "`")%2 == 1
	inBrackets := strings.Count(s, "(") > strings.Count(s, ")") && strings.Contains(next, ")")
	return isNumber || inCode || inBrackets || abbreviations.has(strings.ToLower(s[strings.LastIndexAny(s, " (")+1:]))
}

var abbreviations = &lexicon{list: `u.s., fig., no., eg., ie., inc., max., min., sec., incl., resp., a.m., p.m., a.k.a., ref., ex., w.r.t., cf., approx.`}

// cutLabel parts a sentence from the identifier or the word of notice before it.
func cutLabel(s string) (label, rest string) {
	first, after, _ := strings.Cut(s, " ")
	if isLabel(first, after) {
		return strings.Trim(first, labelMarks), strings.TrimLeft(after, "-–—: ")
	}
	if before, after, ok := strings.Cut(s, ": "); ok && notices.is(wordsOf(before)) {
		return strings.TrimSpace(before), after
	}
	return "", strings.TrimPrefix(s, ": ")
}

const labelMarks = "[]():.!"

// isLabel reports whether the first word of a sentence is one such as "NOTE", "FR-3:", "4.2" or "b)".
func isLabel(first, after string) bool {
	bare := strings.Trim(first, labelMarks)
	marked := bare != first
	upper := bare == strings.ToUpper(bare)
	switch {
	case notices.has(strings.ToLower(bare)):
		standsOut := marked || upper
		return standsOut && after != ""
	case len(bare) == 1 && strings.HasSuffix(first, ")"):
		return true
	case strings.Trim(bare, "0123456789.") == "":
		return strings.Contains(first, ".") && capitalised(after)
	case hasDigit(bare) && capitalised(bare) && upper:
		opensStatement := strings.Contains(bare, "-") && capitalised(strings.TrimLeft(after, "-–— "))
		return marked || opensStatement
	}
	return false
}

var notices = &lexicon{list: `note, nb, important, warning, caution, danger, risk, todo, fixme, tbd, decision, requirement, non-goal, assumption, action, open question`}
