package overview

import (
	"slices"
	"testing"

	"annals/internal/provenance/session"
)

func TestOutcome(t *testing.T) {
	edit := func(path string, origin session.Origin) session.Step {
		return session.Step{Kind: session.Edit, Path: path, Change: session.Change{Origin: origin}}
	}
	code, prose, persons := edit("a.go", session.ByAgent), edit("a.md", session.ByAgent), edit("a.go", session.ByOutside)
	pass, fail := session.Step{Kind: session.Test, Passed: new(true)}, session.Step{Kind: session.Test, Passed: new(false)}
	for i, c := range []struct {
		steps []session.Step
		want  string
	}{
		{[]session.Step{persons, fail}, NoEdits},
		{[]session.Step{code, fail, code, pass, prose}, Passed},
		{[]session.Step{code, pass, fail}, Failed},
		{[]session.Step{code, pass, code}, Untested},
	} {
		if got := Of(session.Session{Steps: c.steps}).Outcome; got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestMadeCommits(t *testing.T) {
	got := madeCommits("[INFO] a\n[main 1a2b3c4] Fix\n[main (root-commit) 5d6e7f8a] First\nx [main 9999999] no\n")
	if !slices.Equal(got, []string{"1a2b3c4", "5d6e7f8a"}) {
		t.Errorf("got %q", got)
	}
}
