// Package itemcmd lists, searches and shows items of any type, and holds the form in which answers give one.
package itemcmd

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/passage"
	"annals/internal/memory/brief"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/judge"
	"annals/internal/workflow/search"
)

// Item is an item as answers give it, with the fields that its type adds.
type Item struct {
	item.Item
	*failure.Facts
	*gate.Standing
	*Guarding
	*Extracted
	*Disputed
	*Named
	*Ingested

	// Two types have each of these.
	Fingerprint string `json:"fingerprint,omitempty" jsonschema:"a failure's or an atom's"`
	Severity    string `json:"severity,omitempty" jsonschema:"a risk's or a contradiction's: low, medium, high or critical"`
	Evidence    any    `json:"evidence,omitempty" jsonschema:"a task's, each with token, at and stale; or an atom's or a passage's, each with path, start, end and snippet, and an atom's with stale"`

	Lost []knowledge.Loss `json:"lost,omitempty" jsonschema:"a record's: the contradictions that were resolved against it"`
}

// The facts of rules, atoms, contradictions, entities and ingestions, under names that Item can embed beside a failure's.
//
//nolint:revive // one comment says it for all
type (
	Guarding  rule.Facts
	Extracted atom.Facts
	Disputed  contradiction.Facts
	Named     entity.Facts
	Ingested  ingestion.Facts
)

// ViewOf returns an item as answers give it, as it was recorded. Views adds what is worked out at the time of reading.
func ViewOf(it item.Item) Item {
	view := Item{Item: it}
	switch facts := it.Detail.(type) {
	case *failure.Facts:
		view.Facts, view.Fingerprint = facts, facts.Fingerprint
	case *rule.Facts:
		view.Guarding = (*Guarding)(facts)
	case *atom.Facts:
		view.Extracted, view.Fingerprint, view.Severity, view.Evidence = (*Extracted)(facts), facts.Fingerprint, facts.Severity, facts.Evidence
	case *contradiction.Facts:
		view.Disputed, view.Severity = (*Disputed)(facts), facts.Severity
	case *entity.Facts:
		view.Named = (*Named)(facts)
	case *ingestion.Facts:
		view.Ingested = (*Ingested)(facts)
	case *passage.Facts:
		view.Evidence = facts.Evidence
	}
	return view
}

// Views returns items as answers give them, with what has to be worked out at the time of reading.
func Views(ctx context.Context, env *app.Env, items ...item.Item) (views []Item, err error) {
	views = make([]Item, len(items))
	var board *gate.Board
	for i, it := range items {
		if !env.Replica { // which has no files, and gives an atom or a rule as it was recorded
			if it, err = env.Knowledge().See(ctx, rule.AsItStands(env.Project().Repo, it)); err != nil {
				return views, err
			}
		}
		views[i] = ViewOf(it)
		if isAtomKind(it.Type) && !env.Replica {
			if views[i].Lost, err = env.Knowledge().Lost(ctx, it.ID); err != nil {
				return views, err
			}
		}
		if task.FactsOf(it) == nil {
			continue
		}
		if board == nil {
			if board, err = judge.Gate(env.Workspace).Board(ctx); err != nil {
				return views, err
			}
		}
		standing := board.Standing(it)
		views[i].Status, views[i].Standing, views[i].Evidence = board.Status(it), standing, standing.Evidence
	}
	return views, nil
}

