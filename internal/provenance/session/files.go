package session

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
)

// place is a file in one of the clone's checkouts.
type place struct {
	Root string `json:"root"`
	Path string `json:"path"` // relative to Root, with slashes
}

func (p place) abs() string { return filepath.Join(p.Root, filepath.FromSlash(p.Path)) }

func (p place) repo() git.Repo {
	repo, _ := git.At(p.Root)
	return repo
}

// touched is a file that the session has changed or is about to, as it last saw it.
type touched struct {
	place
	worktree.File
	// Primed says that it was looked at just before an edit that has not ended yet.
	Primed   bool   `json:"primed,omitempty"`
	PrimedBy string `json:"primed_by,omitempty"` // the subagent
}

// checkoutOf returns the checkout of this clone that holds a folder, which need
// not exist, and the folder's real path. It may be another worktree than the session began in.
func (s *Store) checkoutOf(ctx context.Context, dir string) (git.Repo, string, bool) {
	dir, err := project.FollowExisting(dir)
	if err != nil {
		return git.Repo{}, "", false
	}
	for existing := dir; ; existing = filepath.Dir(existing) {
		if _, err := os.Stat(existing); err == nil || existing == filepath.Dir(existing) {
			repo, err := git.Discover(ctx, existing)
			return repo, dir, err == nil && repo.CommonDir == s.project.CommonDir
		}
	}
}

