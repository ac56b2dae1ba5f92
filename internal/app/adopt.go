package app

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
	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/provenance/why"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// corpus returns what views are drawn from: the atoms, with the records in force and the tasks that were adopted.
func (c *Call) corpus(ctx context.Context, g knowledge.Gathering) (view.Corpus, error) {
	records, err := memory.New(c.store).InForce(ctx, record.Decision, record.Requirement, record.Question, record.Drift)
	if err != nil {
		return view.Corpus{}, err
	}
	for _, it := range records {
		if fact := factOfRecord(it); fact.Kind != "" {
			fact.New = !g.Since.IsZero() && !it.UpdatedAt.Before(g.Since)
			g.Records = append(g.Records, fact)
		}
	}
	corpus, err := c.knowledge().Gather(ctx, g)
	if err != nil {
		return corpus, err
	}
	adopted, err := c.adopted(ctx)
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
		f.Kind, f.Text = atom.Decision, cmp.Or(field("what"), it.Title)+because+"."
	case record.Requirement:
		f.Kind, f.Text = atom.Requirement, cmp.Or(field("statement"), it.Title)+"."
		f.Missing, f.NonGoal = it.Status == "missing" || it.Status == "changed", it.Status == "dropped"
	case record.Drift:
		f.Kind, f.Text = view.Drift, fmt.Sprintf("%s: from “%s” to “%s”%s.", it.Title, field("before"), field("after"), because)
	case record.Question:
		if f.Text = cmp.Or(field("asked"), it.Title); it.Status == record.StatusOpen {
			f.Kind = atom.Unknown
		}
	}
	return f
}

// adopted returns this branch's tasks that stand for derived ones, by the item that each was derived from. A cancelled one stands for none.
func (c *Call) adopted(ctx context.Context) (map[event.ItemID]item.Item, error) {
	ids, _, err := c.store.Index.List(ctx, index.Filter{Keys: []item.Key{task.Adopted()}}, index.Window{})
	if err != nil {
		return nil, err
	}
	tasks, err := c.store.Index.Items(ctx, ids)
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

type adoptInput struct {
	ID string `json:"id" cli:"-" jsonschema:"a derived task's id from view tasks, or any action item's or requirement's"`
	planInput
	Outside bool `json:"outside,omitempty" cli:",person" jsonschema:"agree to save quotes from outside the repository"`
}

func taskAdoptCapability() Capability {
	return define(Capability{
		Name:    "task.adopt",
		Summary: "Make a derived task a real one, with the requirements that it cites as its acceptance criteria",
		Details: "It waits on the adopted tasks that it comes after, and `annals why` leads from its lines to the sentences that asked for them. " +
			"The flags of `task add` add to it. Adopting it again gives the same task.",
		Example: "annals view tasks\nannals task adopt 5e0c --verify 'go test ./export'",
		Writes:  true,
	}, withGate(func(ctx context.Context, c *Call, g *gate.Gate, in adoptInput) (Changed, error) {
		h, err := c.store.Find(ctx, in.ID)
		if err != nil {
			return Changed{}, err
		}
		corpus, err := c.corpus(ctx, knowledge.Gathering{Shareable: !in.Outside})
		if err != nil {
			return Changed{}, err
		}
		d, ok := view.Derive(corpus, h.Item.ID)
		switch {
		case !ok && !in.Outside && len(knowledge.OutsideSources(h.Item)) > 0:
			return Changed{}, problem.Refused("outside_quotes", "this would save to the ledger a quote from outside the repository").WithHint("give --outside if that is what you want")
		case !ok:
			return Changed{}, problem.Invalid("not_a_derived_task", "%s is no action item or requirement that is in force", h.Item.ID).WithHint("`annals view tasks` lists them")
		case d.Task != "":
			it, err := g.Find(ctx, string(d.Task))
			return c.changedTask(ctx, it, err, "Already adopted as")
		}
		p, err := in.plan(c)
		if err != nil {
			return Changed{}, err
		}
		c.planFrom(&p, d)
		it, err := g.Add(ctx, p)
		out, err := c.changedTask(ctx, it, err, "Adopted as")
		out.next = fmt.Sprintf("It has %s to meet. `annals task start %s` begins it.", text.Plural(len(d.Requirements), "requirement"), out.ID)
		return out, err
	}))
}

// planFrom completes a plan with what a derived task says.
func (c *Call) planFrom(p *gate.Plan, d view.Derived) {
	p.Title, p.Fields["objective"] = cmp.Or(p.Title, text.Line(d.Title, 200)), cmp.Or(p.Fields["objective"], d.Text)
	p.Links = append(p.Links, item.Link{Type: task.LinkDerivedFrom, To: d.ID})
	for _, r := range d.Requirements {
		p.Fields[task.FieldAcceptance] = strings.TrimSpace(p.Fields[task.FieldAcceptance] + "\n" + r.Text)
		p.Links = append(p.Links, item.Link{Type: task.LinkMeets, To: r.ID})
	}
	for _, earlier := range d.After {
		if earlier.Task == "" {
			c.warn("it comes after %q (%.8s), which is not adopted, so it does not wait on that", text.Line(earlier.Title, 80), earlier.ID)
		} else {
			p.After = append(p.After, string(earlier.Task))
		}
	}
}

// askedFor returns the atoms and records that a task was adopted from, as they stand.
func (c *Call) askedFor(ctx context.Context, id event.ItemID) (items []why.Item, err error) {
	h, err := c.store.Index.History(ctx, id)
	var ids []event.ItemID
	for _, link := range h.Item.Links {
		if (link.Type == task.LinkMeets || link.Type == task.LinkDerivedFrom) && !slices.Contains(ids, link.To) {
			ids = append(ids, link.To)
		}
	}
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	linked, err := c.store.Index.Items(ctx, ids)
	if err != nil {
		return nil, err
	}
	views, err := c.views(ctx, linked...)
	for _, it := range views {
		asked := why.Item{ID: it.ID, Type: it.Type, Title: it.Title, Status: it.Status, Text: it.Fields["statement"], Asked: true}
		if f := it.Extracted; f != nil {
			asked.Text, asked.Path, asked.Line = strings.Join(strings.Fields(f.Evidence[0].Snippet), " "), f.Evidence[0].Path, f.Evidence[0].Start
		}
		items = append(items, asked)
	}
	return items, err
}
