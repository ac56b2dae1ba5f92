package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/worktree"
)

// maxChanges is how many files' changes one command gets steps for.
const maxChanges = 1000

// A watch is how a checkout stood when a command began. Comparing contents
// afterwards catches what `git status` alone cannot: a dirty file edited again, or an edit committed.
type watch struct {
	Root     string            `json:"root"`
	Snapshot worktree.Snapshot `json:"snapshot"`
	Stash    string            `json:"stash"`
}

const (
	watchPrefix = "watch-"
	// lastWatch holds the latest snapshot, so that the next need not read unchanged files again.
	lastWatch = watchPrefix + "last"
)

// watchName is the same at a call's start and at its end.
func (in invocation) watchName() string {
	return event.Digest(in.subagent, cmp.Or(in.ID, callKey(in.Call)))
}

func (r *Recorder) watchFiles() []string {
	entries, _ := os.ReadDir(r.dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), watchPrefix) {
			paths = append(paths, filepath.Join(r.dir, entry.Name()))
		}
	}
	return paths
}

// loadWatch returns a watch, which is empty if there is none.
func loadWatch(path string) (w watch) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &w) != nil {
		return watch{}
	}
	return w
}

func (r *Recorder) saveWatch(name string, w watch) error {
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return replace(filepath.Join(r.dir, name), data)
}

// survey takes a snapshot of a checkout, reading only the files that earlier does not vouch for.
func (r *Recorder) survey(ctx context.Context, repo git.Repo, earlier watch) (w watch, err error) {
	if earlier.Root != repo.Root {
		earlier = watch{}
	}
	w = watch{Root: repo.Root, Stash: repo.StashMark()}
	w.Snapshot, err = r.files.Take(ctx, repo, earlier.Snapshot)
	r.bases[repo.Root] = w.Snapshot.Head
	return w, err
}

// workplace returns the checkout that a call works in. One that has left the
// project may still write into it, so then it is the session's own.
func (r *Recorder) workplace(ctx context.Context, in invocation) (repo git.Repo, inside bool) {
	if repo, _, ok := r.checkoutOf(ctx, in.dir); ok {
		return repo, true
	}
	return r.project.Repo, false
}

// watch begins to watch a call, and returns steps for what had changed before it.
func (r *Recorder) watch(ctx context.Context, in invocation) ([]Step, error) {
	repo, _ := r.workplace(ctx, in)
	r.announceCommand(repo, in.watchName())
	w, err := r.survey(ctx, repo, loadWatch(filepath.Join(r.dir, lastWatch)))
	if err != nil {
		return nil, err
	}
	r.unprime(in.subagent)
	origin := ByOutside
	if slices.ContainsFunc(r.watchFiles(), func(path string) bool { return filepath.Base(path) != lastWatch }) {
		origin = ByAmbiguous // another of the session's commands is running, or was refused
	}
	steps, err := r.driftAll(ctx, origin)
	return steps, errors.Join(err, r.saveWatch(watchPrefix+in.watchName(), w))
}

// abandonWatches drops the watches of calls that never ended, such as those that the user refused.
func (r *Recorder) abandonWatches() {
	for _, path := range r.watchFiles() {
		if name := filepath.Base(path); name != lastWatch {
			r.endCommand(place{Root: loadWatch(path).Root}.repo(), strings.TrimPrefix(name, watchPrefix))
			_ = os.Remove(path) // the next rest tries again
		}
	}
}

// unwatch returns the steps of a watched call that has ended: its own, then one for each file that changed.
func (r *Recorder) unwatch(ctx context.Context, in invocation) ([]Step, *Run, error) {
	path := filepath.Join(r.dir, watchPrefix+in.watchName())
	before := loadWatch(path)
	_ = os.Remove(path) // it may never have begun
	repo, inside := r.workplace(ctx, in)
	if began, ok := git.At(before.Root); ok && before.Root != "" {
		repo = began
	}
	step, run := r.commandStep(in, repo.Root)
	company := r.endCommand(repo, in.watchName())
	after, err := r.survey(ctx, repo, before)
	if err != nil {
		return []Step{step}, nil, err
	}

	var changes []Step
	if before.Root == repo.Root {
		changes, err = r.attribute(ctx, in, repo, before, after, company)
	} else { // no hook saw it begin, so nothing says who made a change
		before = after
		changes, err = r.driftAll(ctx, ByAmbiguous)
	}
	step.Base = before.Snapshot.Head
	if !inside {
		run = nil // another project's failures are not this one's
	}
	if run != nil && err == nil {
		run.Moment = r.journal.size()
		if run.Content, err = before.Snapshot.Content(ctx, repo); step.Kind == Test {
			step.Content = run.Content.All
		}
	}
	return append([]Step{step}, changes...), run, errors.Join(err, r.saveWatch(lastWatch, after))
}

// verdict is who changed one file while a command ran, and from what.
type verdict struct {
	origin Origin
	from   worktree.File
	// brought, if set, is what git had made of the file before the command itself changed it.
	brought *worktree.File
}

// attribute returns a step for each file that changed between two watches.
func (r *Recorder) attribute(ctx context.Context, in invocation, repo git.Repo, before, after watch, company company) ([]Step, error) {
	verdicts, err := judge(ctx, in, repo, before, after)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for _, path := range slices.Sorted(maps.Keys(verdicts)) {
		p, v := place{repo.Root, path}, verdicts[path]
		t, known := r.state.Files[p.abs()]
		dirty, isDirty := after.Snapshot.Dirty[path]
		if v.origin == ByCommand {
			v.origin = company.origin(path, dirty.Blob)
		}
		// Of what others changed, only a file that the session cares about, or that its commit does not explain, is worth a step.
		unexplained := isDirty && company.edits[path] == ""
		if !isProjectPath(path) || t.Primed || len(steps) >= maxChanges || v.origin == ByOutside && !known && !unexplained {
			continue
		}
		now := dirty.File
		if !isDirty {
			if now, err = r.files.Look(p.abs(), t.File); err != nil {
				return steps, err
			}
		}
		if known { // one of the session's own edits may have come in between
			v.from = t.File
		}
		if v.brought != nil && v.brought.Blob != v.from.Blob {
			if known {
				steps = append(steps, r.changed(ctx, p, ByOutside, v.from, *v.brought))
			}
			v.from = *v.brought
		}
		if now.Blob != v.from.Blob {
			steps = append(steps, r.changed(ctx, p, v.origin, v.from, now))
		}
	}
	return steps, nil
}
