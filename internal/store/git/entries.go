package git

import (
	"context"
	"slices"
	"strings"
)

// Git's modes for what is not a plain file.
const (
	ModeExecutable = "100755"
	ModeSubmodule  = "160000"
)

// Entry is a file or a submodule as a commit or the index holds it. Its zero value is none.
type Entry struct {
	Path, Mode string
	ID         string // of its blob, or of a submodule's commit
	// Assumed and Skipped say that the index marks it assume-unchanged or skip-worktree, so that `git status` does not look at it.
	Assumed, Skipped bool
}

// IndexEntries returns all that the index holds.
func (r Repo) IndexEntries(ctx context.Context) ([]Entry, error) {
	records, err := r.Fields(ctx, "ls-files", "-z", "-v", "--stage", "--sparse")
	if err != nil { // before git 2.35, which has no sparse index either
		records, err = r.Fields(ctx, "ls-files", "-z", "-v", "--stage")
	}
	entries := make([]Entry, 0, len(records))
	for _, record := range records {
		meta, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(meta); len(f) == 4 { // tag mode id stage
			assumed := f[0] == strings.ToLower(f[0])
			entries = append(entries, Entry{Path: path, Mode: f[1], ID: f[2], Assumed: assumed, Skipped: strings.EqualFold(f[0], "S")})
		}
	}
	return entries, err
}

// TreeEntries returns what a commit holds at some paths, or with none given all that it holds.
func (r Repo) TreeEntries(ctx context.Context, commit string, paths ...string) (map[string]Entry, error) {
	records, err := r.Fields(ctx, append([]string{"--literal-pathspecs", "ls-tree", "-r", "-z", "--end-of-options", commit}, paths...)...)
	entries := make(map[string]Entry, len(records))
	for _, record := range records {
		meta, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(meta); len(f) == 3 { // mode type id
			entries[path] = Entry{Path: path, Mode: f[0], ID: f[2]}
		}
	}
	return entries, err
}

// EntryShift is how one path differs between two commits.
type EntryShift struct {
	Path     string
	From, To Entry
}

// EntryShifts is Shifts with modes and submodules, in the order of the paths.
func (r Repo) EntryShifts(ctx context.Context, from, to string) (shifts []EntryShift, err error) {
	if from == "" {
		from = r.Format().ObjectID("tree", nil)
	}
	records, err := r.Fields(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--end-of-options", from, to, "--")
	for pair := range slices.Chunk(records, 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(f) == 5 { // mode mode id id status
			shifts = append(shifts, EntryShift{pair[1], Entry{Mode: f[0], ID: blobOrNone(f[2])}, Entry{Mode: f[1], ID: blobOrNone(f[3])}})
		}
	}
	return shifts, err
}
