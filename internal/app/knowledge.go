package app

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/memory"
	"annals/internal/memory/brief"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/provenance/why"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// knowledge returns the knowledge of the open store, joined to the memory's decisions and requirements.
func (c *Call) knowledge() *knowledge.Knowledge {
	if c.known == nil {
		c.known = knowledge.New(c.store, knowledge.Records{Types: []string{record.Decision, record.Requirement}, Statement: memory.New(c.store).Statement})
	}
	return c.known
}

// listKnowledge lists atoms, contradictions or entities, whose status is not the index's to know.
func (c *Call) listKnowledge(ctx context.Context, f knowledge.Filter, w index.Window) (ItemList, error) {
	if f.Kind != "" && !slices.Contains(atom.Kinds(), f.Kind) {
		return ItemList{}, problem.Invalid("usage", "%q is no kind of atom", f.Kind).WithHint("they are: %s", strings.Trim(fmt.Sprint(atom.Kinds()), "[]"))
	}
	if f.Type != atom.Type && string(f.Kind)+f.Entity != "" {
		return ItemList{}, problem.Invalid("usage", "--kind and --entity select atoms, and not a %s", f.Type).WithHint("leave out --type")
	}
	l, err := c.knowledge().List(ctx, f, w)
	out := ItemList{Page[Item]{Items: []Item{}, Total: l.Total}, "There are none. `annals ingest` reads any documents that are new or changed."}
	for _, it := range l.Items {
		out.Items = append(out.Items, viewOf(it))
	}
	if l.Next > 0 {
		out.Next = new(strconv.Itoa(l.Next))
	}
	if l.AtMost {
		c.warn("there are too many to count exactly, so the total is the most that there may be; --limit 0 counts them")
	}
	return out, err
}

// withAtoms goes on from a list of records to the atoms of the same kind.
func (c *Call) withAtoms(ctx context.Context, records ItemList, f knowledge.Filter, w index.Window) (ItemList, error) {
	rest := index.Window{Offset: max(w.Offset-records.Total, 0), Limit: max(w.Limit-len(records.Items), min(w.Limit, 1))}
	atoms, err := c.listKnowledge(ctx, f, rest)
	if err != nil || atoms.Total == 0 {
		return records, err
	}
	after := records.Total
	if records.Total += atoms.Total; w.Limit > 0 && len(records.Items) == w.Limit {
		records.Next = new(strconv.Itoa(w.Offset + w.Limit))
		return records, nil
	}
	if records.Items = append(records.Items, atoms.Items...); atoms.Next != nil {
		next, _ := strconv.Atoi(*atoms.Next)
		records.Next = new(strconv.Itoa(after + next))
	}
	return records, nil
}

// documentsForBrief returns the atoms that may go into a brief, each with where it stands.
func (c *Call) documentsForBrief(ctx context.Context, focus memory.Focus, budget int) (candidates []brief.Candidate, err error) {
	const tokensEach = 150   // of the budget, so that records keep most of it
	const purposeWorth = 510 // more than any other atom's, so that it comes first among them
	query := strings.TrimSpace(focus.Query + "\n" + wordsOfPaths(focus.Paths))
	found, err := c.knowledge().MostWorthKnowing(ctx, query, false, max(budget/tokensEach, 1))
	for _, a := range found {
		f := atom.FactsOf(a.Item)
		quoted := item.Item{ID: a.ID, Type: brief.Document, Title: text.Line(f.Body, brief.DocumentBytes), Status: a.Status, Place: item.Saved, Fields: map[string]string{
			brief.FieldSource: strings.ReplaceAll(string(f.Kind), "_", " ") + " in " + whereIs(f.Evidence[0]),
		}}
		if f.Edited {
			quoted.Fields[brief.FieldSource] += " as a person reworded it"
		}
		if a.Disputed {
			quoted.Fields[brief.FieldSource] += ", which another source contradicts"
		}
		candidate := brief.Candidate{Item: quoted, Relevance: a.Relevance, Worth: f.Worth() / 2}
		if a.Relevance > 0 {
			candidate.Reasons = []string{"matches the query"}
		} else if f.Kind == atom.DomainSignal {
			candidate.Worth, candidate.Reasons = purposeWorth, []string{"says what the project is"}
			quoted.Fields[brief.FieldSource] = whereIs(f.Evidence[0])
		}
		candidates = append(candidates, candidate)
	}
	return candidates, err
}

// wordsOfPaths returns the names in some paths, without their endings.
func wordsOfPaths(paths []string) string {
	var words []string
	for _, p := range paths[:min(len(paths), 20)] {
		words = append(words, strings.ReplaceAll(strings.TrimSuffix(p, path.Ext(p)), "/", " "))
	}
	return strings.Join(words, " ")
}

