package commit

import (
	"context"
	"strconv"
	"time"

	"annals/internal/store/git"
)

// Entry is a commit in a list.
type Entry struct {
	ID      string    `json:"commit"`
	Author  string    `json:"author"`
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
}

// History returns the latest commits up to rev that changed a file or a folder, newest first and without merges.
// A file is followed through its renames, and need not exist any more. A limit of 0 gives all.
func History(ctx context.Context, repo git.Repo, rev, path string, limit int) ([]Entry, error) {
	id, err := resolve(ctx, repo, rev)
	if err != nil && rev == "HEAD" { // nothing is committed yet
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	args := []string{"--no-merges", id}
	if limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(limit))
	}
	if repo.Value(ctx, "cat-file", "-t", id+":"+path) == "blob" {
		args = append(args, "--follow")
	}
	if path != "." {
		args = append(args, "--", ":(top,literal)"+path)
	}
	var entries []Entry
	err = repo.Log(ctx, git.LogOptions{Args: args}, func(c git.Commit) error {
		entries = append(entries, Entry{ID: c.ID, Author: c.Author, Time: c.Time, Subject: c.Subject()})
		return nil
	})
	return entries, err
}
