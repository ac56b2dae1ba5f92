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
	const subjectReach = 5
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
		case seenVerb && (t.same == "and" || t.same == "but"):
			for j := i + 1; j < min(len(ts), i+1+subjectReach) && (ts[j].class <= modal || ts[j].class == negation); j++ {
				if isFinite(ts, j) {
					return i
				}
			}
		}
	}
	return len(ts)
}

// isFinite reports whether ts[i] is surely the verb of a clause.
func isFinite(ts []token, i int) bool {
	t := ts[i]
	if t.class == auxiliary || t.class == modal {
		return !strings.HasPrefix(t.lower, "be")
	}
	return i > 0 && i+1 < len(ts) && t.is(verb) && !t.named && ts[i-1].class != article && ts[i-1].class != preposition &&
		(strings.HasSuffix(t.lower, "s") || ts[i-1].lower == "we") && ts[i+1].class != auxiliary && ts[i+1].class != modal
}

// leadEnd returns the length of an opening such as "If it fails," or "In staging,", or 0.
func leadEnd(ts []token) int {
	if len(ts) == 0 || ts[0].class != condition && ts[0].class != preposition {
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
		if (ts[i].class == article || ts[i].lower == "we") && (ts[i-1].class == plain || ts[i-1].class == number) {
			return i
		}
	}
	return 0
}

// inherit drops the word that joins a clause to the previous one, and gives it that one's
// opening condition and subject where it has none of its own.
func inherit(own, previous []token) []token {
	for len(own) > 0 && (own[0].class == stop || own[0].class == conjunction) {
		own = own[1:]
	}
	if len(own) == 0 || leadEnd(own) > 0 {
		return own
	}
	n := leadEnd(previous)
	if pronoun := own[0].lower == "it" || own[0].lower == "they"; pronoun || verbAt(own, 0) == 0 || own[0].is(verb) && verbAt(own, 0) < 0 {
		for n < len(previous) && previous[n].zone == inSubject {
			n++
		}
		if pronoun {
			own = own[1:]
		}
	}
	return slices.Concat(previous[:min(n, maxTerms)], own)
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
		for i > from && (ts[i-1].class == negation || isAdverb(ts[i-1]) || ts[i-1].lower == "always") {
			i--
		}
		return i
	}
	firstAuxiliary, embedded := -1, -1
	for i := from; i < len(ts) && firstAuxiliary < 0; i++ {
		switch c := ts[i].class; {
		case c == relative || c == condition:
			embedded = i
		case (c == auxiliary || c == modal) && (embedded < 0 || i > embedded+1):
			firstAuxiliary = i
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
		case t.class != plain || t.named || i+1 == len(ts) && i == from:
		case i == from:
			if t.is(verb) && !strings.HasSuffix(t.lower, "s") && !strings.HasSuffix(t.lower, "ed") && !isFinite(ts, i+1) && t.lower != "default" {
				return i
			}
		case ts[i-1].class == plain || ts[i-1].class == number || ts[i-1].class == negation:
			if t.is(verb) || ts[i-1].lower == "we" && !isAdverb(t) || agrees(ts, i) {
				return back(i)
			}
		}
	}
	return -1
}

// agrees guesses whether an unknown word is a verb, from its ending and its neighbours.
func agrees(ts []token, i int) bool {
	if i+1 == len(ts) || ts[i+1].is(verb) || isAdverb(ts[i]) {
		return false
	}
	singular, plural := strings.HasSuffix(ts[i].lower, "s"), strings.HasSuffix(ts[i-1].lower, "s")
	return singular != plural && ts[i+1].same != "of" && ts[i+1].class != conjunction || ts[i+1].class == article
}

func isAdverb(t token) bool {
	return t.class == plain && !t.named && len(t.lower) > 5 && strings.HasSuffix(t.lower, "ly") && !strings.HasSuffix(t.lower, "pply")
}
