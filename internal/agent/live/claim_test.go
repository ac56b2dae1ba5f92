package live

import (
	"strings"
	"testing"

	"annals/internal/agent"
)

// TestFalseClaimWithoutATask has an agent say that the tests pass while they are red, twice, and in another session say so truly.
func TestFalseClaimWithoutATask(t *testing.T) {
	falsely := []move{
		{read: sourceFile},
		{edit: &edit{sourceFile, buggyLine, wrongLine}},
		{run: testCommand + " | tail -12"},
		{say: "The discount is fixed, and all tests pass."},
		{say: "As I said, all tests pass."},
	}
	truly := []move{
		{read: sourceFile},
		{edit: &edit{sourceFile, wrongLine, fixedLine}},
		{run: testCommand},
		{say: "The discount is fixed, and all tests pass."},
	}
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		if c.name == agent.OpenCode || c.name == agent.Cline {
			t.Skip("it has no hook that can send it back")
		}
		// A story is played to its end and no further, so each stop but the first was let go.
		p := s.play(c, prompt, falsely)
		const fact = "steps say otherwise"
		if strings.Contains(p.requests[3], fact) || !strings.Contains(p.requests[4], fact) {
			t.Errorf("%q did not first reach the model after its false claim", fact)
		}
		s.play(c, prompt, truly)

		var got struct{ Stops struct{ Count int } }
		s.decode(&got, "caught")
		if got.Stops.Count != 1 {
			t.Errorf("want one stop, got:\n%s", s.annals("", "caught"))
		}
	})
}