// locate finds a file that an agent named from dir. It reports false for one that is no part of the project.
func (s *Store) locate(ctx context.Context, dir, name string) (place, bool) {
	name = absolute(dir, name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil { // an edit goes through a link
		name = resolved
	}
	repo, folder, ok := s.checkoutOf(ctx, filepath.Dir(name))
	rel, err := filepath.Rel(repo.Root, filepath.Join(folder, filepath.Base(name)))
	p := place{repo.Root, filepath.ToSlash(rel)}
	return p, ok && err == nil && isProjectPath(p.Path)
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// isProjectPath reports whether a relative path may stand in a step: it stays
// inside the work tree, and out of git's and Annals' own folders.
func isProjectPath(rel string) bool {
	parts := strings.Split(rel, "/")
	return filepath.IsLocal(rel) && parts[0] != project.Dir &&
		!slices.ContainsFunc(parts, func(part string) bool { return part == "" || part == "." || strings.EqualFold(part, ".git") })
}

// base returns the commit that a checkout stands on.
func (r *Recorder) base(ctx context.Context, root string) string {
	commit, known := r.bases[root]
	if !known {
		commit = place{Root: root}.repo().Commit(ctx)
		r.bases[root] = commit
	}
	return commit
}

// changed returns the step in which a file went from one content to another, and remembers the new one.
func (r *Recorder) changed(ctx context.Context, p place, origin Origin, from, to worktree.File) Step {
	step := Step{Kind: Edit, Path: p.Path, Base: r.base(ctx, p.Root), Change: Change{Origin: origin, Before: from.Blob, After: to.Blob, Mode: to.Mode}}
	if origin == ByOutside {
		step.Kind = Outside
	}
	if from.Unread || to.Unread {
		step.Change = Change{Origin: origin, Uncaptured: uncapturedTooLarge}
	}
	r.remember(touched{place: p, File: to})
	return step
}

func (r *Recorder) remember(t touched) {
	if r.state.Files == nil {
		r.state.Files = map[string]touched{}
	}
	r.state.Files[t.abs()] = t
}

// drift looks at a touched file, and returns a step if it is not as the session left it.
func (r *Recorder) drift(ctx context.Context, t touched, origin Origin) ([]Step, error) {
	now, err := r.files.Look(t.abs(), t.File)
	switch {
	case err != nil:
		return nil, err
	case now.Blob == t.Blob:
		t.File = now
		r.remember(t)
		return nil, nil
	}
	return []Step{r.changed(ctx, t.place, origin, t.File, now)}, nil
}

// driftAll is drift for every touched file, other than those in the middle of an edit.
func (r *Recorder) driftAll(ctx context.Context, origin Origin) ([]Step, error) {
	var steps []Step
	gone := map[string]bool{} // a removed worktree's files were not deleted from the project
	for _, path := range slices.Sorted(maps.Keys(r.state.Files)) {
		t := r.state.Files[path]
		if _, known := gone[t.Root]; !known {
			gone[t.Root] = t.repo().Root == ""
		}
		if t.Primed || gone[t.Root] {
			continue
		}
		more, err := r.drift(ctx, t, origin)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

// Rest marks a moment at which no tool is running, such as a prompt or a stop.
// It drops calls that never ended, and records what has changed behind the session's back.
func (r *Recorder) Rest(ctx context.Context) error {
	r.abandonWatches()
	r.unprime("")
	steps, err := r.driftAll(ctx, ByOutside)
	if err != nil {
		return err
	}
	return r.add(ctx, mark{after: fromHook}, steps...)
}

// unprime gives up on the edits that the main agent or a subagent began, which were refused or failed.
func (r *Recorder) unprime(subagent string) {
	for path, t := range r.state.Files {
		if t.Primed && (t.PrimedBy == subagent || subagent == "") {
			t.Primed, t.PrimedBy = false, ""
			r.state.Files[path] = t
		}
	}
}

// capturable locates a file, and says why its content may not be kept, if it may not.
func (r *Recorder) capturable(ctx context.Context, dir, name string) (p place, uncaptured string) {
	p, ok := r.locate(ctx, dir, name)
	if !ok {
		return place{}, uncapturedOutside
	}
	if _, known := r.state.Files[p.abs()]; !known && p.repo().IgnoredUntracked(ctx, p.Path) {
		return p, uncapturedIgnored
	}
	return p, ""
}

// editedPaths returns the files that a call's edits write.
func editedPaths(c agent.Call) []string {
	var paths []string
	for _, e := range c.Edits {
		if paths = append(paths, e.Path); e.MoveTo != "" {
			paths = append(paths, e.MoveTo)
		}
	}
	return paths
}

// prime keeps a file's content before an edit.
func (r *Recorder) prime(ctx context.Context, p place, subagent string) (steps []Step, err error) {
	t, known := r.state.Files[p.abs()]
	switch {
	case !known:
		t = touched{place: p}
		t.File, err = r.files.Look(p.abs(), worktree.File{})
	default:
		steps, err = r.drift(ctx, t, ByOutside)
		t = r.state.Files[p.abs()]
	}
	t.Primed, t.PrimedBy = true, subagent
	r.remember(t)
	r.announceEdit(p, "")
	return steps, err
}

// edited returns the steps of an edit that has been made to p.
func (r *Recorder) edited(ctx context.Context, p place, e agent.Edit) (steps []Step, err error) {
	t, known := r.state.Files[p.abs()]
	now, err := r.files.Look(p.abs(), worktree.File{})
	if err != nil {
		return nil, err
	}
	r.announceEdit(p, now.Blob)
	onDisk, _ := r.recall(now.Blob)
	before := t.File
	earlier, kept := r.recall(before.Blob)
	applied, fits := e.Apply(earlier)
	switch {
	case now.Unread || known && kept && fits && applied == onDisk && (t.Primed || e.Before == nil):
	case !t.Primed:
		// No hook ran before the edit, so what it started from has to be worked out.
		if before, err = r.unedited(ctx, p, e, onDisk, t, known); err != nil {
			return nil, err
		}
		if known && before.Blob != t.Blob {
			steps = append(steps, r.changed(ctx, p, ByOutside, t.File, before))
		}
	case kept && fits && e.Content == nil && hasAllNew(onDisk, e):
		// Someone else has written to the file too. Only the edit is the agent's; the rest shows up at the next look.
		now.Stamp = ""
		if now.Blob, err = r.keepText(applied); err != nil {
			return nil, err
		}
	}
	return append(steps, r.changed(ctx, p, ByAgent, before, now)), nil
}

func hasAllNew(content string, e agent.Edit) bool {
	return !slices.ContainsFunc(e.Replacements, func(r agent.Replacement) bool { return !strings.Contains(content, r.New) })
}

// unedited returns the best account of a file before an edit that no hook saw begin.
func (r *Recorder) unedited(ctx context.Context, p place, e agent.Edit, after string, t touched, known bool) (f worktree.File, err error) {
	before, ok := e.Revert(after)
	switch {
	case ok:
	case e.Before != nil:
		before = *e.Before
	case known:
		return t.File, nil
	default:
		return worktree.File{Blob: p.repo().Value(ctx, "rev-parse", "--quiet", "--verify", "HEAD:"+p.Path)}, nil
	}
	f.Blob, err = r.keepText(before)
	return f, err
}
