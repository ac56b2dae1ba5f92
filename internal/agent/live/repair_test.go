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

// recallTool matches every client's name for one of our MCP tools.
var recallTool = regexp.MustCompile(`"name":"[a-z_]*annals[-_]+recall"`)

func TestRepair(t *testing.T) {
	forEachClient(t, func(t *testing.T, s *stage, c client) {
		p := s.play(c, prompt, repair)

		wantTold(t, p.requests)
		if !slices.ContainsFunc(p.requests, recallTool.MatchString) {
			t.Error("the model was never offered the MCP tools")
		}
		s.wantSteps("from hooks", c.name, repairSteps)
		s.annals("", "session", "import")
		s.wantSteps("after an import", c.name, repairSteps)
		if got := testenv.Git(t, s.repo, "status", "--porcelain"); got != "M "+sourceFile {
			t.Errorf("git status shows more than the edit:\n%s", got)
		}

		// A clone has no session, so here the transcript alone must tell the story.
		if err := os.RemoveAll(filepath.Join(s.repo, ".git", "annals")); err != nil {
			t.Fatal(err)
		}
		s.annals("", "session", "import")
		s.wantSteps("from the transcript", c.name, repairSteps)
	})
}

// wantTold checks that each fact reached the model once, when it was due. contexts[n] is all
// that the model had been told after n moves of the repair.
func wantTold(t *testing.T, contexts []string) {
	t.Helper()
	for fact, due := range map[string]int{openQuestion: 0, fileRecord: 1, knownFix: 2} {
		before := 0
		for n, context := range contexts {
			count := strings.Count(context, fact)
			// The brief may hold any of them.
			if told := count > before; told != (n == due) && (n > 0 || due == 0) {
				t.Errorf("%q: told=%t after %d moves, but it is due after %d", fact, told, n, due)
			}
			before = count
		}
	}
}

// TestCursor replays payloads, since Cursor cannot be pointed at another model.
func TestCursor(t *testing.T) {
	s := newStage(t)
	s.writeProject()
	s.remember(agent.Cursor)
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
