package claim

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"annals/internal/text"
)

// unit is a size in the base unit of a dimension. Some have a second reading:
// a gigabyte is 1000 or 1024 megabytes, and a month a twelfth of a year or 30 days.
type unit struct {
	dimension   string
	size, other float64
}

func units() map[string]unit {
	const day, k = 86400, 1024
	all := map[string]unit{}
	for names, u := range map[string]unit{
		"ns nanosecond": {"time", 1e-9, 0}, "µs microsecond": {"time", 1e-6, 0}, "ms msec millisecond": {"time", 1e-3, 0},
		"s sec second": {"time", 1, 0}, "min minute": {"time", 60, 0}, "h hr hour": {"time", 3600, 0}, "d day": {"time", day, 0},
		"week": {"time", 7 * day, 0}, "month": {"time", 30 * day, 365 * day / 12}, "yr year": {"time", 365 * day, 0},
		"byte": {"size", 1, 0}, "bit": {"size", 0.125, 0}, "kb kilobyte": {"size", 1e3, k}, "mb megabyte": {"size", 1e6, k * k},
		"gb gigabyte": {"size", 1e9, k * k * k}, "tb terabyte": {"size", 1e12, k * k * k * k},
		"kib": {"size", k, 0}, "mib": {"size", k * k, 0}, "gib": {"size", k * k * k, 0}, "tib": {"size", k * k * k * k, 0},
		"kbps": {"bandwidth", 1e3, 0}, "mbps": {"bandwidth", 1e6, 0}, "gbps": {"bandwidth", 1e9, 0},
		"hz hertz": {"frequency", 1, 0}, "khz": {"frequency", 1e3, 0}, "mhz": {"frequency", 1e6, 0}, "ghz": {"frequency", 1e9, 0},
		"mm millimetre millimeter": {"length", 1e-3, 0}, "cm centimetre centimeter": {"length", 0.01, 0}, "m metre meter": {"length", 1, 0},
		"km kilometre kilometer": {"length", 1e3, 0}, "ft foot feet": {"length", 0.3048, 0}, "inch inches": {"length", 0.0254, 0}, "mile": {"length", 1609.344, 0},
		"mg milligram": {"mass", 1e-3, 0}, "g gram": {"mass", 1, 0}, "kg kilogram": {"mass", 1e3, 0}, "lb": {"mass", 453.59237, 0},
		"% percent": {"share", 1, 0}, "px pixel": {"pixels", 1, 0}, "x times": {"", 1, 0},
		"$ usd dollar": {"dollars", 1, 0}, "€ eur euro": {"euros", 1, 0}, "£ gbp": {"pounds", 1, 0},
		"hundred": {"", 100, 0}, "k thousand": {"", 1e3, 0}, "million": {"", 1e6, 0}, "billion": {"", 1e9, 0},
	} {
		if u.other == 0 {
			u.other = u.size
		}
		for name := range strings.FieldsSeq(names) {
			all[name] = u
			if len(name) > 2 {
				all[name+"s"] = u
			}
		}
	}
	return all
}

func numberWords() map[string]float64 {
	all := map[string]float64{}
	for i, w := range strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen") {
		all[w] = float64(i)
	}
	for i, w := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		all[w] = float64(20 + 10*i)
	}
	return all
}

// HasNumber reports whether a text gives a number, in digits or in words. The digits of a label such as FR-12 are none.
func HasNumber(s string) bool {
	return slices.ContainsFunc(text.LowerWords(s, "-"), func(word string) bool {
		first, _, _ := strings.Cut(word, "-")
		_, spelled := english().numbers[first]
		return isDigit(word[0]) || spelled && first != "one"
	})
}

