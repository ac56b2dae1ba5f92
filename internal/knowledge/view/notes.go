package view

import (
	"fmt"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// Passed counts what gave a view nothing.
type Passed struct {
	Documents map[source.Role]int
	// Foreign counts the documents that only the rules have read, and that are not in English.
	Foreign int
	// Proposed counts the statements that are not in force yet.
	Proposed int
	// Uncounted leaves the numbers out, so that a published view does not change with every new plan.
	Uncounted bool
}

// addNotes says what the view leaves out, and why.
func (b *builder) addNotes() {
	note := func(n int, what, why string) {
		if n > 0 && b.Passed.Uncounted {
			b.Notes = append(b.Notes, fmt.Sprintf("%s: %s.", what, why))
		} else if n > 0 {
			b.Notes = append(b.Notes, fmt.Sprintf("%s (%d): %s.", what, n, why))
		}
	}
	count := func(has func(*Fact) bool) int {
		return len(where(b.byKind[atom.Requirement], func(f *Fact) bool { return has(f) && !f.Stale }))
	}
	docs := b.Passed.Documents
	note(b.Passed.Foreign, "Documents that are not in English", "the rules read only English, and an agent or a model reads any language")
	if b.Name == Changes {
		return
	}
	note(b.Passed.Proposed, "Proposed statements", "they are not in force; see `annals list --type atom --status proposed`")
	if b.Name == PRD {
		note(count(func(f *Fact) bool { return f.Scenario }), "Scenarios", "they are examples of the requirements; see `annals view features`")
		note(count(func(f *Fact) bool { return f.Convention }), "Conventions", "they say how to work on the project; see `annals view summary`")
	}
	if b.Name == Tasks {
		note(docs[source.Plan], "Of the plans", "what is finished, dated or visibly done is no task")
	} else {
		note(docs[source.Plan]+docs[source.Note], "Most of the plans and working notes", "they tell what was meant or found at one time")
	}
	note(docs[source.Old], "Archived and old copies", "they no longer apply")
	specimens := docs[source.Prompt] + docs[source.Template] + docs[source.Example]
	note(specimens, "Agents' commands, prompts, templates and examples", "they state nothing about the product")
}

// isThin reports whether a view has too little to stand for the project.
func (v View) isThin() bool {
	const enough = 20 // statements
	n := 0
	for _, s := range v.Sections {
		n += len(s.Statements)
	}
	return n < enough && v.Name != Changes
}
