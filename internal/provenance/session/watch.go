package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/worktree"
)

// A watch is how a checkout stood when a command began. Comparing contents
// afterwards catches what `git status` alone cannot: a dirty file edited again, or an edit committed.
type watch struct {
	Root     string            `json:"root"`
	Snapshot worktree.Snapshot `json:"snapshot"`
	Stash    string            `json:"stash"`
	Subagent string            `json:"subagent,omitempty"`
	// Began is set if the snapshot was carried over from the last command, and lacks the files that have become dirty since.
	Began worktree.Instant `json:"began,omitempty"`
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

// openWatches returns the files of the calls that have begun and not ended.
func (r *Recorder) openWatches() []string {
	return slices.DeleteFunc(r.watchFiles(), func(path string) bool { return filepath.Base(path) == lastWatch })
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

// snapshot takes a snapshot of a checkout, reading only the files that earlier does not vouch for.
func (r *Recorder) snapshot(ctx context.Context, repo git.Repo, earlier watch) (w watch, err error) {
	if earlier.Root != repo.Root {
		earlier = watch{}
	}
	w = watch{Root: repo.Root, Stash: repo.StashMark()}
	w.Snapshot, err = r.files.Glance(ctx, repo, earlier.Snapshot)
	r.bases[repo.Root] = w.Snapshot.Head
	return w, err
}

// checkoutFor returns the checkout that a call works in. One that has left the
// project may still write into it, so then it is the session's own.
func (r *Recorder) checkoutFor(ctx context.Context, in invocation) (repo git.Repo, inside bool) {
	if repo, _, ok := r.checkoutOf(ctx, in.dir); ok {
		return repo, true
	}
	return r.project.Repo, false
}

// watch begins to watch a call, and returns steps for what had changed before it.
func (r *Recorder) watch(ctx context.Context, in invocation) ([]Step, error) {
	repo, _ := r.checkoutFor(ctx, in)
	r.announceCommand(repo, in.watchName())
	last := loadWatch(filepath.Join(r.dir, lastWatch))
	w, carried, err := r.carryOver(ctx, in, repo, last)
	if !carried && err == nil {
		w, err = r.snapshot(ctx, repo, last)
	}
	if err != nil {
		return nil, err
	}
	w.Subagent = in.subagent
	// An edit that has left its file as it was may have been refused. One that has not is about to end.
	r.abandonEdits(r.unchanged)
	if last.Root == w.Root {
		r.noteUnrecordedBetween(last, w)
	}
	steps, err := r.checkAllFiles(ctx, ByOutside)
	return steps, errors.Join(err, r.saveWatch(watchPrefix+in.watchName(), w))
}

// abandonWatches drops the watches of the main agent's or a subagent's calls that never ended, such as
// those that the user refused. The others' may be running in the background, unless they are very old.
func (r *Recorder) abandonWatches(subagent string) {
	for _, path := range r.openWatches() {
		w := loadWatch(path)
		info, err := os.Stat(path)
		veryOld := err == nil && time.Since(info.ModTime()) > runningLife
		if w.Subagent == subagent || veryOld {
			r.endCommand(place{Root: w.Root}.repo(), strings.TrimPrefix(filepath.Base(path), watchPrefix))
			_ = os.Remove(path) // the next prompt or stop tries again
		}
	}
}

// unwatch returns the steps of a watched call that has ended: its own, then one for each file that changed.
func (r *Recorder) unwatch(ctx context.Context, in invocation) ([]Step, *Run, error) {
	path := filepath.Join(r.dir, watchPrefix+in.watchName())
	before := loadWatch(path)
	_ = os.Remove(path) // it may never have begun
	repo, inside := r.checkoutFor(ctx, in)
	if began, ok := git.At(before.Root); ok && before.Root != "" {
		repo = began
	}
	step, run := r.commandStep(in, repo.Root)
	after, err := r.snapshot(ctx, repo, before)
	others := r.endCommand(repo, in.watchName()) // only now, or an edit begun in between would seem to be the command's
	if err != nil {
		return []Step{step}, nil, err
	}

	var changes []Step
	if before.Root == repo.Root {
		if err = r.complete(ctx, repo, before, after); err == nil {
			changes, err = r.attribute(ctx, in, repo, before, after, others, run.isCheck())
		}
	} else { // no hook saw it begin, so nothing says who made a change
		before = after
		changes, err = r.checkAllFiles(ctx, ByAmbiguous)
	}
	step.Base = before.Snapshot.Head
	if !inside {
		run = nil // another project's failures are not this one's
	}
	if run != nil && !run.quoted {
		r.outdateJobs(run)
	}
	if j, waits := r.jobOf(in, run); waits && inside && err == nil {
		j.Root, j.Moment = repo.Root, r.journal.size()
		j.Content, err = before.Snapshot.Content(ctx, repo)
		r.noteJob(j)
	}
	if run != nil && err == nil {
		run.Moment = r.journal.size()
		ranOn := before.Snapshot
		if slices.ContainsFunc(changes, func(s Step) bool { return s.Kind == Edit && !r.state.Files[place{repo.Root, s.Path}.abs()].TestOutput }) {
			ranOn = after.Snapshot // as in `sed -i … && make test`
		}
		run.Content, err = ranOn.Content(ctx, repo)
		if step.Kind == Test {
			step.Content = run.Content.All
		}
	}
	r.state.Watched = time.Now()
	return append([]Step{step}, changes...), run, errors.Join(err, r.saveWatch(lastWatch, after))
}
