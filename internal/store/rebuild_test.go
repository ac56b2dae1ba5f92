package store_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/fault"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
	"annals/internal/testenv"
	"annals/internal/text"
)

var (
	words = []string{"cache", "retry", "socket", "cache retry retry"}
	paths = []string{"src", "src/a.go", "docs/*.md", "docs/a.md"}
)

// answers puts every kind of question to an index, one answer a line.
func answers(ctx context.Context, ix *index.Index) []string {
	var lines []string
	say := func(question string, answer ...any) {
		lines = append(lines, question+": "+string(must(json.Marshal(answer))))
	}
	every := must(ix.Every(ctx))
	say("every", every)
	for _, it := range must(ix.Items(ctx, every)) {
		say("item", it, it.Links, it.Detail, must(ix.Named(ctx, string(it.ID)[:4], 5)))
	}
	for _, f := range []index.Filter{{}, {Status: item.StatusRetracted}, {Types: []string{record.Failure}}, {Path: "src"}} {
		ids, total, err := ix.List(ctx, f, index.Window{})
		say(fmt.Sprint("list ", f), must(ids, err), total)
	}
	for _, word := range words {
		counts, q := map[string]int{}, index.Query{Terms: map[string]float64{}}
		text.Count(counts, word, 1)
		for term := range counts {
			q.Terms[term] = 1
		}
		hits, total, err := ix.Search(ctx, q)
		say("search "+word, must(hits, err), total)
	}
	for _, key := range []item.Key{index.OfType(record.Decision), index.OfType(record.Failure), failure.Recurring()} {
		say(fmt.Sprint("top ", key), must(ix.Top(ctx, key, 1000)))
	}
	for _, p := range paths {
		say("concerning "+p, must(ix.Concerning(ctx, p, 1000)))
	}
	sorted := func(events []item.Stored) (lines []string) {
		for _, e := range events {
			lines = append(lines, string(e.Line))
		}
		return slices.Sorted(slices.Values(lines))
	}
	say("unsaved", sorted(must(ix.Unsaved(ctx))))
	say("unmerged", sorted(must(ix.Unmerged(ctx))))
	say("tallies", must(ix.Tallies(ctx)))
	say("troubles", must(ix.Troubles(ctx)))
	return lines
}

// drift returns the first answer in which dir's index differs from one built from nothing.
func drift(ctx context.Context, dir string) error {
	return command(ctx, dir, func(s *store.Store) error {
		live := answers(ctx, s.Index)
		inMemory := &project.Project{Repo: s.Project.Repo, Mode: project.ReadOnly}
		ix := index.New(index.Sources{
			Project: inMemory, Ledger: ledger.Open(inMemory), Local: s.Local, Catalog: catalog,
			Checkout: s.Checkout, Branch: s.Branch, Progress: func(string) {},
		})
		defer ix.Close()
		for i, rebuilt := range answers(ctx, ix) {
			if live[i] != rebuilt {
				return fmt.Errorf("the index has drifted\n   live %s\nrebuilt %s", live[i], rebuilt)
			}
		}
		return nil
	})
}

func drawDraft(t *rapid.T) store.Draft {
	name := rapid.SampledFrom([]string{"a", "b", "fails", "fails too"}).Draw(t, "item")
	word, path := rapid.SampledFrom(words).Draw(t, "word"), rapid.SampledFrom(paths).Draw(t, "path")
	d, isFailure := store.Draft{Item: idOf(name)}, strings.HasPrefix(name, "fails")
	seen := failure.Occurrence{Date: "2026-01-01", Source: word, Note: path}.Keyed()
	switch op := rapid.SampledFrom([]string{"add", "add", "amend", "see", "retract"}).Draw(t, "op"); {
	case op == "amend":
		d.Op, d.Body = item.OpAmended, item.Amendment{Title: word, Paths: []string{path}}
	case op == "retract":
		d.Op, d.Body = item.OpRetracted, item.Removal{Why: word}
	case !isFailure:
		d = decision(name, word, path)
	case op == "see":
		d.Op, d.Key, d.Body = failure.OpSeen, seen.Key, seen
	default:
		d.Op, d.Body = failure.OpAdded, failure.Added{Occurrences: []failure.Occurrence{seen}, Content: item.Content{
			Type: record.Failure, Title: name, Paths: []string{path},
			Fields: map[string]string{"symptom": word, "trigger": "x", "root_cause": "x", "fix": word},
		}}
	}
	return d
}

