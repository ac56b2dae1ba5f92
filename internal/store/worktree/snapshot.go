// Package worktree notes what a work tree holds at one moment, for the price of
// one `git status`: the commit that it stands on, and each file that differs from it.
package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

// Limits on what is read. A file beyond them is known by its size and time alone.
const (
	MaxFileBytes     = 4 << 20
	maxSnapshotBytes = 64 << 20
	maxSnapshotFiles = 3000
)

// trustedAge is how old a file must be before its size and time can vouch for its content.
const trustedAge = 2 * time.Second

// Git's modes for the files that are not plain.
const (
	ModeExecutable = git.ModeExecutable
	ModeSymlink    = "120000"
)

// File is one file as it was seen. Its zero value is a file that is absent.
type File struct {
	// Blob is the git id of its exact bytes. If it was not read, it is a
	// stand-in that changes when the file does, and Unread is set.
	Blob   string `json:"blob,omitempty"`
	Unread bool   `json:"unread,omitempty"`
	Mode   string `json:"mode,omitempty"` // "" for a plain file
	CRLF   bool   `json:"crlf,omitempty"`
	// Stamp is its size and time, if they can be trusted to change with it.
	Stamp string `json:"stamp,omitempty"`
}

// Reader reads files into Files, within the limits.
type Reader struct {
	Format git.Format
	// Keep, if set, is given the bytes of each file that is read.
	Keep func(blob string, content []byte) error

	files int
	bytes int64
}

// Look returns the file at an absolute path. If known still describes it, it is not read again.
func (r *Reader) Look(path string, known File) (File, error) {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return File{}, nil //nolint:nilerr // whatever stands in the way, there is no such file
	}
	stamp := fmt.Sprintf("%d %d %o", info.Size(), info.ModTime().UnixNano(), info.Mode())
	if stamp == known.Stamp {
		return known, nil
	}
	f := File{}
	if time.Since(info.ModTime()) >= trustedAge {
		f.Stamp = stamp
	}
	r.files++
	content, ok := r.read(path, info, &f)
	if !ok {
		return File{Blob: stamp, Unread: true, Stamp: stamp}, nil
	}
	f.Blob, f.CRLF = r.Format.BlobID(content), bytes.Contains(content, []byte("\r\n"))
	if r.Keep != nil {
		return f, r.Keep(f.Blob, content)
	}
	return f, nil
}

func (r *Reader) read(path string, info fs.FileInfo, f *File) ([]byte, bool) {
	if info.Mode()&fs.ModeSymlink != 0 { // git stores its target's name, and never what it leads to
		target, err := os.Readlink(path)
		f.Mode = ModeSymlink
		return []byte(filepath.ToSlash(target)), err == nil
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileBytes || r.files > maxSnapshotFiles || r.bytes > maxSnapshotBytes {
		return nil, false
	}
	r.bytes += info.Size()
	if info.Mode()&0o100 != 0 {
		f.Mode = ModeExecutable
	}
	content, err := os.ReadFile(path)
	return content, err == nil
}

// Bytes returns the content of a regular file of the work tree, or nil.
func Bytes(repo git.Repo, rel string) []byte {
	path := filepath.Join(repo.Root, rel)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(path) // one that has just gone has none
	return content
}

// Dirty is a file that may differ from HEAD's.
type Dirty struct {
	File
	HeadBlob  string `json:"head_blob,omitempty"`
	HeadMode  string `json:"head_mode,omitempty"`
	Untracked bool   `json:"untracked,omitempty"`
	Unmerged  bool   `json:"unmerged,omitempty"`
	// Hidden says that only Inspect lists it. Repository is then the submodule or nested repository that it lies in, if any.
	Hidden     bool   `json:"hidden,omitempty"`
	Repository string `json:"repository,omitempty"`
}

// Snapshot is a work tree at one moment. Ignored files and Annals' own folder are no part of it.
type Snapshot struct {
	Head  string           `json:"head"`
	Dirty map[string]Dirty `json:"dirty"`
	// Crowds are the folders whose untracked files Glance has passed over, and Index is how git's index stood then.
	Crowds Crowds `json:"crowds,omitempty"`
	Index  string `json:"index,omitempty"`
}

// Take notes what a work tree holds. Files that an earlier snapshot still describes are not read again.
func (r *Reader) Take(ctx context.Context, repo git.Repo, earlier Snapshot) (Snapshot, error) {
	s := Snapshot{Head: repo.Commit(ctx)}
	differences, err := repo.Status(ctx, project.Dir)
	if err == nil {
		s.Dirty, err = r.lookAtAll(repo, differences, earlier)
	}
	return s, err
}

func (r *Reader) lookAtAll(repo git.Repo, differences []git.Difference, earlier Snapshot) (map[string]Dirty, error) {
	dirty := map[string]Dirty{}
	for _, d := range differences {
		if _, listed := dirty[d.Path]; listed { // removed from the index, and so also untracked
			continue
		}
		f, err := r.Look(filepath.Join(repo.Root, d.Path), earlier.Dirty[d.Path].File)
		if err != nil {
			return nil, err
		}
		dirty[d.Path] = Dirty{File: f, HeadBlob: d.HeadBlob, HeadMode: d.HeadMode, Untracked: d.Untracked, Unmerged: d.Unmerged}
	}
	return dirty, nil
}

// Refresh looks again at the files that an earlier snapshot lists, without asking git. It misses those that were clean then.
func (r *Reader) Refresh(repo git.Repo, earlier Snapshot) (Snapshot, error) {
	s := earlier
	s.Dirty = map[string]Dirty{}
	for path, d := range earlier.Dirty {
		now, err := r.Look(filepath.Join(repo.Root, path), d.File)
		if err != nil {
			return s, err
		}
		if isCleanAgain := now.Blob != d.Blob && now.Blob == d.HeadBlob; !isCleanAgain {
			d.File = now
			s.Dirty[path] = d
		}
	}
	return s, nil
}
