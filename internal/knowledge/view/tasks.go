package view

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/text"
)

// Derived is a task that the documents and records call for.
type Derived struct {
	Fact
	// Requirements are what it would have to meet, and After the other derived tasks that it waits on.
	Requirements []Fact
	After        []Fact
}

// Derive returns the task that an action item or a requirement stands for, and false if it is not in force.
func Derive(c Corpus, id event.ItemID) (d Derived, ok bool) {
	b := newBuilder(c)
	if !b.citable(id) {
		return d, false
	}
	f := b.byID[id]
	if f.Kind != atom.ActionItem && f.Kind != atom.Requirement {
		return d, false
	}
	d.Fact = *f
	for _, r := range requirementsOf(f, newKinship(b.requirements())) {
		d.Requirements = append(d.Requirements, *r)
	}
	for _, other := range b.planned() {
		if !other.Stale && waitsOn(f, other) {
			d.After = append(d.After, *other)
		}
	}
	return d, true
}

func requirementsOf(task *Fact, kin kinship) []*Fact {
	const most = 3
	if task.Kind == atom.Requirement {
		return []*Fact{task}
	}
	return kin.of(task.Text, most)
}

// planned returns the missing requirements, and then the documents' action items, that no closed task stands for.
func (b *builder) planned() []*Fact {
	return where(slices.Concat(b.byKind[atom.Requirement], b.byKind[atom.ActionItem]), func(f *Fact) bool {
		isDocumentsItem := f.Kind == atom.ActionItem && !f.InCode
		isWork := f.Missing || isDocumentsItem
		return isWork && !f.Done
	})
}

func (b *builder) tasks() {
	const mostPlanned, mostNotes = 50, 20
	b.Title = "Tasks"
	kin := newKinship(b.requirements())
	list := func(title string, taken selection, numbered bool) {
		s := Section{Title: title, LeftOut: taken.leftOut, numbered: numbered, verbatim: true, rest: listing(atom.ActionItem)}
		ordered, after, circular := inDependencyOrder(taken.inReadingOrder().facts)
		for _, f := range ordered {
			st := b.say(f)
			st.ID, st.Task, st.After = f.ID, f.Task, after[f]
			if circular[f] {
				st.Label = strings.TrimPrefix(st.Label+", circular dependency", ", ")
			}
			for _, r := range requirementsOf(f, kin) {
				if r != f {
					st.Cites = append(st.Cites, r.ID)
				}
			}
			s.Statements = append(s.Statements, st)
		}
		b.add(s, taken.weakened)
	}
	list("Planned, in dependency order", take(b.planned(), mostPlanned), true)
	list("Noted in the code", take(where(b.byKind[atom.ActionItem], func(f *Fact) bool { return f.InCode && !f.Done }), mostNotes), false)
}

// inDependencyOrder puts each task after those that it waits on, and otherwise leaves the order. A wait that would close a cycle is dropped,
// and the task that had it is marked as circular.
func inDependencyOrder(tasks []*Fact) (ordered []*Fact, after map[*Fact][]event.ItemID, circular map[*Fact]bool) {
	after, circular = map[*Fact][]event.ItemID{}, map[*Fact]bool{}
	begun := map[*Fact]bool{}
	var place func(*Fact)
	place = func(f *Fact) {
		if begun[f] {
			return
		}
		begun[f] = true
		for _, other := range tasks {
			if !waitsOn(f, other) {
				continue
			}
			place(other)
			if slices.Contains(ordered, other) {
				after[f] = append(after[f], other.ID)
			} else {
				circular[f] = true
			}
		}
		ordered = append(ordered, f)
	}
	for _, f := range tasks {
		place(f)
	}
	return ordered, after, circular
}

// waitsOn reports whether one task must come after another: by a link, by its own words or the other's, or because what it works on depends on what the other does.
func waitsOn(task, other *Fact) bool {
	if task == other {
		return false
	}
	_, awaited := split(task.Text, " after ", " once ", " depends on ", " blocked by ", " blocked on ", " requires ", " waiting for ", " when ")
	work, precedes := split(other.Text, " before ", " blocks ", " so that we can ", " to unblock ")
	work, _ = split(work, " after ", " once ") // what the other waits for is not its work
	own, _ := split(task.Text, " after ", " once ")
	if slices.Contains(task.After, other.ID) || isAbout(awaited, work) || isAbout(precedes, own) {
		return true
	}
	return needs(task, other) && !needs(other, task)
}

// split parts a sentence at the first of some words, into the main clause and the one that those begin.
func split(sentence string, words ...string) (main, clause string) {
	padded := " " + strings.NewReplacer("(", " ", ")", " ").Replace(strings.ToLower(sentence))
	for _, word := range words {
		before, rest, found := strings.Cut(padded, word)
		if !found {
			continue
		}
		clause, main, _ = strings.Cut(rest, ",")
		return before + " " + main, clause
	}
	return sentence, ""
}

// isAbout reports whether a clause such as "the schema is migrated" names a task's work.
func isAbout(clause, work string) bool {
	words := text.SetOf(clause)
	for term := range text.Terms("done finished complete ready landed lands merged shipped place exists we have") {
		delete(words, term)
	}
	shared := words.Shared(text.SetOf(work))
	// One shared word is chance, unless the clause has no other.
	isChance := shared == 1 && len(words) > 1
	return shared > 0 && !isChance && 3*shared >= 2*len(words)
}

func needs(task, other *Fact) bool {
	return slices.ContainsFunc(task.Needs, func(needed string) bool {
		return slices.ContainsFunc(other.Entities, func(name string) bool { return atom.NameKey(name) == atom.NameKey(needed) })
	})
}
