package blame

import (
	"context"
	"slices"

	"annals/internal/agent"
	"annals/internal/provenance/foreign"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
)

// importClaims takes other tools' word for the lines that are still open.
func (r *resolver) importClaims(ctx context.Context, others *foreign.Reader) {
	lines := map[foreign.Version][]int{}
	wanted := map[foreign.Version][]int{}
	for line, p := range r.places {
		if p.commit != "" && r.verdicts[line].open() {
			v := foreign.Version{Commit: p.commit, Path: p.path}
			lines[v], wanted[v] = append(lines[v], line), append(wanted[v], p.line+1)
		}
	}
	claims, err := others.Read(ctx, wanted)
	if err != nil {
		r.Warn("%v", err)
	}
	for version, claims := range claims {
		for _, c := range claims {
			w := &Writer{Origin: session.ByAgent, Agent: agent.Name(c.Agent), AgentSession: c.AgentSession, Model: c.Model, Prompt: c.Prompt, Path: version.Path}
			if c.Human != "" {
				w = &Writer{Origin: session.ByOutside}
			}
			for _, line := range lines[version] {
				if n := r.places[line].line + 1; c.Start <= n && n <= c.End {
					r.verdicts[line].writer, r.verdicts[line].basis = w, Imported
				}
			}
		}
	}
}

// findOutside finds the open lines that came between two recorded steps, though no
// session was there to see it: the file's first step left it without them, and a later one with them.
func (r *resolver) findOutside() error {
	const latest = 3 // sessions asked, since the very last may have been on another branch
	edits := r.keptEdits()
	if len(edits) < 2 || !slices.ContainsFunc(r.verdicts, verdict.open) {
		return nil
	}
	slices.SortStableFunc(edits, byTime)
	first, err := r.changesSince(edits[0])
	if err != nil {
		return err
	}
	asked := map[session.ID]bool{}
	for _, e := range slices.Backward(edits[1:]) {
		if len(asked) == latest || asked[e.writer.Session] {
			continue
		}
		asked[e.writer.Session] = true
		later, err := r.changesSince(e)
		if err != nil {
			return err
		}
		for line := range r.verdicts {
			_, wasThere := mark.Back(first, line)
			_, isThere := mark.Back(later, line)
			if v := &r.verdicts[line]; v.open() && v.fallback == "" && !wasThere && isThere {
				v.fallback, v.fallbackBasis = session.ByOutside, Matched
			}
		}
	}
	return nil
}

func (r *resolver) changesSince(e *edit) ([]mark.Change, error) {
	content, err := r.Sessions.Content(e.Blob)
	return mark.Diff(mark.Lines(content), r.file.Marks), err
}

// keptEdits returns the steps that left a version of this file, and kept its content.
func (r *resolver) keptEdits() []*edit {
	return slices.DeleteFunc(slices.Clone(r.edits), func(e *edit) bool { return e.Blob == "" || !slices.Contains(r.file.Paths, e.writer.Path) })
}
