package live

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/testenv"
)

// forEachAgent runs a subtest for one client of each agent.
func forEachAgent(t *testing.T, test func(*testing.T, client)) {
	for _, c := range clients {
		if c.mode == "" {
			t.Run(string(c.name), func(t *testing.T) { test(t, c) })
		}
	}
}

// TestGlobal has each client, wired only in its user's settings, work in a repository that never saw init.
func TestGlobal(t *testing.T) {
	forEachAgent(t, func(t *testing.T, c client) {
		s := newProject(t)
		p := s.play(c, prompt, repair)

		wantTold(t, p.requests)
		if !slices.ContainsFunc(p.requests, ourTools.MatchString) {
			t.Error("the model was never offered the MCP tools")
		}
		s.wantSteps("from hooks", c.name, repairSteps)
		if got := testenv.Git(t, s.repo, "status", "--porcelain", "--ignored"); got != "M "+sourceFile {
			t.Errorf("git status shows more than the edit:\n%s", got)
		}
		if got := testenv.Git(t, s.repo, "ls-files"); got != "price.js\nprice.test.js" {
			t.Errorf("the memory was committed:\n%s", got)
		}
	})
}

// TestGlobalAndProject has each client run its user's hooks as well as the project's.
func TestGlobalAndProject(t *testing.T) {
	forEachAgent(t, func(t *testing.T, c client) {
		s := newProject(t, c.name)
		s.global = true
		wantTold(t, s.play(c, prompt, repair).requests)
		s.wantSteps("from hooks", c.name, repairSteps)
	})
}

// TestFromAFolderAbove starts Claude Code in a plain folder, from which it goes on to mend a repository that has no memory yet.
func TestFromAFolderAbove(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.global = true
	above, shop := s.repo, filepath.Join(s.repo, "shop")
	if err := os.RemoveAll(filepath.Join(above, ".git")); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, shop, sourceFile, source)
	testenv.Git(t, shop, "init")
	testenv.Commit(t, shop, "Add discounts")
	s.play(claude, prompt, []move{
		{read: "shop/" + sourceFile},
		{edit: &edit{"shop/" + sourceFile, buggyLine, fixedLine}},
		{run: "cd shop && touch NOTES"},
		{say: "Done."},
	})

	s.repo = shop
	if got := s.annals("", "why", sourceFile+":2"); !strings.Contains(got, "claude") || !strings.Contains(got, prompt) {
		t.Errorf("the line is not the agent's, or its prompt is lost:\n%s", got)
	}
	if _, err := os.Stat(filepath.Join(above, ".annals")); err == nil {
		t.Error("the plain folder was given a memory")
	}
}
