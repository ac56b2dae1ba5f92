package exchange

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func export(t testing.TB, f Format, rows []Row) []byte {
	t.Helper()
	var names []string
	for _, r := range rows {
		names = append(names, slices.Sorted(maps.Keys(r.Fields))...)
	}
	var out bytes.Buffer
	w, err := NewWriter(&out, f, names)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range rows {
		if err := w.Write(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func wantRoundTrip(t *testing.T, rows []Row) {
	t.Helper()
	for _, f := range []Format{JSONL, CSV} {
		wantRows(t, sound(t)(read(export(t, f, rows), "")), rows...)
	}
}

func TestExportedText(t *testing.T) {
	rows := []Row{{Type: "decision", Title: "=1+1 <b>", Fields: fields{"output": "'-x", "why": "'tis"}}}
	for f, want := range map[Format]string{
		JSONL: `{"type":"decision","title":"=1+1 <b>","fields":{"output":"'-x","why":"'tis"},"paths":[]}` + "\n",
		CSV: "id,type,title,fields.output,why,paths,created_at,aliases,links,output,signatures,discriminator,occurrences,flaky,distilled\n" +
			",decision,'=1+1 <b>,''-x,'tis,,,,,,,,,,\n",
	} {
		if got := string(export(t, f, rows)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", f, got, want)
		}
	}
}

func TestWriterRefusesWhatItWouldLose(t *testing.T) {
	if _, err := NewWriter(io.Discard, AKMS, nil); err == nil {
		t.Error("a format that is only read was accepted")
	}
	w, err := NewWriter(io.Discard, CSV, []string{"why"})
	if err != nil || w.Write(Row{Fields: fields{"fix": "x"}}) == nil {
		t.Errorf("a field with no column was accepted (%v)", err)
	}
}

func TestExportThenImportGivesTheSameRows(t *testing.T) {
	piece := rapid.SampledFrom(append(strings.Split("aé🙂 ,;|\t\n\r\"'=+-@{}[]\\\u00a0", ""), "\r\n", `["`, "null"))
	text := rapid.Map(rapid.SliceOfN(piece, 1, 6), func(p []string) string { return strings.Join(p, "") })
	name := rapid.SampledFrom([]string{"why", "root_cause", "title", "path", "output", "fields", "status", "items", "_x", "原因"})
	rows := listOf(rapid.Custom(func(t *rapid.T) Row {
		s := func() string { return text.Draw(t, "text") }
		r := Row{
			ID: s(), Type: "failure", Title: strings.TrimSpace(s()), Output: s(),
			Fields:        rapid.MapOfN(name, text, 1, 4).Draw(t, "fields"),
			Paths:         listOf(text).Draw(t, "paths"),
			Aliases:       listOf(text).Draw(t, "aliases"),
			Discriminator: listOf(text).Draw(t, "discriminator"),
		}
		if r.Flaky = rapid.Bool().Draw(t, "whole"); r.Flaky {
			r.CreatedAt = time.Unix(0, rapid.Int64().Draw(t, "time")).UTC()
			r.Links = []Link{{s(), s()}}
			r.Signatures = []Signature{{1, s(), s(), s(), s()}}
			r.Occurrences = []Occurrence{{"2024-01-02", s(), s(), s(), s()}}
			r.Distilled = &Distilled{"rule", s(), s()}
		}
		return r
	}))
	for seed := range 500 {
		if wantRoundTrip(t, rows.Example(seed)); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

// listOf makes short lists, with nil for the empty one.
func listOf[T any](element *rapid.Generator[T]) *rapid.Generator[[]T] {
	return rapid.OneOf(rapid.SliceOfN(element, 1, 3), rapid.Just[[]T](nil))
}

// FuzzRead checks that no input breaks a reader, and that whatever is read from
// our own formats survives an export.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"type":"a","title":"b","fields":{"c":[1,{}]},"occurrences":[{"date":"2 Jan 2024"}]}` + "\n{",
		"sep=;\ntype;title;paths;links\na;\"b\r\n\";'=x,y;[]\n", akinatorFailure, akmsLesson,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range []Format{"", JSONL, CSV, Akinator, AKMS} {
			b, _ := read(data, format)
			for _, fault := range b.Faults {
				if fault.Line < 1 || fault.Line > len(data)+1 {
					t.Errorf("%s: fault on no line: %+v", format, fault)
				}
			}
			if format == JSONL || format == CSV {
				wantRows(t, sound(t)(read(export(t, JSONL, b.Rows), JSONL)), unplaced(b.Rows)...)
			}
		}
	})
}
