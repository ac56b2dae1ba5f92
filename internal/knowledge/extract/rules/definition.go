package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
)

// definition finds a term and its meaning, in a glossary or a list of components.
func (r *reader) definition(u *unit) (atom.Draft, bool) {
	term, meaning := termAndMeaning(u)
	describesField := strings.HasPrefix(term, "`") && !capitalised(meaning)
	if describesField || strings.HasPrefix(term, "`\"") {
		return atom.Draft{}, false // an option or a field, which is reference material
	}
	term = strings.Trim(term, "`\"“” ")
	if !isTerm(term) || !explains(meaning, term) || u.leadsIn() || theReader.in(u.words) {
		return atom.Draft{}, false
	}
	draft := draftOf(atom.Entity, 0.8)
	draft.Title, draft.Body = term, term+": "+meaning
	defined := atom.Mention{Name: term}
	if name, alias, ok := strings.Cut(term, " ("); ok {
		defined = atom.Mention{Name: name, Aliases: []string{strings.Trim(alias, "`)")}}
	} else if long := spelledOut(strings.TrimRight(meaning, "."), term); long != "" {
		defined.Aliases = []string{long}
	}
	isDefined := func(m atom.Mention) bool { return m.Name == defined.Name || slices.Contains(defined.Aliases, m.Name) }
	others := slices.DeleteFunc(r.names.mentions(meaning), isDefined)
	if dependencies.in(u.words) && !negations.in(u.words) {
		for _, m := range others {
			defined.DependsOn = append(defined.DependsOn, m.Name)
		}
	}
	draft.Entities = append([]atom.Mention{defined}, others...)
	return draft, true
}

// termAndMeaning parts a row after its first cell, or a block's first sentence at its first colon or dash.
func termAndMeaning(u *unit) (term, meaning string) {
	if len(u.cells) >= 2 && u.raw != u.cells[0] {
		return u.cells[0], u.raw
	}
	if !u.first || u.cells != nil {
		return "", ""
	}
	for _, separator := range []string{": ", " - ", " – ", " — "} {
		before, after, found := strings.Cut(u.text, separator)
		earliest := term == "" || len(before) < len(term)
		if found && earliest {
			term, meaning = before, after
		}
	}
	return term, meaning
}

// isTerm reports whether s is a short name of something, and not an identifier, a label or a part of a sentence.
func isTerm(s string) bool {
	const mostWords = 5
	camelCase := !capitalised(s) && s != strings.ToLower(s) && !strings.Contains(s, " ")
	if camelCase || strings.ContainsAny(s, "_`[") || strings.Count(s, "(") != strings.Count(s, ")") {
		return false
	}
	w := wordsOf(s)
	return len(w) > 0 && len(w) <= mostWords && !auxiliary.in(w) && !remedies.is(w) && !generic.is(w)
}

// explains reports whether meaning says enough of what term is.
func explains(meaning, term string) bool {
	w := wordsOf(meaning)
	fewest := 4
	if capitalised(meaning) {
		fewest = 3
	}
	onlyRepeats := len(w) <= 6 && slices.Contains(w, strings.ToLower(term))
	return len(w) >= fewest && !onlyRepeats && !negations.opens(w)
}