// Explore further with -rapid.seed=0 -rapid.checks=500.
func TestRebuiltIndexEqualsTheLiveOne(t *testing.T) {
	if testing.Short() {
		t.Skip("the histories take many seconds")
	}
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "6", "rapid.nofailfile": "true"}
	flag.Visit(func(f *flag.Flag) { delete(defaults, f.Name) })
	for name, value := range defaults {
		check(t, flag.Set(name, value))
	}
	ctx := t.Context()
	rapid.Check(t, func(rt *rapid.T) {
		first := testenv.Repo(t, "--template=")
		check(t, projectAt(ctx, first).Protect(ctx))
		testenv.Commit(t, first, "start")
		testenv.Git(t, first, "branch", "side")
		dirs := []string{first, worktree(t, first, "other")}
		for range 30 {
			dir := dirs[rapid.IntRange(0, 1).Draw(rt, "checkout")]
			do := func(*store.Store) error { return nil }
			switch rapid.SampledFrom(strings.Fields("write note write commit switch merge pack clean save purge write")).Draw(rt, "action") {
			case "write":
				drafts := rapid.SliceOfN(rapid.Custom(drawDraft), 1, 3).Draw(rt, "drafts")
				do = func(s *store.Store) error { return second(s.Commit(ctx, drafts...)) }
			case "note":
				do = func(s *store.Store) error { return s.Note(ctx, drawDraft(rt)) }
			case "save":
				do = func(s *store.Store) error { return second(s.Commit(ctx)) }
			case "purge":
				do = func(s *store.Store) error { return second(s.Purge(ctx, drawDraft(rt).Item, "leaked")) }
			case "pack":
				do = func(s *store.Store) error { return second(s.Pack(ctx)) }
			case "commit":
				testenv.Commit(t, dir, "work")
			case "clean":
				testenv.Git(t, dir, "clean", "-fdxq")
			case "switch":
				testenv.Git(t, first, "switch", "--quiet", "--force", rapid.SampledFrom([]string{"side", "main"}).Draw(rt, "branch"))
			case "merge":
				testenv.Commit(t, dir, "work")
				testenv.Git(t, dir, "merge", "--quiet", "--no-edit", rapid.SampledFrom([]string{"other", "main", "side"}).Draw(rt, "branch"))
			}
			if err := command(ctx, dir, do); err != nil {
				rt.Fatal(err)
			}
			// An index that is not always asked has to catch up with several changes at once.
			if rapid.Bool().Draw(rt, "ask") {
				if err := drift(ctx, dirs[rapid.IntRange(0, 1).Draw(rt, "asked")]); err != nil {
					rt.Fatal(err)
				}
			}
		}
		for _, dir := range dirs {
			if err := drift(ctx, dir); err != nil {
				rt.Fatal(err)
			}
		}
	})
}

// segment returns the name and content of a file that adds one decision.
func segment(name, why string) (ledger.Name, string) {
	d := decision(name, why)
	e := must(event.Seal(event.Head{Op: d.Op, Item: d.Item, Key: string(d.Item)}, must(event.Marshal(d.Body))))
	return ledger.Name("2020-01/" + name + "-1.jsonl"), string(e.Line) + "\n"
}

