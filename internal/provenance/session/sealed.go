package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/store/event"
)

// sealsFile holds the journal's size at each seal, one a line. With it, steps can be
// read from the journal under the numbers that their commits have, which is much cheaper than asking git.
const sealsFile = "seals"

func (r *Recorder) noteSeal(size int64) {
	appendNote(filepath.Join(r.dir, sealsFile), fmt.Sprintln(size), os.O_CREATE) // without it, a number may be off by a late step
}

// Position is how far a session has been read. The zero value is its start.
type Position struct {
	Offset int64 `json:"offset"`
	Steps  int   `json:"steps"`
}

// Recorded returns the sessions that hooks or imports have recorded in this clone.
func (s *Store) Recorded() []ID {
	entries, _ := os.ReadDir(s.journals())
	var ids []ID
	for _, entry := range entries {
		if event.IsItemID(entry.Name()) {
			ids = append(ids, ID(entry.Name()))
		}
	}
	return ids
}

// ReadSealed visits the sealed steps of a session that was recorded in this clone, from a position on,
// and returns the position after them. The steps have their numbers and no commits. It takes no lock.
func (s *Store) ReadSealed(id ID, from Position, visit func(Step)) (Position, error) {
	dir := filepath.Join(s.journals(), string(id))
	j := journal(filepath.Join(dir, "journal"))
	if j.size() <= from.Offset {
		return from, nil
	}
	lines, err := j.lines()
	if err != nil {
		return from, err
	}
	f, err := os.Open(string(j))
	if err != nil {
		return from, err
	}
	defer f.Close()
	for _, end := range sealSizes(dir) {
		if end <= from.Offset {
			continue
		}
		sealedTogether := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.offset <= from.Offset || l.offset > end })
		for _, l := range arrange(sealedTogether) {
			for _, step := range l.read(f) {
				from.Steps++
				step.Number = from.Steps
				visit(step)
			}
		}
		from.Offset = end
	}
	return from, nil
}

// sealSizes returns the sizes that a session's journal had when it was sealed, smallest first.
func sealSizes(dir string) []int64 {
	var saved struct {
		Sealed int64 `json:"sealed"`
	}
	data, _ := os.ReadFile(filepath.Join(dir, stateFile))
	_ = json.Unmarshal(data, &saved) // an earlier version kept only this
	sizes := []int64{saved.Sealed}
	noted, _ := os.ReadFile(filepath.Join(dir, sealsFile))
	for word := range strings.FieldsSeq(string(noted)) {
		if size, err := strconv.ParseInt(word, 10, 64); err == nil {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	return sizes
}

// SealIfIdle seals what hooks have left of a session. It gives up if one of them is under way.
func (s *Store) SealIfIdle(ctx context.Context, id ID) error {
	const patience = 20 * time.Millisecond
	if !needsSealing(filepath.Join(s.journals(), string(id)), false) {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r, err := s.resume(waiting, id)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	} else if err != nil {
		return err
	}
	const reading = 4 << 20 // bytes of its transcript
	caughtUp, err := r.CatchUp(ctx, reading)
	if caughtUp {
		err = r.Seal(ctx)
	}
	return errors.Join(err, r.Close())
}
