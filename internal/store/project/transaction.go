package project

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/fault"
)

// A transaction first writes its journal, in the checkout's private folder. Beside
// each target it then stages the new content and keeps a link to the old, and only
// then renames. Marking the journal done commits it. Undoing takes only renames
// and removals, so it works on a full disk.

type journal struct {
	Token   string   `json:"token"` // in the names of its temporary files
	Changes []change `json:"changes"`
	Folders []string `json:"folders"` // that it makes, parents first
	Done    bool     `json:"done"`
}

type change struct {
	Path string `json:"path"`
	Sum  string `json:"sum"` // of the new content; "" for a removal

	data                []byte
	place, staged, kept string
}

func (p *Project) journalFile() string {
	_, dir := p.StateDirs()
	return filepath.Join(dir, "publishing.json")
}

// Interrupted reports that a process was killed while publishing, and that Recover has not run since.
// It means nothing unless the lock is held.
func (p *Project) Interrupted() bool { return p.Mode != ReadOnly && exists(p.journalFile()) }

// Apply carries out a plan, all or nothing. After an error every file holds its
// previous bytes and what was absent is absent. After a kill every file is whole,
// and Recover leaves all of them old or all new. Hold the lock from Recover,
// through making the plan, until Apply returns.
func (p *Project) Apply(ctx context.Context, plan Plan) error {
	if plan.Empty() {
		return nil
	}
	if p.Mode == ReadOnly {
		return problem.Unavailable("read_only", "%s cannot be written", p.Root).WithHint("run this where the work tree is writable")
	}
	return p.WithLock(ctx, func() error {
		if err := p.Recover(ctx); err != nil {
			return err
		}
		j := p.begin(plan)
		if err := p.locate(j); err != nil {
			return err
		}
		if err := p.carryOut(ctx, j); err != nil {
			return fmt.Errorf("publish: %w", errors.Join(err, p.rollBack(j)))
		}
		_ = p.cleanUp(j) // only temporary files are left, which the next Recover removes
		return nil
	})
}

// Recover finishes with a publication that was interrupted, if there is one. It
// is undone unless it was complete. A file that has been changed since is left as it is.
func (p *Project) Recover(ctx context.Context) error {
	return p.WithLock(ctx, func() error {
		if !p.Interrupted() {
			return nil
		}
		if err := p.recoverJournal(); err != nil {
			return problem.Unavailable("publish_interrupted", "undo an interrupted publication: %w", err).
				WithHint("mend that, or delete %s to keep the files as they are", p.journalFile())
		}
		return nil
	})
}

func (p *Project) recoverJournal() error {
	data, err := os.ReadFile(p.journalFile())
	if err != nil {
		return err
	}
	var j journal
	if err := json.Unmarshal(data, &j); err != nil {
		return err
	}
	if err := p.locate(&j); err != nil {
		return err
	}
	if j.Done {
		return p.cleanUp(&j)
	}
	return p.rollBack(&j)
}

func (p *Project) begin(plan Plan) *journal {
	j := &journal{Token: RandomHex(4)}
	for _, f := range plan.Write {
		j.Changes = append(j.Changes, change{Path: f.Path, Sum: sumOf(f.Data), data: f.Data})
		for dir := path.Dir(f.Path); !slices.Contains(j.Folders, dir) && !exists(filepath.Join(p.Root, dir)); dir = path.Dir(dir) {
			j.Folders = append(j.Folders, dir)
		}
	}
	slices.Sort(j.Folders)
	for _, rel := range plan.Remove {
		j.Changes = append(j.Changes, change{Path: rel})
	}
	return j
}

// locate finds each change's files, and refuses any that lies outside the work tree.
func (p *Project) locate(j *journal) (err error) {
	places := p.places()
	for i := range j.Changes {
		c := &j.Changes[i]
		if c.place, err = places(c.Path); err != nil {
			return err
		}
		temp := func(role string) string {
			return filepath.Join(filepath.Dir(c.place), strings.Replace(TempPattern, "*", fmt.Sprintf("%x-%d-%s", j.Token, i, role), 1))
		}
		c.staged, c.kept = temp("new"), temp("old")
	}
	return nil
}

