package exchange

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const akinatorFailure = `---
kind: failure
id: stale-cache
title: cache: stale after deploy
occurrences:
  - 2024-03-05 (ci) - again (twice)
  - 2024-03-01 (Ada (on call), by chat)
sources:
  - ci
---

# cache: stale after deploy

**Seen 2 time(s):** 2024-03-05 (ci)

## Symptom

~~~md
## Not A Section
~~~

## Root Cause

_not recorded_

## Module

web/cache.go

## Operation

_not recorded_
`

const akmsLesson = `{"id":"L7","date_found":"2024-03-01","date_fixed":"",
"location":{"module":"web.cache","file":"web/a.py and web/b.py"},"found_by":{"type":"review","trigger":"a deploy"},
"symptom":"Pages are\nstale.","fix":"Purge.","references":{"commit":"","pr":12},"related":["L2"]}`

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestAkinatorIsFoundFromAnyLevel(t *testing.T) {
	root := writeTree(t, map[string]string{
		".ai/ledger/failure/stale-cache.md": strings.ReplaceAll(akinatorFailure, "\n", "\r\n"),
		".ai/ledger/failure/README.md":      "# Failures",
		"docs/guide.md":                     "# Guide",
	})
	for _, path := range []string{".", ".ai", ".ai/ledger", ".ai/ledger/failure", ".ai/ledger/failure/stale-cache.md"} {
		wantRows(t, sound(t)((Reader{}).ReadPath(filepath.Join(root, path))), Row{
			ID: "stale-cache", Type: "failure", Title: "cache: stale after deploy", CreatedAt: in2024(3, 1),
			Fields: fields{"symptom": "~~~md\n## Not A Section\n~~~", "root_cause": unknown, "module": "web/cache.go"},
			Paths:  []string{"web/cache.go"},
			Occurrences: []Occurrence{
				{Date: "2024-03-05", Source: "ci", Note: "again (twice)"},
				{Date: "2024-03-01", Source: "Ada (on call), by chat"},
			},
		})
	}
}

func TestDistilDecisionSettlesItsFailure(t *testing.T) {
	for _, rest := range []string{"title: a rule broke -> skill\n---\n", "title: settled\n---\n## What\nIt becomes: **skill**."} {
		r := sound(t)(read([]byte("---\nkind: decision\nid: distil-x\n"+rest), ""))[0]
		if r.Settles == nil || *r.Settles != (Settles{"x", "skill"}) || r.Links[0] != (Link{"settles", "x"}) {
			t.Errorf("%q: got %+v", rest, r)
		}
	}
}

func TestAKMSVersionsGiveTheSameRow(t *testing.T) {
	root := writeTree(t, map[string]string{
		"v1/lessons.json":           `{"schema_version":1,"lessons":[` + akmsLesson + `]}`,
		"v2/lessons/_registry.json": `{"schema_version":2}`,
		"v2/lessons/L7.json":        akmsLesson,
	})
	for _, path := range []string{"v1", "v1/lessons.json", "v2", "v2/lessons", "v2/lessons/L7.json"} {
		wantRows(t, sound(t)((Reader{}).ReadPath(filepath.Join(root, path))), Row{
			ID: "L7", Type: "failure", Title: "Pages are stale.", CreatedAt: in2024(3, 1),
			Fields: fields{
				"symptom": "Pages are\nstale.", "trigger": "a deploy", "root_cause": unknown, "fix": "Purge.",
				"module": "web.cache", "found_by": "review", "references": "pr: 12",
			},
			Paths:       []string{"web/a.py", "web/b.py"},
			Links:       []Link{{"related", "L2"}},
			Occurrences: []Occurrence{{Date: "2024-03-01", Source: "review"}},
		})
	}
}

func TestHeadlineIsBounded(t *testing.T) {
	if got := headline(strings.Repeat("café ", 100)); utf8.RuneCountInString(got) > maxTitleRunes || !strings.HasSuffix(got, "café…") {
		t.Errorf("got %q", got)
	}
}

func TestFolderNamesFilesAndFollowsNoLink(t *testing.T) {
	outside := writeTree(t, map[string]string{"a.md": akinatorFailure})
	root := writeTree(t, map[string]string{"failure/bad.md": "# Notes", "failure/good.md": akinatorFailure})
	if err := errors.Join(
		os.Symlink(outside, filepath.Join(root, "drift")),
		os.Symlink(filepath.Join(outside, "a.md"), filepath.Join(root, "failure", "link.md")),
	); err != nil {
		t.Skip(err)
	}
	b, err := (Reader{}).ReadPath(root)
	if err != nil || len(b.Rows) != 1 || b.Rows[0].File != "failure/good.md" || len(b.Faults) != 1 || b.Faults[0].File != "failure/bad.md" {
		t.Errorf("got %+v, %v", b, err)
	}
}

func TestReadPathErrors(t *testing.T) {
	root := writeTree(t, map[string]string{"big/a.md": akinatorFailure, "other/a.md": "# Notes"})
	if err := os.Truncate(filepath.Join(root, "big", "a.md"), MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{"big": ErrTooLarge, "big/a.md": ErrTooLarge, "other": ErrUnknownFormat, "gone": os.ErrNotExist} {
		if _, err := (Reader{}).ReadPath(filepath.Join(root, path)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestRealLedgers(t *testing.T) {
	const samples = "../../../../shared/data/imports/"
	if _, err := os.Stat(samples); err != nil {
		t.Skip("no samples beside the checkout")
	}
	lessons := sound(t)((Reader{}).ReadPath(samples + "akms/v1"))
	wantRows(t, sound(t)((Reader{}).ReadPath(samples+"akms/v2")), lessons...)

	records := sound(t)((Reader{}).ReadPath(samples + "akinator"))
	settled := 0
	for i, r := range records {
		if r.Settles != nil {
			settled++
			records[i].Settles = nil // It is not exported.
		}
	}
	if len(lessons) != 6 || len(records) != 12 || settled != 2 {
		t.Errorf("got %d lessons, %d records and %d settled, want 6, 12 and 2", len(lessons), len(records), settled)
	}
	all := slices.Concat(records, lessons)
	for _, r := range all {
		for _, name := range requiredFields(r.Type) {
			if r.Fields[name] == "" || r.Fields[name] == unknown {
				t.Errorf("%s has no %s", r.ID, name)
			}
		}
	}
	wantRoundTrip(t, all)
}
