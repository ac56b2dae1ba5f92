package report

import (
	"context"
	"strings"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/store/item"
	"annals/internal/text"
)

// gateResults says what became of each task, and what the gate would refuse now.
func gateResults(_ context.Context, b *branch, l *lines) error {
	for _, h := range b.items {
		addOutcome(l, h)
	}
	if len(l.all) == 0 {
		l.add("No task was finished on this branch, so the gate has not judged it.")
	}
	if len(b.review.Changed) == 0 {
		l.add("Nothing changed: no file differs from the base.")
	}
	for _, it := range b.tasks() {
		if widened := gate.Widened(it); widened != "" {
			l.add("An agent widened the scope that it had set for %s (%s), %s", it.Title, it.ID, widened)
		}
	}
	for _, v := range b.review.Doctrines {
		if v.Name == task.TestsIntact {
			continue
		}
		for _, f := range v.Findings {
			l.add("**As the branch stands, %s fails:** %s", v.Name, f.Message)
		}
	}
	return nil
}

func addOutcome(l *lines, h item.History) {
	refusals, outcome := 0, ""
	for _, step := range h.Steps {
		judged, isJudged := step.Body.(*task.Judged)
		switch {
		case isJudged && !judged.At.IsZero(): // it was imported: this gate never judged it
		case step.Op == task.OpRefused:
			refusals++
			outcome = ""
		case step.Op == task.OpFinished:
			outcome = describeFinish(judged)
		case step.Op == task.OpCancelled:
			outcome = "cancelled"
		}
	}
	switch {
	case outcome != "":
		l.add("%s (%s): %s; %s before", h.Item.Title, h.Item.ID, outcome, text.Plural(refusals, "refusal"))
	case refusals > 0:
		l.add("%s (%s): **refused**, and not accepted since", h.Item.Title, h.Item.ID)
	}
}

func describeFinish(j *task.Judged) string {
	switch {
	case j.Outcome != task.Completed:
		return strings.TrimSuffix("left as "+j.Outcome+": "+j.Note, ": ")
	case j.Unchanged:
		return "accepted, with nothing changed"
	case len(j.Old) > 0:
		return "accepted, with " + text.Plural(len(j.Old), "old failure") + " left"
	case j.Results[task.Verification] != task.Pass:
		return "accepted, with no verify command run"
	case len(j.Retried) > 0:
		return "accepted, after a known flake was retried"
	}
	return "accepted"
}

func lostTests(_ context.Context, b *branch, l *lines) error {
	for _, v := range b.review.Doctrines {
		if v.Name != task.TestsIntact {
			continue
		}
		for _, f := range v.Findings {
			l.add("%s", f.Message)
		}
	}
	return nil
}

func waivers(_ context.Context, b *branch, l *lines) error {
	b.eachStep(func(it item.Item, step item.Step) {
		if waived, ok := step.Body.(*task.Waived); ok && (task.Waiver{By: step.Actor}).Counts() {
			l.add("%s for %s (%s), by %s: %s", waived.Doctrine, it.Title, it.ID, step.Actor, waived.Why)
		}
	})
	return nil
}
