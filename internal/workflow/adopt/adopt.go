// Package adopt joins records and tasks to the documents' views, and turns a derived task into a real one.
package adopt

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/view"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workspace"
)

// Corpus returns what views are drawn from: the atoms, with the records in force and the tasks that were adopted.
func Corpus(ctx context.Context, ws *workspace.Workspace, g knowledge.Gathering) (view.Corpus, error) {
	records, err := ws.Memory().InForce(ctx, record.Decision, record.Requirement, record.Question, record.Drift)
	if err != nil {
		return view.Corpus{}, err
	}
	for _, it := range records {
		if fact := factOfRecord(it); fact.Kind != "" {
			fact.New = !g.Since.IsZero() && !it.UpdatedAt.Before(g.Since)
			g.Records = append(g.Records, fact)
		}
	}
	corpus, err := ws.Knowledge().Gather(ctx, g)
	if err != nil {
		return corpus, err
	}
	adopted, err := adopted(ctx, ws)
	for i, f := range corpus.Facts {
		if it, found := adopted[f.ID]; found {
			corpus.Facts[i].Task, corpus.Facts[i].Done = it.ID, it.Status == task.Done
		}
	}
	return corpus, err
}

// factOfRecord returns a record as a view has it, with no kind if it has no place in one.
func factOfRecord(it item.Item) view.Fact {
	const worth = 1000 // what someone took the trouble to write down comes first
	field := func(name string) string {
		if it.Fields[name] == item.Unknown {
			return ""
		}
		return strings.TrimSuffix(text.Line(it.Fields[name], 600), ".")
	}
	f := view.Fact{ID: it.ID, Title: it.Title, Area: field("area"), Worth: worth + record.Worth(it), Recorded: true, After: knowledge.LinkedAfter(it)}
	if f.Area == "" && len(it.Paths) > 0 {
		if dir := item.Stem(it.Paths[0]); path.Ext(dir) == "" {
			f.Area = strings.TrimPrefix(path.Base(dir), ".")
		} else {
			f.Area = strings.TrimPrefix(path.Base(path.Dir(dir)), ".")
		}
	}
	because := ""
	if why := field("why"); why != "" {
		because = ". Why: " + why
	}
	switch it.Type {
	case record.Decision:
		// What became of a recurring failure is housekeeping, and no decision about the product.
		if !slices.ContainsFunc(it.Links, func(link item.Link) bool { return link.Type == failure.LinkSettles }) {
			f.Kind, f.Text = atom.Decision, cmp.Or(field("what"), it.Title)+because+"."
		}
	case record.Requirement:
		f.Kind, f.Text = atom.Requirement, cmp.Or(field("statement"), it.Title)+"."
		f.Missing, f.NonGoal = it.Status == "missing" || it.Status == "changed", it.Status == "dropped"
	case record.Drift:
		f.Kind, f.Text = view.Drift, fmt.Sprintf("%s: from “%s” to “%s”%s.", it.Title, field("before"), field("after"), because)
	case record.Question:
		f.Text = cmp.Or(field("asked"), it.Title)
		if it.Status == record.StatusOpen {
			f.Kind = atom.Unknown
		}
	}
	return f
}

// adopted returns this branch's tasks that stand for derived ones, by the item that each was derived from. A cancelled one stands for none.
func adopted(ctx context.Context, ws *workspace.Workspace) (map[event.ItemID]item.Item, error) {
	ids, _, err := ws.Store().Index.List(ctx, index.Filter{Keys: []item.Key{task.Adopted()}}, index.Window{})
	if err != nil {
		return nil, err
	}
	tasks, err := ws.Store().Index.Items(ctx, ids)
	adopted := map[event.ItemID]item.Item{}
	for _, it := range tasks {
		for _, link := range it.Links {
			if link.Type == task.LinkDerivedFrom && it.Status != task.Cancelled && it.Place != item.Unmerged {
				adopted[link.To] = it
			}
		}
	}
	return adopted, err
}

// Derive returns the derived task that a name stands for. Outside agrees to save quotes from outside the repository.
func Derive(ctx context.Context, ws *workspace.Workspace, name string, outside bool) (d view.Derived, err error) {
	h, err := ws.Store().Find(ctx, name)
	if err != nil {
		return d, err
	}
	corpus, err := Corpus(ctx, ws, knowledge.Gathering{Shareable: !outside})
	if err != nil {
		return d, err
	}
	d, found := view.Derive(corpus, h.Item.ID)
	switch {
	case found:
		return d, nil
	case !outside && len(knowledge.OutsideSources(h.Item)) > 0:
		return d, problem.Refused("outside_quotes", "this would save to the ledger a quote from outside the repository").WithHint("give --outside if that is what you want")
	}
	return d, problem.Invalid("not_a_derived_task", "%s is no action item or requirement that is in force", h.Item.ID).WithHint("`annals view tasks` lists them")
}

// CompletePlan completes a plan with what a derived task says.
func CompletePlan(ws *workspace.Workspace, p *gate.Plan, d view.Derived) {
	p.Title, p.Fields["objective"] = cmp.Or(p.Title, text.Line(d.Title, 200)), cmp.Or(p.Fields["objective"], d.Text)
	p.Links = append(p.Links, item.Link{Type: task.LinkDerivedFrom, To: d.ID})
	for _, r := range d.Requirements {
		p.Fields[task.FieldAcceptance] = strings.TrimSpace(p.Fields[task.FieldAcceptance] + "\n" + r.Text)
		p.Links = append(p.Links, item.Link{Type: task.LinkMeets, To: r.ID})
	}
	for _, earlier := range d.After {
		if earlier.Task == "" {
			ws.Warn("it comes after %q (%.8s), which is not adopted, so it does not wait on that", text.Line(earlier.Title, 80), earlier.ID)
		} else {
			p.After = append(p.After, string(earlier.Task))
		}
	}
}
