package report

import (
	"context"

	"annals/internal/gate/task"
	"annals/internal/store/item"
)

// The runs that a report shows are those that the branch's finishes recorded, and those that this checkout has seen on the branch.

// eachAcceptance visits the finishes at which this gate accepted work on the branch.
func (b *branch) eachAcceptance(visit func(item.Item, *task.Judged)) {
	b.eachStep(func(it item.Item, step item.Step) {
		if j, ok := step.Body.(*task.Judged); ok && step.Op == task.OpFinished && j.Outcome == task.Completed && j.At.IsZero() {
			visit(it, j)
		}
	})
}

func commandsRun(_ context.Context, b *branch, l *lines) error {
	var commands []task.Ran
	b.eachAcceptance(func(_ item.Item, j *task.Judged) {
		for _, ran := range j.Ran {
			commands = task.WithRun(commands, ran)
		}
	})
	for _, ran := range b.review.Ran {
		commands = task.WithRun(commands, ran)
	}
	for _, ran := range commands {
		if ran.Passed {
			l.add("%s: passed", ran.Command)
		} else {
			l.add("%s: **failed** when it was last run", ran.Command)
		}
	}
	if len(commands) == 0 && len(b.review.Changed) > 0 {
		l.add("No run of the tests, the linter or the build is on record.")
	}
	return nil
}

func mendedTests(_ context.Context, b *branch, l *lines) error {
	b.eachAcceptance(func(_ item.Item, j *task.Judged) {
		for _, test := range j.Mended {
			l.add("%s", test)
		}
	})
	for _, test := range b.review.Mended {
		l.add("%s", test)
	}
	return nil
}

func changedExpectations(_ context.Context, b *branch, l *lines) error {
	for _, e := range b.review.Expectations {
		if e.Test == "" {
			l.add("%s", e.Path)
		} else {
			l.add("%s in %s", e.Test, e.Path)
		}
	}
	return nil
}

// notChecked names the criteria that no evidence covers, and the old failures that were let stand.
func notChecked(_ context.Context, b *branch, l *lines) error {
	for _, it := range b.tasks() {
		facts := task.FactsOf(it)
		for _, criterion := range task.TermsOf(it).Acceptance {
			if !facts.Covers(criterion) {
				l.add("No evidence covers this criterion of %s: %s", it.Title, criterion)
			}
		}
	}
	b.eachAcceptance(func(it item.Item, j *task.Judged) {
		for _, failure := range j.Old {
			l.add("%s still fails, as it did before %s", failure, it.Title)
		}
	})
	return nil
}

// tasks returns those that were worked on: started on the branch and not cancelled, or active here.
func (b *branch) tasks() (tasks []item.Item) {
	for _, h := range b.items {
		facts := task.FactsOf(h.Item)
		if facts != nil && facts.First != nil && h.Item.Status != task.Cancelled && h.Item.ID != b.review.Task.ID {
			tasks = append(tasks, h.Item)
		}
	}
	if b.review.Task.ID != "" {
		tasks = append(tasks, b.review.Task)
	}
	return tasks
}
