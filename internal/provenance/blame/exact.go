package blame

import (
	"context"
	"slices"

	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
)

// followBlobs is the exact tier. Where the blob in which a line first stood is
// one that a step left, it follows the line back from step to step until one added it.
func (r *resolver) followBlobs(ctx context.Context, content string) error {
	if len(r.byAfter) == 0 {
		return nil
	}
	blobs, err := r.blobs(ctx)
	if err != nil {
		return err
	}
	blobs[place{path: r.file.Path}] = trail.Version(r.Sessions.Format, content)
	for line, p := range r.places {
		if blob := blobs[place{p.commit, p.path, 0}]; r.verdicts[line].open() && r.byAfter[blob] != nil {
			w := walk{resolver: r, line: line}
			w.from(w.producers(blob, nil), p.line)
			w.conclude()
		}
	}
	return nil
}

// blobs returns the blob of each file and commit that a line first stood in.
func (r *resolver) blobs(ctx context.Context) (map[place]string, error) {
	blobs := map[place]string{}
	var versions []place
	var names []string
	for _, p := range r.places {
		p.line = 0
		if _, listed := blobs[p]; !listed && p.commit != "" {
			blobs[p], versions, names = "", append(versions, p), append(names, p.commit+":"+p.path)
		}
	}
	if len(names) == 0 {
		return blobs, nil
	}
	ids, err := r.Project.IDs(ctx, names)
	for i, id := range ids {
		blobs[versions[i]] = id
	}
	return blobs, err
}

// walk follows one line back. Several sessions may have left the same blob, so it may fork.
type walk struct {
	*resolver
	line  int
	forks map[*edit]bool
	ends  []end
}

// end is the step that added the line, and where the line stood after it.
type end struct {
	*edit
	line int
}

// directness ranks steps that left the same blob: the one that wrote it, before those that only saw it.
func directness(e *edit) int {
	return slices.Index([]session.Origin{session.ByOutside, session.ByAmbiguous, session.ByCommand, session.ByAgent}, e.Origin)
}

// producers returns the steps that may have left a version for next to start from: of each session, the latest.
func (w *walk) producers(version string, next *edit) (edits []*edit) {
	for _, e := range w.byAfter[version] {
		tooLate := next != nil && e.Time.After(next.Time)
		switch {
		case e == next || e.Before == e.After || tooLate || w.predates(w.line, e.writer):
		case len(edits) == 0 || directness(e) > directness(edits[0]):
			edits = []*edit{e}
		case directness(e) < directness(edits[0]):
		case edits[len(edits)-1].writer.Session == e.writer.Session:
			edits[len(edits)-1] = e
		default:
			edits = append(edits, e)
		}
	}
	return edits
}

func (w *walk) from(edits []*edit, line int) {
	for _, e := range edits {
		if w.forks[e] {
			continue
		}
		if w.forks == nil {
			w.forks = map[*edit]bool{}
		}
		w.forks[e] = true
		w.along(e, line)
	}
}

// along goes back through one session's steps for as long as each started from what the last one left.
func (w *walk) along(e *edit, line int) {
	for {
		before, kept := mark.Back(e.Changes, line)
		if !kept {
			w.ends = append(w.ends, end{e, line})
			return
		}
		p := e.previous
		if p == nil || p.After != e.Before || !p.writer.IsAgent() {
			w.from(w.producers(e.Before, e), before)
			return
		}
		e, line = p, before
	}
}

func (w *walk) conclude() {
	v := &w.verdicts[w.line]
	var writer *hunk
	var at int
	for _, end := range w.ends {
		h, i := end.written(w.file.Marks[w.line])
		switch {
		case !end.writer.IsAgent():
			if end.Origin == session.ByOutside || h != nil {
				v.fallback, v.fallbackBasis = end.Origin, Exact
			}
		case h == nil:
		case writer != nil && writer.writer.Session != h.writer.Session:
			v.disputed, v.fallbackBasis = true, Exact
			return
		default:
			writer, at = h, i
		}
	}
	if writer == nil {
		return
	}
	c := claim{line: w.line, hunk: writer, at: at, traced: true}
	c.anchoring = w.anchoringOf(c)
	if c.anchoring >= betweenLandmarks {
		w.credit(w.line, writer, at, Exact)
	} else if c.anchoring >= inWholeHunk {
		v.traced = &c
	}
}

// written returns the hunk in which the step wrote the line, or nil if it only moved it there.
// The line must still be the same: git follows one through a commit that it was told to ignore, whatever that made of it.
func (e end) written(m mark.Mark) (*hunk, int) {
	for _, h := range e.hunks {
		if i, own := h.index(e.line); own && h.Lines[i] == m {
			return h, i
		}
	}
	return nil, 0
}
