// Package commit reads one commit for a person: its whole message, what it changed, and where a forge shows it.
package commit

import (
	"context"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/text"
)

// Commit is a commit and its changes.
type Commit struct {
	ID      string    `json:"commit"`
	Author  string    `json:"author"`
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
	Body    string    `json:"body"`
	Parents []string  `json:"parents"`
	Files   []File    `json:"-"` // for a merge, against the first parent
}

// File is what a commit did to one file.
type File struct {
	Path    string `json:"path"`
	Was     string `json:"was,omitempty" jsonschema:"its earlier name"`
	Change  string `json:"change" jsonschema:"added, changed, renamed or deleted"`
	Added   int    `json:"added" jsonschema:"lines"`
	Removed int    `json:"removed" jsonschema:"lines"`
	Diff    string `json:"diff,omitempty"`
	// NoDiff says why there is no diff, though the content changed.
	NoDiff string `json:"no_diff,omitempty" jsonschema:"why the diff is left out"`
}

// IsIn reports whether the file is a path, or lies below it.
func (f File) IsIn(path string) bool {
	return path == "." || f.Path == path || strings.HasPrefix(f.Path, path+"/")
}

// What may have happened to a file.
const (
	Added   = "added"
	Changed = "changed"
	Renamed = "renamed"
	Deleted = "deleted"
)

// Read reads a commit, with its files and without their diffs.
func Read(ctx context.Context, repo git.Repo, rev string) (Commit, error) {
	id, err := resolve(ctx, repo, rev)
	if err != nil {
		return Commit{}, err
	}
	var c Commit
	err = repo.Log(ctx, git.LogOptions{Args: []string{"--no-walk", id}}, func(logged git.Commit) error {
		_, body, _ := strings.Cut(logged.Message, "\n")
		c = Commit{ID: id, Author: logged.Author, Time: logged.Time, Subject: logged.Subject(), Body: strings.TrimSpace(body)}
		return nil
	})
	if err != nil {
		return c, err
	}
	c.Parents = strings.Fields(repo.Value(ctx, "rev-parse", id+"^@"))
	records, err := repo.Fields(ctx, c.diffArgs("-z", "--name-status", "--find-renames")...)
	if err != nil { // finding renames needs the content, which a partial clone may lack
		records, err = repo.Fields(ctx, c.diffArgs("-z", "--name-status", "--no-renames")...)
	}
	c.Files = readStatuses(records)
	return c, err
}

func resolve(ctx context.Context, repo git.Repo, rev string) (string, error) {
	id, err := repo.Resolve(ctx, rev)
	if err != nil {
		return "", problem.NotFound("missing_commit", "this clone has no commit %q", text.Line(rev, 80)).
			WithHint("it may have been rebased away or never pushed, or the clone may be shallow; `git fetch` may bring it")
	}
	return id, nil
}

func (c Commit) diffArgs(options ...string) []string {
	args := append([]string{"diff-tree", "-r", "--root", "--no-commit-id", "--no-color", "--no-ext-diff", "--no-textconv"}, options...)
	if len(c.Parents) > 0 {
		args = append(args, c.Parents[0])
	}
	return append(args, c.ID)
}

// readStatuses reads --name-status: a letter and a path, or for a rename two paths.
func readStatuses(records []string) []File {
	files := []File{}
	for len(records) >= 2 {
		f := File{Path: records[1], Change: Changed}
		status := records[0][0]
		records = records[2:]
		switch {
		case status == 'A':
			f.Change = Added
		case status == 'D':
			f.Change = Deleted
		case status == 'R' && len(records) > 0:
			f.Change, f.Was, f.Path = Renamed, f.Path, records[0]
			records = records[1:]
		}
		files = append(files, f)
	}
	return files
}

// MaxDiffBytes is the size of the largest diff of one file that is given.
const MaxDiffBytes = 2 << 20

// AddDiff fills in the diff of one of the commit's files. If it cannot, the file says why.
func (c Commit) AddDiff(ctx context.Context, repo git.Repo, f *File) {
	args := append(c.diffArgs("--patch", "--find-renames"), "--", ":(top,literal)"+f.Path)
	if f.Was != "" {
		args = append(args, ":(top,literal)"+f.Was)
	}
	out, err := repo.Output(ctx, nil, args...)
	head, hunks, hasHunks := strings.Cut(string(out), "\n@@")
	switch {
	case err != nil:
		f.NoDiff = "this clone lacks its content"
	case !hasHunks && strings.Contains(head, "\nBinary files "):
		f.NoDiff = "it is binary"
	case len(hunks) > MaxDiffBytes:
		f.NoDiff = "the diff is larger than 2 MB; `git show` prints it"
	case hasHunks:
		f.Diff = strings.ToValidUTF8("@@"+hunks, "\uFFFD")
	}
	f.Added, f.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
}
