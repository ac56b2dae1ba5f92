package store_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/testenv"
)

func TestWriterRedactsWhateverItIsHanded(t *testing.T) {
	const password = "letmein99"
	leak := "DB_PASSWORD=" + password
	dir := testenv.Repo(t)
	s := must(store.Open(t.Context(), projectAt(t.Context(), dir), store.Options{Catalog: catalog, Actor: event.Actor{Name: leak, Session: leak}}))
	defer s.Close()
	added := decision("a", "https://dev:"+password+"@example.com", leak)
	added.Key = leak
	must(s.Commit(t.Context(), added, store.Draft{Item: added.Item, Op: item.OpAmended, Body: map[string]any{
		"title": leak, "fields": map[string]string{leak: "x", "db_password": password},
	}}))
	wantNowhere(t, password, dir)
	if it := history(t, dir, "a").Item; !strings.HasPrefix(it.Title, "DB_PASSWORD=[redacted") || it.Conflicts != nil {
		t.Errorf("stored %+v", it)
	}
}

func TestWriterRefusesABatchWithABadDraft(t *testing.T) {
	dir, id := testenv.Repo(t), idOf("a")
	for name, bad := range map[string]store.Draft{
		"unknown operation": {Item: id, Op: "record.exploded", Body: item.Removal{}},
		"another's body":    {Item: id, Op: item.OpRetracted, Body: item.Amendment{Title: "x"}},
		"no JSON":           {Item: id, Op: item.OpRetracted, Body: func() {}},
		"no item":           {Item: "abc", Op: item.OpRetracted, Body: item.Removal{}},
		"missing fields":    {Item: id, Op: record.OpAdded, Body: item.Content{Type: record.Decision, Title: "x"}},
		"reserved field":    {Item: id, Op: item.OpAmended, Body: item.Amendment{Fields: map[string]string{item.TitleField: ""}}},
		"link to nothing":   {Item: id, Op: item.OpLinked, Body: item.Link{Type: "about"}},
		"too large":         {Item: id, Op: item.OpAmended, Body: item.Amendment{Title: strings.Repeat(" ", event.MaxBodyBytes)}},
	} {
		if command(t.Context(), dir, func(s *store.Store) error { return second(s.Commit(t.Context(), decision("a", secret), bad)) }) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	wantNowhere(t, secret, dir)
}

func TestConcurrentAmendmentsFormOneChain(t *testing.T) {
	const writers = 6
	dir := testenv.Repo(t)
	save(t, dir, decision("a", "x"))
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			amend := store.Draft{Item: idOf("a"), Op: item.OpAmended, Body: item.Amendment{Title: fmt.Sprint(i)}}
			if err := command(t.Context(), dir, func(s *store.Store) error { return second(s.Commit(t.Context(), amend)) }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if h := history(t, dir, "a"); len(h.Steps) != writers+1 || h.Item.Conflicts != nil {
		t.Errorf("%d steps, with conflicts %v", len(h.Steps), h.Item.Conflicts)
	}
}

func TestUnsavedEventsKeepToTheirBranch(t *testing.T) {
	dir := testenv.Repo(t)
	testenv.Commit(t, dir, "start")
	save(t, dir, decision("a", "x"))
	testenv.Git(t, dir, "clean", "-fdxq")
	wantPlace(t, dir, item.Unsaved, "a")
	testenv.Git(t, dir, "switch", "--quiet", "-c", "side")
	if saved := save(t, dir); saved.Events != 0 {
		t.Errorf("a save on another branch took %d events along", saved.Events)
	}
	wantPlace(t, dir, item.Unmerged, "a")
	testenv.Git(t, dir, "switch", "--quiet", "main")
	save(t, dir)
	wantPlace(t, dir, item.Saved, "a")
}

func TestRestoreBringsBackRevertedAndStrandedEvents(t *testing.T) {
	dir := testenv.Repo(t)
	testenv.Commit(t, dir, "start")
	gone, alive := worktree(t, dir, "gone"), worktree(t, dir, "alive")
	note(t, gone, decision("stranded", "x"))
	note(t, alive, decision("waiting", "x"))
	testenv.Git(t, dir, "worktree", "remove", gone)
	save(t, dir, decision("reverted", "x"))
	testenv.Commit(t, dir, "record")
	testenv.Git(t, dir, "revert", "--no-edit", "HEAD")
	run(t, dir, func(s *store.Store) error {
		lost := must(s.Lost(t.Context()))
		_, since, err := s.Compare(t.Context(), "HEAD~")
		if err != nil {
			t.Fatal(err)
		}
		if len(lost.Reverted) != 1 || len(lost.Stranded) != 1 || len(since) != 1 {
			t.Errorf("%d reverted, %d stranded, %d gone; want one each", len(lost.Reverted), len(lost.Stranded), len(since))
		}
		return second(s.Restore(t.Context()))
	})
	wantPlace(t, dir, item.Saved, "reverted", "stranded")
	wantPlace(t, dir, item.Unmerged, "waiting")
}

func TestPackRemovesSegmentsOnlyOnceHeadHoldsThePack(t *testing.T) {
	dir := testenv.Repo(t)
	save(t, dir, decision("a", "x"))
	testenv.Commit(t, dir, "a")
	pack(t, dir)
	testenv.Git(t, dir, "commit", "--quiet", "--all", "--allow-empty", "--message", "without the pack")
	if p := pack(t, dir); p.Removed != 0 || p.Waiting != 1 || p.Written != nil {
		t.Errorf("before the pack is committed: %+v", p)
	}
	testenv.Commit(t, dir, "pack")
	if p := pack(t, dir); p.Removed != 1 || p.Waiting != 0 || p.Written != nil {
		t.Errorf("afterwards: %+v", p)
	}
	wantPlace(t, dir, item.Saved, "a")
}
