package claim

import (
	"slices"
	"strings"
)

// canonical returns what duplicates of a clause have in common. It leaves out
// articles and inflection, turns the passive round, and sorts the phrases that
// can move without harm. Within a phrase order counts: A calls B is not B calls A.
func canonical(ts []token) string {
	ts = active(ts)
	var phrases, words, heads []string
	movable := true
	flush := func() {
		if len(words) > 0 {
			phrases = append(phrases, strings.Join(words, " "))
			words = words[:0]
		}
	}
	lead := leadEnd(ts)
	for i, t := range ts {
		if i == lead {
			flush()
		}
		switch {
		case t.class == article, t.class == pause, t.class == stop, t.same == "is", t.same == "do", i == lead-1 && t.lower == "then":
			continue
		case isAdverb(t) && t.zone == inPredicate && movesFreely(ts, i):
			phrases = append(phrases, t.same)
			continue
		case opensPhrase(ts[i:]):
			flush()
			// After "before", a phrase may belong to the clause that it opens.
			movable = movable && !slices.Contains(heads, t.same) && !slices.Contains(heads, "before") && !slices.Contains(heads, "after")
			heads = append(heads, t.same)
		case t.class == conjunction, t.class == relative, t.class == negation && t.zone != inScope && lead == 0:
			// Inside a phrase, such a word may bear on the phrases after it too.
			onlyLeadOpened := lead > 0 && len(heads) == 1
			if len(heads) > 0 && i >= lead && !onlyLeadOpened {
				movable = false
			}
		}
		words = append(words, spelling(ts, i))
	}
	flush()
	if movable {
		slices.Sort(phrases)
	}
	return strings.Join(phrases, "|")
}

// opensPhrase reports whether ts starts with a condition, or with a preposition whose phrase can stand elsewhere in the clause.
func opensPhrase(ts []token) bool {
	t := ts[0]
	if t.class != preposition {
		return t.class == condition
	}
	standsAlone := t.same != "of" && t.zone != inScope
	return standsAlone || opensSetting(ts)
}

// spelling returns the form of ts[i] that duplicates share.
func spelling(ts []token, i int) string {
	switch t := ts[i]; {
	case t.class == number && len(t.same) > 4 && t.same[len(t.same)-4] == ',':
		return strings.ReplaceAll(t.same, ",", "")
	case i > 0 && ts[i-1].class == number && len(t.lower) <= 4 && strings.HasSuffix(t.lower, "b"):
		return t.lower + t.written // Mb is not MB
	case t.named && !t.is(code) && strings.HasSuffix(t.written, "s") && !strings.HasSuffix(t.same, "s"):
		return t.lower // a name has no plural
	case isParticiple(t) && i > 0 && ts[i-1].class == auxiliary:
		return "is " + t.same // to be notified is not to notify
	default:
		return t.same
	}
}

// movesFreely reports whether the adverb at ts[i] can only belong to the main verb.
func movesFreely(ts []token, i int) bool {
	return !ts[i].is(narrows) && !slices.ContainsFunc(ts, func(t token) bool {
		return t.class == negation || t.class == conjunction || t.class == relative
	})
}

func isParticiple(t token) bool {
	if t.class != plain || t.named {
		return false
	}
	_, strong := irregular(t.lower)
	return strong || strings.HasSuffix(t.lower, "ed")
}

// active turns "X must be checked by Y" into "Y must check X". It leaves other clauses as they are.
func active(ts []token) []token {
	for by := 3; by+1 < len(ts); by++ {
		if !opensAgent(ts, by) {
			continue
		}
		subject := slices.IndexFunc(ts, func(t token) bool { return t.zone == inSubject })
		predicate := slices.IndexFunc(ts, func(t token) bool { return t.zone == inPredicate })
		if subject < 0 || predicate < subject || predicate > by-2 {
			break
		}
		end := by + 1
		for end < len(ts) && ts[end].class <= article {
			end++
		}
		return slices.Concat(ts[:subject], ts[by+1:end], ts[predicate:by-2], ts[by-1:by], ts[subject:predicate], ts[end:])
	}
	return ts
}

// opensAgent reports whether ts[i] is the "by" of a passive, such as "is checked by the server".
func opensAgent(ts []token, i int) bool {
	followsPassive := ts[i].same == "by" && isParticiple(ts[i-1]) && ts[i-2].same == "is"
	nounFollows := ts[i+1].class == article || ts[i+1].named
	return followsPassive && nounFollows
}
