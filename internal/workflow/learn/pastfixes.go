package learn

import (
	"context"
	"slices"
	"strconv"

	"annals/internal/agent/shell"
	"annals/internal/memory"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/testrun"
	"annals/internal/text"
	"annals/internal/workflow/learn/detect"
)

// pastFixes keeps as candidates the edits that turned a test green in a session that was imported. Hooks do that for a live one.
type pastFixes struct {
	memory  memory.Memory
	files   *session.Reader
	session session.ID

	watchlist memory.Watchlist
	changes   []session.Step
	touched   []string
	proposed  bool
	err       error
}

func newPastFixes(ctx context.Context, s *store.Store, sessions *session.Store, id session.ID) *pastFixes {
	return &pastFixes{memory: memory.New(s), files: sessions.Reader(ctx), session: id}
}

func (p *pastFixes) close() { p.files.Close() }

func (p *pastFixes) take(ctx context.Context, step session.Step, run *detect.Run) {
	switch {
	case !step.Imported || p.err != nil:
	case step.Origin != "" && step.Path != "":
		p.changes = append(p.changes, step)
		if !slices.Contains(p.touched, step.Path) {
			p.touched = append(p.touched, step.Path)
		}
	case run == nil || step.Dir == session.Elsewhere:
	case len(p.watchlist.Reds) > 0 || (step.Passed != nil && !*step.Passed):
		p.err = p.takeRun(ctx, step, run)
	}
}

func (p *pastFixes) takeRun(ctx context.Context, step session.Step, run *detect.Run) error {
	effect := shell.Analyze(step.Command)
	if effect.Brings { // a transcript does not say what git changed, and that may be the fix
		p.watchlist = memory.Watchlist{}
		return nil
	}
	if step.Kind != session.Test {
		return nil
	}
	past := memory.Run{Command: effect.Core, Failed: step.Failed, Unproven: step.Passed == nil, Report: run.FullReport()}
	past.Content.All = strconv.Itoa(len(p.changes))
	origin := memory.RunOrigin{Session: string(p.session), Moment: int64(len(p.changes)), EditsSince: p.editsSince, Touched: p.touched, Tests: true}
	return p.memory.KeepPast(ctx, &p.watchlist, past, origin, slices.DeleteFunc(slices.Clone(past.Report.Failures), p.isOfNoUse))
}

// isOfNoUse reports whether a failure says nothing to know it by, or is of a test that the session has edited. Then it is
// writing the test first, and the edits that make it pass are a feature, which no later session needs.
func (p *pastFixes) isOfNoUse(f testrun.Failure) bool {
	return f.Kind != testrun.KindTest || f.Vague || slices.ContainsFunc(append(f.Files, f.Module), func(file string) bool {
		return slices.ContainsFunc(p.touched, func(path string) bool { return detect.SameFile(path, file) })
	})
}

func (p *pastFixes) editsSince(moment int64) ([]memory.FileEdit, error) {
	var edits []memory.FileEdit
	for _, path := range p.touched {
		steps := slices.DeleteFunc(slices.Clone(p.changes[moment:]), func(s session.Step) bool { return s.Path != path })
		// What a command changed comes to light only at the next edit, and may be from before the failure.
		for len(steps) > 0 && steps[0].Kind == session.Outside {
			steps = steps[1:]
		}
		if len(steps) == 0 {
			continue
		}
		edit := p.netEdit(steps)
		if edit.Diff != "" {
			edits = append(edits, edit)
		}
	}
	const mostFiles = 5 // with more, the session has gone on to other work
	if len(edits) > mostFiles {
		return nil, nil
	}
	p.proposed = true
	return edits, nil
}

// shelveOldFixes keeps the candidates of all but the latest sessions out of the queue, until their failures come back.
func (u *update) shelveOldFixes(ctx context.Context, recent recentSessions) error {
	const latest = 5
	sessions := recent.inOrder()
	for _, id := range u.withFixes {
		if len(sessions) > latest && u.read[id].LastStep.Before(sessions[len(sessions)-latest].Time) {
			if err := memory.New(u.store).ShelveFixes(ctx, string(id)); err != nil {
				return err
			}
		}
	}
	return nil
}

// netEdit adds up the changes to one file.
func (p *pastFixes) netEdit(steps []session.Step) memory.FileEdit {
	first, last := steps[0], steps[len(steps)-1]
	edit := memory.FileEdit{Path: first.Path, Own: !slices.ContainsFunc(steps, func(s session.Step) bool { return s.Kind == session.Outside })}
	if !first.Captured() || !last.Captured() {
		for _, step := range steps {
			edit.Diff += step.Patch
		}
		return edit
	}
	before, errBefore := p.files.Content(first.Before)
	after, errAfter := p.files.Content(last.After)
	if errBefore != nil || errAfter != nil { // the content was lost, so nothing can be said of the fix
		return memory.FileEdit{Path: first.Path, Diff: "?"}
	}
	edit.Diff = text.Unified(first.Path, before, after)
	return edit
}
