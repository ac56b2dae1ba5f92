package view

import (
	"cmp"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/text"
)

// listedFeatures returns those that the README lists.
func (b *builder) listedFeatures() []*Fact {
	return where(b.byKind[atom.Claim], func(f *Fact) bool { return f.Listed })
}

// features says what each feature is, with a few examples, its decisions and its risks. Its requirements are the PRD's, and are only counted.
func (b *builder) features() {
	const mostFeatures = 25
	b.Title = "Features"
	b.quote("", "As the README lists them", take(b.listedFeatures(), mostFeatures).inReadingOrder())
	near := related{
		kin:  map[atom.Kind]kinship{atom.Decision: newKinship(b.byKind[atom.Decision]), atom.Risk: newKinship(b.byKind[atom.Risk])},
		told: map[*Fact]bool{},
	}
	rest := Section{Title: "Areas with requirements alone", verbatim: true}
	for _, feature := range b.foremost(b.featureGroups(), mostFeatures, "statement", "feature") {
		const mostDescribing, mostExamples = 3, 3
		described := take(where(feature.facts, func(f *Fact) bool { return f.Kind == atom.Claim }), mostDescribing).inReadingOrder()
		s := Section{Title: feature.title}
		for _, f := range described.facts {
			s.Statements = append(s.Statements, b.say(f))
		}
		for _, f := range take(where(feature.facts, func(f *Fact) bool { return f.Scenario }), mostExamples).inReadingOrder().facts {
			s.Statements = append(s.Statements, labelled(b.say(f), "example"))
		}
		for _, f := range near.to(feature) {
			b.introduce(&s, f)
			last := len(s.Statements) - 1
			s.Statements[last] = labelled(s.Statements[last], string(f.Kind))
		}
		count, hasRequirements := countRequirements(feature)
		switch {
		case !hasRequirements:
		case len(s.Statements) > 0:
			count.Text = "It has " + count.Text + "."
			s.Statements = append(s.Statements, count)
		default:
			count.Topic = feature.title
			count.Text = feature.title + afterTopic + count.Text
			count.Label = ""
			rest.Statements = append(rest.Statements, count)
		}
		b.add(s, described.weakened)
	}
	b.add(rest, false)
}

func labelled(s Statement, label string) Statement {
	s.Label = strings.TrimSuffix(label+", "+s.Label, ", ")
	return s
}

// featureGroups gathers statements under the features that a specification or a reader has named, and the rest by their areas.
func (b *builder) featureGroups() []group {
	all := slices.Concat(
		where(b.byKind[atom.Claim], func(f *Fact) bool { return f.Feature && !f.Listed }),
		b.requirements(),
		where(b.byKind[atom.Requirement], func(f *Fact) bool { return f.Scenario }),
	)
	named := map[string]bool{}
	for _, f := range where(all, func(f *Fact) bool { return f.Feature && f.Area != "" }) {
		named[keyOf(f.Area)] = true
	}
	keys := map[string]string{}
	isNamed := func(f *Fact) bool {
		keys[f.Area] = cmp.Or(keys[f.Area], keyOf(f.Area))
		return named[keys[f.Area]]
	}
	return append(splitBy(where(all, isNamed), byArea), areas(where(all, func(f *Fact) bool { return !isNamed(f) }), otherRequirements)...)
}

// countRequirements returns a statement that counts a feature's requirements, and cites the first.
func countRequirements(feature group) (Statement, bool) {
	all := where(feature.facts, func(f *Fact) bool { return f.Kind == atom.Requirement && !f.Scenario && !f.Stale })
	if len(all) == 0 {
		return Statement{}, false
	}
	return Statement{Text: text.Plural(len(all), "requirement"), Label: "see the PRD", Cites: []event.ItemID{slices.MinFunc(all, readingOrder).ID}}, true
}

// related finds the decisions and risks that belong with a feature, and gives each to one feature only.
type related struct {
	kin  map[atom.Kind]kinship
	told map[*Fact]bool
}

func (r related) to(feature group) (found []*Fact) {
	const most = 3
	chief := take(feature.facts, mostPerArea).facts
	for _, kind := range []atom.Kind{atom.Decision, atom.Risk} {
		near := where(r.kin[kind].facts, func(f *Fact) bool {
			return f.Area != "" && slices.ContainsFunc(chief, func(own *Fact) bool {
				sameSource := f.Document == own.Document || f.Recorded || own.Recorded || strings.EqualFold(f.Area, f.Document)
				mayShareArea := sameSource || f.Feature
				return mayShareArea && strings.EqualFold(f.Area, own.Area)
			})
		})
		for _, f := range chief {
			near = append(near, r.kin[kind].of(f.Text, most)...)
		}
		for _, f := range take(where(near, func(f *Fact) bool { return !r.told[f] }), most).facts {
			found = append(found, f)
			r.told[f] = true
		}
	}
	return found
}
