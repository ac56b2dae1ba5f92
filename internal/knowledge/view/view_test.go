package view

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
)

func fact(kind atom.Kind, id, document, area, said string) Fact {
	return Fact{ID: event.ItemID(id), Kind: kind, Text: said, Document: document, Area: area, Worth: 100, Source: Source{Path: document + ".md", Start: 1, End: 1}}
}

// corpus has the facts stand in their sources in the order given.
func corpus(facts ...Fact) Corpus {
	for i := range facts {
		facts[i].Source.Start, facts[i].Source.End = i+1, i+1
	}
	return Corpus{Facts: facts, Read: Stable}
}

func outline(v View) string {
	var lines []string
	for _, s := range v.Sections {
		lines = append(lines, "# "+s.Title)
		for _, st := range s.Statements {
			lines = append(lines, strings.TrimPrefix("("+st.Label+") "+st.Text, "() "))
		}
	}
	return strings.Join(lines, "\n")
}

func expectOutline(t *testing.T, v View, want ...string) {
	t.Helper()
	if got := outline(v); got != strings.Join(want, "\n") {
		t.Errorf("the view is:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func TestOnlyWhatIsWellCitedIsSaid(t *testing.T) {
	stale := fact(atom.Requirement, "stale", "Spec", "", "Gone.")
	stale.Stale = true
	b := newBuilder(corpus(fact(atom.Requirement, "good", "Spec", "", "Here."), stale))
	b.add(Section{Title: "S", Statements: []Statement{
		{Text: "uncited"},
		{Text: "unknown", Cites: []event.ItemID{"nothing"}},
		{Text: "stale", Cites: []event.ItemID{"stale"}},
		{Text: "half", Cites: []event.ItemID{"good", "nothing"}},
		{Text: " ", Cites: []event.ItemID{"good"}},
		{Text: "cited", Cites: []event.ItemID{"good"}},
	}}, false)
	expectOutline(t, b.View, "# S", "cited")
}

func TestHeadingsHaveContextAndCompany(t *testing.T) {
	const r = atom.Requirement
	recorded := Fact{ID: "r", Kind: r, Text: "Codes must have six digits.", Area: "collection", Recorded: true}
	paging := fact(r, "b", "Lockers", "Collection", "Ten must be shown at a time.")
	paging.Heading = "Paging"
	convention := fact(r, "f", "CONTRIBUTING", "Proposals", "One must stay open for a week.")
	convention.Convention = true
	expectOutline(t, Build(PRD, corpus(
		fact(r, "a", "Lockers", "Collection", "Doors must open at once."), paging,
		fact(r, "c", "Lockers", "Power", "A battery must last a day."),
		fact(r, "d", "Lockers", "Cleaning", "Cleaning must be logged."),
		fact(r, "e", "Billing", "Refunds", "They must go to the same card."),
		convention, recorded,
	)),
		"# Lockers › Collection", "Codes must have six digits.", "Doors must open at once.", "Paging — Ten must be shown at a time.",
		"# Lockers", "Power — A battery must last a day.", "Cleaning — Cleaning must be logged.",
		"# Other requirements", "Refunds — They must go to the same card.")
}

func TestTitles(t *testing.T) {
	for _, c := range [][3]string{
		{"docs/spec.md", "1. Parcel lockers: requirements", "Parcel lockers"},
		{"docs/dead-letters.md", "Overview", "Dead letters"},
		{"billing/README.md", "", "Billing"},
		{"docs/design.md", "Design", "Design"},
	} {
		if got := TitleOf(c[0], c[1]); got != c[2] {
			t.Errorf("%v is called %q", c, got)
		}
	}
}

func TestRepeatsAreSaidOnce(t *testing.T) {
	const r = atom.Requirement
	expectOutline(t, Build(PRD, corpus(
		fact(r, "a", "Spec", "", "Doors must lock."), fact(r, "b", "Spec", "", "Doors must lock. They must not trap anyone."),
		fact(r, "c", "Spec", "", "Lights must dim."), fact(r, "d", "Spec", "", "Lights must dim at night."),
	)), "# Spec", "Doors must lock. They must not trap anyone.", "Lights must dim.", "Lights must dim at night.")
}

func TestDecisionsLeadWithTheirTitles(t *testing.T) {
	chief := fact(atom.Decision, "a", "0002", "Migration", "Migration plan: the second option was chosen.")
	chief.Main, chief.Title, chief.Replaces = true, "Migration plan", []string{"Stay put"}
	expectOutline(t, Build(Decisions, corpus(chief, fact(atom.Decision, "b", "0002", "Migration", "We will do it on a Sunday."))),
		"# Decision records", "Migration plan — The second option was chosen. It replaces “Stay put”.")
}

func TestFeaturesHaveTheirOwnDecisionsAndRisks(t *testing.T) {
	expectOutline(t, Build(Features, corpus(
		fact(atom.Requirement, "a", "Spec", "Codes", "A collection code must expire."), fact(atom.Requirement, "b", "Spec", "Codes", "A code must be random."),
		fact(atom.Risk, "c", "Spec", "Codes", "Six digits could be guessed."),
		fact(atom.Decision, "d", "Plan", "", "We will let each collection code expire by cron."),
		fact(atom.Risk, "e", "Plan", "Power", "A flood could cut the mains."),
	)), "# Codes",
		"(decision) Plan — We will let each collection code expire by cron.", "(risk) Six digits could be guessed.", "(see the PRD) It has 2 requirements.")
}

func TestPurposeIsTheWholeProjects(t *testing.T) {
	part := fact(atom.DomainSignal, "a", "cmd/fsck/README", "", "Fsck checks a log.")
	expectOutline(t, Build(PRD, corpus(part)))
	expectOutline(t, Build(PRD, corpus(part, fact(atom.DomainSignal, "b", "README", "", "Logger keeps logs."))), "# Purpose", "Logger keeps logs.")
}

func TestTasksAreInDependencyOrder(t *testing.T) {
	task := func(id, said string, after ...event.ItemID) Fact {
		f := fact(atom.ActionItem, id, "Plan", "", said)
		f.After = after
		return f
	}
	web, api := task("web", "Restyle the shop."), task("api", "Version the endpoints.")
	web.Needs, api.Entities = []string{"Gateway"}, []string{"gateway"}
	v := Build(Tasks, corpus(
		task("report", "Build the sales report once the schema is migrated."), task("schema", "Migrate the schema."), web, api,
		task("hen", "Raise a hen.", "egg"), task("egg", "Lay an egg.", "hen"),
	))
	var got []string
	for _, st := range v.Sections[0].Statements {
		got = append(got, fmt.Sprint(st.ID, st.After, st.Label))
	}
	if want := []string{"schema[]", "report[schema]", "api[]", "web[api]", "egg[]circular dependency", "hen[egg]"}; !slices.Equal(got, want) {
		t.Errorf("the order is %q", got)
	}
	if page := v.Markdown(""); !strings.Contains(page, "After 3. `web`") {
		t.Errorf("it does not say what waits on what:\n%s", page)
	}
}

func TestAllIsShownOrCountedInAnyOrder(t *testing.T) {
	const total = 3000
	var facts []Fact
	for i := range total {
		facts = append(facts, fact(atom.Requirement, fmt.Sprint(i), fmt.Sprint("Part p", i%30), fmt.Sprint("Area a", i%4), fmt.Sprintf("It must do thing %d.", i)))
	}
	c := corpus(facts...)
	for _, name := range []Name{PRD} {
		v, counted := Build(name, c), 0
		if _, err := fmt.Sscan(v.LeftOut, &counted); err != nil {
			t.Fatalf("%s leaves out %q", name, v.LeftOut)
		}
		for _, s := range v.Sections {
			counted += len(s.Statements) + s.LeftOut
		}
		if counted != total || len(v.Sources) > 250 {
			t.Errorf("%s accounts for %d, and shows %d", name, counted, len(v.Sources))
		}
		rand.Shuffle(total, func(i, j int) { c.Facts[i], c.Facts[j] = c.Facts[j], c.Facts[i] })
		if Build(name, c).Markdown("") != v.Markdown("") {
			t.Errorf("%s depends on the order of its facts", name)
		}
	}
}

func TestFeaturesDescribeAndThePRDRequires(t *testing.T) {
	listed := fact(atom.Claim, "a", "README", "", "Reminders: a message before a code expires.")
	listed.Feature, listed.Listed = true, true
	story := fact(atom.Claim, "b", "Spec", "Collection", "A recipient opens a door with a code.")
	story.Feature = true
	example := fact(atom.Requirement, "c", "Spec", "Collection", "Given a used code, then the door stays shut.")
	example.Scenario = true
	c := corpus(listed, story, example, fact(atom.Requirement, "d", "Spec", "Collection", "A code must work once."))
	expectOutline(t, Build(Features, c), "# As the README lists them", listed.Text,
		"# Collection", story.Text, "(example) "+example.Text, "(see the PRD) It has 1 requirement.")
	prd := Build(PRD, c)
	expectOutline(t, prd, "# Features", listed.Text, "# Spec", "Collection — A code must work once.")
	if len(prd.Notes) != 1 || !strings.HasPrefix(prd.Notes[0], "Scenarios (1)") {
		t.Errorf("its notes are %q", prd.Notes)
	}
}

func TestWhatOthersBuildOnIsCutLast(t *testing.T) {
	var facts []Fact
	for i := range mostDecisions + 10 {
		f := fact(atom.Decision, fmt.Sprint("d", i), fmt.Sprintf("%04d", i), "", fmt.Sprintf("We will do thing %d.", i))
		if f.Main, f.Title = true, fmt.Sprint("Thing ", i); i%3 == 0 {
			f.Entities = []string{"Nimbus"}
		}
		facts = append(facts, f)
	}
	cited := Build(PRD, corpus(facts...)).Sources
	_, hasFirst := cited["d0"]
	if _, hasSecond := cited["d1"]; !hasFirst || hasSecond {
		t.Errorf("the decision that brought in what a third of them name is kept: %v; the next: %v", hasFirst, hasSecond)
	}
}

func TestTasksThatAwaitTheSameThingDoNotWaitOnEachOther(t *testing.T) {
	reads := &Fact{Text: "Enforce reads once the locking code has moved."}
	writes := &Fact{Text: "Enforce writes once the locking code has moved."}
	if waitsOn(reads, writes) || !waitsOn(reads, &Fact{Text: "Move the locking code."}) {
		t.Error("a task waits only on the one that moves the code")
	}
}
