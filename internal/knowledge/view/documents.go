package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/text"
)

// How much a view holds, so that it can still be read.
const (
	mostAreas     = 15
	mostPerArea   = 10
	mostDecisions = 25
	mostListed    = 12
)

func (b *builder) requirements() []*Fact {
	return where(b.byKind[atom.Requirement], func(f *Fact) bool { return !f.NonGoal })
}

// chiefDecisions leaves out the details of a decision record, whose own decision stands for them.
func (b *builder) chiefDecisions() []*Fact {
	records := map[string]bool{}
	for _, f := range b.byKind[atom.Decision] {
		records[f.Source.Path] = records[f.Source.Path] || f.Main
	}
	return where(b.byKind[atom.Decision], func(f *Fact) bool { return f.Main || !records[f.Source.Path] })
}

// purpose quotes what the sources nearest the root say that the project is for. Those deeper down speak of its parts.
func (b *builder) purpose(most int) {
	signals := b.byKind[atom.DomainSignal]
	depth := func(f *Fact) int { return strings.Count(f.Source.Path, "/") }
	if len(signals) == 0 {
		return
	}
	least := depth(slices.MinFunc(signals, func(x, y *Fact) int { return depth(x) - depth(y) }))
	signals = where(signals, func(f *Fact) bool { return depth(f) == least })
	// A manifest's description mostly says the README's first sentence again.
	if told := where(signals, func(f *Fact) bool { return strings.Contains(strings.ToLower(f.Source.Path), "readme") }); len(told) > 0 {
		signals = told
	}
	s := take(signals, most).inReadingOrder()
	s.leftOut = 0
	b.quote("", "Purpose", s)
}

func (b *builder) disputes(most int) {
	s := Section{Title: "Unresolved contradictions", verbatim: true}
	for _, d := range b.Disputes {
		switch {
		case d.Kept != "" || !b.citable(d.A) || !b.citable(d.B):
		case len(s.Statements) == most:
			s.LeftOut++
		default:
			s.Statements = append(s.Statements, Statement{Text: fmt.Sprintf("“%s” against “%s”", b.byID[d.A].Text, b.byID[d.B].Text), Cites: []event.ItemID{d.A, d.B}})
		}
	}
	b.add(s, false)
}

func (b *builder) prd() {
	b.Title = "Product requirements"
	b.purpose(4)
	for _, area := range b.foremost(groupBy(b.requirements(), byArea), mostAreas, "requirement", "area") {
		b.quote("Requirements", area.title, take(area.facts, mostPerArea).inReadingOrder())
	}
	b.quote("", "Non-goals", take(where(b.byKind[atom.Requirement], func(f *Fact) bool { return f.NonGoal }), mostListed).inReadingOrder())
	b.quote("", "Decisions in force", take(b.chiefDecisions(), mostDecisions).inReadingOrder())
	b.quote("", "Risks", take(b.byKind[atom.Risk], mostListed))
	b.quote("", "Open questions", take(b.byKind[atom.Unknown], mostListed).inReadingOrder())
	b.disputes(mostListed)
}

func (b *builder) features() {
	const mostFeatures, mostKin = 25, 3
	b.Title = "Features"
	kin := map[atom.Kind]kinship{atom.Decision: newKinship(b.byKind[atom.Decision]), atom.Risk: newKinship(b.byKind[atom.Risk])}
	told := map[*Fact]bool{}
	for _, subject := range b.foremost(subjects(b.requirements()), mostFeatures, "requirement", "feature") {
		taken := take(subject.facts, mostPerArea).inReadingOrder()
		s := Section{Title: subject.title, LeftOut: taken.leftOut}
		for _, f := range taken.facts {
			s.Statements = append(s.Statements, b.say(f))
		}
		for _, kind := range []atom.Kind{atom.Decision, atom.Risk} {
			related := where(kin[kind].facts, func(f *Fact) bool { return f.Area != "" && strings.EqualFold(f.Area, subject.title) })
			for _, f := range taken.facts {
				related = append(related, kin[kind].of(f.Text, mostKin)...)
			}
			for _, f := range take(where(related, func(f *Fact) bool { return !told[f] }), mostKin).facts {
				st := b.say(f)
				st.Label, told[f] = strings.TrimSuffix(string(kind)+", "+st.Label, ", "), true
				s.Statements = append(s.Statements, st)
			}
		}
		b.add(s, taken.weakened)
	}
}

