package session

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// lostFile marks a session whose journal was damaged before all of its steps were sealed.
const lostFile = "lost"

// LostSteps reports whether a session lacks steps because its journal was damaged.
func (s *Store) LostSteps(id ID) bool {
	_, err := os.Stat(filepath.Join(s.journals(), string(id), lostFile))
	return err == nil
}

func (r *Recorder) noteLoss() error {
	return os.WriteFile(filepath.Join(r.dir, lostFile), nil, 0o600)
}

// checkReadable notes a loss if any of the lines, which are about to be sealed, cannot be read.
func (r *Recorder) checkReadable(lines []line) error {
	f, err := os.Open(string(r.journal))
	if err != nil {
		return nil // a journal that is gone has no lines
	}
	defer f.Close()
	if slices.ContainsFunc(lines, func(l line) bool { return !l.isWhole(f) }) {
		return r.noteLoss()
	}
	return nil
}

// mendTruncated fills a journal that has been cut short up to the length and the number of
// lines that it had. Otherwise new steps would take the place of sealed ones, and be passed over.
func (r *Recorder) mendTruncated(ctx context.Context) error {
	if r.state.Seen > r.state.Sealed {
		if err := r.noteLoss(); err != nil {
			return err
		}
	}
	size := r.journal.size()
	if size == 0 { // the next line begins a journal of another name
		r.state.Seen, r.state.Sealed = 0, 0
		return nil
	}
	lines, err := r.journal.lines()
	if err != nil {
		return err
	}
	missing := 0
	if tips, _ := r.tips(ctx, r.ID().Ref()); len(tips) > 0 { // a session that git does not know has none sealed
		missing = max(tips[0].Lines-len(lines), 0)
	}
	f, err := os.OpenFile(string(r.journal), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	filler := max(int(r.state.Seen-size)-missing, 0)
	_, err = f.WriteString(strings.Repeat("\n", missing) + strings.Repeat(none, filler))
	return errors.Join(err, f.Close())
}

// isWhole reports whether a line has its head, and steps that are well-formed.
func (l line) isWhole(f *os.File) bool {
	body := make([]byte, l.bytes)
	_, err := f.ReadAt(body, l.offset)
	return err == nil && json.Valid(body)
}
