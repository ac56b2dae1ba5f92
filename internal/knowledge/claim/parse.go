package claim

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// span is a clause as it is written. Its tokens may include a subject or a scope from the clause before.
type span struct {
	sentence string
	tokens   []token // with their zones
	asserts  bool    // it has a verb, and is no question
}

// spans splits a text into clauses.
func (r *reader) spans(s string) []span {
	var all []span
	for _, sentence := range text.Sentences(s) {
		var previous []token
		for ts := r.tokens(sentence); len(ts) > 0; {
			end := clauseEnd(ts)
			own := slices.Clip(ts[:end])
			ts = ts[end:]
			if len(previous) > 0 {
				own = inherit(own, previous)
			}
			hasVerb := markZones(own)
			all = append(all, span{sentence, own, hasVerb && !strings.HasSuffix(sentence, "?")})
			previous = own
		}
	}
	return all
}

// clauseEnd returns where the next clause starts: at a semicolon, or at an "and" or
// "but" that has a finite verb on both sides.
func clauseEnd(ts []token) int {
	from := leadEnd(ts)
	seenVerb := false
	for i := from; i < len(ts); i++ {
		switch t := ts[i]; {
		case t.class == stop && i > 0:
			return i
		case t.class == condition || t.class == relative:
			// What follows belongs to it, up to a semicolon.
			if n := slices.IndexFunc(ts[i:], func(t token) bool { return t.class == stop }); n > 0 {
				return i + n
			}
			return len(ts)
		case isFinite(ts, i):
			seenVerb = true
		case t.same == "and", t.same == "but":
			if seenVerb && verbFollows(ts, i) {
				return i
			}
		}
	}
	return len(ts)
}

// verbFollows reports whether a finite verb comes after ts[i], with at most a short subject between them.
func verbFollows(ts []token, i int) bool {
	const subjectReach = 5
	for j := i + 1; j < min(len(ts), i+1+subjectReach); j++ {
		if ts[j].class > negation { // a preposition, a mark or the like ends the subject
			return false
		}
		if isFinite(ts, j) {
			return true
		}
	}
	return false
}

// isFinite reports whether ts[i] is surely the verb of a clause.
func isFinite(ts []token, i int) bool {
	t := ts[i]
	if t.isHelpingVerb() {
		return !strings.HasPrefix(t.lower, "be")
	}
	if i == 0 || i+1 >= len(ts) || !t.is(verb) || t.named {
		return false
	}
	before := ts[i-1]
	standsAsNoun := before.class == article || before.class == preposition || ts[i+1].isHelpingVerb()
	hasSubject := strings.HasSuffix(t.lower, "s") || before.lower == "we"
	return hasSubject && !standsAsNoun
}

// leadEnd returns the length of an opening such as "If it fails," or "In staging,", or 0.
func leadEnd(ts []token) int {
	if len(ts) == 0 {
		return 0
	}
	if ts[0].class != condition && ts[0].class != preposition {
		return 0
	}
	if ts[0].same == "otherwise" {
		return 1
	}
	if end := slices.IndexFunc(ts, func(t token) bool { return t.lower == "," || t.lower == "then" }); end > 0 {
		return end + 1
	}
	// With no comma, it ends at the article of the subject.
	for i := 2; i < len(ts); i++ {
		opensSubject := ts[i].class == article || ts[i].lower == "we"
		if opensSubject && ts[i-1].isContent() {
			return i
		}
	}
	return 0
}

// inherit drops the word that joins a clause to the previous one, and gives it that one's
// opening condition and subject where it has none of its own.
func inherit(own, previous []token) []token {
	for len(own) > 0 && own[0].joinsClauses() {
		own = own[1:]
	}
	if len(own) == 0 || leadEnd(own) > 0 {
		return own
	}
	n := leadEnd(previous)
	pronoun := own[0].lower == "it" || own[0].lower == "they"
	if pronoun || opensWithVerb(own) {
		for n < len(previous) && previous[n].zone == inSubject {
			n++
		}
		if pronoun {
			own = own[1:]
		}
	}
	return slices.Concat(previous[:min(n, maxTerms)], own)
}

