package main

import (
	"path/filepath"
	"testing"

	"annals/internal/testenv"
)

// TestMCPActsWhereTheAgentWorks has a server stay in the first checkout, which is green, while agents work in a worktree that is red.
func TestMCPActsWhereTheAgentWorks(t *testing.T) {
	t.Parallel()
	first := newWorkbench(t).dir
	testenv.Write(t, first, ".gitignore", "trees\n")
	testenv.Commit(t, first, "Ignore the worktrees")
	tree := filepath.Join(first, "trees", "w")
	testenv.Git(t, first, "worktree", "add", "--quiet", tree)
	server := connect(t, first)
	plan := object{"title": "Stay green", "verify": []string{"git grep --quiet green -- state.txt"}}

	// With no word from a hook it does not guess, and the caller can say.
	expect(t, callTool(t, server, "task_start", plan), "error.code", "checkout_unclear")
	expect(t, callTool(t, server, "finish", object{"checkout": testenv.Repo(t)}), "error.code", "not_a_checkout")
	plan["checkout"] = tree
	expect(t, callTool(t, server, "task_start", plan), "status", "active")
	testenv.Write(t, tree, "state.txt", "red")

	// A session that began in the first checkout has gone on to the worktree.
	moved := &player{session: "moved", dir: first, env: command(first).Env}
	must(t, moved.hook("prompt", "UserPromptSubmit", object{"prompt": "Go"}))
	moved.dir = tree
	must(t, moved.shell("ls"))
	expect(t, callTool(t, server, "finish", nil), "accepted", false)

	// With a second session in the first checkout, only the hook before the call tells whose it is.
	stayed := &player{session: "stayed", dir: first, env: command(first).Env}
	must(t, stayed.hook("prompt", "UserPromptSubmit", object{"prompt": "Go"}))
	expect(t, callTool(t, server, "finish", nil), "error.code", "checkout_unclear")
	for p, accepted := range map[*player]bool{moved: false, stayed: true} {
		announced, err := p.begin("", "mcp__annals__finish", object{})
		must(t, err)
		expect(t, callTool(t, server, "finish", nil), "accepted", accepted)
		must(t, announced.end([]object{}))
	}
}

func TestToolsSayWhatTheyMayDo(t *testing.T) {
	t.Parallel()
	listed, err := connect(t, testenv.Dir(t), "--all").ListTools(t.Context(), nil)
	must(t, err)
	type hints struct{ destructive, openWorld bool }
	want := map[string]hints{
		"finish": {true, true}, "task_evidence": {true, true}, "rule_prove": {true, true}, "retract": {true, false},
		"sync": {false, true}, "why": {false, true}, "add": {}, "task_start": {}, "recall": {},
	}
	for _, tool := range listed.Tools {
		got := hints{*tool.Annotations.DestructiveHint, *tool.Annotations.OpenWorldHint}
		if wanted, ok := want[tool.Name]; ok && got != wanted {
			t.Errorf("%s: %+v, want %+v", tool.Name, got, wanted)
		}
		delete(want, tool.Name)
	}
	if len(want) > 0 {
		t.Errorf("not listed: %v", want)
	}
}
