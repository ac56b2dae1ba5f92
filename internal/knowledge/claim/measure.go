package claim

import (
	"slices"
	"strconv"
	"strings"
)

// measure folds each quantity's bound, number and unit into one token. A number
// that only names something, as in "sensor 17", stays a word.
func (r *reader) measure(ts []token) []token {
	out := make([]token, 0, len(ts))
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		q, last := r.quantityAt(ts, i)
		if q == nil {
			t.named = t.named || t.class == number
			out = append(out, t)
			continue
		}
		t.word = r.word("0")
		t.amount = q
		t.end = ts[last].end
		i = last
		for len(out) > 0 && r.absorb(q, out) {
			t.start = out[len(out)-1].start
			out = out[:len(out)-1]
		}
		out = append(out, t)
	}
	return out
}

// absorb reports whether the last of the tokens before q is a part of it, and applies it to q if so.
func (r *reader) absorb(q *quantity, before []token) bool {
	n := len(before) - 1
	switch t := before[n]; {
	case isCurrency(t.word):
		q.dimension = r.units[t.lower].dimension
	case t.class == bound:
		q.limit = limitOf(t.word)
	case t.same == "between":
		q.limit = atLeast
	case t.same == "and" && n > 0 && before[n-1].amount != nil && before[n-1].amount.limit == atLeast && q.limit == exactly:
		q.limit = atMost
	default:
		return t.same == "every"
	}
	return true
}

func isCurrency(w *word) bool { return w.lower == "$" || w.lower == "€" || w.lower == "£" }

// quantityAt returns the quantity that starts at ts[i], if one does, and the place of its last token.
func (r *reader) quantityAt(ts []token, i int) (*quantity, int) {
	t, before, after := ts[i], r.wordAt(ts, i-1), r.wordAt(ts, i+1)
	if u, ok := r.period(t.word, before); ok && t.zone != inSubject {
		return &quantity{dimension: u.dimension, value: u.size, other: u.other}, i
	}
	if times := slices.Index([]string{"once", "twice"}, t.lower) + 1; times > 0 && opensRate(after) {
		return &quantity{value: float64(times), other: float64(times)}, i
	}
	if t.class != number {
		return nil, 0
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(strings.ReplaceAll(t.same, ",", ""), ":", "."), 64)
	q := &quantity{value: value, other: value}
	last := i
	for q.dimension == "" {
		u, ok := r.units[r.wordAt(ts, last+1).lower]
		if !ok {
			break
		}
		q.dimension = u.dimension
		q.value *= u.size
		q.other *= u.other
		last++
	}
	if last == i && !isCurrency(before) {
		dimension, measures := r.bareDimension(ts, i)
		if !measures {
			return nil, 0
		}
		q.dimension = dimension
	}
	if q.dimension == "version" {
		q.value = version(t.same)
		q.other = q.value
	} else if err != nil {
		return nil, 0
	}
	if next := r.wordAt(ts, last+1); next.same == "or_more" || next.same == "or_less" {
		q.limit = limitOf(next)
		last++
	}
	return q, last
}

// wordAt returns the word of ts[i], or a semicolon beyond either end.
func (r *reader) wordAt(ts []token, i int) *word {
	if i < 0 || i >= len(ts) {
		return r.word(";")
	}
	return ts[i].word
}

// opensRate reports whether w is the "per" or "a" of "twice per day" or "once a week".
func opensRate(w *word) bool {
	indefinite := w.class == article && w.lower != "the"
	return indefinite || w.same == "per"
}

// bareDimension says what the number at ts[i], which has no unit, measures. A count has the dimension "".
func (r *reader) bareDimension(ts []token, i int) (dimension string, measures bool) {
	t, before := ts[i], r.wordAt(ts, i-1)
	afterProduct := before.class == plain && isProduct(ts[i-1])
	if t.zone == inPredicate {
		isRelease := afterProduct && strings.Contains(t.same, ".")
		if before.sense == "version" || isRelease {
			return "version", ts[max(i-2, 0)].class != preposition // "in version 2" is a scope
		}
		if before.is(valued) {
			return "value", true
		}
	}
	namesSubject := t.zone == inSubject && before.class == plain && !before.is(narrows) // as in "sensor 17 reads"
	counts := r.wordAt(ts, i+1).class == plain && !afterProduct && !namesSubject
	afterNoun := before.class == plain && !before.is(verb|filler) && limitOf(before) == exactly
	isName := t.zone == inSubject || afterNoun
	return "", counts || !isName
}

func isProduct(t token) bool { return t.named || t.isChoice() }

// period returns the time that "daily" or the "hour" of "every hour" stands for.
func (r *reader) period(w, before *word) (unit, bool) {
	switch w.lower {
	case "daily":
		return r.units["day"], true
	case "annually":
		return r.units["year"], true
	case "hourly", "weekly", "monthly", "yearly":
		return r.units[strings.TrimSuffix(w.lower, "ly")], true
	}
	if before.same != "every" && before.same != "per" && before.lower != "an" && before.lower != "a" {
		return unit{}, false
	}
	u := r.units[w.lower]
	isOrdinal := w.lower == "second" && before.class == article // as in "a second copy"
	return u, u.dimension == "time" && !isOrdinal
}

// version returns a number that orders versions, so that 1.10 comes after 1.9.
func version(s string) float64 {
	value, weight := 0.0, 1e8
	for part := range strings.SplitSeq(s, ".") {
		n, _ := strconv.Atoi(part)
		value += float64(n) * weight
		weight /= 1e4
	}
	return value
}
