package taskcmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate/caught"
	"annals/internal/store"
	"annals/internal/text"
)

type caughtInput struct {
	Since string `json:"since,omitempty" cli:",DATE" jsonschema:"count only what happened from this date on"`
}

// CaughtOutput is the answer of caught.
type CaughtOutput struct{ caught.Answer }

// Caught declares `annals caught`.
func Caught() app.Capability {
	return app.Define(app.Capability{
		Name:    "caught",
		Summary: "Count the false dones that finish caught, beside what being refused cost",
		Details: "It reads the ledger of every worktree and the local store, and counts each event once. " +
			"With no task event and no stop anywhere the answer is not observed, never zero.",
		OnHub: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in caughtInput) (out CaughtOutput, err error) {
		var since time.Time
		if in.Since != "" {
			if since, err = app.ParseDate(in.Since); err != nil {
				return out, err
			}
		}
		out.Answer, err = caught.Count(ctx, s, since)
		if err == nil && env.Replica {
			log := out.Ledgers[len(out.Ledgers)-1] // the local store, whose place on the hub's disk is no client's business
			log.Path = "hub"
			out.Ledgers = []caught.Ledger{log}
		}
		return out, err
	}))
}

// Render prints the figures with their first few tasks, and the ledgers that were read.
func (o CaughtOutput) Render(p *page.Page) {
	if o.Observed {
		o.renderFigures(p)
	} else {
		p.Line("%v No ledger holds a task event, and no session has been sent back. `annals finish` checks work, with or without a task.", page.Notice("Not observed."))
	}
	p.Line("\n%v", page.Faint("Counts only "+o.CountsOnly+". Read:"))
	var rows [][]any
	for _, l := range o.Ledgers {
		rows = append(rows, []any{page.Faint(text.Plural(l.TaskLines, "task line")), page.Faint(fmt.Sprint(l.CorruptLines, " corrupt")), page.Faint(l.Path)})
	}
	p.Table("  ", rows)
}

func (o CaughtOutput) renderFigures(p *page.Page) {
	const shown = 3 // tasks
	var rows [][]any
	add := func(label any, t caught.Tally) {
		tasks := strings.Trim(fmt.Sprint(t.Tasks[:min(len(t.Tasks), shown)]), "[]")
		if len(t.Tasks) > shown {
			tasks += " …"
		}
		rows = append(rows, []any{label, t.Count, page.Faint(tasks)})
	}
	add(page.Strong("False dones caught (tasks)"), o.Caught)
	add("Accepted", o.Accepted)
	add("Refused, then accepted", o.RefusedThenAccepted)
	add("Refused, never accepted", o.NeverAccepted)
	classes := map[string]int{}
	for _, r := range o.Refusals {
		classes[r.Class]++
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		add("Refusals "+strings.ReplaceAll(class, "_", " "), caught.Tally{Count: classes[class]})
	}
	for _, doctrine := range slices.Sorted(maps.Keys(o.ByDoctrine)) {
		add("Refusals by "+doctrine, o.ByDoctrine[doctrine])
	}
	add("Sent back at a stop", o.Stops)
	p.Table("", rows)
	for _, stop := range o.SessionStops[max(len(o.SessionStops)-shown, 0):] {
		p.Line("%v %v", page.Faint("Session "+stop.Session+":"), stop.Findings[0].Message)
	}
	if median := o.TimeToAcceptance.MedianSeconds; median != nil {
		p.Line("Median time from first refusal to acceptance: %v", time.Duration(*median*float64(time.Second)).Round(time.Second))
	}
}
