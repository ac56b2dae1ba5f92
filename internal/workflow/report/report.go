// Package report tells a reviewer what a branch did to the ledger, and how the gate judges it.
package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/regress"
	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workspace"
)

// The sections of a report, in order.
const (
	gateSection      = "Gate"
	testsSection     = "Tests removed or skipped"
	waiverSection    = "Waivers"
	agentSection     = "Done by an agent, and meant for a person"
	rulesSection     = "Rules"
	recordSection    = "Records added"
	decisionsSection = "Decisions that concern the changed files"
)

type Report struct {
	Gate     *gate.Gate
	Sections map[string][]string
}

// add adds a line to a section. Every argument is a user's text, and stays text.
func (r Report) add(section, format string, args ...any) {
	if len(r.Sections[section]) > maxReported {
		return
	}
	for i, arg := range args {
		args[i] = text.Markdown(text.Line(fmt.Sprint(arg), 300))
	}
	if line := fmt.Sprintf(format, args...); !slices.Contains(r.Sections[section], line) {
		r.Sections[section] = append(r.Sections[section], line)
	}
}

func (r Report) Gather(ctx context.Context, base gate.Base) error {
	s := r.Gate.Store
	added, _, err := s.Compare(ctx, base.Commit)
	if err != nil {
		return err
	}
	own := map[event.ID]bool{}
	for _, e := range added {
		own[e.ID] = true
	}
	seen := map[event.ItemID]bool{}
	for _, e := range added { // all of them, or a large import would hide a waiver
		if seen[e.Item] {
			continue
		}
		seen[e.Item] = true
		h, err := s.Index.History(ctx, e.Item)
		if err != nil {
			return err
		}
		r.addItem(h, slices.DeleteFunc(h.Steps, func(step item.Step) bool { return !own[step.ID] }))
	}
	if len(r.Sections[gateSection]) == 0 {
		r.add(gateSection, "No task was finished on this branch, so the gate has not judged it.")
	}

	forecast, changed, err := r.Gate.Foresee(ctx, base)
	if err != nil {
		return err
	}
	for _, v := range forecast.Doctrines {
		for _, f := range v.Findings {
			if v.Name == task.TestsIntact {
				r.add(testsSection, "%s", f.Message)
			} else {
				r.add(gateSection, "**As the branch stands, %s fails:** %s", v.Name, f.Message)
			}
		}
	}
	decisions, err := memory.New(s).DecisionsAbout(ctx, changed)
	for _, it := range decisions {
		r.add(decisionsSection, "%s (%s): %s", it.Title, it.ID, it.Fields["why"])
	}
	return err
}

// maxReported is how many lines a section shows.
const maxReported = 200

// addItem reports what the branch's own steps did to an item.
func (r Report) addItem(h item.History, steps []item.Step) {
	it, refusals, outcome := h.Item, 0, ""
	for _, step := range steps {
		if step.Actor.Kind == event.Agent && isForAPerson(step.Op) {
			r.add(agentSection, "%s on %s (%s), by %s", step.Op, it.Title, it.ID, step.Actor)
		}
		switch body := step.Body.(type) {
		case *task.Waived:
			if (task.Waiver{By: step.Actor}).Counts() {
				r.add(waiverSection, "%s for %s (%s), by %s: %s", body.Doctrine, it.Title, it.ID, step.Actor, body.Why)
			}
		case *task.Judged:
			switch {
			case !body.At.IsZero(): // it was imported: this gate never judged it
			case step.Op == task.OpRefused:
				refusals, outcome = refusals+1, ""
			case step.Op == task.OpFinished:
				outcome = describeFinish(body)
			}
		case *rule.Proof:
			r.add(rulesSection, "Proved: %s (%s)", it.Title, it.ID)
		case *rule.Retirement:
			r.add(rulesSection, "**Retired:** %s (%s), by %s: %s", it.Title, it.ID, step.Actor, body.Why)
		case *item.Removal:
			r.add(recordSection, "Retracted: %s (%s): %s", it.Title, it.ID, body.Why)
		}
		if step.Op == task.OpCancelled {
			outcome = "cancelled"
		}
		if op, _ := workspace.Catalog().Op(step.Op); op.Role == item.Creates && record.Required(it.Type) != nil && !it.Removed() {
			r.add(recordSection, "%s: %s (%s)", it.Type, it.Title, it.ID)
		}
	}
	switch {
	case outcome != "":
		r.add(gateSection, "%s (%s): %s; %s before", it.Title, it.ID, outcome, text.Plural(refusals, "refusal"))
	case refusals > 0:
		r.add(gateSection, "%s (%s): **refused**, and not accepted since", it.Title, it.ID)
	}
}

// isForAPerson reports whether an operation is written only by capabilities that MCP never offers.
func isForAPerson(op event.Op) bool {
	return slices.Contains([]event.Op{
		task.OpWaived, task.OpCancelled, item.OpPurged, rule.OpRetired, atom.OpReviewed, contradiction.OpReviewed, regress.OpPromoted,
	}, op)
}

func describeFinish(j *task.Judged) string {
	switch {
	case j.Outcome != task.Completed:
		return strings.TrimSuffix("left as "+j.Outcome+": "+j.Note, ": ")
	case j.Results[task.Verification] != task.Pass:
		return "accepted, with no verify command run"
	case len(j.Retried) > 0:
		return "accepted, after a known flake was retried"
	}
	return "accepted"
}

func (r Report) Markdown() string {
	var out strings.Builder
	out.WriteString("## Annals report\n")
	for _, heading := range []string{gateSection, testsSection, waiverSection, agentSection, rulesSection, recordSection, decisionsSection} {
		lines := r.Sections[heading]
		if len(lines) > 0 {
			fmt.Fprintf(&out, "\n### %s\n\n- %s\n", heading, strings.Join(lines[:min(len(lines), maxReported)], "\n- "))
		}
		if len(lines) > maxReported {
			out.WriteString("- And more.\n")
		}
	}
	return out.String()
}
