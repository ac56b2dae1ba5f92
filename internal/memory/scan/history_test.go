package scan

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// commitAt commits a change to one file, some days into 2024.
func commitAt(t *testing.T, dir string, days int, file, message string) {
	t.Helper()
	old, _ := os.ReadFile(dir + "/" + file)
	testenv.Write(t, dir, file, string(old)+"line\n")
	testenv.Git(t, dir, "add", "--all")
	testenv.Git(t, dir, "commit", "--quiet", "--message", message, "--date", time.Date(2024, 1, 1+days, 0, 0, 0, 0, time.UTC).Format(time.RFC3339))
}

// update brings h up to date through JSON, and requires it to say what a first reading would.
func update(t *testing.T, h *History, dir string) (read int) {
	t.Helper()
	repo, _ := git.At(dir)
	var fresh, kept History
	stored, err := json.Marshal(h)
	if err == nil {
		err = json.Unmarshal(stored, &kept)
	}
	if err == nil {
		read, _, err = kept.Update(t.Context(), repo, strings.Clone)
	}
	if err == nil {
		_, _, err = fresh.Update(t.Context(), repo, strings.Clone)
	}
	if err != nil {
		t.Fatal(err)
	}
	if *h = kept; !reflect.DeepEqual(h.Signals(), fresh.Signals()) || h.Len() != fresh.Len() {
		t.Fatalf("kept history gives\n%+v\nand a fresh one\n%+v", h.Signals(), fresh.Signals())
	}
	return read
}

func TestUpdateReadsOnlyWhatIsNew(t *testing.T) {
	dir := testenv.Repo(t)
	var h History
	step := func(what string, wantRead, wantSignals int) {
		t.Helper()
		if read := update(t, &h, dir); read != wantRead || len(h.Signals()) != wantSignals {
			t.Fatalf("%s: read %d commits and found %d signals, want %d and %d", what, read, len(h.Signals()), wantRead, wantSignals)
		}
	}
	step("empty", 0, 0)
	commitAt(t, dir, 0, "a.go", "Add totals")
	commitAt(t, dir, 1, "b, 100%1;.go", "Fix totals; a|b, 5%3")
	step("first", 2, 1)
	step("again", 0, 1)
	commitAt(t, dir, 2, "c.go", "Fix tax")
	step("one more", 1, 2)
	testenv.Git(t, dir, "commit", "--quiet", "--amend", "--message", "Add tax")
	step("reworded", 1, 1)
	testenv.Git(t, dir, "reset", "--quiet", "--hard", "HEAD~")
	testenv.Git(t, dir, "reflog", "expire", "--expire=now", "--all")
	testenv.Git(t, dir, "update-ref", "-d", "ORIG_HEAD")
	testenv.Git(t, dir, "prune")
	step("the old tip pruned", 2, 1)
	testenv.Git(t, dir, "switch", "--quiet", "--orphan", "blank")
	step("unborn branch", 0, 0)
}

func TestShallowCloneIsReadAgainWhenDeepened(t *testing.T) {
	origin, dir := testenv.Repo(t), testenv.Dir(t)
	commitAt(t, origin, 0, "a.go", "Fix totals")
	commitAt(t, origin, 1, "b.go", "Fix tax")
	testenv.Git(t, dir, "clone", "--quiet", "--depth", "1", "file://"+origin, ".")
	var h History
	if update(t, &h, dir); len(h.Signals()) != 1 || len(h.Signals()[0].Paths) != 0 {
		t.Fatalf("the boundary's paths cannot be known, but the signals are %+v", h.Signals())
	}
	testenv.Git(t, dir, "fetch", "--quiet", "--unshallow")
	if update(t, &h, dir); len(h.Signals()) != 2 || !slices.Equal(h.Signals()[0].Paths, []string{"b.go"}) {
		t.Fatalf("after deepening, the signals are %+v", h.Signals())
	}
}

func TestChurn(t *testing.T) {
	for _, c := range []struct {
		name, file, subject string
		commits, pause      int
		want                int
	}{
		{"daily changes are one spell", "a.go", "Tweak", 7, 1, 1},
		{"weekly fixes are one spell", "a.go", "Fix totals", 4, 7, 1},
		{"daily fixes are one spell", "a.go", "Fix totals", 6, 1, 1},
		{"too few", "a.go", "Tweak", 4, 1, 0},
		{"weekly changes", "a.go", "Tweak", 5, 7, 0},
		{"a document", "NEWS.md", "Tweak", 5, 1, 0},
		{"a manifest", "go.sum", "Bump", 5, 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := testenv.Repo(t)
			var h History
			for n := range c.commits {
				commitAt(t, dir, n*c.pause, c.file, fmt.Sprint(c.subject, " ", n))
				update(t, &h, dir)
			}
			if got := slices.DeleteFunc(h.Signals(), func(s Signal) bool { return s.Kind != Churn }); len(got) != c.want {
				t.Errorf("churn = %+v, want %d", got, c.want)
			}
		})
	}
}
