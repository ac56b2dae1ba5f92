package exchange

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"annals/internal/problem"

	"time"

	"golang.org/x/text/encoding/htmlindex"
)

type fields = map[string]string

func in2024(month time.Month, day int) time.Time {
	return time.Date(2024, month, day, 0, 0, 0, 0, time.UTC)
}

// sound returns a check that a read went well, which gives its rows without
// their places.
func sound(t *testing.T) func(Batch, error) []Row {
	return func(b Batch, err error) []Row {
		t.Helper()
		if err != nil || b.Faults != nil {
			t.Fatalf("error %v, faults %+v", err, b.Faults)
		}
		return unplaced(b.Rows)
	}
}

func unplaced(rows []Row) []Row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].File, rows[i].Line = "", 0
	}
	return rows
}

func wantRows(t *testing.T, got []Row, want ...Row) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestEverySpellingGivesTheSameRow(t *testing.T) {
	const row = `{"type":"failure","title":"Café","fields":{"root_cause":"a, b\nc"},"paths":["x y.go","{a,b}/*"]}`
	const header, record = "type,title,root_cause,paths\n", "failure,Café,\"a, b\nc\",\"x y.go, {a,b}/*\"\n"
	for name, text := range map[string]string{
		"JSON Lines":   "\n" + row + "\r\n\n",
		"list":         "[\n" + row + "\n]",
		"pretty":       strings.NewReplacer(`{"`, "{\n  \"", `,"`, ",\n  \"").Replace(row),
		"listed items": `{"items":[{"status":"open","fingerprint":"f",` + row[1:] + `],"total":1}`,
		"shown item":   `{"status":"open","place":"saved","history":[],` + row[1:],
		"flat":         `{"Type":" Failure","TITLE":"Caf\u00e9","rootCause":"a, b\nc","fix":null,"path":"x y.go; {a,b}/*"}`,
		"CSV":          header + record,
		"fenced CSV":   "```csv\n" + header + record + "```\n",
		"fenced JSON":  "```\r\n" + row + "\r\n```",
		"CRLF":         strings.ReplaceAll(header+record, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(header+record, "\n", "\r"),
		"Windows-1252": header + strings.ReplaceAll(record, "é", "\xe9"),
		"title rows":   "[Draft] \"Failures,,\n\n" + header + ",,,\n" + record + "\n" + header,
		"semicolons":   "sep=;\nTYPE; Title ;Root Cause;Path;fix;\nFailure ; Café; \"a, b\nc\" ;x y.go,{a,b}/*;\n",
		"tabs":         "title\ttype\tfields.root-cause\tfix\tpaths\nCafé\tfailure\t\"a, b\nc\"\t\tx y.go;{a,b}/*",
	} {
		t.Run(name, func(t *testing.T) {
			wantRows(t, sound(t)(read([]byte(text), "")),
				Row{Type: "failure", Title: "Café", Fields: fields{"root_cause": "a, b\nc"}, Paths: []string{"x y.go", "{a,b}/*"}})
		})
	}
}

func TestNothingIsLost(t *testing.T) {
	wantRows(t, sound(t)(read([]byte(`{"type":"requirement","status":"missing","links":"see wiki","fields":
		{"n":1.50,"ok":true,"tags":["a",2],"prose":["a, b","c"],"more":{"k": [1]},"none":null}}`), "")),
		Row{Type: "requirement", Fields: fields{
			"status": "missing", "links": "see wiki", "n": "1.50", "ok": "true",
			"tags": "a, 2", "prose": "a, b; c", "more": `{"k":[1]}`,
		}})
	wantRows(t, sound(t)(read([]byte("type,title,Occurrences,flaky,paths\na,b,3,often,[slug]/page.tsx"), "")),
		Row{Type: "a", Title: "b", Fields: fields{"occurrences": "3", "flaky": "often"}, Paths: []string{"[slug]/page.tsx"}})
}

func TestEveryBadRowIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		rows   []int    // their lines
		faults []string // "line: part of the message"
	}{
		"JSON Lines": {
			text: `{"type":"a","paths":[
{"type":"a"}
42

{"type":"a","type":"b"}
{"fix":"x","fields":{"Fix":"y"},"paths":{}}
{"links":[{"type":"related"}]}
{"occurrences":[{"date":"soon"}]}
{"distilled":{"as":"maybe"}}
{"type":"a"}`,
			rows: []int{2, 10},
			faults: []string{
				"1: not valid JSON", "3: not a JSON object", "5: type is given twice", "6: fix is given twice",
				"6: paths has the wrong shape", "7: links has", `8: "soon" is not a date`, "9: distilled has",
			},
		},
		"list":            {text: "[\n{},\n\n7,\n{}]", rows: []int{2, 5}, faults: []string{"4: not a JSON object"}},
		"broken document": {text: "[\n{},\n{\"a\" 1},\n{}]", faults: []string{"3: not valid JSON"}},
		"CSV": {
			text: "type,title,created_at,\r\na,\"two\r\nlines\",,\r\na,b\r\na,b,,,\r\na,\"open,,\r\na,\"b\",01/02/2024,\r\na,b,,c\r\na,b,\r\n",
			rows: []int{2, 9},
			faults: []string{
				"4: 2 cells", "5: 5 cells", "6: not closed",
				`7: "01/02/2024" is ambiguous: write 2024-02-01 or 2024-01-02`, "8: column 4: a value stands under no name",
			},
		},
		"day number":      {text: "```\ntype,title,created_at\na,b,45293\n```", faults: []string{"3: spreadsheet's day number"}},
		"repeated column": {text: "x\ntype,title,Fix,fix\na,b,c,d", rows: []int{3}, faults: []string{"2: columns 3 and 4 are both fix"}},
		"Akinator":        {text: "---\nkind: failure\noccurrences:\n  - today (ci)\n  - 2024-01-02 (ci\n---\n", faults: []string{"4: not a date", "5: cannot be read"}},
		"AKMS":            {text: "{\"lessons\":[\n{},\n{\"id\":\"L1\",\"date_found\":\"?\"}]}", faults: []string{"2: not an AKMS lesson", "3: date_found"}},
		"newer AKMS":      {text: `{"schema_version":3,"lessons":[]}`, faults: []string{"1: schema_version 3"}},
	} {
		t.Run(name, func(t *testing.T) {
			b, err := read([]byte(c.text), "")
			if err != nil || len(b.Faults) != len(c.faults) {
				t.Fatalf("error %v, faults %+v, want %q", err, b.Faults, c.faults)
			}
			for i, want := range c.faults {
				line, message, _ := strings.Cut(want, ": ")
				if got := b.Faults[i]; fmt.Sprint(got.Line) != line || !strings.Contains(got.Message, message) {
					t.Errorf("got fault %+v, want %s", got, want)
				}
			}
			if !slices.EqualFunc(b.Rows, c.rows, func(r Row, line int) bool { return r.Line == line }) {
				t.Errorf("got rows %+v, want them on lines %v", b.Rows, c.rows)
			}
		})
	}
}

