package blame

import (
	"context"
	"errors"
	"slices"

	"annals/internal/problem"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
)

// Survivors returns what the work tree still holds of a session's writing.
// It goes by content alone, since the work may not be committed yet.
func (b Blamer) Survivors(ctx context.Context, s session.Session) (files []attempt.File, err error) {
	var paths []string
	for _, step := range s.Steps {
		if step.Kind == session.Edit && step.Path != "" {
			paths = append(paths, step.Path)
		}
	}
	slices.Sort(paths)
	mended := trail.Mended(s.Steps)
	for _, path := range slices.Compact(paths) {
		f, content, err := b.open(ctx, path, "")
		if _, unfit := errors.AsType[*problem.Error](err); unfit { // gone, binary, ignored or too large
			continue
		} else if err != nil {
			return nil, err
		}
		r := newResolver(b, f, unblamed(f))
		if err := errors.Join(r.resolve(ctx, content), r.findTasks(ctx)); err != nil {
			return nil, err
		}
		if steps := r.survivors(s.ID, mended); len(steps) > 0 {
			files = append(files, attempt.File{Path: path, Steps: steps})
		}
	}
	return files, nil
}

func (r *resolver) survivors(id session.ID, mended map[int][]trail.Test) (steps []attempt.Step) {
	const bridged = 4            // others' lines that one hunk may span
	covered := map[*Writer]int{} // the line at which each writer's last hunk ended
	for line := range r.verdicts {
		w := r.verdicts[line].writer
		if w == nil || w.Session != id || line < covered[w] {
			continue
		}
		span := mark.Span{Start: line, End: line + 1}
		for next := span.End; next < len(r.verdicts) && next <= span.End+bridged; next++ {
			if r.verdicts[next].writer == w {
				span.End = next + 1
			}
		}
		covered[w] = span.End
		i := slices.IndexFunc(steps, func(s attempt.Step) bool { return s.Number == w.Step })
		if i < 0 {
			i = len(steps)
			steps = append(steps, attempt.Step{Number: w.Step, Origin: w.Origin, Time: w.Time, Task: w.Task, Fixing: w.fixRequested, Tests: mended[w.Step]})
		}
		excerpt, _ := r.file.Marks.Excerpt(span, func(line int) bool { return r.verdicts[line].writer == w })
		steps[i].Hunks = append(steps[i].Hunks, excerpt)
	}
	return steps
}
