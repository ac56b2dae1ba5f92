package wire

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/agent"
)

func userIn(t *testing.T, files tree, env map[string]string) Options {
	t.Helper()
	home, err := filepath.EvalSymlinks(write(t, t.TempDir(), files))
	must(t, err)
	return Options{User: &User{home, func(name string) string { return strings.ReplaceAll(env[name], "~", home) }}}
}

func TestUsersSettingsComeBackAsTheyWere(t *testing.T) {
	history := `{"projects":[` + strings.Repeat(`{"asked":"`+strings.Repeat("x", 100)+`"},`, 20_000) + `{}]}`
	files := tree{".claude.json": history, ".codex/config.toml": "model = 'x'\n", ".config/opencode/opencode.jsonc": "{ // mine\n}"}
	o := userIn(t, files, map[string]string{"QWEN_HOME": "~/moved"})
	if plan := install(t, o, agent.Known()...); len(plan.Skipped) > 0 {
		t.Errorf("skipped %q", plan.Skipped)
	}
	want := []string{
		".agents/skills/annals-read-documents/SKILL.md", ".claude.json", ".claude/settings.json", ".claude/skills/annals-read-documents/SKILL.md",
		".cline/data/settings/cline_mcp_settings.json", ".cline/plugins/annals.js",
		".codex/config.toml", ".codex/hooks.json",
		".config/opencode/opencode.jsonc", ".config/opencode/plugins/annals.js", ".copilot/hooks/annals.json", ".copilot/mcp-config.json",
		".cursor/hooks.json", ".cursor/mcp.json", ".gemini/settings.json", ".pi/agent/extensions/annals.js", ".pi/agent/mcp.json", "moved/settings.json",
	}
	if got := slices.Sorted(maps.Keys(read(t, o.User.Home))); !slices.Equal(got, want) {
		t.Errorf("wrote %q", got)
	}
	wired := Inspect(o)
	if len(wired) != len(agent.Known()) || slices.ContainsFunc(wired, func(w Wiring) bool { return w.Outdated || len(w.Hooks()) == 0 }) {
		t.Errorf("Inspect = %+v", wired)
	}
	plan, err := Uninstall(o)
	must(t, err)
	apply(t, "", plan)
	if !maps.Equal(read(t, o.User.Home), files) {
		t.Error("the settings are not as they were")
	}
}

func TestUsersSymlinksAreFollowed(t *testing.T) {
	o := userIn(t, tree{"dotfiles/gemini.json": "{}", ".gemini/other": ""}, nil)
	target := filepath.Join(o.User.Home, "dotfiles", "gemini.json")
	if err := os.Symlink(target, filepath.Join(o.User.Home, geminiSettings)); err != nil {
		t.Skip(err)
	}
	if plan := install(t, o, agent.Gemini); plan.Changes[0].Path != target {
		t.Errorf("plan = %+v", plan)
	}
}

func TestNothingIsWrittenWithoutAHome(t *testing.T) {
	plan, err := Install(Options{User: &User{Getenv: func(string) string { return "" }}}, agent.Known())
	if err != nil || len(plan.Changes) > 0 || len(plan.Skipped) == 0 {
		t.Errorf("plan = %+v, %v", plan, err)
	}
}

func TestTheFirstReleasesHooksAreUpgraded(t *testing.T) {
	fresh := Options{Root: t.TempDir()}
	install(t, fresh, agent.Cursor)
	for _, former := range []hookForm{posixHook, formerWindowsHook} {
		o := Options{Root: write(t, t.TempDir(), tree{
			cursorHooks: `{"hooks":{"stop":[{"command":"` + former(agent.Cursor, agent.EventStop) + `"}]},"version":1}`,
		})}
		if wired := Inspect(o); len(wired) != 1 || !wired[0].Outdated {
			t.Errorf("Inspect = %+v", wired)
		}
		install(t, o, agent.Cursor)
		if !maps.Equal(read(t, o.Root), read(t, fresh.Root)) {
			t.Errorf("got %q", read(t, o.Root))
		}
	}
}
