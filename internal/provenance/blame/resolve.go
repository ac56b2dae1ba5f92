package blame

import (
	"cmp"
	"context"

	"annals/internal/provenance/attempt"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
)

// resolver works out the writers of one file's lines, tier by tier.
type resolver struct {
	Blamer
	file   *File
	places []place
	// at says where each mark stands in the file.
	at       map[mark.Mark][]int
	verdicts []verdict
	split    []bool // the lines that a formatter has made of a longer one
	// common holds the lines known to have been typed more than once, and typedBy who typed each of the file's.
	common  map[mark.Mark]bool
	typedBy map[mark.Mark]session.ID
	cuts    map[trail.Seam]bool
	// calls gives the wrapped call that each line is part of, if any.
	calls []mark.Span

	edits   []*edit
	byAfter map[string][]*edit
	hunks   []*hunk
}

// verdict is what is known of a line so far.
type verdict struct {
	writer *Writer
	basis  string
	hunk   *hunk // that it was found in, unless it is imported
	// fallback is the origin to give if no writer is found: a step saw the line come, but did not write it.
	fallback      session.Origin
	fallbackBasis string
	// disputed says that several writers have an equal claim.
	disputed bool
	earlier  []*hunk
	// traced is where the chain of blobs leads from a line that looks like others, and so may have been mistaken for one.
	traced *claim
}

// open reports whether the line's writer is yet to be found.
func (v verdict) open() bool { return v.writer == nil && !v.disputed }

// edit is a step of a trail.
type edit struct {
	trail.Edit
	writer   *Writer
	previous *edit // in the same trail
	hunks    []*hunk
}

func newResolver(b Blamer, f *File, places []place) *resolver {
	r := &resolver{
		Blamer: b, file: f, places: places,
		at:       map[mark.Mark][]int{},
		verdicts: make([]verdict, len(places)),
		split:    make([]bool, len(places)),
		common:   stockMarks(),
		typedBy:  map[mark.Mark]session.ID{},
		cuts:     map[trail.Seam]bool{},
		calls:    wrappedCalls(f.Lines),
		byAfter:  map[string][]*edit{},
	}
	for i, m := range f.Marks {
		r.at[m] = append(r.at[m], i)
	}
	return r
}

// resolve finds the writers that this project's own sessions and summaries know of.
func (r *resolver) resolve(ctx context.Context, content string) error {
	for _, path := range r.file.Paths {
		if err := r.load(ctx, path); err != nil {
			return err
		}
	}
	r.fit(r.hunks)
	if err := r.attribute(ctx, content, r.hunks); err != nil {
		return err
	}
	// Lines may have come from another file in a way that git did not see.
	known := len(r.hunks)
	if err := r.loadMoved(ctx); err != nil || len(r.hunks) == known {
		return err
	}
	return r.attribute(ctx, content, r.hunks[known:])
}

func (r *resolver) attribute(ctx context.Context, content string, hunks []*hunk) error {
	if err := r.followBlobs(ctx, content); err != nil {
		return err
	}
	r.match(hunks)
	return nil
}

// load takes in the trails of a file, and the summaries of sessions that this clone lacks.
func (r *resolver) load(ctx context.Context, path string) error {
	trails, err := r.Trails.At(ctx, path)
	if err != nil {
		return err
	}
	whole := make([]session.ID, len(trails))
	for i, t := range trails {
		whole[i] = t.Session
		r.addTrail(t)
	}
	summaries, err := attempt.In(ctx, r.Ledger, path, whole)
	for _, s := range summaries {
		for _, f := range s.Files {
			if f.Path == path {
				r.addSummary(s, f)
			}
		}
	}
	return err
}

func (r *resolver) addTrail(t trail.Trail) {
	var previous *edit
	for _, step := range t.Edits {
		e := &edit{Edit: step, previous: previous, writer: &Writer{
			Origin: step.Origin, Agent: t.Agent, Session: t.Session, AgentSession: t.AgentSession, Step: step.Step,
			Time: step.Time, Path: t.Path, base: step.Base, turnedGreen: step.Mends, fixRequested: step.Fixing,
		}}
		for _, h := range step.Hunks {
			e.hunks = append(e.hunks, r.addHunk(h, e.writer))
		}
		for _, seam := range step.Cuts {
			r.cuts[seam] = true
		}
		r.edits = append(r.edits, e)
		previous = e
		if e.After == "" {
			continue
		}
		r.byAfter[e.After] = append(r.byAfter[e.After], e)
		if e.Blob != e.After {
			r.byAfter[e.Blob] = append(r.byAfter[e.Blob], e)
		}
	}
}

func (r *resolver) addSummary(s *attempt.Summarized, f attempt.File) {
	for _, step := range f.Steps {
		w := &Writer{
			Origin: step.Origin, Agent: s.Agent, Session: s.Session, AgentSession: s.AgentSession, Step: step.Number, Task: step.Task,
			Time: step.Time, Path: f.Path, Tests: step.Tests, turnedGreen: len(step.Tests) > 0, fixRequested: step.Fixing,
		}
		for _, excerpt := range step.Hunks {
			if w.IsAgent() {
				r.addHunk(trail.Hunk{Excerpt: excerpt}, w).summarized = true
			}
		}
	}
}

func byTime(a, b *edit) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.writer.Session, b.writer.Session))
}

// credit gives a line to the writer of a hunk's line, which no other line may then claim.
func (r *resolver) credit(line int, h *hunk, i int, basis string) {
	h.taken[i] = true
	v := &r.verdicts[line]
	v.writer, v.basis, v.hunk = h.writer, basis, h
}

// predates reports whether a line was committed before a writer's step began, and so cannot be its work.
func (r *resolver) predates(line int, w *Writer) bool {
	return w.base != "" && w.base == r.places[line].commit
}
