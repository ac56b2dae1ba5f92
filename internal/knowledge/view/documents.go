package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
)

// How much a view holds, so that it can still be read.
const (
	mostAreas     = 15
	mostPerArea   = 10
	mostDecisions = 25
	mostListed    = 12
)

const otherRequirements = "Other requirements"

// requirements returns what is asked of the product. What is asked of its contributors is not.
func (b *builder) requirements() []*Fact {
	return where(b.byKind[atom.Requirement], func(f *Fact) bool { return !f.NonGoal && !f.Convention && !f.Principle && !f.Scenario })
}

func nameHas(f *Fact, words ...string) bool {
	name := strings.ToLower(path.Base(f.Source.Path))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// chiefDecisions leaves out the details of a decision record, whose own decision stands for them.
// Records are numbered or dated, so of two that weigh the same, the later name comes first.
func (b *builder) chiefDecisions() []*Fact {
	records := map[string]bool{}
	for _, f := range b.byKind[atom.Decision] {
		records[f.Source.Path] = records[f.Source.Path] || f.Main
	}
	chief := where(b.byKind[atom.Decision], func(f *Fact) bool { return f.Main || !records[f.Source.Path] })
	recordName := func(f *Fact) string {
		if !f.Main {
			return ""
		}
		return path.Base(f.Source.Path)
	}
	slices.SortStableFunc(chief, func(x, y *Fact) int { return cmp.Or(y.Worth-x.Worth, cmp.Compare(recordName(y), recordName(x))) })
	return chief
}

// purpose quotes what the project is for, from the sources nearest the root that speak of all of it.
func (b *builder) purpose(most int) {
	depth := func(f *Fact) int { return strings.Count(f.Source.Path, "/") }
	signals := where(b.byKind[atom.DomainSignal], func(f *Fact) bool {
		folder := strings.ToLower(path.Base(path.Dir(f.Source.Path)))
		isOverview := slices.Contains([]string{"doc", "docs", "readme", "design", "spec", "specs", ".github"}, folder) &&
			nameHas(f, "readme", "index", "intro", "overview", "about", "vision", "product", "prd", "requirement", "spec", "design", "architecture")
		return depth(f) == 0 || f.Verified || f.Source.Outside || isOverview
	})
	if len(signals) == 0 {
		return
	}
	least := depth(slices.MinFunc(signals, func(x, y *Fact) int { return depth(x) - depth(y) }))
	signals = where(signals, func(f *Fact) bool { return depth(f) == least })
	// A manifest's description mostly says the README's first sentence again.
	if told := where(signals, func(f *Fact) bool { return nameHas(f, "readme") }); len(told) > 0 {
		signals = told
	}
	taken, s := take(signals, most).inReadingOrder(), Section{Title: "Purpose"}
	for _, f := range taken.facts {
		s.Statements = append(s.Statements, b.say(f))
	}
	b.add(s, taken.weakened)
}

func (b *builder) disputes(most int) {
	s := Section{Title: "Unresolved contradictions", verbatim: true, rest: "annals list --type contradiction"}
	for _, d := range b.Disputes {
		switch {
		case d.Kept != "" || !b.citable(d.A) || !b.citable(d.B):
		case len(s.Statements) == most:
			s.LeftOut++
		default:
			said := fmt.Sprintf("“%s” against “%s”", b.byID[d.A].Text, b.byID[d.B].Text)
			s.Statements = append(s.Statements, Statement{Text: said, Cites: []event.ItemID{d.A, d.B}})
		}
	}
	b.add(s, false)
}

// nonGoals leaves it to the heading to say that they are such.
func (b *builder) nonGoals() {
	taken := take(where(b.byKind[atom.Requirement], func(f *Fact) bool { return f.NonGoal }), mostListed).inReadingOrder()
	for i, f := range taken.facts {
		plain := *f
		plain.Text = strings.TrimPrefix(f.Text, "Not a goal: ")
		taken.facts[i] = &plain
	}
	b.quote("", "Non-goals", taken)
}

func (b *builder) prd() {
	b.Title = "Product requirements"
	b.purpose(4)
	b.quote("", "Features", take(b.listedFeatures(), mostListed).inReadingOrder())
	b.quote("", "Principles", take(where(b.byKind[atom.Requirement], func(f *Fact) bool { return f.Principle }), mostListed).inReadingOrder())
	for _, area := range b.foremost(areas(b.requirements(), otherRequirements), mostAreas, "requirement", "area") {
		b.quote("Requirements", area.title, take(area.facts, mostPerArea).inReadingOrder())
	}
	b.nonGoals()
	b.quote("", "Decisions in force", take(b.chiefDecisions(), mostDecisions).inReadingOrder())
	b.quote("", "Risks", take(b.byKind[atom.Risk], mostListed))
	b.quote("", "Open questions", take(b.byKind[atom.Unknown], mostListed).inReadingOrder())
	b.disputes(mostListed)
}

func (b *builder) decisions() {
	const mostEach, mostFolders = 100, 8
	b.Title = "Decisions in force"
	chief := b.chiefDecisions()
	b.quote("", "Recorded in the ledger", take(where(chief, func(f *Fact) bool { return f.Recorded }), mostEach))
	records := where(chief, func(f *Fact) bool { return f.Main })
	folders := splitBy(records, func(f *Fact) string { return path.Dir(f.Source.Path) })
	if len(folders) < 2 || len(folders) > mostFolders || 2*len(folders) > len(records) {
		b.quote("", "Decision records", take(records, mostEach).inReadingOrder())
	} else {
		for _, folder := range b.foremost(folders, mostFolders, "decision", "folder") {
			b.quote("Decision records", path.Dir(folder.facts[0].Source.Path)+"/", take(folder.facts, mostEach).inReadingOrder())
		}
	}
	elsewhere := where(chief, func(f *Fact) bool { return !f.Main && !f.Recorded })
	for _, area := range b.foremost(areas(elsewhere, "Other decisions"), mostAreas, "decision", "area") {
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
	s := Section{Title: "Contradictions resolved", verbatim: true, rest: "annals list --type contradiction --status resolved"}
	for _, d := range b.Disputes {
		switch {
		case !b.citable(d.Kept):
		case len(s.Statements) == mostListed:
			s.LeftOut++
		default:
			said := fmt.Sprintf("“%s” stands: %s", b.byID[d.Kept].Text, d.Rationale)
			s.Statements = append(s.Statements, Statement{Text: said, Cites: []event.ItemID{d.Kept}})
		}
	}
	b.add(s, false)
}

func (b *builder) summary() {
	const few = 5
	b.Title = "Working summary"
	b.purpose(2)
	b.quote("", "Main decisions", take(b.chiefDecisions(), few))
	b.quote("", "Main requirements", take(where(b.requirements(), func(f *Fact) bool { return !f.Missing }), few).inReadingOrder())
	b.quote("", "Requirements not met yet", take(where(b.requirements(), func(f *Fact) bool { return f.Missing }), few))
	b.quote("", "Conventions", take(where(b.byKind[atom.Requirement], func(f *Fact) bool { return f.Convention }), few).inReadingOrder())
	b.quote("", "Main risks", take(b.byKind[atom.Risk], few))
	b.quote("", "Open questions", take(b.byKind[atom.Unknown], mostListed).inReadingOrder())
	b.disputes(few)
	b.evidenceIndex()
}
