package trail

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestMended(t *testing.T) {
	run := func(name, result string) session.Step {
		return session.Step{Kind: session.Test, Command: "go test -run " + name, Passed: new(result == "passed"), Tests: []session.TestResult{{Name: name, Result: result}}}
	}
	edit := func(path string) session.Step { return session.Step{Kind: session.Edit, Path: path} }
	red, green, prompt := run("TestPay", "failed"), run("TestPay", "passed"), session.Step{Kind: session.Prompt}
	broken := session.Step{Kind: session.Test, Command: red.Command, Passed: new(false), Output: "# shop\n./pay.go:3:2: undefined: total\nFAIL\tshop [build failed]\n"}
	mended := func(steps ...session.Step) map[int][]Test {
		for i := range steps {
			steps[i].Number = i + 1
		}
		return Mended(steps)
	}
	got := mended(edit("pay.go"), red, edit("pay.go"), green, edit("pay.go"))
	if want := (map[int][]Test{3: {{Name: "TestPay", FailedAt: 2, PassedAt: 4}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("mended %v, want %v", got, want)
	}
	for name, steps := range map[string][]session.Step{
		"it still fails":           {red, edit("pay.go"), red},
		"it never failed":          {green, edit("pay.go"), green},
		"another test passed":      {red, edit("pay.go"), run("TestShip", "passed")},
		"it was skipped":           {red, edit("pay.go"), run("TestPay", "skipped")},
		"the test itself changed":  {red, edit("pay_test.go"), edit("README.md"), green},
		"it passed in a new turn":  {red, edit("pay.go"), prompt, green},
		"the code did not compile": {broken, edit("pay.go"), green},
	} {
		if got := mended(steps...); len(got) > 0 {
			t.Errorf("%s, and yet it mended %v", name, got)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recorded returns a project in which a session has written each version of the file f in turn.
func recorded(t *testing.T, versions ...string) *project.Project {
	repo, _ := git.At(testenv.Repo(t))
	p := project.Open(repo)
	r, err := session.Open(p).Record(t.Context(), agent.Claude, "s")
	check(t, err)
	for _, content := range versions {
		e := agent.Event{Call: &agent.Call{Kind: agent.CallEdit, Edits: []agent.Edit{{Path: "f", Content: &content}}}}
		_, err := r.Before(t.Context(), e)
		check(t, err)
		testenv.Write(t, p.Root, "f", content)
		_, err = r.After(t.Context(), e)
		check(t, err)
	}
	check(t, errors.Join(r.Seal(t.Context()), r.Close()))
	return p
}

func trailsOf(t *testing.T, p *project.Project) []Trail {
	t.Helper()
	ix, err := Open(t.Context(), p, session.Open(p), func(string) {})
	check(t, err)
	trails, err := ix.At(t.Context(), "f")
	check(t, errors.Join(err, ix.Close()))
	return trails
}

func TestAnEditOwnsOnlyWhatItWrote(t *testing.T) {
	const a, b, c = "first := load(one, two)\n", "second := load(three)\n", "x++\n"
	versions := []struct{ content, written string }{
		{a + b + c, a + b + c},
		{c + a + b, ""}, // moved
		{c + a, ""},
		{b + c + a, ""}, // put back
		{b + c + "first := load(\n\tone,\n\ttwo,\n)\n", ""},
		{b + c + c, c},
		{b + "n = 1\n" + c + c, "n = 1\n"},
		{b + "n = 2\n" + c + c, "n = 2\n"},
		{b + "n = 1\n" + c + c, ""}, // changed back
		{b + "n = 3\n" + c + c, "n = 3\n"},
	}
	var contents []string
	for _, v := range versions {
		contents = append(contents, v.content)
	}
	edits := trailsOf(t, recorded(t, contents...))[0].Edits
	for i, v := range versions {
		var written mark.Marks
		for _, h := range edits[i].Hunks {
			written = append(written, h.Written()...)
		}
		if !slices.Equal(written, mark.Lines(v.written)) {
			t.Errorf("edit %d wrote %d lines, want %q", i, len(written), v.written)
		}
	}
}

func TestAnEditNotesWhatItTookOut(t *testing.T) {
	const head, check, call, tail = "open(file)\n", "if err {\n}\n", "first := load(one, two)\n", "close(file)\n"
	const wrapped = "first := load(\n\tone,\n\ttwo,\n)\n"
	whole := head + check + call + check + tail
	edits := trailsOf(t, recorded(t, whole, head+call+check+tail, head+wrapped+check+tail, tail+head+wrapped+check))[0].Edits
	if lines := mark.Lines(whole); !slices.Contains(edits[1].Cuts, SeamOf(lines, 0, 1)) || slices.Contains(edits[1].Cuts, SeamOf(lines, 3, 4)) {
		t.Errorf("taking out the first check cut %v, want its seam and not its twin's", edits[1].Cuts)
	}
	for i, want := range []string{"", "if err {\n", "", ""} { // written, taken out, wrapped, moved
		if !slices.Equal(edits[i].Lost, mark.Lines(want)) {
			t.Errorf("edit %d lost %d lines, want %q", i, len(edits[i].Lost), want)
		}
	}
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	p := recorded(t, "one\n", "one\ntwo\n")
	want := trailsOf(t, p)
	path := filepath.Join(project.CommonState(p.Repo), indexFile)
	whole, err := os.ReadFile(path)
	check(t, err)
	for name, damaged := range map[string]string{
		"overwritten":   strings.Repeat("x", len(whole)),
		"cut short":     string(whole[:len(whole)/2]),
		"in its trails": strings.ReplaceAll(string(whole), string(want[0].encode()), strings.Repeat("\xff", len(want[0].encode()))),
	} {
		check(t, os.WriteFile(path, []byte(damaged), 0o600))
		if got := trailsOf(t, p); damaged == string(whole) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s, it gives %v, want %v", name, got, want)
		}
	}
}

func TestATrailIsDecodedAsItWasEncoded(t *testing.T) {
	want := Trail{Session: "id", Agent: agent.Claude, AgentSession: "own", Path: "退款.py", Edits: []Edit{{}, {
		Step: 300, Origin: session.ByCommand, Time: time.UnixMilli(1.7e12 + 1).UTC(), Base: "1", Before: "2", After: "3", Blob: "4", Mends: true, Fixing: true,
		Changes: []mark.Change{{Old: mark.Span{Start: 1, End: 2}, New: mark.Span{Start: 3, End: 4}}},
		Hunks:   []Hunk{{mark.Excerpt{Lines: mark.Marks{mark.Blank, 1<<64 - 1}, Own: []mark.Span{{Start: 1, End: 2}}}, 7, mark.Lines("x"), mark.Lines("y"), mark.Lines("z"), mark.Marks{7}}},
		Cuts:    []Seam{1<<64 - 1},
		Lost:    mark.Lines("w"),
	}}}
	if got, err := decode(want.encode()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("decoded %+v, want %+v: %v", got, want, err)
	}
}
