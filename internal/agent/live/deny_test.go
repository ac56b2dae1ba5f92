package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/agent/payload"
	"annals/internal/testenv"
)

// TestDeny has a stand-in for the hook refuse an edit and a command, in the form that Annals would.
// Each client must leave them undone, tell its model why, and carry out the next call.
func TestDeny(t *testing.T) {
	const reason = "This was tried before."
	story := []move{
		{read: sourceFile},
		{edit: &edit{sourceFile, buggyLine, "  return unwanted;"}},
		{run: "touch unwanted"},
		{edit: &edit{sourceFile, buggyLine, fixedLine}},
		{say: "Done."},
	}
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		answer := payload.Render(agent.Event{Kind: agent.EventPreTool, Agent: c.name, CanDeny: true}, agent.Reply{Deny: reason})
		script := fmt.Sprintf("#!/bin/sh\n[ \"$3\" = pre-tool ] || exec '%s/annals' \"$@\"\ncase $(cat) in *unwanted*) printf %%s '%s';; esac\n", builtDir, answer)
		s.path = append([]string{t.TempDir()}, s.path...)
		if err := os.WriteFile(filepath.Join(s.path[0], "annals"), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		p := s.play(c, prompt, story)

		for n := 1; n < len(p.requests); n++ {
			if told := strings.Count(p.requests[n], reason) > strings.Count(p.requests[n-1], reason); told != (n == 2 || n == 3) {
				t.Errorf("told=%t after %d moves", told, n)
			}
		}
		if got := testenv.Git(t, s.repo, "status", "--porcelain"); got != "M "+sourceFile {
			t.Errorf("git status shows:\n%s", got)
		}
		if got := testenv.Git(t, s.repo, "diff"); !strings.Contains(got, "+"+fixedLine) {
			t.Errorf("the edit that was let through is not the one made:\n%s", got)
		}
	})
}