// Beyond 200 files the index trusts the time of a folder that has been still.
func TestLargeLedgerChangesAreSeenAtOnce(t *testing.T) {
	dir := testenv.Repo(t)
	put := func(dir, name, why string) {
		file, content := segment(name, why)
		testenv.Write(t, dir, file.Path(), content)
	}
	past := time.Now().Add(-time.Hour)
	age := func() {
		past = past.Add(time.Second)
		check(t, filepath.WalkDir(filepath.Join(dir, project.LedgerDir), func(path string, _ fs.DirEntry, _ error) error {
			return os.Chtimes(path, past, past)
		}))
		wantPlace(t, dir, item.Saved, "n0")
	}
	want := func(change, name, why string) {
		t.Helper()
		if got := history(t, dir, name).Item.Fields["why"]; got != why {
			t.Fatalf("after %s, %s says %q, want %q", change, name, got, why)
		}
	}
	for i := range 210 {
		put(dir, fmt.Sprint("n", i), "x")
	}
	testenv.Commit(t, dir, "many")
	upstream := worktree(t, dir, "upstream")
	put(upstream, "pulled", "x")
	testenv.Commit(t, upstream, "one more")

	age()
	testenv.Git(t, dir, "pull", "--quiet", ".", "upstream")
	want("a pull", "pulled", "x")

	age()
	testenv.Git(t, dir, "switch", "--quiet", "--detach", "HEAD~")
	want("a switch", "pulled", "")

	age()
	file, _ := segment("n1", "x")
	check(t, os.Remove(pathOf(dir, file)))
	put(dir, "n1", "y")
	want("replacing a file with one of its size", "n1", "y")

	file, content := segment("slow", "x")
	testenv.Write(t, dir, file.Path(), content[:50])
	age()
	want("half a write", "slow", "")
	testenv.Write(t, dir, file.Path(), content) // in place, so the folder's time stays
	want("the other half", "slow", "x")

	age()
	save(t, dir, decision("own", "x"))
	check(t, drift(t.Context(), dir))

	age()
	file, _ = segment("n2", "x")
	testenv.Write(t, dir, file.Path(), "edited in place")
	if codes := harms(t, dir); !slices.Equal(codes, []string{"damaged_file"}) {
		t.Errorf("verify finds %v", codes)
	}
	check(t, drift(t.Context(), dir))
}

func TestDamagedIndexIsRebuilt(t *testing.T) {
	dir := usedRepo(t)
	path := filepath.Join(dir, ".git", "annals", index.File)
	for name, spoil := range map[string]func([]byte) error{
		"deleted":   func([]byte) error { return os.Remove(path) },
		"emptied":   func([]byte) error { return os.Truncate(path, 0) },
		"truncated": func(data []byte) error { return os.Truncate(path, int64(len(data)/2)) },
		"garbage":   func([]byte) error { return os.WriteFile(path, []byte(strings.Repeat("garbage ", 999)), 0o600) },
		"garbage after its first page": func(data []byte) error {
			return os.WriteFile(path, append(data[:4096], strings.Repeat("?", len(data)-4096)...), 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, spoil(must(os.ReadFile(path))))
			wantPlace(t, dir, item.Unsaved, "noted")
			check(t, drift(t.Context(), dir))
		})
	}
}

func TestNewWorktreeStartsFromASiblingsIndex(t *testing.T) {
	dir := usedRepo(t)
	// Only a copy can hold bytes that lie beyond the database's last page.
	const mark = "sibling's mark"
	path := filepath.Join(dir, ".git", "annals", index.File)
	check(t, os.WriteFile(path, append(must(os.ReadFile(path)), mark...), 0o600))
	other := worktree(t, dir, "other")
	copied := false
	fault.Inject = func(string) error { // the last step is the first update of the index
		copied = holding(t, mark, filepath.Join(dir, ".git", "worktrees")) != nil
		return nil
	}
	history(t, other, "old")
	if fault.Inject = nil; !copied {
		t.Error("the index was built from nothing")
	}
	wantPlace(t, other, item.Saved, "old")
	wantPlace(t, other, item.Unmerged, "recent", "noted")
	check(t, drift(t.Context(), other))
}
