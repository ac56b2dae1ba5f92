package ledger

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/project"
)

// Append publishes events as a new segment in the folder for at's month, or as
// several if they exceed MaxSegmentBytes. Each segment is whole or absent. It
// returns those written, also on an error.
func (l *Ledger) Append(at time.Time, events []event.Event) ([]Name, error) {
	return l.write(at.UTC().Format("2006-01"), at, events, MaxSegmentBytes, segmentSuffix)
}

// Pack is Append for compressed files in a given folder.
func (l *Ledger) Pack(folder string, at time.Time, events []event.Event) ([]Name, error) {
	return l.write(folder, at, events, MaxPackBytes, packSuffix)
}

func (l *Ledger) write(folder string, at time.Time, events []event.Event, limit int, suffix string) ([]Name, error) {
	var names []Name
	for len(events) > 0 {
		n, size := 1, len(events[0].Line)+1
		for ; n < len(events) && size+len(events[n].Line)+1 < limit; n++ {
			size += len(events[n].Line) + 1
		}
		name := newName(folder, at, n, suffix)
		if err := l.Put(name, events[:n]); err != nil {
			return names, err
		}
		names, events = append(names, name), events[n:]
	}
	return names, nil
}

// Put publishes events under a name that the caller chose.
func (l *Ledger) Put(name Name, events []event.Event) error {
	var content bytes.Buffer
	for _, e := range events {
		content.Write(e.Line)
		content.WriteByte('\n')
	}
	if !name.Packed() {
		return l.project.Publish(name.Path(), content.Bytes())
	}
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	_, err := content.WriteTo(zw)
	if err = errors.Join(err, zw.Close()); err != nil {
		return fmt.Errorf("compress %s: %w", name.Path(), err)
	}
	return l.project.Publish(name.Path(), packed.Bytes())
}

// Replace publishes events in place of the file old, and returns their new
// name, or "" if there are none. The name follows from old and the events, so
// two checkouts that make the same replacement merge cleanly. The new file is
// compressed, or git would take it for a rename and conflict with a branch that packed old.
func (l *Ledger) Replace(old Name, events []event.Event) (Name, error) {
	var name Name
	if len(events) > 0 {
		parts := []string{string(old)}
		for _, e := range events {
			parts = append(parts, string(e.ID), fmt.Sprint(e.Body == nil))
		}
		stamp := events[0].Time.UTC().Format(stampLayout)
		name = Name(fmt.Sprintf("%s/%s-%s%s-%d%s", old.Folder(), stamp, event.Digest(parts[0]), event.Digest(parts...), len(events), packSuffix))
		if err := l.Put(name, events); err != nil {
			return "", err
		}
	}
	return name, l.Remove(old)
}

// Remove deletes a file, if it is there.
func (l *Ledger) Remove(name Name) error { return l.project.Remove(name.Path()) }

// Sweep deletes the temporary files of writers that were killed. The caller holds the lock.
func (l *Ledger) Sweep() error {
	folders, err := l.Folders()
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(l.dir, folder))
		for _, entry := range entries {
			if temp, _ := filepath.Match(project.TempPattern, entry.Name()); temp {
				err = errors.Join(err, l.Remove(Name(folder+"/"+entry.Name())))
			}
		}
	}
	return err
}
