package wire

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/text/charset"
)

const (
	claudeSettings = ".claude/settings.json"
	geminiSettings = ".gemini/settings.json"
	cursorHooks    = ".cursor/hooks.json"
	codexConfig    = ".codex/config.toml"
	pluginPath     = ".opencode/plugins/annals.js"
)

// tree is the content of a folder's files, by path.
type tree map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, root string, files tree) string {
	t.Helper()
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(content), 0o755))
	}
	return root
}

func read(t *testing.T, root string) tree {
	t.Helper()
	files := tree{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, path))
		files[path] = string(content)
		return err
	}))
	return files
}

func apply(t *testing.T, root string, plan Plan) Plan {
	t.Helper()
	for _, c := range plan.Changes {
		if c.Created == exists(filepath.Join(root, c.Path)) {
			t.Errorf("%s: Created = %v", c.Path, c.Created)
		}
		if c.Content == nil {
			must(t, os.Remove(filepath.Join(root, c.Path)))
		} else {
			write(t, root, tree{c.Path: string(c.Content)})
		}
	}
	return plan
}

func install(t *testing.T, o Options, agents ...agent.Name) Plan {
	t.Helper()
	plan, err := Install(o, agents)
	must(t, err)
	return apply(t, o.Root, plan)
}

func uninstallLeaves(t *testing.T, root string, want tree) {
	t.Helper()
	plan, err := Uninstall(Options{Root: root})
	must(t, err)
	apply(t, root, plan)
	if got := read(t, root); !maps.Equal(got, want) {
		t.Errorf("after Uninstall:\n got %q\nwant %q", got, want)
	}
}

func TestInstallTwiceThenUninstall(t *testing.T) {
	for name, files := range map[string]tree{
		"nothing":     {},
		"empty files": {claudeSettings: "", ".mcp.json": "\n", codexConfig: "", cursorHooks: charset.Mark},
		"empty values": {
			claudeSettings: `{"hooks":{"Stop":[]}}`, geminiSettings: "{}\n", ".mcp.json": "{\n  \"mcpServers\": {\n  }\n}",
			cursorHooks: `{"version":1}`, "opencode.json": "{}",
		},
		"own hooks": {
			claudeSettings: `{"hooks":{"Stop":[{"hooks":[{"command":"make && annals hook claude stop"}]}]},"a":1}`,
			cursorHooks:    `{"hooks":{"stop":[{"command":"./x"}]},"version":1}`,
		},
		"own servers": {
			".mcp.json": `{"mcpServers":{"annals":{"command":"annals","args":["mcp"],"env":{}}}}`,
			codexConfig: "[mcp_servers.annals]\ncommand = 'mine'\n",
		},
		"comments": {"opencode.jsonc": "// a\n{\n\t\"x\": [1,], // b\n}\n/* c */", geminiSettings: "{ // none\n}", codexConfig: "a = 1 # b"},
		"windows":  {claudeSettings: charset.Mark + "{\r\n    \"a\": 1\r\n}\r\n", codexConfig: charset.Mark + "[mcp_servers.x]\r\na = 1\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			o := Options{Root: write(t, t.TempDir(), files)}
			if wired := Wired(o.Root); len(wired) > 0 {
				t.Errorf("Wired = %v before Install", wired)
			}
			plan := install(t, o, agent.Known()...)
			if len(plan.Skipped) > 0 || len(plan.Approvals) != len(agent.Known()) || !slices.Equal(Wired(o.Root), agent.Known()) {
				t.Errorf("Skipped = %q, Approvals = %q, Wired = %v", plan.Skipped, plan.Approvals, Wired(o.Root))
			}
			for _, c := range plan.Changes {
				if !slices.Contains(Files(c.Agent), c.Path) {
					t.Errorf("Files(%s) lacks %s", c.Agent, c.Path)
				}
				if text := string(c.Content); strings.Contains(text, "\r") && strings.Count(text, "\r\n") != strings.Count(text, "\n") {
					t.Errorf("%s has mixed line ends", c.Path)
				}
			}
			if again := install(t, o, agent.Known()...); len(again.Changes)+len(again.Approvals)+len(again.Skipped) > 0 {
				t.Errorf("a second Install plans %+v", again)
			}
			uninstallLeaves(t, o.Root, files)
		})
	}
}

func TestUninstallKeepsLaterAdditions(t *testing.T) {
	for _, c := range []struct {
		agent                agent.Name
		path, old, new, want string
	}{
		{agent.Gemini, geminiSettings, "\n}", ",\n  \"a\": 1\n}", "{\n  \"a\": 1\n}\n"},
		{agent.Gemini, geminiSettings, "{\n", "{ // mine\n", "{ // mine\n}\n"},
		{agent.Gemini, geminiSettings, "\n}", " // mine\n}", "{ // mine\n}\n"},
		{agent.Cursor, cursorHooks, `"stop": [`, `"stop": [{"command": "x"},`, "{\n  \"hooks\": {\n    \"stop\": [{\"command\": \"x\"}\n    ]\n  },\n  \"version\": 1\n}\n"},
		{agent.Codex, codexConfig, endMarker + "\n", endMarker + "\n[a]\n", "[a]\n"},
		{agent.Codex, codexConfig, endMarker, "[a]\nb = 1\n" + endMarker, "[a]\nb = 1\n"},
	} {
		o := Options{Root: t.TempDir()}
		install(t, o, c.agent)
		write(t, o.Root, tree{c.path: strings.Replace(read(t, o.Root)[c.path], c.old, c.new, 1)})
		if plan := install(t, o, c.agent); len(plan.Changes) > 0 {
			t.Errorf("%q made Install change %s", c.new, plan.Changes[0].Path)
		}
		uninstallLeaves(t, o.Root, tree{c.path: c.want})
	}
}

