package report

import (
	"context"
	"slices"

	"annals/internal/gate/task"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/regress"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/workspace"
)

// doneByAgents lists an agent's uses of the operations that are written only by capabilities that MCP never offers.
func doneByAgents(_ context.Context, b *branch, l *lines) error {
	forAPerson := []event.Op{
		task.OpWaived, task.OpCancelled, item.OpPurged, rule.OpRetired, atom.OpReviewed, contradiction.OpReviewed, regress.OpPromoted,
	}
	b.eachStep(func(it item.Item, step item.Step) {
		if step.Actor.Kind == event.Agent && slices.Contains(forAPerson, step.Op) {
			l.add("%s on %s (%s), by %s", step.Op, it.Title, it.ID, step.Actor)
		}
	})
	return nil
}

func ruleChanges(_ context.Context, b *branch, l *lines) error {
	b.eachStep(func(it item.Item, step item.Step) {
		switch body := step.Body.(type) {
		case *rule.Proof:
			l.add("Proved: %s (%s)", it.Title, it.ID)
		case *rule.Retirement:
			l.add("**Retired:** %s (%s), by %s: %s", it.Title, it.ID, step.Actor, body.Why)
		}
	})
	return nil
}

func recordsAdded(_ context.Context, b *branch, l *lines) error {
	catalog := workspace.Catalog()
	b.eachStep(func(it item.Item, step item.Step) {
		if removal, ok := step.Body.(*item.Removal); ok {
			l.add("Retracted: %s (%s): %s", it.Title, it.ID, removal.Why)
		}
		op, _ := catalog.Op(step.Op)
		isRecord := record.Required(it.Type) != nil
		if op.Role == item.Creates && isRecord && !it.Removed() {
			l.add("%s: %s (%s)", it.Type, it.Title, it.ID)
		}
	})
	return nil
}

func decisions(ctx context.Context, b *branch, l *lines) error {
	about, err := b.ws.Memory().DecisionsAbout(ctx, b.review.Changed)
	for _, it := range about {
		l.add("%s (%s): %s", it.Title, it.ID, it.Fields["why"])
	}
	return err
}