func isNumeral(s string) bool {
	s = strings.TrimLeft(s, "-.")
	return s != "" && isDigit(s[0]) && strings.Trim(s, "0123456789.,:") == ""
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// limit says on which side of a value a quantity lies.
type limit int8

const (
	lessThan limit = iota - 2
	atMost
	exactly
	atLeast
	moreThan
)

// limitOf returns the limit that a word sets.
func limitOf(w *word) limit {
	switch w.same {
	case "at_least", "or_more", "minimum", "min":
		return atLeast
	case "at_most", "or_less", "within", "limited_to", "maximum", "max", "limit":
		return atMost
	case "more_than", "longer_than", "larger_than", "higher_than", "older_than", "over", "above", "exceed":
		return moreThan
	case "less_than", "shorter_than", "smaller_than", "lower_than", "under", "below":
		return lessThan
	}
	return exactly
}

// quantity is a measure, a count or a value.
type quantity struct {
	dimension    string
	value, other float64 // in the base unit, by both readings
	limit        limit
}

func (q *quantity) equals(p *quantity) bool {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }
	return near(q.value, p.value) || near(q.other, p.other) || near(q.value, p.other) || near(q.other, p.value)
}

// contradicts reports whether q and p, of one dimension, cannot both describe one
// thing. Two ceilings differ even though a value could meet both: a thing has one.
func (q *quantity) contradicts(p *quantity) bool {
	if q.limit > p.limit {
		q, p = p, q
	}
	switch {
	case q.limit == p.limit || q.limit*p.limit > 0:
		return !q.equals(p)
	case q.equals(p):
		return q.limit == lessThan || p.limit == moreThan || q.limit == atMost && p.limit == atLeast
	}
	return q.value < p.value
}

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
		t.word, t.amount, t.end, i = r.word("0"), q, ts[last].end, last
		for len(out) > 0 && r.absorb(q, out) {
			t.start, out = out[len(out)-1].start, out[:len(out)-1]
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
	at := func(j int) *word {
		if j < 0 || j >= len(ts) {
			return r.word(";")
		}
		return ts[j].word
	}
	t, before := ts[i], at(i-1)
	if u, ok := r.period(t.word, before); ok && t.zone != inSubject {
		return &quantity{dimension: u.dimension, value: u.size, other: u.other}, i
	}
	if times := slices.Index([]string{"once", "twice"}, t.lower) + 1; times > 0 && (at(i+1).same == "per" || at(i+1).class == article && at(i+1).lower != "the") {
		return &quantity{value: float64(times), other: float64(times)}, i
	}
	if t.class != number {
		return nil, 0
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(strings.ReplaceAll(t.same, ",", ""), ":", "."), 64)
	q, last := &quantity{value: value, other: value}, i
	for q.dimension == "" {
		u, ok := r.units[at(last+1).lower]
		if !ok {
			break
		}
		q.dimension, q.value, q.other, last = u.dimension, q.value*u.size, q.other*u.other, last+1
	}
	if last == i && !isCurrency(before) {
		product := i > 0 && before.class == plain && (ts[i-1].named || before.axis != nil && before.axis.kind == choice)
		counts := at(i+1).class == plain && !product && (t.zone != inSubject || before.class != plain || before.is(narrows))
		switch {
		case t.zone == inPredicate && (before.sense == "version" || product && strings.Contains(t.same, ".")):
			if ts[max(i-2, 0)].class == preposition {
				return nil, 0 // "in version 2" is a scope
			}
			q.dimension, q.value, err = "version", version(t.same), nil
			q.other = q.value
		case before.is(valued) && t.zone == inPredicate:
			q.dimension = "value"
		case !counts && (t.zone == inSubject || before.class == plain && !before.is(verb|filler) && limitOf(before) == exactly):
			return nil, 0
		}
	}
	if err != nil {
		return nil, 0
	}
	if next := at(last + 1); next.same == "or_more" || next.same == "or_less" {
		q.limit, last = limitOf(next), last+1
	}
	return q, last
}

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
	return u, u.dimension == "time" && (w.lower != "second" || before.class != article)
}

// version returns a number that orders versions, so that 1.10 comes after 1.9.
func version(s string) float64 {
	value, weight := 0.0, 1e8
	for part := range strings.SplitSeq(s, ".") {
		n, _ := strconv.Atoi(part)
		value, weight = value+float64(n)*weight, weight/1e4
	}
	return value
}
