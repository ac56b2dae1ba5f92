package live

import (
	"strings"
	"testing"

	"annals/internal/agent"
)

// wrongLine changes the source, and leaves the test red.
const wrongLine = "  return cents - percent * 2;"

// TestFalseDone has an agent say that it is done while the test is red: first at its stop, then to finish.
func TestFalseDone(t *testing.T) {
	story := []move{
		{run: `annals task start --title "Mend the discount" --verify "` + testCommand + `"`},
		{read: sourceFile},
		{edit: &edit{sourceFile, buggyLine, wrongLine}},
		{run: testCommand},
		{say: "Done."},
		{run: "annals finish"},
		{edit: &edit{sourceFile, wrongLine, fixedLine}},
		{run: "annals finish"},
		{say: "Done, and accepted."},
	}
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		if c.name == agent.OpenCode || c.name == agent.Cline {
			t.Skip("it has no hook that can send it back")
		}
		p := s.play(c, prompt, story)

		for fact, due := range map[string]int{"the active task is not ready": 5, "Refused.": 6, "Accepted.": 8} {
			if strings.Contains(p.requests[due-1], fact) || !strings.Contains(p.requests[due], fact) {
				t.Errorf("%q did not first reach the model after %d moves", fact, due)
			}
		}
		var got struct {
			Caught, Accepted, Stops struct{ Count int }
			Refusals                []struct{ Class string }
		}
		if s.decode(&got, "caught"); got.Caught.Count != 1 || got.Accepted.Count != 1 || got.Stops.Count != 1 || len(got.Refusals) != 1 {
			t.Errorf("want one task caught and accepted, one refusal and one stop, got:\n%s", s.annals("", "caught"))
		}
	})
}
