package local

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func add(t *testing.T, s *Store, text string) {
	t.Helper()
	e, err := event.Seal(event.Head{Op: "a.b", Item: "0123456789abcdef"}, fmt.Appendf(nil, "%q", text))
	check(t, err)
	check(t, s.Add(t.Context(), []event.Event{e}))
}

func wantEvents(t *testing.T, s *Store, want int) {
	t.Helper()
	got := 0
	check(t, s.Since(t.Context(), 0, func(event.Event) error { got++; return nil }))
	if got != want {
		t.Errorf("%d events, want %d", got, want)
	}
}

func TestAbsorbTakesEachEventOnce(t *testing.T) {
	dir := t.TempDir()
	ours, theirs := open(t, ""), open(t, dir)
	add(t, ours, "shared")
	for i, text := range []string{"shared", "first", "second"} {
		add(t, theirs, text)
		check(t, ours.Absorb(t.Context(), dir, trusted))
		wantEvents(t, ours, i+1)
	}
}

func TestAbsorbWaitsForAStoreWhoseWriterWasKilled(t *testing.T) {
	dir, killed := t.TempDir(), t.TempDir()
	writer := open(t, dir)
	add(t, writer, "acknowledged")
	// A write beyond SQLite's cache reaches the file before its commit, so a copy is what a kill leaves.
	fault.Inject = func(string) error { return os.CopyFS(killed, os.DirFS(dir)) }
	add(t, writer, strings.Repeat("x", 4<<20))
	fault.Inject = nil

	ours := open(t, "")
	check(t, ours.Absorb(t.Context(), killed, trusted))
	wantEvents(t, open(t, killed), 1)
	check(t, ours.Absorb(t.Context(), killed, trusted))
	wantEvents(t, ours, 1)
}

func TestADamagedStoreIsNamedAndLeftAlone(t *testing.T) {
	dir, garbage := t.TempDir(), strings.Repeat("garbage ", 999)
	testenv.Write(t, dir, File, garbage)
	_, err := Open(t.Context(), dir)
	if data, _ := os.ReadFile(filepath.Join(dir, File)); err == nil || problem.From(err).Code != "local_store_damaged" || string(data) != garbage {
		t.Errorf("error %v, %d bytes left", err, len(data))
	}
}

func trusted() bool { return true }

func TestAbsorbTakesTheLaterStateFromATrustedStore(t *testing.T) {
	dir := t.TempDir()
	ours, theirs := open(t, ""), open(t, dir)
	put := func(s *Store, key, value string) { check(t, NewTable[string](s, "t").Put(t.Context(), key, value)) }
	want := func(key, value string) {
		t.Helper()
		if got, _, err := NewTable[string](ours, "t").Get(t.Context(), key); err != nil || got != value {
			t.Errorf("%s is %q (%v), want %q", key, got, err, value)
		}
	}
	put(ours, "a", "old")
	put(theirs, "b", "old")
	put(theirs, "a", "new")
	put(ours, "b", "new")
	check(t, ours.Absorb(t.Context(), dir, func() bool { return false }))
	want("a", "old")
	check(t, ours.Absorb(t.Context(), dir, trusted))
	want("a", "new")
	want("b", "new")
}