func TestInstallUpgradesOlderEntries(t *testing.T) {
	agents := []agent.Name{agent.Claude, agent.Codex, agent.OpenCode}
	fresh := t.TempDir()
	install(t, Options{Root: fresh}, agents...)
	old := write(t, t.TempDir(), tree{
		claudeSettings: `{"hooks":{"Gone":[{"hooks":[{"command":"annals hook claude stop"}]}]}}`,
		".mcp.json":    `{"mcpServers":{"annals":{"args":["mcp"],"command":"annals"}}}`,
		codexConfig:    beginMarker + "\n[mcp_servers.annals]\ncommand = 'old'\n" + endMarker + "\n",
		pluginPath:     pluginHeader + "\n",
	})
	install(t, Options{Root: old}, agents...)
	if got, want := read(t, old), read(t, fresh); !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestLocalChangesNoTrackedFile(t *testing.T) {
	files := tree{claudeSettings: "{}", ".mcp.json": "{}"}
	o := Options{Root: write(t, t.TempDir(), files), Local: true, Tracked: func(path string) bool { return files[path] != "" }}
	plan := install(t, o, agent.Claude)
	if len(plan.Changes) != 2 || plan.Changes[0].Path != ".claude/settings.local.json" || len(plan.Skipped) != 1 || len(Wired(o.Root)) != 1 {
		t.Errorf("plan = %+v", plan)
	}
	uninstallLeaves(t, o.Root, files)

	install(t, Options{Root: o.Root}, agent.Claude)
	if plan := install(t, o, agent.Claude); len(plan.Changes)+len(plan.Skipped) > 0 {
		t.Errorf("with the team's settings wired, plan = %+v", plan)
	}
}

func TestUnreadableSettingsAreSkipped(t *testing.T) {
	for _, c := range []struct{ path, content, why string }{
		{claudeSettings, "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{claudeSettings, "[]", "not a JSON object"},
		{claudeSettings, "{\"hooks\":\n{\"Stop\": 1}}", `line 2: "Stop" is not a list`},
		{claudeSettings, "\xff\xfe{\x00}\x00", "UTF-16"},
		{claudeSettings, strings.Repeat("[", 1<<20), "more than 10000 objects"},
		{claudeSettings, strings.Repeat(" ", 1<<20) + "{}", "limit of 1 MB"},
		{".mcp.json/x", "", "not a regular file"},
		{codexConfig, "a = 1\nb = ", "line 2"},
		{codexConfig, "mcp_servers = {}", "allows no"},
		{codexConfig, beginMarker, "closes the block"},
		{pluginPath, "// mine", "did not write"},
		{".claude/skills/annals-read-documents/SKILL.md", "mine", "did not write"},
	} {
		files := tree{c.path: c.content}
		root := write(t, t.TempDir(), files)
		plan := install(t, Options{Root: root}, agent.Claude, agent.Codex, agent.OpenCode)
		if len(plan.Skipped) != 1 || !strings.Contains(plan.Skipped[0], c.why) {
			t.Errorf("%q: Skipped = %q, want %q", c.content, plan.Skipped, c.why)
		}
		uninstallLeaves(t, root, files)
	}
}

func TestSymlinks(t *testing.T) {
	files := tree{"shared/mcp.json": "{}"}
	root, outside := write(t, t.TempDir(), files), t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, ".cursor"), 0o755))
	for link, target := range map[string]string{
		".claude": outside, cursorHooks: "nowhere", ".mcp.json": "shared/mcp.json", ".cursor/mcp.json": "../.mcp.json",
	} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	plan := install(t, Options{Root: root}, agent.Claude, agent.Cursor)
	if len(plan.Changes) != 1 || plan.Changes[0].Path != "shared/mcp.json" || len(plan.Skipped) != 3 {
		t.Errorf("plan = %+v", plan)
	}
	uninstallLeaves(t, root, files)
}

func TestInstallRefusesAnUnknownAgent(t *testing.T) {
	if _, err := Install(Options{Root: t.TempDir()}, []agent.Name{"nobody"}); err == nil {
		t.Error("no error")
	}
}

func TestDetect(t *testing.T) {
	root := write(t, t.TempDir(), tree{".github/workflows/ci.yml": "", "opencode.json": ""})
	home := write(t, t.TempDir(), tree{".claude/x": ""})
	env := map[string]string{"CODEX_HOME": t.TempDir(), "COPILOT_HOME": filepath.Join(home, "absent")}
	got := Detect(root, User{home, func(name string) string { return env[name] }}, func(program string) (string, error) {
		if program != "gemini" {
			return "", exec.ErrNotFound
		}
		return program, nil
	})
	if want := []agent.Name{agent.Claude, agent.Codex, agent.Gemini, agent.OpenCode}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
