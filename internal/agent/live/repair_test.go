package live

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/testenv"
)

// repairSteps is what the story of the repair leaves in a session.
var repairSteps = []string{
	"prompt", "think", "read " + sourceFile, "test passed=false", "edit " + sourceFile, "test passed=true", "say",
}

// ourTools matches every client's name for one of our MCP tools, and Codex's for the group that it loads on demand.
var ourTools = regexp.MustCompile(`annals[-_]+recall|mcp__annals`)

func TestRepair(t *testing.T) {
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		p := s.play(c, prompt, repair)

		wantTold(t, p.requests)
		takesProjectServers := c.name != agent.Cline
		if takesProjectServers && !slices.ContainsFunc(p.requests, ourTools.MatchString) {
			t.Error("the model was never offered the MCP tools")
		}
		s.wantSteps("from hooks", c.name, repairSteps)
		s.annals("", "session", "import")
		s.wantSteps("after an import", c.name, repairSteps)
		if got := testenv.Git(t, s.repo, "status", "--porcelain"); got != "M "+sourceFile {
			t.Errorf("git status shows more than the edit:\n%s", got)
		}

		// Without what the hooks recorded, the transcript alone must tell the story.
		if err := os.RemoveAll(filepath.Join(s.repo, ".git", "annals")); err != nil {
			t.Fatal(err)
		}
		s.annals("", "session", "import")
		s.wantSteps("from the transcript", c.name, repairSteps)
	})
}

// wantTold checks that each fact reached the model when it was due, and at no other time but
// in the brief. contexts[n] is all that the model had been told after n moves of the repair.
func wantTold(t *testing.T, contexts []string) {
	t.Helper()
	if !strings.Contains(contexts[0], openQuestion) {
		t.Error("the model was not briefed")
	}
	for fact, due := range map[string]int{openQuestion: 0, fileRecord: 1, knownFix: 2} {
		for n := 1; n < len(contexts); n++ {
			if told := strings.Count(contexts[n], fact) > strings.Count(contexts[n-1], fact); told != (n == due) {
				t.Errorf("%q: told=%t after %d moves, but it is due after %d", fact, told, n, due)
			}
		}
	}
}

// TestSettingsOfTwoAgents has Copilot CLI run each hook twice: from its own settings and from Claude Code's.
func TestSettingsOfTwoAgents(t *testing.T) {
	s := newProject(t, agent.Claude, agent.Copilot)
	wantTold(t, s.play(copilot, prompt, repair).requests)
	s.wantSteps("from hooks", agent.Copilot, repairSteps)
}

func TestBriefReturnsAfterCompaction(t *testing.T) {
	s := newProject(t, agent.Claude)
	s.play(claude, prompt, repair)
	s.play(claude, "/compact", []move{{say: "<summary>The discount was mended.</summary>"}}, "--continue")
	request := s.play(claude, "Anything else?", []move{{say: "No."}}, "--continue").requests[0]
	if strings.Contains(request, "TAP version") {
		t.Fatal("the conversation was not compacted")
	}
	if n := strings.Count(request, openQuestion); n != 1 {
		t.Errorf("the model has the brief %d times", n)
	}
}

// TestCursor replays payloads, since Cursor cannot be pointed at another model.
func TestCursor(t *testing.T) {
	s := newProject(t, agent.Cursor)
	runs, err := os.ReadFile("../payload/testdata/cursor.hooks")
	if err != nil {
		t.Fatal(err)
	}
	var told string
	var contexts []string
	for run := range strings.Lines(strings.ReplaceAll(string(runs), "/home/dev/shop", s.repo)) {
		words := strings.SplitN(run, " ", 3)
		switch event := agent.EventKind(words[1]); {
		case event == agent.EventPreTool, event == agent.EventSay:
			contexts = append(contexts, told)
		case strings.Contains(run, `"tool_name":"Write"`):
			testenv.Write(t, s.repo, sourceFile, strings.Replace(source, buggyLine, fixedLine, 1))
		}
		told += s.annals(words[2], "hook", words[0], words[1])
	}
	wantTold(t, contexts)
	s.wantSteps("from hooks", agent.Cursor, repairSteps)
}