func opensWithVerb(ts []token) bool {
	at := verbAt(ts, 0)
	if at < 0 {
		return ts[0].is(verb)
	}
	return at == 0
}

// markZones parts a clause into subject, predicate and scope, and reports whether it found a verb.
func markZones(ts []token) bool {
	lead := leadEnd(ts)
	at := verbAt(ts, lead)
	zone := inScope
	role := direct
	for i := range ts {
		t := &ts[i]
		switch {
		case i == at, i == lead && at < 0:
			zone, role = inPredicate, direct
		case i == lead:
			zone, role = inSubject, direct
		case t.class == condition, t.class == preposition && opensSetting(ts[i:]):
			zone = inScope
		}
		if t.class == preposition {
			role = roleAfter(t.word)
		}
		t.zone, t.role = zone, role
	}
	return at >= 0
}

// opensSetting reports whether ts starts with a phrase such as "in staging" or "on the free plan".
func opensSetting(ts []token) bool {
	if w := ts[0].same; w != "in" && w != "on" && w != "for" {
		return false
	}
	if len(ts) > 2 && ts[1].class == article {
		ts = ts[1:]
	}
	return len(ts) > 1 && ts[1].is(setting)
}

// verbAt returns the place of the main verb, at from or later, or -1.
func verbAt(ts []token, from int) int {
	// An adverb before the verb belongs to the predicate.
	back := func(i int) int {
		for i > from && qualifiesVerb(ts[i-1]) {
			i--
		}
		return i
	}
	firstAuxiliary, embedded := -1, -1
	for i := from; i < len(ts) && firstAuxiliary < 0; i++ {
		switch ts[i].class {
		case relative, condition:
			embedded = i
		case auxiliary, modal:
			opensEmbedded := embedded >= 0 && i == embedded+1 // as in "that is"
			if !opensEmbedded {
				firstAuxiliary = i
			}
		}
	}
	if firstAuxiliary >= 0 && embedded < 0 {
		return back(firstAuxiliary)
	}
	for i := from; i < len(ts); i++ {
		t := ts[i]
		switch {
		case i == firstAuxiliary:
			return back(i)
		case t.class != plain || t.named:
		case i == from:
			if isImperative(ts, i) {
				return i
			}
		case ts[i-1].isContent() || ts[i-1].class == negation:
			followsWe := ts[i-1].lower == "we" && !isAdverb(t)
			if t.is(verb) || followsWe || agrees(ts, i) {
				return back(i)
			}
		}
	}
	return -1
}

func qualifiesVerb(t token) bool {
	return t.class == negation || isAdverb(t) || t.lower == "always"
}

// isImperative reports whether ts[i], which opens a clause, is the verb of an order such as "Use tabs".
func isImperative(ts []token, i int) bool {
	t := ts[i]
	if i+1 == len(ts) || !t.is(verb) || t.lower == "default" {
		return false
	}
	inflected := strings.HasSuffix(t.lower, "s") || strings.HasSuffix(t.lower, "ed")
	return !inflected && !isFinite(ts, i+1)
}

// agrees guesses whether an unknown word is a verb, from its ending and its neighbours.
func agrees(ts []token, i int) bool {
	if i+1 == len(ts) || ts[i+1].is(verb) || isAdverb(ts[i]) {
		return false
	}
	next := ts[i+1]
	if next.class == article {
		return true
	}
	singularVerb := strings.HasSuffix(ts[i].lower, "s")
	pluralSubject := strings.HasSuffix(ts[i-1].lower, "s")
	return singularVerb != pluralSubject && next.same != "of" && next.class != conjunction
}

func isAdverb(t token) bool {
	return t.class == plain && !t.named && len(t.lower) > 5 && strings.HasSuffix(t.lower, "ly") && !strings.HasSuffix(t.lower, "pply")
}
