package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"annals/internal/store"
	"annals/internal/store/fault"
	"annals/internal/store/item"
	"annals/internal/testenv"
)

// writes holds each operation that is cut short, by name.
var writes = map[string]func(context.Context, *store.Store) error{
	"commit": func(ctx context.Context, s *store.Store) error {
		return second(s.Commit(ctx, decision("first", "x"), decision("second", "x")))
	},
	"note": func(ctx context.Context, s *store.Store) error {
		return s.Note(ctx, decision("first", "x"), decision("second", "x"))
	},
	"pack":    func(ctx context.Context, s *store.Store) error { return second(s.Pack(ctx)) },
	"purge":   func(ctx context.Context, s *store.Store) error { return second(s.Purge(ctx, idOf("leak"), "leaked")) },
	"restore": func(ctx context.Context, s *store.Store) error { return second(s.Restore(ctx)) },
}

// victimArg makes the test binary a process that is killed in the middle of a write.
const victimArg = "victim"

func runVictim(write, dir, step string) {
	left := must(strconv.Atoi(step))
	fault.Inject = func(string) error {
		if left--; left == 0 {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		}
		return nil
	}
	ctx := context.Background()
	if err := command(ctx, dir, func(s *store.Store) error { return writes[write](ctx, s) }); err != nil {
		panic(err)
	}
}

// A cut runs a write in dir and stops it at its nth step, if it has so many.
type cut func(t *testing.T, write, dir string, n int) (struck, acknowledged bool)

func byFault(t *testing.T, write, dir string, n int) (struck, acknowledged bool) {
	errDisk := errors.New("disk fault")
	fault.Inject = func(string) error {
		if n--; n == 0 {
			return errDisk
		}
		return nil
	}
	defer func() { fault.Inject = nil }()
	err := command(t.Context(), dir, func(s *store.Store) error { return writes[write](t.Context(), s) })
	if struck = n <= 0; struck != errors.Is(err, errDisk) || !struck && err != nil {
		t.Fatalf("struck is %v, and the error %v", struck, err)
	}
	return struck, err == nil
}

func byKill(t *testing.T, write, dir string, n int) (struck, acknowledged bool) {
	out, err := exec.Command(must(os.Executable()), victimArg, write, dir, strconv.Itoa(n)).CombinedOutput()
	if len(out) > 0 {
		t.Fatalf("the victim says: %s", out)
	}
	return err != nil, err == nil
}

// usedRepo has a committed pack with its loose segments, a newer segment and an unsaved record.
func usedRepo(t *testing.T) string {
	dir := testenv.Repo(t, "--template=")
	save(t, dir, decision("old", "x"), decision("leak", secret))
	pack(t, dir)
	testenv.Commit(t, dir, "pack")
	save(t, dir, decision("recent", "x"))
	note(t, dir, decision("noted", "x"))
	return dir
}

// damagedRepo has a cut file that git has whole, and one that git has never seen.
func damagedRepo(t *testing.T) string {
	dir := testenv.Repo(t, "--template=")
	files := save(t, dir, decision("old", "x")).Files
	testenv.Commit(t, dir, "old")
	for _, name := range append(files, save(t, dir, decision("recent", "x"), decision("noted", "x")).Files...) {
		check(t, os.Truncate(pathOf(dir, name), must(os.Stat(pathOf(dir, name))).Size()-20))
	}
	return dir
}

func TestWritesSurviveAFaultAtEachStep(t *testing.T) { cutEachStep(t, byFault, func(*testing.T) {}) }

// Kills can run side by side, since each victim has its own fault.Inject.
func TestWritesSurviveAKillAtEachStep(t *testing.T) { cutEachStep(t, byKill, (*testing.T).Parallel) }

func cutEachStep(t *testing.T, cut cut, begin func(*testing.T)) {
	if testing.Short() {
		t.Skip("a fault at every step takes many seconds")
	}
	newRepo := func(t *testing.T) string { return testenv.Repo(t, "--template=") }
	// clonedRepo has a ledger and no private state.
	clonedRepo := func(from func(*testing.T) string) func(*testing.T) string {
		return func(t *testing.T) string {
			dir := from(t)
			check(t, os.RemoveAll(filepath.Join(dir, ".git", "annals")))
			return dir
		}
	}
	inLedger, inAll := []string{"old", "recent"}, []string{"old", "recent", "noted"}
	for _, c := range []struct {
		write, store string
		repo         func(*testing.T) string
		held         []string // acknowledged beforehand
	}{
		{"commit", "new", newRepo, nil}, {"commit", "used", usedRepo, inAll},
		{"note", "new", newRepo, nil}, {"note", "used", usedRepo, inAll},
		{"pack", "new", clonedRepo(usedRepo), inLedger}, {"pack", "used", usedRepo, inAll},
		{"purge", "new", clonedRepo(usedRepo), inLedger}, {"purge", "used", usedRepo, inAll},
		{"restore", "new", clonedRepo(damagedRepo), []string{"recent"}}, {"restore", "used", damagedRepo, inAll},
	} {
		t.Run(c.write+" on a "+c.store+" store", func(t *testing.T) {
			begin(t)
			template, n := c.repo(t), 0
			for struck := true; struck && !t.Failed(); {
				n++
				t.Run(fmt.Sprint("step ", n), func(t *testing.T) {
					dir := testenv.Dir(t)
					check(t, os.CopyFS(dir, os.DirFS(template)))
					var acknowledged bool
					if struck, acknowledged = cut(t, c.write, dir, n); !acknowledged {
						wantWhole(t, c.write, dir, c.held)
						run(t, dir, func(s *store.Store) error { return writes[c.write](t.Context(), s) })
					}
					wantDone(t, c.write, dir, c.held)
				})
			}
			if n < 3 {
				t.Errorf("only %d runs, so its steps are not marked", n)
			}
		})
	}
}

// wantWhole checks a store after a write that was cut short.
func wantWhole(t *testing.T, write, dir string, held []string) {
	t.Helper()
	unfinished := map[string]string{"purge": "purged_bytes_remain", "restore": "damaged_file"}[write]
	if codes := slices.DeleteFunc(harms(t, dir), func(code string) bool { return code == unfinished }); len(codes) > 0 {
		t.Fatalf("verify finds %v", codes)
	}
	run(t, dir, func(s *store.Store) error {
		found := func(name string) bool { return must(s.Index.History(t.Context(), idOf(name))).Found }
		if i := slices.IndexFunc(held, func(name string) bool { return !found(name) }); i >= 0 {
			t.Fatalf("%s is gone", held[i])
		}
		if found("first") != found("second") {
			t.Fatal("one of two drafts was stored")
		}
		return nil
	})
}

// wantDone checks a store after a write that was acknowledged.
func wantDone(t *testing.T, write, dir string, held []string) {
	t.Helper()
	if write == "purge" {
		wantNowhere(t, secret, dir)
	}
	wantWhole(t, "", dir, held)
	switch write {
	case "commit":
		wantPlace(t, dir, item.Saved, "first", "second")
	case "note":
		wantPlace(t, dir, item.Unsaved, "first", "second")
	case "restore":
		wantPlace(t, dir, item.Saved, slices.Concat(held, []string{"old"})...)
	}
}
