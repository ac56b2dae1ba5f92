package item_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"annals/internal/store/event"
	"annals/internal/store/item"
)

const (
	id      event.ItemID = "0123456789abcdef"
	opAdded event.Op     = "note.added"
	opSeen  event.Op     = "note.seen"
)

// catalog folds notes, whose Detail is how often they were seen.
var catalog = item.NewCatalog(item.Part{
	Ops: []item.Op{item.OpOf[item.Content](opAdded, item.Creates), item.OpOf[struct{}](opSeen, item.Sights)},
	Fold: func(it *item.Item, steps []item.Step) {
		it.Status, it.Detail = "active", len(slices.DeleteFunc(slices.Clone(steps), func(s item.Step) bool { return s.Op != opSeen }))
	},
})

func fold(events ...item.Stored) item.History { return catalog.Fold(id, events) }

// write returns the saved event of a writer who knows of seen, and whose clock says minute.
func write(minute int, key string, op event.Op, body any, seen ...item.Stored) item.Stored {
	raw, err := event.Marshal(body)
	if err != nil {
		panic(err)
	}
	head := event.Head{Op: op, Item: id, Follows: fold(seen...).Next, Time: time.Unix(int64(minute)*60, 0).UTC(), Branch: "side", Key: key}
	e, err := event.Seal(head, raw)
	if err != nil {
		panic(err)
	}
	return item.Stored{Event: e, Place: item.Saved}
}

func content(fix string) item.Content {
	return item.Content{Type: "note", Title: "title", Fields: map[string]string{"fix": fix}, Paths: []string{"old.go"}}
}

func add(minute int, fix string, seen ...item.Stored) item.Stored {
	return write(minute, fmt.Sprint(minute), opAdded, content(fix), seen...)
}

func amend(minute int, fix string, seen ...item.Stored) item.Stored {
	return write(minute, fmt.Sprint(minute), item.OpAmended, item.Amendment{Fields: map[string]string{"fix": fix}}, seen...)
}

func remove(minute int, op event.Op, seen ...item.Stored) item.Stored {
	return write(minute, fmt.Sprint(minute), op, item.Removal{Type: "note", Why: "wrong"}, seen...)
}

func unmerged(e item.Stored) item.Stored {
	e.Place = item.Unmerged
	return e
}

// wantFix checks the value in force and its rivals.
func wantFix(t *testing.T, h item.History, values ...string) {
	t.Helper()
	var conflicts []item.Conflict
	if len(values) > 1 {
		conflicts = []item.Conflict{{Field: "fix", Values: values}}
	}
	if it := h.Item; it.Removed() || it.Fields["fix"] != values[0] || !reflect.DeepEqual(it.Conflicts, conflicts) {
		t.Errorf("%s with fix %q and conflicts %v, want %q", it.Status, it.Fields["fix"], it.Conflicts, values)
	}
}

