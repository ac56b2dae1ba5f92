package rejected

import (
	"fmt"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/testrun"
	"annals/internal/text"
)

// cause is why lines were taken out.
type cause struct {
	at     int
	reason string
}

// causeBetween looks back from a removal to the writing for a test that was still failing, or else for words against it.
func causeBetween(steps []session.Step, wrote, removed int) (c cause, found bool) {
	const near = 8 // steps between words and the removal that they explain
	var said string
	tested := false
	for at := removed - 1; at > wrote; at-- {
		step := steps[at]
		switch step.Kind {
		case session.Think, session.Say, session.Prompt:
			if said == "" && removed-at <= near {
				if admitsTypo(step.Text) {
					return cause{}, false
				}
				said = objection(step.Text)
				if said != "" {
					c, found = cause{at, said}, true
				}
			}
			tested = tested || step.Kind == session.Prompt && !found // new work has begun since any failure
		case session.Edit:
			tested = tested || code.IsTest(step.Path) // the test may have been at fault
		case session.Test:
			failing := slices.DeleteFunc(trail.Failing(step), func(t trail.Test) bool {
				return lastRunFailed(steps[:wrote], t) && lastRunFailed(steps[removed:], t) // it fails with these lines and without
			})
			if len(failing) > 0 && !tested {
				class := classOf(step, failing[0])
				return cause{at, strings.TrimSpace(said + " " + failure(step, failing, class))}, !isCompileError(class)
			}
			tested = true
		default:
		}
	}
	return c, found
}

// lastRunFailed reports whether a test failed in the last run among steps.
func lastRunFailed(steps []session.Step, t trail.Test) bool {
	for _, step := range slices.Backward(steps) {
		if step.Kind == session.Test {
			return slices.ContainsFunc(trail.Failing(step), func(other trail.Test) bool { return other.Name == t.Name && other.Module == t.Module })
		}
	}
	return false
}

// classOf returns the error with which a test failed, or "".
func classOf(step session.Step, t trail.Test) string {
	all := testrun.Parse(step.Output, testrun.Options{}, true).Failures
	for _, f := range all {
		if len(all) == 1 || f.Operation == t.Name {
			return f.Class
		}
	}
	return ""
}

// isCompileError reports whether an error is what a compiler would have caught, in a language that has one.
func isCompileError(class string) bool {
	kind, _, _ := strings.Cut(class, ":")
	return slices.Contains([]string{"SyntaxError", "IndentationError", "TabError", "NameError", "ReferenceError"}, kind)
}

func failure(step session.Step, failing []trail.Test, class string) string {
	what := failing[0].Name + " failed"
	if len(failing) > 1 {
		what = fmt.Sprintf("%s and %s failed", failing[0].Name, text.Plural(len(failing)-1, "other test"))
	}
	if class != "" {
		what += ": " + text.Line(class, 200)
	}
	return fmt.Sprintf("At step %d, %s", step.Number, what)
}
