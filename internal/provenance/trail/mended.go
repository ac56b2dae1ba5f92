package trail

import (
	"slices"

	"annals/internal/code"
	"annals/internal/provenance/session"
	"annals/internal/testrun"
	"annals/internal/text"
)

// Test is a test that failed at one step of a session and passed at a later one.
type Test struct {
	Module string `json:"module,omitempty"`
	// Name is the whole command where its output names no test.
	Name     string `json:"name"`
	FailedAt int    `json:"failed_at"`
	PassedAt int    `json:"passed_at"`
}

// red is a test that is failing, and the edits made since in the present turn.
type red struct {
	Test
	command string
	edits   []int
	// altered holds the test files that differ from when it failed, with their blobs then.
	altered map[string]string
	// silenced says that it passed with only those changed. It is red again once they are put back.
	silenced bool
}

func (r *red) noteTestChange(step session.Step) {
	switch then, known := r.altered[step.Path]; {
	case !known:
		r.altered[step.Path] = step.Before
	case then == step.After:
		delete(r.altered, step.Path)
	}
}

// Mended returns, by step, the tests that an edit was written to turn green: they
// failed before it, and passed after it and before the next prompt.
func Mended(steps []session.Step) map[int][]Test {
	const most = 20 // tests to an edit
	mended := map[int][]Test{}
	var reds []*red
	for _, step := range steps {
		switch {
		case step.Kind == session.Prompt:
			for _, r := range reds {
				r.edits = nil
			}
		case (step.Kind == session.Edit || step.Origin != "") && code.IsTest(step.Path):
			for _, r := range reds {
				r.noteTestChange(step)
			}
		case step.Kind == session.Edit && !code.IsProse(step.Path):
			for _, r := range reds {
				r.edits = append(r.edits, step.Number)
			}
		case step.Kind == session.Test:
			reds = slices.DeleteFunc(reds, func(r *red) bool {
				if !r.passesIn(step) {
					return false
				}
				if len(r.altered) > 0 && (r.silenced || len(r.edits) == 0) {
					r.silenced, r.edits = true, nil
					return false
				}
				r.PassedAt = step.Number
				for _, edit := range r.edits {
					if len(mended[edit]) < most {
						mended[edit] = append(mended[edit], r.Test)
					}
				}
				return true
			})
			for _, t := range Failing(step) {
				same := func(r *red) bool { return r.Module == t.Module && r.Name == t.Name }
				reds = slices.DeleteFunc(reds, func(r *red) bool { return r.silenced && same(r) })
				if len(reds) < 10*most && !slices.ContainsFunc(reds, same) {
					reds = append(reds, &red{Test: t, command: step.Command, altered: map[string]string{}})
				}
			}
		}
	}
	return mended
}

// Failing returns the tests that failed at a step. Code that did not compile or lint fails none.
func Failing(step session.Step) (tests []Test) {
	if step.Passed == nil || *step.Passed {
		return nil
	}
	for _, t := range step.Tests {
		if t.Result == string(testrun.Failed) && t.Name != "" {
			tests = append(tests, Test{Module: t.Module, Name: t.Name, FailedAt: step.Number})
		}
	}
	if len(tests) > 0 {
		return tests
	}
	for _, f := range testrun.Parse(step.Output, testrun.Options{}, true).Failures {
		if f.Kind == testrun.KindBuild || f.Kind == testrun.KindLint {
			return nil
		}
	}
	return []Test{{Name: text.Line(step.Command, 100), FailedAt: step.Number}}
}

func (r *red) passesIn(step session.Step) bool {
	sameOrWider := step.Command == r.command || !testrun.Selects(step.Command)
	modulePassed, namesPasses := false, false
	for _, t := range step.Tests {
		switch {
		case t.Name == r.Name && (t.Module == r.Module || t.Module == ""):
			return t.Result == string(testrun.Passed)
		case t.Name == "" && t.Module == r.Module:
			modulePassed = true
		}
		namesPasses = namesPasses || t.Result == string(testrun.Passed)
	}
	passed := step.Passed != nil && *step.Passed
	if modulePassed && sameOrWider {
		return true
	}
	mustHaveRunIt := step.Command == r.command || (sameOrWider && !namesPasses)
	return passed && mustHaveRunIt
}
