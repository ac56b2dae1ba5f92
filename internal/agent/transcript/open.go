package transcript

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"annals/internal/agent/tools/loose"
)

// How far into a file its format must show.
const (
	maxHeadLines = 1000
	maxHeadBytes = 1 << 20 // of a document, or when looking for a working folder
)

// Open describes the transcripts in a file or below a folder, parents before
// their subagents. It reads only their starts. A session's file brings those
// of its subagents along. In a folder, files that are no transcript or cannot
// be read are passed over; a named file that is none gives ErrNotTranscript.
func Open(ctx context.Context, path string) ([]Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return inOrder(describeAll(ctx, path, time.Time{}, anywhere)), ctx.Err()
	}
	sources, err := describe(ctx, path, anywhere)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return inOrder(withSubagents(ctx, sources)), ctx.Err()
}

// withSubagents adds the files of the sessions' subagents, wherever those worked.
func withSubagents(ctx context.Context, sources []Source) []Source {
	for _, s := range sources {
		if folderOf := formatOf(s.Agent).subagents; folderOf != nil && s.Subagent == "" {
			sources = append(sources, describeAll(ctx, folderOf(s), time.Time{}, anywhere)...)
		}
	}
	return sources
}

// inOrder sorts sessions by their start, and puts subagents after all of them.
func inOrder(sources []Source) []Source {
	rank := func(s Source) int { return min(len(s.Subagent), 1) }
	slices.SortStableFunc(sources, func(a, b Source) int {
		return cmp.Or(rank(a)-rank(b), cmp.Or(a.Started, a.Modified).Compare(cmp.Or(b.Started, b.Modified)))
	})
	return sources
}

// describeAll describes what it can read at or below path in files written after a time, keeping the sessions whose folder is wanted.
func describeAll(ctx context.Context, path string, after time.Time, wanted func(dir string) bool) []Source {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path += string(filepath.Separator) // so that a link to a folder is followed
	}
	var all []Source
	_ = filepath.WalkDir(path, func(file string, d fs.DirEntry, err error) error { // callers check ctx
		if err == nil && !d.IsDir() && writtenAfter(file, after) {
			sources, _ := describe(ctx, file, wanted)
			all = append(all, sources...)
		}
		return ctx.Err()
	})
	return all
}

// writtenAfter reports whether a file may have been written after a time. A database's journal may be newer than it is.
func writtenAfter(path string, after time.Time) bool {
	if after.IsZero() || filepath.Ext(path) == ".db" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(after)
}

// describe returns the sessions in one file whose folder is wanted.
func describe(ctx context.Context, path string, wanted func(dir string) bool) ([]Source, error) {
	f, info, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if isDatabase(f) {
		return describeDatabase(ctx, path, wanted)
	}
	s := Source{Path: path, Size: info.Size(), Modified: info.ModTime()}
	if err := s.identify(f); err != nil {
		return nil, err
	}
	if workDir := formatOf(s.Agent).workDir; workDir != nil {
		s.Dir = workDir(ctx, s, f)
	}
	if !wanted(s.Dir) {
		return nil, nil
	}
	return []Source{s}, nil
}

// identify fills in s from the first record of f that shows its format.
func (s *Source) identify(f io.ReaderAt) error {
	all := formats()
	shows := func(record loose.Object) bool {
		i := slices.IndexFunc(all, func(f format) bool { return f.describe(s, record) })
		if i >= 0 {
			s.Agent = all[i].agent
		}
		return i >= 0
	}
	if head, _ := documentHead(f); shows(head) {
		return nil
	}
	in := scannerAt(f, 0)
	for range maxHeadLines {
		record, err := in.line()
		if shows(record) {
			return nil
		}
		if err != nil {
			return cmp.Or(unlessEOF(err), ErrNotTranscript)
		}
	}
	return ErrNotTranscript
}

// openRegular opens a file, unless it is a pipe or the like, on which that might wait for ever.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, ErrNotTranscript
	}
	f, err := os.Open(path)
	return f, info, err
}

// documentHead returns what precedes the messages of a transcript that is one
// document, and the offset at which they start. For any other it returns nil.
func documentHead(f io.ReaderAt) (loose.Object, int64) {
	in := scannerAt(io.NewSectionReader(f, 0, maxHeadBytes), 0)
	head := in.opening()
	return head, in.offset
}