func (p *Project) carryOut(ctx context.Context, j *journal) error {
	if err := p.writeJournal(*j); err != nil {
		return err
	}
	for _, phase := range []struct {
		name string
		do   func(change) error
	}{{"stage file", change.stage}, {"sync file", change.sync}, {"keep file", change.keep}, {"swap file", change.swap}} {
		for _, c := range j.Changes {
			if err := errors.Join(ctx.Err(), fault.Step(phase.name, func() error { return phase.do(c) })); err != nil {
				return fmt.Errorf("%s: %w", c.Path, err)
			}
		}
	}
	synced := map[string]bool{}
	for _, c := range j.Changes {
		for dir := filepath.Dir(c.place); !synced[dir] && len(dir) >= len(p.Root); dir = filepath.Dir(dir) {
			synced[dir] = true
			if err := fault.Step("sync folder", func() error { return syncDir(dir) }); err != nil {
				return err
			}
		}
	}
	done := *j
	done.Done = true
	return p.writeJournal(done)
}

func (p *Project) writeJournal(j journal) error {
	data, _ := json.Marshal(j) // strings always encode
	return WriteFile(p.journalFile(), data, 0o600)
}

// rollBack undoes a transaction that was not committed. It may be repeated.
func (p *Project) rollBack(j *journal) error {
	for _, c := range j.Changes {
		if err := fault.Step("undo change", c.undo); err != nil {
			return err
		}
		if err := fault.Step("remove temporary files", c.removeTemporaries); err != nil {
			return err
		}
	}
	for _, rel := range slices.Backward(j.Folders) {
		if dir, err := p.Contain(rel); err == nil && isDir(dir) {
			_ = os.Remove(dir) // fails, as it should, if someone has put a file there
		}
	}
	return p.removeJournal()
}

// cleanUp removes what a committed transaction left. It may be repeated.
func (p *Project) cleanUp(j *journal) error {
	for _, c := range j.Changes {
		if err := fault.Step("remove temporary files", c.removeTemporaries); err != nil {
			return err
		}
	}
	return p.removeJournal()
}

func (p *Project) removeJournal() error {
	return fault.Step("remove journal", func() error { return removeIfThere(p.journalFile()) })
}

func (c change) removeTemporaries() error {
	return errors.Join(removeIfThere(c.staged), removeIfThere(c.kept))
}

func (c change) stage() error {
	if c.Sum == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(c.place), 0o755); err != nil {
		return err
	}
	return os.WriteFile(c.staged, c.data, 0o644)
}

// sync is a phase of its own, since the disk takes many files faster once all are written.
func (c change) sync() error {
	if c.Sum == "" {
		return nil
	}
	f, err := os.OpenFile(c.staged, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func (c change) keep() error {
	if !exists(c.place) || os.Link(c.place, c.kept) == nil {
		return nil
	}
	old, err := os.ReadFile(c.place) // some file systems have no links
	if err != nil {
		return err
	}
	return replace(c.kept, old, 0o644)
}

func (c change) swap() error {
	if c.Sum == "" {
		return removeIfThere(c.place)
	}
	return os.Rename(c.staged, c.place)
}

// undo puts back what was there, if the file is as this change left it.
func (c change) undo() error {
	now, err := os.ReadFile(c.place)
	written := err == nil && sumOf(now) == c.Sum
	removed := c.Sum == "" && !exists(c.place)
	swapped := written || removed
	switch {
	case !swapped || exists(c.staged):
		return nil
	case exists(c.kept):
		return os.Rename(c.kept, c.place)
	case IsGenerated(now):
		return os.Remove(c.place)
	}
	return nil
}

func sumOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func isDir(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

func removeIfThere(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