func TestDates(t *testing.T) {
	for want, spellings := range map[time.Time][]string{
		in2024(3, 14): {"2024-03-14", "2024/3/14", "20240314", "14/03/2024", "3/14/2024", "14-Mar-24", "March 14, 2024", "2024年3月14日", "1710374400"},
		in2024(2, 1):  {"01.02.2024", "1 feb 2024"},
		in2024(2, 2):  {"02/02/2024"},
		in2024(8, 14).Add(13 * time.Hour): {
			"2024-08-14T15:00:00+02:00", "2024-08-14T13:00", "2024-08-14 15:00:00.000 +0200", "8/14/2024 1:00 pm", "Wed, 14 Aug 2024 13:00:00 GMT",
		},
		{}: {"01/02/2024", "1/2/24", "45293", "2024-02-30", "2024-03-14 13:00 IST", "9999-12-31T23:00:00-05:00"},
	} {
		for _, text := range spellings {
			if got, err := parseTime("date", text); !got.Equal(want) || (err != nil) != want.IsZero() {
				t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
			}
		}
	}
}

func TestUnknownFormat(t *testing.T) {
	_, detecting := read([]byte("name,age\nAda,36\n"), "")
	_, reading := read(nil, "xml")
	_, parsing := ParseFormat("xml")
	for _, err := range []error{detecting, reading, parsing} {
		if !errors.Is(err, ErrUnknownFormat) {
			t.Errorf("got %v, want ErrUnknownFormat", err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	row := Row{Type: "failure", Title: "the export served stale data", Paths: []string{"services/exports"}, Fields: fields{
		"symptom": strings.Repeat("rows from before the migration, ", 4), "trigger": "a restart",
		"root_cause": strings.Repeat("the image cached the schema; ", 4), "fix": "rebuild it",
	}}
	for _, f := range []Format{JSONL, CSV} {
		data := export(b, f, slices.Repeat([]Row{row}, 100_000))
		b.Run(string(f), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := read(data, f); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func read(data []byte, f Format) (Batch, error) { return Reader{Format: f}.Read(data) }

func TestAnEncodingThatCannotBeToldIsNamedOrRefused(t *testing.T) {
	file := func(encoding, title string) []byte {
		enc, _ := htmlindex.Get(encoding)
		data, _ := enc.NewEncoder().Bytes([]byte("type,title\ndecision," + title + "\n"))
		return data
	}
	for encoding, title := range map[string]string{"windows-1251": "Деньги храним в копейках", "shift_jis": "返金は整数で計算する", "gbk": "退款按整数计算"} {
		if _, err := (Reader{}).Read(file(encoding, title)); err == nil || !strings.Contains(problem.From(err).Hint, "--encoding") {
			t.Errorf("%s without its name: %v", encoding, err)
		}
		if b, err := (Reader{Encoding: encoding}).Read(file(encoding, title)); err != nil || b.Rows[0].Title != title || b.Guess != "" {
			t.Errorf("%s: %+v, %v", encoding, b, err)
		}
	}
	for _, title := range []string{"Größe", "«\u00a0Été\u00a0»… “açúcar” – 5 €", "þýða"} {
		if b, err := (Reader{}).Read(file("windows-1252", title)); err != nil || b.Rows[0].Title != title || b.Guess == "" {
			t.Errorf("%s: %+v, %v", title, b, err)
		}
	}
}

func TestNoCellPassesForAFormula(t *testing.T) {
	for _, text := range []string{"=1+1", " =1+1", "\n@SUM(A1)", "＝1+1", "\t1", "'=1"} {
		if cell := strings.TrimPrefix(encodeCell(text), `"`); cell[0] != '\'' || unguard("'"+text) != text {
			t.Errorf("%q is written as %q", text, cell)
		}
	}
}
