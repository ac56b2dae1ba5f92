package rejected

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/text"
)

// NoteSession notes what a session has rejected, unless that was done when its last step was tip.
func (k Keeper) NoteSession(ctx context.Context, r *session.Reader, id session.ID, tip string) error {
	return k.Once(ctx, "session "+string(id), tip, func(string) ([]Path, error) {
		s, err := r.Session(id)
		if err != nil {
			return nil, err
		}
		return inSteps(r, s)
	})
}

// inSteps finds the lines that a session wrote and then took out for good, after a
// test had failed on them or someone had said why. Slips, such as typos, are left out.
func inSteps(r *session.Reader, s session.Session) (paths []Path, err error) {
	steps := s.InOrder()
	for path, edits := range editsByPath(steps) {
		if len(edits) < 2 || code.IsTest(path) || code.IsProse(path) {
			continue
		}
		f := follower{reader: r, steps: steps}
		for _, at := range edits {
			if err := f.take(at); err != nil {
				return nil, err
			}
		}
		for _, removal := range f.removals {
			if found, err := f.isRejection(removal); err != nil {
				return nil, err
			} else if wrote := steps[removal.wrote]; found {
				paths = append(paths, Path{
					ID: stepID(s.ID, wrote.Number, path), Session: s.ID, Step: wrote.Number, Path: path, Time: steps[removal.at].Time,
					Diff: text.Unified(path, removal.instead, removal.tried), Reason: removal.cause.reason, Source: FromSteps,
				})
			}
		}
	}
	slices.SortFunc(paths, func(a, b Path) int { return cmp.Or(a.Step-b.Step, strings.Compare(a.Path, b.Path)) })
	return paths, nil
}

// editsByPath returns where each file's changes are among steps.
func editsByPath(steps []session.Step) map[string][]int {
	edits := map[string][]int{}
	for i, step := range steps {
		if step.Captured() && step.Path != "" {
			edits[step.Path] = append(edits[step.Path], i)
		}
	}
	return edits
}

// removal is the edits that took the session's own lines out of a file for one cause.
type removal struct {
	cause          cause
	wrote, at      int // among the steps: the last to write one of the lines, and the last to remove one
	lines          []string
	tried, instead string // the file before and after
}

// follower follows one file through a session.
type follower struct {
	reader   *session.Reader
	steps    []session.Step
	content  string
	marks    mark.Marks
	wrote    []int // for each line, one more than the index of the step that wrote it, or 0
	removals []*removal
}

func (f *follower) take(at int) error {
	step := f.steps[at]
	if f.wrote == nil {
		before, err := f.reader.Content(step.Before)
		if err != nil {
			return err
		}
		f.content, f.marks = before, mark.Lines(before)
		f.wrote = make([]int, len(f.marks), len(f.marks)+1)
	}
	after, err := f.reader.Content(step.After)
	if err != nil || text.IsBinary(after) {
		return err
	}
	marks := mark.Lines(after)
	changes := mark.Diff(f.marks, marks)
	f.noteRemoval(at, changes, after)
	wrote := make([]int, len(marks), len(marks)+1)
	for line := range wrote {
		if before, kept := mark.Back(changes, line); kept {
			wrote[line] = f.wrote[before]
		} else if step.Origin == session.ByAgent || step.Origin == session.ByCommand {
			wrote[line] = at + 1
		}
	}
	f.content, f.marks, f.wrote = after, marks, wrote
	return nil
}

func (f *follower) noteRemoval(at int, changes []mark.Change, after string) {
	var lines, all []string
	first, last := at, 0
	for _, c := range changes {
		for line := c.Old.Start; line < c.Old.End; line++ {
			if wrote := f.wrote[line] - 1; wrote >= 0 && !f.marks[line].Trivial() {
				if all == nil {
					all = strings.Split(f.content, "\n")
				}
				lines, first, last = append(lines, all[line]), min(first, wrote), max(last, wrote)
			}
		}
	}
	// A switch of branch or a stash takes lines out too, and rejects nothing.
	setAside := f.steps[at].Kind == session.Outside && !f.discards(at)
	if len(lines) == 0 || setAside {
		return
	}
	why, found := causeBetween(f.steps, first, at)
	if !found {
		return
	}
	if n := len(f.removals); n == 0 || f.removals[n-1].cause.at != why.at {
		f.removals = append(f.removals, &removal{cause: why, tried: f.content})
	}
	r := f.removals[len(f.removals)-1]
	if last > why.at {
		last = first
	}
	r.wrote, r.at, r.lines, r.instead = max(r.wrote, last), at, append(r.lines, lines...), after
}

// discards reports whether an outside step was the work of a command that throws changes away.
func (f *follower) discards(at int) bool {
	for _, step := range slices.Backward(f.steps[:at]) {
		if step.Origin == "" {
			return containsAny(step.Command, "git restore", "git checkout -- ", "git checkout .", "git checkout HEAD", "git reset --hard", "git checkout "+f.steps[at].Path)
		}
	}
	return false
}

// isRejection reports whether enough of a removal's lines are gone for good, and were more than slips.
func (f *follower) isRejection(r *removal) (bool, error) {
	const minLen = 8
	standing, tried := f.marks.Counts(), mark.Lines(r.tried).Counts()
	var replacements []string
	for line := range strings.Lines(r.instead) {
		if tried[mark.Of(line)] == 0 {
			replacements = append(replacements, line)
		}
	}
	// Lines may have moved to another file around then.
	for _, step := range f.steps[r.cause.at:min(r.at+4, len(f.steps))] {
		if step.Kind == session.Edit && step.Path != f.steps[r.at].Path {
			content, err := f.reader.Content(step.After)
			if err != nil {
				return false, err
			}
			for _, m := range mark.Lines(content) {
				standing[m]++
			}
		}
	}
	gone := 0
	for _, line := range r.lines {
		if m := mark.Of(line); standing[m] == 0 && !isIncidental(line) && !slices.ContainsFunc(replacements, func(now string) bool { return isCorrection(line, now) }) {
			gone += m.Len()
			if gone >= minLen {
				return true, nil
			}
		}
	}
	return false, nil
}

// Abandoned returns, file by file, the net change that a session made in some of its steps.
func Abandoned(r *session.Reader, s session.Session, during func(session.Step) bool, reason string) (paths []Path, err error) {
	const most = 10 // files
	steps := slices.DeleteFunc(slices.Clone(s.Steps), func(step session.Step) bool { return step.Origin != session.ByAgent || !during(step) })
	for path, edits := range editsByPath(steps) {
		first, last := steps[edits[0]], steps[edits[len(edits)-1]]
		before, err := r.Content(first.Before)
		if err != nil {
			return nil, err
		}
		after, err := r.Content(last.After)
		if err != nil {
			return nil, err
		}
		p := Path{ID: stepID(s.ID, last.Number, path), Session: s.ID, Step: last.Number, Path: path, Time: last.Time, Reason: reason, Source: FromAttempt}
		p.Diff = text.Unified(path, before, after)
		if len(p.Lines()) > 0 && !code.IsTest(path) && !code.IsProse(path) {
			paths = append(paths, p)
		}
	}
	slices.SortFunc(paths, func(a, b Path) int { return a.Step - b.Step })
	return paths[:min(len(paths), most)], nil
}
