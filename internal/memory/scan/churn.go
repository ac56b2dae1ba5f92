package scan

import (
	"path"
	"strings"
	"time"

	"annals/internal/text/commitmsg"
)

const day = 24 * time.Hour

// A file churns when it is changed, or fixed, so many times with no longer pause.
const (
	churnChanges, changePause = 5, 2 * day
	churnFixes, fixPause      = 3, 14 * day
	// sweep is the number of files from which a commit says nothing about any one of them.
	sweep = 10
)

// A burst is a run of commits to one file.
type burst struct {
	length int
	last   int64
}

// grow adds a commit, and reports whether the burst has just reached a length.
func (b *burst) grow(at int64, pause time.Duration, length int) bool {
	if max(at-b.last, b.last-at) > int64(pause.Seconds()) {
		b.length = 0
	}
	b.length++
	b.last = at
	return b.length == length
}

// markChurn marks the entries, from a place on, at which a file began to churn. One spell gives one mark.
func markChurn(all entries, from int) {
	type file struct {
		changes, fixes burst
		watched        bool
	}
	files := map[string]*file{}
	for i, e := range all {
		if e.detail == nil || len(e.paths) >= sweep {
			continue
		}
		for _, p := range e.paths {
			f := files[p]
			if f == nil {
				f = &file{watched: commitmsg.IsProduct(p) && !isManifest(p)}
				files[p] = f
			}
			if !f.watched {
				continue
			}
			began := f.changes.grow(e.time, changePause, churnChanges) && f.fixes.length < churnFixes
			if e.kind != "" {
				beganByFixes := f.fixes.grow(e.time, fixPause, churnFixes) && f.changes.length <= churnChanges
				began = began || beganByFixes
			} else if e.time-f.fixes.last > int64(fixPause.Seconds()) {
				f.fixes.length = 0
			}
			if began && i >= from {
				e.churned = append(e.churned, p)
			}
		}
	}
}

// isManifest reports whether a file lists versions, so that changing often is its job.
func isManifest(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch name {
	case "go.mod", "go.sum", "package.json", "cargo.toml", "pyproject.toml", "pom.xml", "requirements.txt", "version":
		return true
	}
	return strings.HasSuffix(name, ".lock") || strings.Contains(name, "-lock.")
}
