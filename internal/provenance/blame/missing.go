package blame

import (
	"context"
	"errors"
	"strings"

	"annals/internal/store/git"
)

// blameAround finishes a blame that git gave up on, since this clone lacks an object. It reports false if even that fails.
// The lines that git had placed before it stopped keep their places.
func (b Blamer) blameAround(ctx context.Context, f *File, places []place, run func(...string) ([]byte, error)) bool {
	// Mostly the object is another file, which git only wanted in order to look for a rename.
	out, err := run("--no-ignore-revs-file", "--no-follow")
	oldest := ""
	if err != nil {
		oldest = b.oldestReadable(ctx, f)
		if oldest == "" {
			return false
		}
		out, err = run("--no-ignore-revs-file", "--no-follow", "^"+oldest)
	}
	if err != nil {
		return false
	}
	f.readBlame(string(out), places)
	if c := f.Commits[oldest]; c != nil {
		c.CutOff = true
		b.Warn("this clone lacks a version of %s, so lines given to %.7s may be older", f.Path, oldest)
	}
	return true
}

// oldestReadable returns the last commit of a file's history before which some version of it is missing, or "".
func (b Blamer) oldestReadable(ctx context.Context, f *File) (oldest string) {
	objects := b.Project.LocalObjects(ctx, 1)
	defer objects.Close()
	rev := f.Rev
	if rev == "" {
		rev = "HEAD"
	}
	o := git.LogOptions{Args: []string{"--first-parent", rev, "--", ":(literal)" + f.Path}, Files: true}
	_ = b.Project.Log(ctx, o, func(c git.Commit) error { // without it there is none
		for _, file := range c.Files {
			if _, err := objects.Read(file.From); file.From != "" && errors.Is(err, git.ErrMissing) {
				oldest = c.ID
				return err
			}
		}
		return nil
	})
	return oldest
}

// lacksObject reports whether git failed for want of an object.
func lacksObject(err error) bool {
	said := strings.ToLower(err.Error())
	for _, words := range []string{"unable to read", "cannot read", "promisor", "bad object", "could not fetch", "lazy fetching"} {
		if strings.Contains(said, words) {
			return true
		}
	}
	return false
}