// atomsBearingOn returns the atoms that were drawn from a band's lines, and a few that speak of the same things.
func (c *Call) atomsBearingOn(ctx context.Context, file string, b why.Band) (items []why.Item, err error) {
	const most, sharedWords = 3, 3
	atoms, err := c.knowledge().In(ctx, file, b.Start, b.End)
	if err != nil {
		return nil, err
	}
	about := text.Cut(b.Text, 2000) + "\n" + strings.TrimSuffix(path.Base(file), path.Ext(file)) + " " + cmp.Or(b.Intent, &why.Quote{}).Text
	near, err := c.knowledge().MostWorthKnowing(ctx, about, true, most)
	for _, a := range near {
		f := atom.FactsOf(a.Item)
		words := text.SetOf(f.Body)
		// The lines must have half of its words, and not just a few that much code has.
		shared := words.Shared(text.SetOf(about))
		bears := shared >= sharedWords && 2*shared >= len(words) && f.Kind != atom.ActionItem && f.Evidence[0].Path != file
		// One that came with a renamed file is not yet known by its path.
		if (bears || f.Quotes(file, b.Start, b.End)) && !slices.ContainsFunc(atoms, func(it item.Item) bool { return it.ID == a.ID }) {
			atoms = append(atoms, a.Item)
		}
	}
	for _, it := range atoms[:min(len(atoms), most)] {
		f := atom.FactsOf(it)
		items = append(items, why.Item{ID: it.ID, Type: it.Type, Title: it.Title + " (" + whereIs(f.Evidence[0]) + ")", Status: it.Status, Text: f.Body})
	}
	return items, err
}

// saveAtoms writes to the ledger the atoms, entities and contradictions that belong here.
func (c *Call) saveAtoms(ctx context.Context, outside bool) (store.Saved, error) {
	ids, held, err := c.knowledge().Savable(ctx, outside)
	if err != nil {
		return store.Saved{}, err
	}
	if held > 0 {
		c.warn("held back %s that quote sources outside the repository; --outside saves those too", text.Plural(held, "atom"))
	}
	if outside {
		return c.store.SaveOutside(ctx, ids)
	}
	return c.store.SaveDerived(ctx, ids)
}

// confront warns if a record that was just written contradicts what is known. The record stands either way.
func (c *Call) confront(ctx context.Context, it item.Item) {
	if it.Type != record.Decision && it.Type != record.Requirement {
		return
	}
	found, err := c.knowledge().Confront(ctx, it.ID)
	if err != nil {
		c.warn("it was not compared with what is known, and `annals ingest` will: %v", err)
	}
	for _, one := range found {
		f := contradiction.FactsOf(one)
		other := f.Sides[slices.IndexFunc(f.Sides, func(s contradiction.Side) bool { return s.ID != it.ID })]
		c.warn("it seems to contradict %q; `annals show %.8s` has both", text.Line(other.Text, 160), one.ID)
	}
}

func whereIs(e atom.Evidence) string { return fmt.Sprintf("%s:%d", e.Path, e.Start) }

func atomRows(f *atom.Facts, title string, add func(label string, value any)) {
	if f.Body != title {
		add("Says", f.Body)
	}
	about := fmt.Sprintf("%s, confidence %.2f", strings.ReplaceAll(string(f.Kind), "_", " "), f.Confidence)
	if f.Edited {
		about += ", reworded"
	}
	if f.Verified {
		about += ", verified by a person"
	}
	add("Kind", about)
	var names []string
	for _, m := range f.Entities {
		names = append(names, m.Name)
	}
	for _, row := range [][2]string{{"Severity", f.Severity}, {"Impact", f.Impact}, {"Area", f.Domain}, {"Tags", strings.Join(f.Tags, ", ")}, {"Names", strings.Join(names, ", ")}} {
		if row[1] != "" {
			add(row[0], row[1])
		}
	}
	for _, e := range f.Evidence {
		quoted := whereIs(e) + "\n│ " + strings.ReplaceAll(e.Snippet, "\n", "\n│ ")
		if e.Stale {
			add("Stale", page.Notice(quoted))
		} else {
			add("Evidence", quoted)
		}
	}
}

func contradictionRows(it Item, f *contradiction.Facts, add func(label string, value any)) {
	for i, s := range f.Sides {
		where := "recorded"
		if s.Path != "" {
			where = fmt.Sprintf("%s:%d", s.Path, s.Line)
		}
		add(string(rune('a'+i)), fmt.Sprintf("%s\n%s, %s, %s", s.Text, strings.ReplaceAll(s.Kind, "_", " "), s.Status, where))
	}
	add("Conflict", strings.TrimSuffix(f.Severity+": "+f.Explanation, ": "))
	if f.Resolution != "" {
		add("Resolved", f.Resolution+": "+f.Rationale)
		return
	}
	if it.Status != contradiction.Open && it.Status != contradiction.Investigating {
		return
	}
	a := f.Assessment
	add("Suggestion", fmt.Sprintf("%s, confidence %.2f (%s)", a.Decision, a.Confidence, strings.Join(a.ReasonCodes, ", ")))
	add("To settle it", fmt.Sprintf("annals review resolve %.8s --keep a|b|both|merge --why W, or annals review dismiss %.8[1]s", it.ID))
}

func entityRows(f *entity.Facts, add func(label string, value any)) {
	const shown = 15
	for _, row := range []struct {
		label string
		names []string
	}{{"Ids", f.ExternalIDs}, {"Depends on", f.DependsOn}, {"Used by", f.UsedBy}} {
		if len(row.names) > 0 {
			add(row.label, strings.Join(row.names, ", "))
		}
	}
	for _, m := range f.Mentions[:min(len(f.Mentions), shown)] {
		add(brief.Label(string(m.Kind)), fmt.Sprintf("%s (%s:%d)", text.Line(m.Body, 200), m.Path, m.Line))
	}
	if len(f.Mentions) > shown {
		add("", page.Faint("`annals list --entity NAME` gives the rest"))
	}
}
