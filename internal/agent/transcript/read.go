package transcript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Read visits the entries from the byte offset from on, in order. An offset
// inside a line skips that line, and one beyond the end starts again. If limit
// is positive, it stops after about that many bytes; done says that it reached
// the end. Reading on from next misses nothing, though it may repeat entries.
// A transcript that is one document or a database is read whole, and next is 0.
//
// A call is visited where it was made, with its result. One that has none by the
// next prompt or the end is visited without; in the latter case next lies before
// it, so that a later reading gives it again, with any result written since.
//
// An error from visit ends the reading and is returned. After any error, next is from.
func (s Source) Read(ctx context.Context, from, limit int64, visit func(Entry) error) (next int64, done bool, err error) {
	r, known := s.reading(visit)
	if !known {
		return from, false, fmt.Errorf("read %s: %w", s.Path, ErrNotTranscript)
	}
	next, done, err = r.file(ctx, from, limit)
	if err == nil && done {
		err = r.release(true)
	}
	if err != nil {
		return from, false, fmt.Errorf("read %s: %w", s.Path, err)
	}
	return next, done, nil
}

// Decode returns all the entries of a transcript that is held in memory, and what
// its content alone shows of its source. It looks at no file.
func Decode(ctx context.Context, content []byte) (s Source, entries []Entry, err error) {
	f := bytes.NewReader(content)
	if err := s.identify(f); err != nil {
		return s, nil, err
	}
	if s.Agent == agent.Cursor {
		s.Session = "" // only a file's name tells it
	}
	r, _ := s.reading(func(e Entry) error { // the agent was just identified
		entries = append(entries, e)
		return nil
	})
	_, _, err = r.text(ctx, f, 0, 0)
	if err == nil {
		err = r.release(true)
	}
	return s, entries, err
}

// reading is one call of Read.
type reading struct {
	*queue
	decode func(*queue, loose.Object)
}

// reading starts a reading of s. It reports false if the agent's format is unknown.
func (s Source) reading(visit func(Entry) error) (reading, bool) {
	decode := formatOf(s.Agent).decode
	return reading{newQueue(s, visit), decode}, decode != nil
}

func (r reading) file(ctx context.Context, from, limit int64) (next int64, done bool, err error) {
	f, info, err := openRegular(r.source.Path)
	if err != nil {
		return 0, false, err
	}
	defer f.Close()
	if isDatabase(f) {
		return 0, true, r.database(ctx)
	}
	if from < 0 || from > info.Size() {
		from = 0
	}
	return r.text(ctx, f, from, limit)
}

// text reads a transcript that is not a database.
func (r reading) text(ctx context.Context, f io.ReaderAt, from, limit int64) (next int64, done bool, err error) {
	if head, offset := documentHead(f); head != nil {
		return 0, true, r.document(ctx, scannerAt(f, offset))
	}
	return r.lines(ctx, f, from, limit)
}

func (r reading) lines(ctx context.Context, f io.ReaderAt, from, limit int64) (next int64, done bool, err error) {
	in := scannerAt(f, max(from-1, 0))
	if from > 0 { // the rest of the line that holds the byte before, which may be just its line feed
		if _, err := in.line(); err != nil {
			return from, true, unlessEOF(err)
		}
	}
	for {
		start := in.offset
		record, readErr := in.line()
		if err := errors.Join(unlessEOF(readErr), r.record(ctx, start, record)); err != nil {
			return 0, false, err
		}
		done = errors.Is(readErr, io.EOF)
		if done && record == nil {
			return r.resumeAt(start), true, nil // the last line may be half written
		}
		next = r.resumeAt(in.offset)
		enough := limit > 0 && next-from >= limit
		if done || enough {
			return next, done, nil
		}
	}
}

func (r reading) document(ctx context.Context, in *scanner) error {
	for {
		start := in.offset
		message, err := in.message()
		if err != nil {
			return unlessEOF(err)
		}
		if err := r.record(ctx, start, message); err != nil {
			return err
		}
	}
}

// record decodes one record, which may be nil, and visits the entries that are then complete.
func (r reading) record(ctx context.Context, offset int64, record loose.Object) error {
	if err := ctx.Err(); err != nil || record == nil {
		return err
	}
	r.offset, r.time, r.subagent = offset, time.Time{}, ""
	r.decode(r.queue, record)
	return r.release(false)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
