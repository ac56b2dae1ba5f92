package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/text"
)

// evidenceIndex says what each source gives, and counts the coverage.
func (b *builder) evidenceIndex() {
	const mostSources = 15
	bySource := map[string][]*Fact{}
	var verified, stale, recorded int
	for _, kind := range append(atom.Kinds(), Drift) {
		facts := where(b.byKind[kind], inForce)
		stale += len(b.byKind[kind]) - len(facts)
		if len(facts) > 0 {
			b.Figures = append(b.Figures, Figure{capital(nounOf(kind)) + "s in force", len(facts)})
		}
		for _, f := range facts {
			if f.Recorded {
				recorded++
				continue
			}
			bySource[f.Source.Path] = append(bySource[f.Source.Path], f)
			if f.Verified {
				verified++
			}
		}
	}
	b.Figures = append(b.Figures,
		Figure{"Recorded in the ledger", recorded},
		Figure{"Atoms verified by a person", verified},
		Figure{"Sides of open contradictions", len(b.disputed)},
		Figure{"Atoms gone stale", stale},
		Figure{"Sources with evidence", len(bySource)},
	)
	b.Figures = slices.DeleteFunc(b.Figures, func(f Figure) bool { return f.Value == 0 })
	paths, weights := slices.Sorted(maps.Keys(bySource)), map[string]int{}
	for path, facts := range bySource {
		slices.SortFunc(facts, byWorth)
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
		first := bySource[path][0]
		name := cmp.Or(first.Document, path)
		s.Statements = append(s.Statements, Statement{Topic: name, Text: name + afterTopic + strings.Join(counts, ", "), Cites: []event.ItemID{first.ID}})
	}
	b.add(s, false)
}

func nounOf(kind atom.Kind) string {
	nouns := map[atom.Kind]string{atom.Unknown: "open question", atom.Entity: "definition", atom.DomainSignal: "purpose statement", Drift: "drift record"}
	return cmp.Or(nouns[kind], strings.ReplaceAll(string(kind), "_", " "))
}
