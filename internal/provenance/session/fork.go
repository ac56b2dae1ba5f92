package session

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
)

// The files that a fork leaves in its checkout's private folder.
const (
	parentFile   = "fork.json"
	handoverFile = "handover.md"
)

// Fork is a new worktree at a moment of a session.
type Fork struct {
	Repo     git.Repo
	Commit   string
	Handover string // the path of a file with the story so far and the new instruction
	// Conflicts are files that hold conflict markers, and Missing those whose content was not kept.
	Conflicts, Missing []string
}

// ForkOptions says where and how to fork.
type ForkOptions struct {
	Step        int
	Dir         string // absolute; absent or empty
	Instruction string
	Onto        string // a revision to carry the session's changes onto, or "" for the commit that it stood on
}

// Fork makes a worktree, on a detached HEAD, with the files as they stood at a
// step. The first session that starts there is linked to this one. No other checkout is touched.
func (s *Store) Fork(ctx context.Context, session Session, o ForkOptions) (Fork, error) {
	steps, err := session.At(o.Step)
	if err != nil {
		return Fork{}, err
	}
	base := baseAt(steps)
	f := Fork{Commit: base}
	switch {
	case o.Onto != "":
		f.Commit, err = s.project.Resolve(ctx, o.Onto)
	case base == "":
		err = problem.Invalid("no_base", "the session does not say which commit step %d stood on", o.Step).WithHint("name one with --onto REV")
	default:
		err = s.requireCommit(ctx, base)
	}
	if err != nil {
		return f, err
	}
	if entries, _ := os.ReadDir(o.Dir); len(entries) > 0 {
		return f, problem.Invalid("folder_in_use", "%s is not empty", o.Dir).WithHint("name a new folder with --dir")
	}
	if _, err := s.project.Output(ctx, nil, "worktree", "add", "--quiet", "--detach", "--", o.Dir, f.Commit); err != nil {
		return f, problem.Unavailable("no_worktree", "%w", err).WithHint("name another folder with --dir")
	}
	f.Repo, err = git.Discover(ctx, o.Dir)
	if err == nil {
		err = s.writeFork(ctx, &f, session, o)
	}
	if err != nil { // all or nothing
		_, undo := s.project.Output(ctx, nil, "worktree", "remove", "--force", "--", o.Dir)
		return f, errors.Join(err, undo)
	}
	return f, nil
}

func (s *Store) writeFork(ctx context.Context, f *Fork, session Session, o ForkOptions) error {
	steps, files := session.Steps[:o.Step], s.filesAt(ctx, session, o.Step)
	p := &project.Project{Repo: f.Repo}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		change := files[path]
		if !change.Captured() {
			f.Missing = append(f.Missing, path)
			continue
		}
		var content []byte
		var err error
		if change.After != "" {
			if content, err = s.objects.Blob(ctx, change.After); err != nil {
				return err
			}
		}
		if f.Commit != baseAt(steps) && change.After != "" && change.Mode != worktree.ModeSymlink {
			var clean bool
			if content, clean, err = s.mergeOnto(ctx, p, path, s.original(ctx, session, steps, path), content); err != nil {
				return err
			} else if !clean {
				f.Conflicts = append(f.Conflicts, path)
			}
		}
		if err := put(p, path, change, content); err != nil {
			return err
		}
	}
	parent, err := json.Marshal(Parent{session.ID, o.Step})
	if err != nil {
		return err
	}
	private := project.CheckoutState(f.Repo)
	f.Handover = filepath.Join(private, handoverFile)
	return errors.Join(
		project.WriteFile(filepath.Join(private, parentFile), parent, 0o600),
		project.WriteFile(f.Handover, []byte(handover(session, o.Step, s.redactor().Text(o.Instruction))), 0o600),
	)
}

// original returns a file as it was before the session's changes: in the commit under them, or else as first seen.
func (s *Store) original(ctx context.Context, session Session, steps []Step, path string) []byte {
	if content, err := s.project.Output(ctx, nil, "cat-file", "--filters", "--end-of-options", baseAt(steps)+":"+path); err == nil && baseAt(steps) != "" {
		return content
	}
	first := slices.IndexFunc(session.Steps, func(step Step) bool { return step.Path == path && step.Captured() })
	content, _ := s.objects.Blob(ctx, session.Steps[first].Before) // a new file has none
	return content
}

// mergeOnto merges the change from original to content into the file that the fork has, and reports whether that went cleanly.
func (s *Store) mergeOnto(ctx context.Context, p *project.Project, path string, original, content []byte) ([]byte, bool, error) {
	ours, err := p.Contain(path)
	if _, absent := os.Stat(ours); err != nil || absent != nil {
		return content, true, err
	}
	dir, err := os.MkdirTemp(project.CommonState(s.project.Repo), "merge-*.tmp")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	base, theirs := filepath.Join(dir, "base"), filepath.Join(dir, "session")
	if err := errors.Join(os.WriteFile(base, original, 0o600), os.WriteFile(theirs, content, 0o600)); err != nil {
		return nil, false, err
	}
	merged, err := p.Output(ctx, nil, "merge-file", "--stdout", "-L", "onto", "-L", "base", "-L", "session", ours, base, theirs)
	const mostConflicts = 127 // its exit code counts them; above that it failed, as it does for a binary file
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() <= mostConflicts {
		return merged, false, nil
	} else if ok {
		return content, false, nil
	}
	return merged, true, err
}

// put makes a file of the fork what a change left.
func put(p *project.Project, path string, change Change, content []byte) error {
	dir, err := p.Contain(filepath.Dir(path))
	if err != nil {
		return err
	}
	name := filepath.Join(dir, filepath.Base(path))
	if err := os.RemoveAll(name); err != nil || change.After == "" {
		return err
	}
	switch change.Mode {
	case worktree.ModeSymlink:
		return errors.Join(os.MkdirAll(dir, 0o755), os.Symlink(string(content), name))
	case worktree.ModeExecutable:
		return project.WriteFile(name, content, 0o755)
	default:
		return project.WriteFile(name, content, 0o644)
	}
}

// claimParent returns the moment that this checkout was forked from, to the first session that asks.
func (r *Recorder) claimParent() *Parent {
	path := filepath.Join(project.CheckoutState(r.project.Repo), parentFile)
	var parent Parent
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &parent) != nil || os.Remove(path) != nil {
		return nil
	}
	return &parent
}