func (b *builder) decisions() {
	const mostEach = 100
	b.Title = "Decisions in force"
	chief := b.chiefDecisions()
	b.quote("", "Recorded in the ledger", take(where(chief, func(f *Fact) bool { return f.Recorded }), mostEach))
	b.quote("", "Decision records", take(where(chief, func(f *Fact) bool { return f.Main }), mostEach).inReadingOrder())
	for _, area := range b.foremost(groupBy(where(chief, func(f *Fact) bool { return !f.Main && !f.Recorded }), byArea), mostAreas, "decision", "area") {
		b.quote("Stated in other documents", area.title, take(area.facts, mostPerArea).inReadingOrder())
	}
}

func (b *builder) changes() {
	b.Title = "What has changed since " + b.Since.Format(time.DateOnly)
	isNew := func(f *Fact) bool { return f.New && !f.Stale }
	b.quote("", "Drift", take(where(b.byKind[Drift], isNew), mostDecisions))
	b.quote("", "New decisions", take(where(b.chiefDecisions(), isNew), mostDecisions).inReadingOrder())
	b.quote("", "New or reworded requirements", take(where(b.byKind[atom.Requirement], isNew), mostDecisions).inReadingOrder())
	b.quote("", "New risks", take(where(b.byKind[atom.Risk], isNew), mostListed))
	b.quote("", "New questions", take(where(b.byKind[atom.Unknown], isNew), mostListed).inReadingOrder())
	s := Section{Title: "Contradictions resolved", verbatim: true}
	for _, d := range b.Disputes {
		if b.citable(d.Kept) && len(s.Statements) < mostListed {
			s.Statements = append(s.Statements, Statement{Text: fmt.Sprintf("“%s” stands: %s", b.byID[d.Kept].Text, d.Rationale), Cites: []event.ItemID{d.Kept}})
		}
	}
	b.add(s, false)
}

func (b *builder) summary() {
	const few = 5
	b.Title = "Working summary"
	b.purpose(2)
	b.quote("", "The weightiest decisions", take(b.chiefDecisions(), few))
	b.quote("", "Requirements not met yet", take(where(b.requirements(), func(f *Fact) bool { return f.Missing }), few))
	b.quote("", "The gravest risks", take(b.byKind[atom.Risk], few))
	b.quote("", "Open questions", take(b.byKind[atom.Unknown], mostListed).inReadingOrder())
	b.disputes(few)
	b.evidenceIndex()
}

// evidenceIndex says what each source gives, and counts the coverage.
func (b *builder) evidenceIndex() {
	const mostSources = 30
	bySource := map[string][]*Fact{}
	var verified, stale, recorded int
	for _, kind := range append(atom.Kinds(), Drift) {
		facts := where(b.byKind[kind], inForce)
		if stale += len(b.byKind[kind]) - len(facts); len(facts) > 0 {
			b.Figures = append(b.Figures, Figure{capital(nounOf(kind)) + "s in force", len(facts)})
		}
		for _, f := range facts {
			if f.Recorded {
				recorded++
			} else if bySource[f.Source.Path] = append(bySource[f.Source.Path], f); f.Verified {
				verified++
			}
		}
	}
	if len(b.Facts) > 0 {
		b.Figures = append(b.Figures, Figure{"Recorded in the ledger", recorded}, Figure{"Atoms verified by a person", verified},
			Figure{"Sides of open contradictions", len(b.disputed)}, Figure{"Atoms gone stale", stale}, Figure{"Sources with evidence", len(bySource)})
	}
	paths, weights := slices.Sorted(maps.Keys(bySource)), map[string]int{}
	for path, facts := range bySource {
		slices.SortStableFunc(facts, func(x, y *Fact) int { return y.Worth - x.Worth })
		weights[path] = group{facts: facts}.weight()
	}
	slices.SortStableFunc(paths, func(x, y string) int { return weights[y] - weights[x] })
	s := Section{Title: "Evidence index", verbatim: true, LeftOut: max(len(paths)-mostSources, 0)}
	for _, path := range slices.Sorted(slices.Values(paths[:min(len(paths), mostSources)])) {
		var counts []string
		for _, kind := range atom.Kinds() {
			if n := len(where(bySource[path], func(f *Fact) bool { return f.Kind == kind })); n > 0 {
				counts = append(counts, text.Plural(n, nounOf(kind)))
			}
		}
		s.Statements = append(s.Statements, Statement{Text: path + ": " + strings.Join(counts, ", "), Cites: []event.ItemID{bySource[path][0].ID}})
	}
	b.add(s, false)
}

func nounOf(kind atom.Kind) string {
	return cmp.Or(map[atom.Kind]string{atom.Unknown: "open question", atom.Entity: "definition", atom.DomainSignal: "purpose statement", Drift: "drift record"}[kind],
		strings.ReplaceAll(string(kind), "_", " "))
}
