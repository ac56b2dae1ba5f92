package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/event"
)

// Session is a session with all its steps.
type Session struct {
	Summary
	Steps []Step `json:"steps"`

	tip string
}

// Tip returns the commit of its last step.
func (s Session) Tip() string { return s.tip }

// List returns every sealed session, the most recently active first.
func (s *Store) List(ctx context.Context) ([]Summary, error) {
	tips, err := s.tips(ctx, refPrefix)
	all := make([]Summary, len(tips))
	for i, t := range tips {
		all[i] = t.Summary
	}
	slices.SortFunc(all, func(a, b Summary) int { return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID, b.ID)) })
	return all, err
}

// find returns the session that a user named by its id or the agent's own, or a unique prefix of either.
func (s *Store) find(ctx context.Context, name string) (tip, error) {
	if event.IsItemID(name) { // a whole id needs no look at the others
		if own, err := s.tips(ctx, ID(name).Ref()); err == nil && len(own) == 1 {
			return own[0], nil
		}
	}
	tips, err := s.tips(ctx, refPrefix)
	if err != nil {
		return tip{}, err
	}
	for _, is := range []func(id, name string) bool{strings.EqualFold, strings.HasPrefix} {
		found := slices.DeleteFunc(slices.Clone(tips), func(t tip) bool {
			named := is(string(t.ID), name) || is(t.AgentSession, name)
			return name == "" || !named
		})
		switch len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return tip{}, problem.Invalid("ambiguous_id", "%q names %d sessions, such as %s and %s", name, len(found), found[0].ID, found[1].ID).
				WithHint("give more of the id")
		}
	}
	return tip{}, problem.NotFound("not_found", "no session here has an id that begins with %q", name).
		WithHint("`annals session list` shows them, and `annals session pull` fetches those that others pushed")
}

// Load reads the session that a user named.
func (s *Store) Load(ctx context.Context, name string) (Session, error) {
	t, err := s.find(ctx, name)
	if err != nil {
		return Session{}, err
	}
	r := s.Reader(ctx)
	defer r.Close()
	return r.Session(t.ID)
}

// At returns the steps up to and including the nth.
func (s Session) At(n int) ([]Step, error) {
	if n < 1 || n > len(s.Steps) {
		return nil, problem.Invalid("no_such_step", "session %s has steps 1 to %d, and no step %d", s.ID, len(s.Steps), n).
			WithHint("`annals session show %s` lists them", s.ID)
	}
	return s.Steps[:n], nil
}

// baseAt returns the project's commit that the last of steps stood on, or "".
func baseAt(steps []Step) string {
	for _, step := range slices.Backward(steps) {
		if step.Base != "" {
			return step.Base
		}
	}
	return ""
}

// filesAt returns each file that the session knows of at step n, in After: as
// its last change left it, or else as the next change on the same commit found it.
// One that was found as that commit has it is left out: git knows its mode, and how to filter it.
func (s *Store) filesAt(ctx context.Context, session Session, n int) map[string]Change {
	files := map[string]Change{}
	for _, step := range session.Steps[:n] {
		if step.Origin != "" && step.Path != "" {
			files[step.Path] = step.Change
		}
	}
	base, committed, met := baseAt(session.Steps[:n]), map[string]string{}, map[string]bool{}
	if base != "" && n < len(session.Steps) {
		tree, _ := s.project.Tree(ctx, base, ".") // the clone may lack the commit
		for _, f := range tree {
			committed[f.Path] = f.Blob
		}
	}
	for _, step := range session.Steps[n:] {
		if step.Base != base {
			break
		}
		if _, known := files[step.Path]; known || met[step.Path] || !step.Captured() {
			continue
		}
		met[step.Path] = true
		if step.Before == "" || step.Before != committed[step.Path] {
			files[step.Path] = Change{Origin: step.Origin, After: step.Before, Mode: step.Mode}
		}
	}
	return files
}

// File returns a file's bytes as they stood at step n. One that the session never touched is as the commit under it had it.
func (s *Store) File(ctx context.Context, session Session, path string, n int) ([]byte, error) {
	steps, err := session.At(n)
	if err != nil {
		return nil, err
	}
	absent := problem.NotFound("no_such_file", "there was no file %s at step %d", path, n).
		WithHint("`annals session show %s` lists the files that it changed", session.ID)
	change, known := s.filesAt(ctx, session, n)[path]
	switch base := baseAt(steps); {
	case change.Uncaptured != "":
		return nil, problem.NotFound("not_captured", "the content of %s was not kept: %s", path, change.Uncaptured).
			WithHint("`annals session show %s --step N` gives all that is known of an edit", session.ID)
	case change.After != "":
		return s.objects.Blob(ctx, change.After)
	case known || base == "":
		return nil, absent
	default:
		if err := s.requireCommit(ctx, base); err != nil {
			return nil, err
		}
		content, err := s.project.Output(ctx, nil, "cat-file", "--filters", "--end-of-options", base+":"+path)
		if err != nil {
			return nil, absent
		}
		return content, nil
	}
}

func (s *Store) requireCommit(ctx context.Context, commit string) error {
	if _, err := s.project.Resolve(ctx, commit); err != nil {
		return problem.NotFound("missing_commit", "the session stood on commit %.12s, which this clone lacks", commit).
			WithHint("fetch it; a fork can also start from another commit with --onto REV")
	}
	return nil
}
