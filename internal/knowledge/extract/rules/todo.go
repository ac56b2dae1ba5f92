package rules

import (
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// readComments finds the TODOs in code that a stranger could act on.
func (r *reader) readComments() {
	for _, b := range r.doc.Blocks {
		if b.Kind != source.Comment {
			continue
		}
		for rest := b.Text; ; {
			marked, note, after := nextTodo(b.Text, rest)
			if marked == "" {
				break
			}
			rest = after
			if !actionable(wordsOf(note)) || looksLikeCode(note) || strings.HasSuffix(note, "?") {
				continue
			}
			draft := draftOf(atom.ActionItem, 0.6, "todo")
			draft.Body, draft.Quote = note, r.quoteText(b, marked)
			if n := len(b.Under); n > 0 && len(b.Under[n-1]) < 60 {
				draft.Body = strings.TrimRight(note, ".:, ") + " (in `" + b.Under[n-1] + "`)"
			}
			r.add(draft)
		}
	}
}

func looksLikeCode(note string) bool {
	return strings.ContainsAny(note, "{};") || strings.Contains(note, ":=") || strings.Count(note, "(") != strings.Count(note, ")")
}

// nextTodo finds the first TODO or FIXME in rest, which is the end of comment.
// It returns its first sentence with and without the marker, and what follows that.
func nextTodo(comment, rest string) (marked, note, after string) {
	for {
		at, size := todoMarker(rest)
		if at < 0 {
			return "", "", ""
		}
		before := strings.TrimSpace(comment[:len(comment)-len(rest)+at])
		marked, rest = rest[at:], rest[at+size:]
		owned := strings.HasPrefix(rest, "(") && strings.Contains(rest, ")")
		startsSentence := before == "" || strings.HasSuffix(before, ".")
		opensNote := startsSentence && strings.HasPrefix(rest, " ")
		if !owned && !opensNote && !strings.HasPrefix(rest, ":") {
			continue // the word, and not the marker
		}
		if owned {
			_, rest, _ = strings.Cut(rest, ")")
		}
		rest = strings.TrimLeft(rest, ":-–, ")
		note = rest
		if next, _ := todoMarker(note); next >= 0 {
			note = note[:next]
		}
		if all := sentences(note); len(all) > 0 && strings.HasPrefix(rest, all[0]) {
			return marked[:len(marked)-len(rest)+len(all[0])], all[0], rest[len(all[0]):]
		}
	}
}

func todoMarker(s string) (at, size int) {
	todo, fixme := strings.Index(s, "TODO"), strings.Index(s, "FIXME")
	fixmeIsFirst := todo < 0 || fixme < todo
	if fixme >= 0 && fixmeIsFirst {
		return fixme, len("FIXME")
	}
	return todo, len("TODO")
}

// actionable reports whether a note says what to do, and to what, without the code beside it.
func actionable(w words) bool {
	w = w[todoOpeners.match(w, 0):]
	if len(w) < 4 || len(w) > 45 || !imperatives.opens(w) || vagueness.in(w) {
		return false
	}
	if at, _ := objectPronouns.find(w); at >= 0 && at <= 3 && w[at] != "that" {
		return false
	}
	telling := 0
	for _, word := range w[1:] {
		saysSomething := len(word) > 3 && !fillers.has(word)
		if saysSomething || word == codeWord {
			telling++
		}
	}
	if len(w) <= 5 {
		return telling >= 3
	}
	return telling >= 4
}

var (
	todoOpeners = &lexicon{list: `we should, we need to, need to, should, we must, also, eventually, we should also`}
	vagueness   = &lexicon{list: `this, these, those, here, above, below, the following, somehow, something, stuff, maybe, perhaps, i, etc`}
	fillers     = &lexicon{list: `that, with, when, once, more, better, later, code, properly, correctly, from, into, some, them, also, case, cases, other, instead, possible, needed, test, tests`}
)
