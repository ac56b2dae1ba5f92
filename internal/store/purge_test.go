package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestPurgeClearsEveryCopyInTheClone(t *testing.T) {
	dir := usedRepo(t)
	other, deleted := worktree(t, dir, "other"), worktree(t, dir, "deleted")
	note(t, other, store.Draft{Item: idOf("leak"), Op: item.OpAmended, Body: item.Amendment{Title: secret}})
	wantPlace(t, deleted, item.Saved, "leak")
	check(t, os.RemoveAll(deleted)) // its index stays in the git directory

	// A sandbox's store, a killed writer's file, bytes set aside and a private table hold it too.
	testenv.Write(t, other, ".annals/local/.gitignore", "*\n")
	sandbox := must(local.Open(t.Context(), filepath.Join(other, ".annals", "local")))
	check(t, errors.Join(sandbox.Absorb(t.Context(), filepath.Join(dir, ".git", "annals"), func() bool { return true }), sandbox.Close()))
	testenv.Write(t, other, project.LedgerDir+"/2020-01/.annals-1.tmp", secret)
	testenv.Write(t, dir, ".git/annals/damaged/cut.jsonl", secret)
	run(t, dir, func(s *store.Store) error {
		check(t, local.NewTable[string](s.Local, "output").Put(t.Context(), "last", secret))
		changed, err := s.Purge(t.Context(), idOf("leak"), "leaked", "output")
		if !slices.Equal(changed, []string{dir, other}) {
			t.Errorf("changed %v", changed)
		}
		return err
	})

	wantNowhere(t, secret, dir, other)
	for _, checkout := range []string{dir, other} {
		wantPlace(t, checkout, item.Saved, "old")
		if it := history(t, checkout, "leak").Item; !it.Removed() || it.Type != "decision" {
			t.Errorf("after the purge: %+v", it)
		}
		wantSoundElsewhere(t, checkout)
		run(t, checkout, func(s *store.Store) error { return second(s.Restore(t.Context())) })
	}
	wantNowhere(t, secret, dir, other)
}

func TestPurgeWinsOverAMergedPack(t *testing.T) {
	dir := testenv.Repo(t)
	save(t, dir, decision("leak", secret), decision("old", "x"))
	testenv.Commit(t, dir, "leak")
	clone := testenv.Dir(t)
	testenv.Git(t, clone, "clone", "--quiet", dir, ".")
	for range 2 {
		pack(t, clone)
		testenv.Commit(t, clone, "pack")
	}
	purge(t, dir)
	testenv.Commit(t, dir, "purge")
	testenv.Git(t, clone, "pull", "--quiet", "--no-rebase", "--no-edit")

	if !history(t, clone, "leak").Item.Removed() {
		t.Error("the pack brought the item back")
	}
	wantNowhere(t, secret, filepath.Join(clone, ".git"))
	if codes := harms(t, clone); !slices.Equal(codes, []string{"purged_bytes_remain"}) {
		t.Errorf("verify finds %v", codes)
	}
	purge(t, clone)
	wantNowhere(t, secret, clone)
	wantSound(t, clone)
	if h := history(t, clone, "leak"); len(h.Tombstones) != 1 {
		t.Errorf("%d tombstones", len(h.Tombstones))
	}
}

func TestALedgerGetsTheTombstoneWithTheGap(t *testing.T) {
	purgeOnABranch := func(t *testing.T, dir string) {
		testenv.Commit(t, dir, "before")
		testenv.Git(t, dir, "switch", "--quiet", "-c", "side")
		purge(t, dir)
		testenv.Commit(t, dir, "purge")
		testenv.Git(t, dir, "switch", "--quiet", "main")
	}
	t.Run("save", func(t *testing.T) {
		dir := testenv.Repo(t)
		note(t, dir, decision("leak", secret))
		purgeOnABranch(t, dir)
		save(t, dir)
		wantSoundElsewhere(t, dir)
	})
	t.Run("pack", func(t *testing.T) {
		dir := testenv.Repo(t)
		save(t, dir, decision("leak", secret))
		purgeOnABranch(t, dir)
		for range 2 {
			pack(t, dir)
			testenv.Commit(t, dir, "pack")
		}
		wantNowhere(t, secret, dir)
		wantSoundElsewhere(t, dir)
	})
	t.Run("a second run of a purge that was cut short in another worktree", func(t *testing.T) {
		dir := testenv.Repo(t)
		file := save(t, dir, decision("leak", secret)).Files[0]
		testenv.Commit(t, dir, "leak")
		other := worktree(t, dir, "other")
		fault.Inject = func(string) error { return second(os.Stat(pathOf(other, file))) }
		err := command(t.Context(), dir, func(s *store.Store) error { return writes["purge"](t.Context(), s) })
		if fault.Inject = nil; err == nil {
			t.Fatal("the purge was not cut short")
		}
		purge(t, dir)
		wantSoundElsewhere(t, other)
	})
}

func TestPurgeCoversWhatANewerVersionWrote(t *testing.T) {
	dir := testenv.Repo(t)
	e := must(event.Seal(event.Head{Op: "future.added", Item: idOf("leak")}, []byte(`"`+secret+`"`)))
	must(ledger.Open(projectAt(t.Context(), dir)).Append(e.Time, []event.Event{e}))
	purge(t, dir)
	wantNowhere(t, secret, dir)
}

func TestPurgeSaysThatADamagedFileMayHoldACopy(t *testing.T) {
	dir := testenv.Repo(t)
	path := pathOf(dir, save(t, dir, decision("leak", secret), decision("old", "x")).Files[0])
	check(t, os.Truncate(path, must(os.Stat(path)).Size()-20))
	if command(t.Context(), dir, func(s *store.Store) error { return writes["purge"](t.Context(), s) }) == nil {
		t.Fatal("the purge claims to be done")
	}
	run(t, dir, func(s *store.Store) error { return second(s.Restore(t.Context())) })
	purge(t, dir)
	wantNowhere(t, secret, dir)
	wantPlace(t, dir, item.Saved, "old")
}
