package blame

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/provenance/session"
	"annals/internal/text/commitmsg"
)

// label writes the verdicts to the file's lines, with their tasks and labels.
func (r *resolver) label(ctx context.Context) error {
	r.dropDiscarded()
	if err := r.findTasks(ctx); err != nil {
		return err
	}
	first := r.firstWriter()
	isFix := map[string]bool{}
	for id, c := range r.file.Commits {
		isFix[id] = !c.First && commitmsg.IsFix(c.Subject)
	}
	for i, v := range r.verdicts {
		line := &r.file.Lines[i]
		switch {
		case v.writer != nil:
			line.Writer, line.Basis = *v.writer, v.basis
		case v.disputed:
			line.Origin, line.Basis = session.ByAmbiguous, v.fallbackBasis
		case v.fallback != "":
			line.Origin, line.Basis = v.fallback, v.fallbackBasis
		}
		line.Earlier = earlierThan(line.Writer, v.earlier)
		switch {
		case line.IsAgent():
			line.Label = agentLabel(line, first)
		case line.Origin == session.ByOutside:
			line.Label = HumanEdit
		case line.Origin == Unknown && isFix[line.Commit]:
			line.Label = LaterFix
		}
	}
	return nil
}

// findTasks gives each writer that an answer names its task.
func (r *resolver) findTasks(ctx context.Context) error {
	writers := map[*Writer]bool{}
	for _, v := range r.verdicts {
		writers[v.writer] = true
		for _, h := range v.earlier {
			writers[h.writer] = true
		}
	}
	return r.Ledger.Snapshot(ctx, func() error {
		for w := range writers {
			if w == nil || w.Session == "" {
				continue
			}
			task, err := r.TaskAt(ctx, w.Session, w.Time)
			if err != nil {
				return err
			}
			w.Task, w.fixRequested = cmp.Or(w.Task, task.ID), w.fixRequested || task.Fixing
		}
		return nil
	})
}

// firstWriter returns the writer of the file's oldest line that a session wrote, or nil.
func (r *resolver) firstWriter() (first *Writer) {
	for _, v := range r.verdicts {
		if w := v.writer; w != nil && w.Session != "" && (first == nil || w.Time.Before(first.Time)) {
			first = w
		}
	}
	return first
}

// agentLabel says what kind of work an agent's line was. It is a later fix if it
// replaces another task's line, or if a fix was asked for in other work's code.
func agentLabel(line *Line, first *Writer) string {
	otherTask := func(w Writer) bool { return line.Task != "" && w.Task != "" && w.Task != line.Task }
	otherWork := func(w Writer) bool {
		if w.Task == "" && line.Task == "" {
			return w.Session != line.Session
		}
		return w.Task != line.Task
	}
	inOthersFile := false
	if first != nil {
		inOthersFile = otherTask(*first) || (otherWork(*first) && !line.turnedGreen)
	}
	inOthersCode := inOthersFile || slices.ContainsFunc(line.Earlier, otherWork)
	switch {
	case slices.ContainsFunc(line.Earlier, otherTask), line.fixRequested && inOthersCode:
		return LaterFix
	case line.turnedGreen:
		return TestsDerived
	}
	return Attempt
}
