package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxHashedFile is the size above which a changed file is known by size and time alone.
const maxHashedFile = 8 << 20

// Content identifies what is in the work tree. Committing and staging do not
// change All, unless a changed file is a submodule or larger than maxHashedFile.
type Content struct {
	All     string `json:"all"`     // every file that is not ignored
	Tracked string `json:"tracked"` // the same without untracked files, such as a saved log
}

// Content digests the work tree, leaving out the folder except.
func (r Repo) Content(ctx context.Context, except string) (Content, error) {
	records, err := r.Fields(ctx, "ls-files", "-z", "-t", "--stage", "--modified", "--others", "--exclude-standard",
		"--", ".", ":(exclude)"+except)
	if err != nil {
		return Content{}, err
	}
	// Each record starts with a tag: "?" for untracked, "C" for changed, others for the index's copy.
	blobs, untracked := map[string]string{}, map[string]bool{}
	var changed []string
	for _, record := range records {
		tag, entry, _ := strings.Cut(record, " ")
		if tag == "?" {
			untracked[entry] = true
			changed = append(changed, entry)
			continue
		}
		for _, f := range parseEntries([]string{entry}, 1) {
			blobs[f.Path] = f.Blob
			if tag == "C" {
				changed = append(changed, f.Path)
			}
		}
	}
	if err := r.rehash(ctx, changed, blobs); err != nil {
		return Content{}, err
	}
	all, tracked := sha256.New(), sha256.New()
	for _, path := range slices.Sorted(maps.Keys(blobs)) {
		entry := []byte(path + "\x00" + blobs[path] + "\x00")
		all.Write(entry)
		if !untracked[path] {
			tracked.Write(entry)
		}
	}
	return Content{All: hex.EncodeToString(all.Sum(nil)), Tracked: hex.EncodeToString(tracked.Sum(nil))}, nil
}

// rehash sets the entries of blobs for paths to what the work tree holds now.
func (r Repo) rehash(ctx context.Context, paths []string, blobs map[string]string) error {
	var regular []string
	for _, path := range paths {
		info, err := os.Lstat(filepath.Join(r.Root, path))
		switch {
		case err != nil:
			delete(blobs, path)
		case info.Mode().IsRegular() && info.Size() <= maxHashedFile:
			regular = append(regular, path)
		case info.Mode()&os.ModeSymlink != 0: // git stores its target's name
			target, _ := os.Readlink(filepath.Join(r.Root, path))
			id, err := r.Output(ctx, strings.NewReader(filepath.ToSlash(target)), "hash-object", "--stdin")
			if err != nil {
				return err
			}
			blobs[path] = strings.TrimSpace(string(id))
		default:
			blobs[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	ids, err := r.HashFiles(ctx, regular)
	for i, id := range ids {
		blobs[regular[i]] = id
	}
	return err
}
