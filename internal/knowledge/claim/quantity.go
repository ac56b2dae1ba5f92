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
	const belowTwenty = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
	for i, w := range strings.Fields(belowTwenty) {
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
		inWords := spelled && first != "one"
		return isDigit(word[0]) || inWords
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

// sameSide reports whether l and m are both ceilings or both floors.
func (l limit) sameSide(m limit) bool { return l*m > 0 }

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
	case q.limit == p.limit || q.limit.sameSide(p.limit):
		return !q.equals(p)
	case q.equals(p):
		ceilingAndFloor := q.limit == atMost && p.limit == atLeast
		return q.limit == lessThan || p.limit == moreThan || ceilingAndFloor
	}
	return q.value < p.value
}
