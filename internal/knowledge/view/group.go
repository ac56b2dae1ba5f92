package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"annals/internal/text"
)

// group is facts about one thing, the most worth knowing first.
type group struct {
	title string
	facts []*Fact
	// last says that it holds what belongs nowhere else.
	last bool
}

func (g group) weight() (weight int) {
	const counted = 6 // so that a long list of trifles does not lead
	for _, f := range g.facts[:min(len(g.facts), counted)] {
		weight += f.Worth
	}
	return weight
}

// splitBy gathers facts by a name, whatever its spelling, and keeps their order.
func splitBy(facts []*Fact, nameOf func(*Fact) string) (groups []group) {
	keys, places := map[string]string{}, map[string]int{}
	for _, f := range facts {
		name := nameOf(f)
		if _, known := keys[name]; !known {
			keys[name] = keyOf(name)
		}
		i, known := places[keys[name]]
		if !known {
			i = len(groups)
			places[keys[name]] = i
			groups = append(groups, group{title: capital(name)})
		}
		groups[i].facts = append(groups[i].facts, f)
	}
	return groups
}

func keyOf(name string) string {
	return cmp.Or(strings.Join(slices.Collect(text.Terms(name)), " "), name)
}

// within joins a heading to the one that it stands under.
const within = " › "

// areas gives facts their headings. An area has its own, after its document's title if there are several
// documents. A fact that is alone in its area goes under that title, and one alone there too under other.
func areas(facts []*Fact, other string) (all []group) {
	homes := map[string]string{} // a record joins the document that has its area
	for _, area := range splitBy(where(facts, func(f *Fact) bool { return !f.Recorded && f.Area != "" }), byArea) {
		homes[keyOf(area.title)] = area.facts[0].Document
	}
	documents := splitBy(facts, func(f *Fact) string {
		if f.Recorded {
			return homes[keyOf(f.Area)]
		}
		return f.Document
	})
	several := len(slices.DeleteFunc(slices.Clone(documents), func(d group) bool { return d.title == "" })) > 1
	rest := group{title: other}
	for _, d := range documents {
		own, before := group{title: d.title}, len(all)
		for _, area := range splitBy(d.facts, byArea) {
			switch {
			case len(area.facts) == 1 || text.SetOf(area.title).Shared(text.SetOf(d.title)) == len(text.SetOf(area.title)):
				own.facts = append(own.facts, area.facts...)
			case several && d.title != "":
				all = append(all, group{title: d.title + within + area.title, facts: area.facts})
			default:
				all = append(all, area)
			}
		}
		slices.SortFunc(own.facts, byWorth)
		hasOtherHeadings := len(documents) > 1 || len(all) > before
		isStray := len(own.facts) == 1 && hasOtherHeadings
		switch {
		case d.title == "" || isStray:
			rest.facts = append(rest.facts, own.facts...)
		case len(own.facts) > 0:
			all = append(all, own)
		}
	}
	slices.SortFunc(rest.facts, byWorth)
	if len(rest.facts) > 0 {
		rest.last = true
		if len(all) == 0 {
			rest.title = "General"
		}
		all = append(all, rest)
	}
	return all
}

func capital(s string) string {
	// A name such as gRPC or go.mod keeps its own spelling.
	if first, _, _ := strings.Cut(s, " "); s != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}

func byArea(f *Fact) string { return f.Area }

// foremost keeps the weightiest few groups, in the order of their sources, and says what that leaves out.
func (b *builder) foremost(groups []group, most int, noun, per string) []group {
	slices.SortStableFunc(groups, func(x, y group) int { return y.weight() - x.weight() })
	left := 0
	for _, g := range groups[min(most, len(groups)):] {
		left += len(where(g.facts, inForce))
	}
	if left > 0 {
		b.LeftOut = fmt.Sprintf("%s in %s", text.Plural(left, noun), text.Plural(len(groups)-most, "more "+per))
	}
	groups = groups[:min(most, len(groups))]
	slices.SortStableFunc(groups, func(x, y group) int {
		switch {
		case x.last && !y.last:
			return 1
		case y.last && !x.last:
			return -1
		}
		return readingOrder(slices.MinFunc(x.facts, readingOrder), slices.MinFunc(y.facts, readingOrder))
	})
	return groups
}
