package hubserver_test

import (
	"fmt"
	"testing"

	"annals/internal/testenv"
)

func TestLearntMistakesCountTogetherWithoutBeingSaved(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b := a.clone()
	hook := func(c *clone, event, payload string) string { return must(c.try(payload, "hook", "generic", event)) }
	call := func(session, command, output string, exit int) string {
		return fmt.Sprintf(`{"session_id":%q,"tool":{"name":"command","input":{"command":%q},"output":%q,"exit_code":%d}}`, session, command, output, exit)
	}
	const wrong, rejection = "tool run --old", "unknown flag: --old"
	for _, session := range []string{"one", "two"} {
		hook(a, "post-tool", call(session, wrong, rejection, 2))
		hook(a, "post-tool", call(session, "tool run", "", 0))
		hook(a, "post-tool", call(session, "python a.py", "zsh: command not found: python", 127))
		hook(a, "post-tool", call(session, "python3 a.py", "", 0))
		hook(a, "stop", fmt.Sprintf(`{"session_id":%q}`, session))
	}
	a.sync(1, 0)
	b.sync(0, 1)
	hook(b, "post-tool", call("three", wrong, rejection, 2))
	hook(b, "stop", `{"session_id":"three"}`)
	b.sync(1, 0)
	a.sync(0, 1)

	for _, c := range []*clone{a, b} {
		has(t, hook(c, "pre-tool", call("four", wrong, "", 0)), "refused only once", "3 sessions")
		if status := testenv.Git(t, c.root, "status", "--porcelain"); status != "" {
			t.Errorf("git status shows %s", status)
		}
	}
	has(t, s.ask(a.token, "list", `{"type":"failure"}`), "--old", "!python")
	b.annals("save")
	has(t, b.annals("verify"), `"ok":true`)
}
