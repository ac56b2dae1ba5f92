package majordomus

import (
	"strings"
	"testing"

	"annals/internal/store/event"
)

// FuzzRead checks that any text gives either faults that name its lines, or entries that can be stored.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"ts":"2020-01-01T10:00:00Z","event":"task.started","task_id":"t-1","scope":"lib docs","owner":" "}`,
		`{"ts":"2020-01-01T10:01:00Z","event":"task.refused","task_id":"t-1","refused":["majordomus.scope-integrity",""]}` + "\r\n\r\n",
		`{"ts":"2020-01-01T10:02:00+02:00","event":"task.finished","task_id":"t-1","outcome":"partial","contract":{"note_integrity":"pass"}}`,
		`{"ts":"9999-12-31T23:59:59-10:00","event":"task.started","task_id":"t-1"}`,
		`{"ts":"2020-01-01T10:00:00Z","event":"task.finished","task_id":7,"contract":[]}`,
		`{"event":"plan_start"}` + "\nnull\n{",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Recognise(text)
		var r Result
		entries := r.read(text)
		for _, fault := range r.Faults {
			if fault.Line < 1 || fault.Line > strings.Count(text, "\n")+1 {
				t.Fatalf("there is no line %d", fault.Line)
			}
		}
		if len(r.Faults) > 0 {
			return
		}
		for _, e := range entries {
			added := e.added(e.Task)
			if err := added.Check(); err != nil {
				t.Errorf("%s: %v", e.text, err)
			}
			if _, err := event.Marshal([]any{added, e.body()}); err != nil {
				t.Errorf("%s: %v", e.text, err)
			}
		}
	})
}