// Render prints the whole item.
func (it Item) Render(p *page.Page) {
	if f := passage.FactsOf(it.Item); f != nil {
		renderPassage(p, it, f)
		return
	}
	p.Line("%v", page.Strong(it.Title))
	p.Line("%v", page.Faint(fmt.Sprintf("%s %s, %s, %s, %s", it.Type, it.ID, it.Status, it.Where(), it.CreatedAt.Format("2006-01-02"))))
	var rows [][]any
	add := func(label string, value any) { rows = append(rows, []any{page.Faint(label), value}) }
	for _, name := range record.FieldOrder(it.Item) {
		add(brief.Label(name), FieldValue(it.Fields[name]))
	}
	if len(it.Paths) > 0 && !knowledge.Owns(it.Type) {
		add("Paths", strings.Join(it.Paths, "\n"))
	}
	if len(it.Aliases) > 0 {
		add("Also known as", strings.Join(it.Aliases, ", "))
	}
	for _, c := range it.Conflicts {
		add("Conflict", page.Notice(fmt.Sprintf("%s was also set to %q; amend it to settle this", c.Field, c.Values[1:])))
	}
	for _, loss := range it.Lost {
		add("Not in force", page.Notice(fmt.Sprintf("it lost contradiction %.8s to %.8s: %s", loss.Contradiction, loss.To, loss.Why)))
	}
	if it.Standing != nil {
		standingRows(it.Standing, add)
	}
	switch facts := it.Detail.(type) {
	case *rule.Facts:
		it.proofRows(add)
	case *atom.Facts:
		atomRows(facts, it.Title, add)
	case *contradiction.Facts:
		contradictionRows(it, facts, add)
	case *entity.Facts:
		entityRows(facts, add)
	case *ingestion.Facts:
		add("Read", fmt.Sprintf("%s: %s", text.Plural(facts.Counts.Read, "file"), DescribeIngested(facts.Counts)))
	}
	if it.Facts != nil {
		var matches, seen []string
		for _, s := range it.Signatures {
			if s.Excerpt != "" {
				matches = append(matches, s.Headline())
			}
		}
		for i, o := range it.Occurrences {
			seen = append(seen, strings.TrimSpace(fmt.Sprintf("%d. %s (%s) %s", i+1, o.Date, o.Source, text.Line(o.Note, 160))))
		}
		if len(matches) > 0 {
			add("Matches", strings.Join(matches, "\n"))
		}
		if len(it.Discriminator) > 0 {
			add("Told apart by", strings.Join(it.Discriminator, ", "))
		}
		add("Occurrences", strings.Join(seen, "\n"))
		if d := it.Distilled; d != nil {
			add("Settled as", d.As+": "+d.Why)
		}
		if question := failure.Question(it.Item); question != "" {
			add("Open", page.Notice(question))
		}
	}
	if len(rows) > 0 {
		p.Line("")
		p.Table("  ", rows)
	}
}

// Where says whether the item is saved, and if it is not merged on which branch it is.
func (it Item) Where() string {
	if it.Branch != "" {
		return fmt.Sprintf("%s on %s", it.Place, it.Branch)
	}
	return string(it.Place)
}

// Row returns the item as a line of a list.
func (it Item) Row() []any {
	status := it.Status
	if it.Facts != nil && len(it.Occurrences) > 1 {
		status = fmt.Sprintf("%s ×%d", status, len(it.Occurrences))
	}
	if f := passage.FactsOf(it.Item); f != nil {
		return passageRow(it, f)
	}
	if len(it.Lost) > 0 {
		status = "lost a contradiction"
	}
	title := text.Line(it.Title, 100)
	if f := it.Extracted; f != nil {
		return []any{page.Faint(it.ID), f.Kind, status, title + " (" + f.Evidence[0].Where() + ")"}
	}
	if it.Type == search.SessionType {
		return []any{page.Faint(fmt.Sprintf("%.8s:%s", it.ID, it.Fields["step"])), it.Type, it.CreatedAt.Format(app.DateLayout), title}
	}
	if it.Disputed != nil {
		return []any{page.Faint(it.ID), it.Severity, status, strings.Replace(it.Title, " ↔ ", "\n↔ ", 1)}
	}
	if it.Place != item.Saved && (record.Required(it.Type) != nil || it.Type == task.Type || it.Type == rule.Type) {
		title += " (" + it.Where() + ")"
	}
	return []any{page.Faint(it.ID), it.Type, status, title}
}

// Recurrence says how often a failure has been seen, and what that amounts to.
func (it Item) Recurrence() string {
	n := len(it.Occurrences)
	switch {
	case it.Flaky:
		return "It is a known flake: it has failed and passed on the same content."
	case it.Status == failure.StatusBreached:
		return fmt.Sprintf("Seen %d times. %s", n, failure.Question(it.Item))
	case it.Distilled != nil:
		return fmt.Sprintf("Seen %s; settled as %s.", text.Plural(n, "time"), it.Distilled.As)
	case n == failure.Threshold:
		return fmt.Sprintf("Seen %d times: it is now a pattern.\n%s", n, failure.Question(it.Item))
	case it.Recurring:
		return fmt.Sprintf("Seen %d times: it is a pattern.\n%s", n, failure.Question(it.Item))
	}
	return "Seen once."
}

// FieldValue returns a field as a person is shown it.
func FieldValue(value string) any {
	if value == item.Unknown {
		return page.Notice("unknown; ask the owner and record the answer")
	}
	return value
}
