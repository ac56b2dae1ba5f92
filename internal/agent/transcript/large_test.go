package transcript_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"annals/internal/agent/transcript"
)

// claudeCall returns the lines of a call and its result. The input and content are JSON.
func claudeCall(id, tool, input, content string) string {
	return `{"type":"assistant","sessionId":"s","uuid":"a` + id + `","message":{"content":[{"type":"tool_use","id":"` + id + `","name":"` + tool + `","input":` + input + "}]}}\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","content":` + content + `,"is_error":true,"tool_use_id":"` + id + `"}]}}` + "\n"
}

func TestHugeLines(t *testing.T) {
	fill := func(unit string, mb int) string { return strings.Repeat(unit, mb<<20/len(unit)) }
	const run = `{"command":"make"}`
	s := sourceOf(t, claudeCall("1", "Bash", run, `"Exit code 2\nfirst`+fill(`é\\\"\u00e9\n`, 50)+`last"`)+
		claudeCall("2", "Bash", run, `[`+fill(`{"text":"`+strings.Repeat("x", 1000)+`"},`, 20)+`{"text":"y"}]`)+
		"]["+fill("garbage,", 20)+"\n"+
		claudeCall("3", "Write", `{"file_path":"big","content":"`+fill("x", 5)+`"}`, `"no"`)+
		`{"type":"user","uuid":"p","message":{"content":"`+fill("é", 5)+`"}}`+"\n")

	var entries []transcript.Entry
	_, _, err := s.Read(t.Context(), 0, 0, func(e transcript.Entry) error {
		var m runtime.MemStats
		runtime.GC()
		if runtime.ReadMemStats(&m); m.HeapAlloc > 45<<20 {
			t.Errorf("%d MB are in use at %s", m.HeapAlloc>>20, e.ID)
		}
		entries = append(entries, e)
		return nil
	})
	if err != nil || len(entries) != 4 {
		t.Fatalf("got %d entries, %v", len(entries), err)
	}
	if r := entries[0].Call.Result; *r.Exit != 2 || len(r.Output) > 1<<20 || !utf8.ValidString(r.Output) ||
		!strings.HasPrefix(r.Output, "first") || !strings.HasSuffix(r.Output, "last") {
		t.Errorf("a long output became %d bytes: %.40q", len(r.Output), r.Output)
	}
	if r := entries[1].Call.Result; r == nil || !r.Failed {
		t.Error("a long list lost its result")
	}
	if edit := entries[2].Call.Edits[0]; edit.Path != "big" || edit.Content != nil {
		t.Error("content that was cut is given as a file's")
	}
	if n := len(entries[3].Text); n != 64<<10 {
		t.Errorf("a long prompt became %d bytes", n)
	}
}

func TestACallWithoutResultHoldsBackOnlySoMuch(t *testing.T) {
	unanswered, _, _ := strings.Cut(claudeCall("0", "Bash", `{"command":"serve"}`, `""`), "\n")
	s := sourceOf(t, unanswered+"\n"+manyCalls(20<<20))
	if _, next, done := read(t, s, 0, 1); done || next == 0 {
		t.Errorf("stopped at %d, done %t", next, done)
	}
}

// manyCalls returns a transcript of about the given size.
func manyCalls(size int) string {
	output := `"` + strings.Repeat(`    price_test.go:12: got \"1990\", want \"1800\"\n`, 60) + `"`
	var b strings.Builder
	for i := 1; b.Len() < size; i++ {
		b.WriteString(claudeCall(fmt.Sprint(i), "Bash", `{"command":"go test ./..."}`, output))
	}
	return b.String()
}

func BenchmarkRead(b *testing.B) {
	s := sourceOf(b, manyCalls(30<<20))
	b.SetBytes(s.Size)
	for b.Loop() {
		if _, _, err := s.Read(b.Context(), 0, 0, func(transcript.Entry) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
