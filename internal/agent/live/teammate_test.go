package live

import (
	"regexp"
	"strings"
	"testing"

	"annals/internal/agent"
)

// complaints matches how clients report a hook or an MCP server that did not work.
var complaints = regexp.MustCompile(`(?i)"outcome":"error"|"annals","status":"failed"|annals: (command )?not found|hook.{0,40}(failed|error)|mcp.{0,40}(failed|issue)`)

// TestTeammateWithoutAnnals has someone who lacks the program work in a wired repository.
func TestTeammateWithoutAnnals(t *testing.T) {
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		s.path = s.path[1:]
		if found, _, err := s.run(nil, "", "sh", "-c", "command -v annals"); err == nil {
			t.Skip("annals is installed at", found)
		}
		p := s.play(c, prompt, repair)

		if complaint := complaints.FindString(p.output); complaint != "" {
			t.Errorf("the client complains: %s", complaint)
		}
		if last := p.requests[len(p.requests)-1]; strings.Contains(last, "annals: command not found") {
			t.Error("the model is told that annals is missing")
		}
		if c.name == agent.Claude && !strings.Contains(p.output, `"name":"annals","status":"connected"`) {
			t.Error("the MCP server is not connected")
		}
		if out, _, err := s.run(nil, "", "sh", "-c", testCommand); err != nil {
			t.Errorf("the edit was not made:\n%s", out)
		}
	})
}