// Explore further with -rapid.seed=0.
func TestAnyOrderFoldsAlike(t *testing.T) {
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"}
	flag.Visit(func(f *flag.Flag) { delete(defaults, f.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		var events []item.Stored
		for range rapid.IntRange(1, 12).Draw(t, "events") {
			seen := slices.DeleteFunc(slices.Clone(events), func(item.Stored) bool { return rapid.Bool().Draw(t, "missed") })
			minute, fix := rapid.IntRange(0, 5).Draw(t, "minute"), rapid.SampledFrom([]string{"a", "b", item.Unknown}).Draw(t, "fix")
			choices := []item.Stored{
				add(minute, fix, seen...), amend(minute, fix, seen...), write(minute, fix, opSeen, struct{}{}, seen...),
				remove(minute, item.OpRetracted, seen...), remove(minute, item.OpPurged, seen...),
			}
			e := choices[rapid.SampledFrom([]int{0, 0, 1, 1, 1, 2, 2, 3, 4}).Draw(t, "op")]
			e.Place = rapid.SampledFrom([]item.Place{item.Saved, item.Unsaved, item.Unmerged}).Draw(t, "place")
			if !slices.ContainsFunc(events, func(o item.Stored) bool { return o.ID == e.ID }) {
				events = append(events, e)
			}
		}
		h := fold(events...)
		if shuffled := fold(rapid.Permutation(events).Draw(t, "order")...); !reflect.DeepEqual(h, shuffled) {
			t.Fatalf("in order: %+v\nshuffled: %+v", h.Item, shuffled.Item)
		}
		if stripped := fold(h.Events...); !reflect.DeepEqual(h.Item, stripped.Item) {
			t.Fatalf("with purged bodies: %+v\nwithout: %+v", h.Item, stripped.Item)
		}
	})
}

func TestCauseBeatsASkewedClock(t *testing.T) {
	a := add(30, "first")
	b := amend(20, "second", a)
	wantFix(t, fold(amend(10, "third", a, b), b, a), "third")
}

func TestAKeyCountsOnce(t *testing.T) {
	see := func(minute int, key string) item.Stored { return write(minute, key, opSeen, struct{}{}) }
	if seen := fold(add(1, "x"), see(2, "run 1"), see(3, "run 1"), see(4, "run 2")).Item.Detail; seen != 2 {
		t.Errorf("seen %v times", seen)
	}
}

func TestConcurrentCorrectionsAreKeptUntilOneSettlesThem(t *testing.T) {
	a := add(1, "first")
	left, right := amend(2, "left", a), amend(3, "right", a)
	wantFix(t, fold(a, left, right), "right", "left")
	wantFix(t, fold(a, left, right, amend(4, "further", a, left)), "further", "right")
	wantFix(t, fold(a, left, right, amend(4, "settled", a, left, right)), "settled")
	wantFix(t, fold(a, left, amend(3, "left", a)), "left")
	wantFix(t, fold(a, add(2, "other")), "first", "other")
}

func TestCorrectingWhatTwoBranchesAddedAlikeIsNoConflict(t *testing.T) {
	change := item.Amendment{Title: "new", Fields: map[string]string{"fix": "new"}, Paths: []string{"new.go"}}
	for _, fix := range []string{"old", item.Unknown} {
		for _, key := range []string{"ours", "theirs"} {
			for _, minute := range []int{1, 3, 5} { // before our add, before our amendment, after both
				ours := write(2, "ours", opAdded, content(fix))
				h := fold(ours, write(4, "amend", item.OpAmended, change, ours), write(minute, key, opAdded, content(fix)))
				if wantFix(t, h, "new"); h.Item.Title != "new" || !slices.Equal(h.Item.Paths, change.Paths) {
					t.Errorf("key %s at minute %d: %+v", key, minute, h.Item)
				}
			}
		}
	}
}

func TestUnmergedEventsAddSightingsAndAlterNothing(t *testing.T) {
	a := add(1, "ours")
	h := fold(a, unmerged(add(0, "theirs")), unmerged(amend(2, "theirs", a)), unmerged(remove(3, item.OpRetracted, a)),
		unmerged(write(4, "run", opSeen, struct{}{}, a)))
	if wantFix(t, h, "ours"); h.Item.Detail != 1 || h.Item.Place != item.Saved || !slices.Equal(h.Next, []event.ID{a.ID}) {
		t.Errorf("%+v, next %v", h.Item, h.Next)
	}
	h = fold(unmerged(a), unmerged(amend(2, "theirs", a)))
	if wantFix(t, h, "theirs"); h.Item.Place != item.Unmerged || h.Item.Branch != "side" {
		t.Errorf("an item that this checkout lacks: %+v", h.Item)
	}
}

func TestRetractAndAddAgain(t *testing.T) {
	a := add(1, "first")
	gone := remove(2, item.OpRetracted, a)
	if it := fold(a, gone, add(3, "unaware"), amend(4, "unaware", a)).Item; !it.Removed() || it.Title != "title" {
		t.Errorf("after events that did not know of the retraction: %+v", it)
	}
	wantFix(t, fold(a, gone, write(3, a.Key, opAdded, content("anew"), a, gone), amend(4, "unaware", a)), "anew")
}

func TestPurgeWinsOverCopies(t *testing.T) {
	a := add(1, "secret")
	tombstone := remove(2, item.OpPurged, a)
	for name, others := range map[string][]item.Stored{
		"a copy":                  {tombstone},
		"from another branch":     {unmerged(tombstone)},
		"an unaware add":          {tombstone, add(3, "secret")},
		"a concurrent retraction": {tombstone, remove(3, item.OpRetracted, a)},
	} {
		h := fold(append(others, a)...)
		if !h.Found || !h.Item.Removed() || h.Item.Type != "note" || len(h.Item.Fields) > 0 || len(h.Leftovers) != len(others) {
			t.Errorf("%s: found %v, %+v, %d leftovers", name, h.Found, h.Item, len(h.Leftovers))
		}
	}
	wantFix(t, fold(a, tombstone, add(3, "clean", a, tombstone)), "clean")
}

func TestWhatANewerVersionWroteIsKeptAndReported(t *testing.T) {
	a := add(1, "first")
	future := amend(4, "misread", a)
	future.Version = 2
	h := fold(a, write(2, "", "note.starred", 5, a),
		write(3, "", item.OpAmended, map[string]any{"fields": map[string]string{"fix": "second"}, "colour": "red"}, a), future)
	wantFix(t, h, "second")
	if want := []string{`operation "note.starred"`, `fields of "item.amended"`, "format version 2"}; !slices.Equal(h.Unread, want) || len(h.Events) != 4 {
		t.Errorf("%d events, unread %q", len(h.Events), h.Unread)
	}
}

func TestOverlap(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"src", "src/a.go"}: true, {".", "a"}: true, {"*.go", "src/a.go"}: true, {"src/**/x", "src/a/x/b.go"}: true,
		{"src", "srcs/a.go"}: false, {"docs/*.md", "src/a.md"}: false, {"[", "a"}: false,
	} {
		if item.Overlap(pair[0], pair[1]) != want || item.Overlap(pair[1], pair[0]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}
