package worktree

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

// Content identifies what is in a work tree. Staging and committing do not
// change All, unless a changed file was too large to read.
type Content struct {
	All     string `json:"all"`     // every file that is not ignored
	Tracked string `json:"tracked"` // the same without untracked files, such as a saved log
}

// With returns the content with one file's blob replaced by another; "" is no file. Only All is worked out.
func (c Content) With(path, from, to string) Content {
	var all sum
	if _, err := hex.Decode(all[:], []byte(c.All)); err != nil {
		return Content{}
	}
	all.toggle(path, from)
	all.toggle(path, to)
	return Content{All: hex.EncodeToString(all[:])}
}

// ContentOf returns the content of a work tree as it is now.
func ContentOf(ctx context.Context, repo git.Repo) (Content, error) {
	s, err := (&Reader{Format: repo.Format()}).Glance(ctx, repo, Snapshot{})
	if err != nil {
		return Content{}, err
	}
	return s.Content(ctx, repo)
}

// sum is a digest of a set of files that one file can be added to or taken from
// by the same operation. So a commit's is worked out once, and a snapshot's costs only its dirty files.
type sum [16]byte

func (s *sum) toggle(path, blob string) {
	if blob != "" {
		h := sha256.Sum256([]byte(path + "\x00" + blob))
		subtle.XORBytes(s[:], s[:], h[:len(s)])
	}
}

// Content returns the content that the snapshot stands for.
func (s Snapshot) Content(ctx context.Context, repo git.Repo) (Content, error) {
	all, err := commitSum(ctx, repo, s.Head)
	if err != nil {
		return Content{}, err
	}
	tracked, blobs := all, s.blobsAsCommitted(ctx, repo)
	for path, d := range s.Dirty {
		if d.Hidden {
			continue
		}
		for _, blob := range []string{d.HeadBlob, blobs[path]} {
			all.toggle(path, blob)
			if !d.Untracked {
				tracked.toggle(path, blob)
			}
		}
	}
	return Content{hex.EncodeToString(all[:]), hex.EncodeToString(tracked[:])}, nil
}

// blobsAsCommitted returns the ids that the dirty files would have in a commit, for which git may convert line ends.
func (s Snapshot) blobsAsCommitted(ctx context.Context, repo git.Repo) map[string]string {
	blobs := map[string]string{}
	var convertible []string
	for path, d := range s.Dirty {
		blobs[path] = d.Blob
		if d.CRLF && d.Mode != ModeSymlink {
			convertible = append(convertible, path)
		}
	}
	converted, _ := repo.HashFiles(ctx, convertible) // if one has gone since, the exact ids will do
	for i, blob := range converted {
		blobs[convertible[i]] = blob
	}
	return blobs
}

// commitSum returns the sum of a commit's files, remembering the last one asked for.
func commitSum(ctx context.Context, repo git.Repo, commit string) (s sum, err error) {
	if commit == "" {
		return s, nil
	}
	memo := filepath.Join(project.CheckoutState(repo), "commit-sum")
	last, _ := os.ReadFile(memo)
	if known, ok := strings.CutPrefix(string(last), commit); ok && len(known) == len(s) {
		return sum([]byte(known)), nil
	}
	files, err := repo.Tree(ctx, commit, ".")
	if err != nil {
		return s, err
	}
	for _, f := range files {
		if !strings.HasPrefix(f.Path, project.Dir+"/") {
			s.toggle(f.Path, f.Blob)
		}
	}
	_ = os.WriteFile(memo, append([]byte(commit), s[:]...), 0o600) // only a cache
	return s, nil
}
