package transcript_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fixture(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

// sourceOf writes a transcript to a scratch file and opens it.
func sourceOf(tb testing.TB, content string) transcript.Source {
	dir := tb.TempDir()
	testenv.Write(tb, dir, "transcript", content)
	return must(transcript.Open(tb.Context(), filepath.Join(dir, "transcript")))[0]
}

func read(tb testing.TB, s transcript.Source, from, limit int64) (entries []transcript.Entry, next int64, done bool) {
	tb.Helper()
	next, done, err := s.Read(tb.Context(), from, limit, func(e transcript.Entry) error {
		entries = append(entries, e)
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return entries, next, done
}

func TestDecodeAgreesWithRead(t *testing.T) {
	for _, name := range []string{"claude.jsonl", "codex.jsonl", "copilot.jsonl", "cursor.jsonl", "gemini.jsonl", "gemini-legacy.json", "opencode.json", "qwen.jsonl", "pi.jsonl"} {
		file := sourceOf(t, fixture(name))
		want, _, _ := read(t, file, 0, 0)
		s, got, err := transcript.Decode(t.Context(), []byte(fixture(name)))
		if err != nil || s.Agent != file.Agent || !slices.EqualFunc(got, want, func(a, b transcript.Entry) bool { return show(a) == show(b) }) {
			t.Errorf("%s: %d entries of %s and error %v, want %d of %s", name, len(got), s.Agent, err, len(want), file.Agent)
		}
	}
	if _, _, err := transcript.Decode(t.Context(), []byte("{}\n")); !errors.Is(err, transcript.ErrNotTranscript) {
		t.Errorf("got %v for what is no transcript", err)
	}
}

// show writes an entry on one line.
func show(e transcript.Entry) string {
	line := fmt.Sprintf("%s %s", e.ID, e.Kind)
	if e.Subagent != "" {
		line += " by " + e.Subagent
	}
	c := e.Call
	if c == nil {
		return fmt.Sprintf("%s %q", line, e.Text)
	}
	line += fmt.Sprintf(" %s %s %q in %q %v", c.Tool, c.Kind, c.Command+c.Input, c.Dir, c.Reads)
	for _, edit := range c.Edits {
		line += fmt.Sprintf(" edit(%s to %q, delete %t, %s, %#v, was %s)", edit.Path, edit.MoveTo, edit.Delete, optional(edit.Content), edit.Replacements, optional(edit.Before))
	}
	if r := c.Result; r != nil {
		line += fmt.Sprintf(" => %q exit %s failed %t unfinished %t", r.Output, optional(r.Exit), r.Failed, r.Unfinished)
	}
	return strings.NewReplacer("[]agent.Replacement", "", "agent.Replacement", "").Replace(line)
}

func optional[T any](p *T) string {
	if p == nil {
		return "none"
	}
	return fmt.Sprintf("%#v", *p)
}

func showAll(entries []transcript.Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, show(e))
	}
	return lines
}

// The fixtures named after an agent alone, and those with subagents, were
// recorded from the real clients and then shortened. The others are written by hand, as are Cursor's and VS Code's.
func TestFixtures(t *testing.T) {
	var got bytes.Buffer
	sources := must(transcript.Open(t.Context(), "testdata"))
	slices.SortFunc(sources, func(a, b transcript.Source) int { return strings.Compare(a.Path, b.Path) })
	for _, s := range sources {
		fmt.Fprintf(&got, "# %s: %s session %q subagent %q in %s at %q on %q, %s\n",
			filepath.ToSlash(s.Path), s.Agent, s.Session, s.Subagent, s.Dir, s.Commit, s.Branch, s.Started.Format(time.DateTime))
		entries, _, _ := read(t, s, 0, 0)
		fmt.Fprintf(&got, "%s\n\n", strings.Join(showAll(entries), "\n"))
	}
	if *update {
		testenv.Write(t, "testdata", "entries.golden", got.String())
	}
	if got.String() != fixture("entries.golden") {
		t.Errorf("entries differ from the golden file; see how with -update and git diff")
	}
}

func TestPublicTranscripts(t *testing.T) {
	type counts struct{ prompts, calls, edits, failed int }
	dir := testenv.SharedData(t, "transcripts")
	for name, want := range map[string]counts{
		"claude-code/entire-2.0.76-fail-fix.jsonl":  {1, 5, 2, 1},
		"claude-code/entire-2.1.7-compaction.jsonl": {3, 31, 5, 1},
		"claude-code/git-ai-1.0.111.jsonl":          {1, 13, 3, 0},
		"codex/git-sync-0.125.jsonl":                {3, 20, 4, 0},
		"codex/entire-graph-0.136.jsonl":            {2, 34, 4, 1},
		"gemini/entire-legacy.json":                 {1, 9, 1, 0},
		"gemini/irrlicht-shell-failure.jsonl":       {1, 2, 0, 1},
		"cursor/entire-tool-use.jsonl":              {1, 7, 2, 0},
		"cursor/git-ai-simple.jsonl":                {1, 10, 1, 0},
		"copilot-cli/entire-1.0.20.jsonl":           {1, 3, 1, 0},
		"copilot-cli/irrlicht-shell-failure.jsonl":  {1, 2, 0, 1},
		"opencode/entire-1.2.27.json":               {2, 21, 4, 0},
	} {
		s := must(transcript.Open(t.Context(), filepath.Join(dir, name)))[0]
		if !strings.HasPrefix(name, string(s.Agent)) || s.Session == "" {
			t.Errorf("%s: described as %+v", name, s)
		}
		var got counts
		entries, _, _ := read(t, s, 0, 0)
		for _, e := range entries {
			if e.Kind == agent.EventPrompt {
				got.prompts++
			}
			if e.Call == nil {
				continue
			}
			switch got.calls++; {
			case e.Call.Kind == agent.CallEdit:
				got.edits++
			case e.Call.Kind == agent.CallCommand && e.Call.Result != nil && e.Call.Result.Failed:
				got.failed++
			case e.Call.Kind == agent.CallUnknown:
				t.Errorf("%s: %s is not known", name, e.Call.Tool)
			}
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

// offsets returns every offset into a small file, and for a larger one those around its line ends.
func offsets(content string) (all []int) {
	for i := range len(content) + 1 {
		if len(content) < 2500 || strings.Contains(content[max(i-2, 0):min(i+2, len(content))], "\n") {
			all = append(all, i)
		}
	}
	return all
}

func TestResumingMissesNothing(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.jsonl")) {
		content := fixture(filepath.Base(path))
		s := sourceOf(t, content)
		whole, _, _ := read(t, s, 0, 0)
		want := showAll(whole)

		var inSteps []transcript.Entry
		for from, done := int64(0), false; !done; {
			var entries []transcript.Entry
			entries, from, done = read(t, s, from, 1)
			inSteps = append(inSteps, entries...)
		}
		if got := showAll(merge(inSteps)); !slices.Equal(got, want) {
			t.Errorf("%s in small steps:\n%s", path, strings.Join(got, "\n"))
		}

		file := must(os.OpenFile(s.Path, os.O_WRONLY, 0))
		t.Cleanup(func() { file.Close() })
		for _, cut := range offsets(content) {
			if err := file.Truncate(int64(cut)); err != nil {
				t.Fatal(err)
			}
			early, next, _ := read(t, s, 0, 0)
			must(file.WriteAt([]byte(content[cut:]), int64(cut)))
			late, _, _ := read(t, s, next, 0)
			if got := showAll(merge(append(early, late...))); !slices.Equal(got, want) {
				t.Fatalf("%s, first read when it had %d bytes:\n%s", path, cut, strings.Join(got, "\n"))
			}
		}
	}
}

// merge keeps the first entry of each ID, unless that is a call whose end was still to come.
func merge(entries []transcript.Entry) (merged []transcript.Entry) {
	for _, e := range entries {
		i := slices.IndexFunc(merged, func(m transcript.Entry) bool { return m.ID == e.ID })
		if i < 0 {
			merged = append(merged, e)
		} else if c := merged[i].Call; c != nil && (c.Result == nil || c.Result.Unfinished) {
			merged[i] = e
		}
	}
	return merged
}

func TestOffsetsThatAreNoLineStart(t *testing.T) {
	s := sourceOf(t, fixture("cursor.jsonl"))
	whole, _, _ := read(t, s, 0, 0)
	for from, want := range map[int64][]transcript.Entry{5: whole[1:], s.Size: nil, s.Size + 1: whole} {
		if got, _, _ := read(t, s, from, 0); !slices.Equal(showAll(got), showAll(want)) {
			t.Errorf("from %d: got %q", from, showAll(got))
		}
	}
}

func TestByteOrderMarkAndCRLF(t *testing.T) {
	for _, name := range []string{"claude.jsonl", "gemini-legacy.json"} {
		want, _, _ := read(t, sourceOf(t, fixture(name)), 0, 0)
		got, _, _ := read(t, sourceOf(t, "\uFEFF"+strings.ReplaceAll(fixture(name), "\n", "\r\n")), 0, 0)
		if !slices.Equal(showAll(got), showAll(want)) {
			t.Errorf("%s: got %q", name, showAll(got))
		}
	}
}

func TestErrorsEndAReading(t *testing.T) {
	s := sourceOf(t, fixture("claude.jsonl"))
	full := errors.New("disk full")
	if next, done, err := s.Read(t.Context(), 0, 0, func(transcript.Entry) error { return full }); next != 0 || done || !errors.Is(err, full) {
		t.Errorf("got %d, %t, %v", next, done, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := s.Read(ctx, 0, 0, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fixture("cline/c1.messages.json"), int64(0))
	for _, path := range must(filepath.Glob("testdata/*.json*")) {
		f.Add(fixture(filepath.Base(path)), int64(0))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string, from int64) {
		testenv.Write(t, dir, "transcript", content)
		for _, s := range must(transcript.Open(t.Context(), dir)) {
			entries, next, done := read(t, s, from, 0)
			if !done || next < 0 || next > s.Size {
				t.Errorf("next is %d of %d, done %t", next, s.Size, done)
			}
			seen := map[string]bool{}
			for _, e := range entries {
				if seen[e.ID] || len(strings.Fields(e.ID)) != 1 || (e.Call == nil) == (e.Text == "") {
					t.Errorf("bad entry %s", show(e))
				}
				seen[e.ID] = true
			}
		}
	})
}
