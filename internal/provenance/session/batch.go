package session

import (
	"maps"
	"os"
	"slices"
)

// batch makes it cheaper to add and seal all the steps of a transcript than it is to add them one by one.
type batch struct {
	journal  *os.File            // open from the first line on
	versions map[string][]string // the blobs of each file, in order
}

func (b *batch) append(r *Recorder, m lineHead, steps []Step) (err error) {
	if b.journal == nil {
		if err := r.flagUnsealed(); err != nil {
			return err
		}
		if b.journal, err = r.journal.openToAppend(); err != nil {
			return err
		}
		b.versions = map[string][]string{}
	}
	for _, s := range steps {
		if s.Before != "" || s.After != "" {
			b.versions[s.Path] = append(b.versions[s.Path], s.Before, s.After)
		}
	}
	return appendLine(b.journal, m, steps)
}

// blobs returns the versions file by file. Git stores a blob as a change to the one before it, so this order is the smallest.
func (b *batch) blobs() []string {
	var blobs []string
	for _, path := range slices.Sorted(maps.Keys(b.versions)) {
		blobs = append(blobs, b.versions[path]...)
	}
	return blobs
}

func (b *batch) close() error {
	if b.journal == nil {
		return nil
	}
	return b.journal.Close()
}
