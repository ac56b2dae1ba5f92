package ledger

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

var march = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newLedger(t *testing.T) *Ledger {
	return Open(&project.Project{Repo: git.Repo{Root: testenv.Dir(t)}})
}

func events(tb testing.TB, n int, text string) []event.Event {
	all := make([]event.Event, n)
	for i := range all {
		var err error
		all[i], err = event.Seal(event.Head{Op: "a.b", Item: "0123456789abcdef", Time: march, Key: fmt.Sprint(i)}, []byte(`"`+text+`"`))
		check(tb, err)
	}
	return all
}

func gzipped(content string) string {
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	_, _ = zw.Write([]byte(content)) // a buffer takes anything
	zw.Close()
	return packed.String()
}

func readAll(t *testing.T, l *Ledger) (all []event.Event, damage []Damage) {
	t.Helper()
	damage, err := l.ReadAll(func(_ Name, e event.Event) error {
		all = append(all, e)
		return nil
	})
	check(t, err)
	return all, damage
}

func TestSegmentsAndPacksRoundTrip(t *testing.T) {
	l, want := newLedger(t), events(t, 5, "text")
	segments, err := l.Append(march, want[:2])
	check(t, err)
	_, err = l.Pack("2026-04", march, want[2:])
	check(t, err)
	if got, damage := readAll(t, l); !reflect.DeepEqual(got, want) || damage != nil {
		t.Errorf("read %d events, damage %v", len(got), damage)
	}
	if name, ok := ParseName(segments[0].Path()); !ok || name != segments[0] || name.Folder() != "2026-03" {
		t.Errorf("named %s", segments[0])
	}
}

func TestAppendSplitsAtTheSizeLimit(t *testing.T) {
	l := newLedger(t)
	names, err := l.Append(march, events(t, 11, strings.Repeat("x", 1_000_000)))
	check(t, err)
	for _, name := range names {
		if info, err := l.Stat(string(name)); err != nil || info.Size() >= MaxSegmentBytes {
			t.Errorf("%s is too large or missing: %v", name, err)
		}
	}
	if got, damage := readAll(t, l); len(names) != 2 || len(got) != 11 || damage != nil {
		t.Errorf("%d events in %d files, damage %v", len(got), len(names), damage)
	}
}

func TestDamageIsNamedAndTheRestLoads(t *testing.T) {
	two := events(t, 2, "text")
	a, b := string(two[0].Line)+"\n", string(two[1].Line)+"\n"
	packed := gzipped(a + b)
	for name, c := range map[string]struct {
		suffix, content string
		sound           int
		damage          string
	}{
		"CRLF":             {"", strings.ReplaceAll(a+b, "\n", "\r\n"), 2, ""},
		"BOM, blank lines": {"", "\uFEFF" + a + "\n" + strings.TrimSpace(b), 2, ""},
		"empty":            {"", "", 0, "truncated: 0 of its 2"},
		"cut at a line":    {"", a, 1, "truncated: 1 of its 2"},
		"cut in a line":    {"", a + b[:40], 1, ":2: not a whole event"},
		"edited":           {"", strings.Replace(a, "text", "test", 1) + b, 1, ":1: edited"},
		"conflict":         {"", "<<<<<<< HEAD\n" + a + "=======\n" + b + ">>>>>>> side\n", 2, ":1: a merge conflict marker"},
		"not gzip":         {".gz", a + b, 0, "unreadable pack"},
		"cut pack":         {".gz", packed[:len(packed)-4], 2, "unreadable pack"},
		"endless pack":     {".gz", strings.Repeat(gzipped(strings.Repeat(" ", 1_000_000)+"\n"), 65), 0, "larger than the limit"},
	} {
		l := newLedger(t)
		testenv.Write(t, l.dir, "2026-03/x-2.jsonl"+c.suffix, c.content)
		got, damage := readAll(t, l)
		if len(got) != c.sound || (damage == nil) != (c.damage == "") || !strings.Contains(fmt.Sprint(damage), c.damage) {
			t.Errorf("%s: %d events, damage %v", name, len(got), damage)
		}
	}
}

func TestSymlinksAreNeitherReadNorDeletedThrough(t *testing.T) {
	l := newLedger(t)
	target := filepath.Join(l.project.Root, "main.go")
	check(t, os.WriteFile(target, events(t, 1, "text")[0].Line, 0o644))
	check(t, os.MkdirAll(filepath.Join(l.dir, "2026-03"), 0o755))
	for _, name := range []string{"x-1.jsonl", ".annals-1.tmp"} {
		if err := os.Symlink(target, filepath.Join(l.dir, "2026-03", name)); err != nil {
			t.Skip(err)
		}
	}
	if got, damage := readAll(t, l); got != nil || !strings.Contains(fmt.Sprint(damage), "not a regular file") {
		t.Errorf("%d events, damage %v", len(got), damage)
	}
	check(t, l.Sweep())
	if _, err := l.Stat("2026-03/.annals-1.tmp"); err == nil {
		t.Error("the link is still there")
	}
	_, err := os.Stat(target)
	check(t, err)
}

func TestTwoCheckoutsMakeTheSameReplacement(t *testing.T) {
	const old = "2026-03/x-2.jsonl"
	made := map[string]bool{}
	for range 2 {
		l, two := newLedger(t), events(t, 2, "text")
		check(t, l.Put(old, two))
		name, err := l.Replace(old, []event.Event{two[0].WithoutBody(), two[1]})
		check(t, err)
		data, err := l.Bytes(name)
		check(t, err)
		made[string(name)+string(data)] = true
		if got, damage := readAll(t, l); len(got) != 2 || got[0].Body != nil || damage != nil {
			t.Errorf("%d events, damage %v", len(got), damage)
		}
	}
	if len(made) != 1 {
		t.Error("their names or bytes differ")
	}
}

func TestAnEventIsReadAfterAnyAmountOfDamage(t *testing.T) {
	data, sound := strings.Repeat("x\n{\""+strings.Repeat("x", 60)+"\n", 500)+string(events(t, 1, "text")[0].WithoutBody().Line), 0
	damage, err := Decode("m/x-1.jsonl", []byte(data), func(event.Event) error { sound++; return nil })
	if err != nil || sound != 1 || len(damage) != 101 || damage[100].Message != "900 more lines are damaged" {
		t.Errorf("%d events and %d faults, error %v", sound, len(damage), err)
	}
}

func FuzzDecode(f *testing.F) {
	line := string(events(f, 1, "text")[0].Line)
	for _, seed := range []string{"", line + "\r\n", line[:30], gzipped(line), gzipped(line)[:20]} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []Name{"m/x-1.jsonl", "m/x-1.jsonl.gz"} {
			sound := 0
			damage, err := Decode(name, data, func(e event.Event) error {
				sound++
				_, err := event.Parse(e.Line)
				return err
			})
			if err != nil || sound == 0 && damage == nil {
				t.Fatalf("%s: %d events and no damage, error %v", name, sound, err)
			}
		}
	})
}
