package transcript_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/store/sqlite"
	"annals/internal/testenv"
)

// leave puts a session of every agent, held in dir, into its usual place below home.
// The tag keeps its files apart from other sessions'. It returns how many sources that makes.
func leave(t *testing.T, home, dir, tag string) int {
	name := strings.NewReplacer("/", "-", ".", "-").Replace(dir)
	files := map[string]string{
		".claude/projects/" + name + "/" + tag + ".jsonl":                                   "claude-parent.jsonl",
		".claude/projects/" + name + "/" + tag + "/subagents/agent-a1.jsonl":                "claude-parent/subagents/agent-a1.jsonl",
		".codex/sessions/2026/01/02/rollout-" + tag + ".jsonl":                              "codex.jsonl",
		".gemini/tmp/" + tag + "/chats/session.jsonl":                                       "gemini.jsonl",
		".cursor/projects/" + name[1:] + "/agent-transcripts/" + tag + "/" + tag + ".jsonl": "cursor.jsonl",
		".copilot/session-state/" + tag + "/events.jsonl":                                   "copilot.jsonl",
		".qwen/projects/" + name + "/chats/" + tag + ".jsonl":                               "qwen.jsonl",
		".pi/agent/sessions/-" + name + "--/" + tag + ".jsonl":                              "pi.jsonl",
		".cline/data/sessions/" + tag + "/c1.messages.json":                                 "cline/c1.messages.json",
	}
	vsCode := ".config/Code/User/workspaceStorage/" + tag
	files[vsCode+"/GitHub.copilot-chat/transcripts/v1.jsonl"] = "vscode/GitHub.copilot-chat/transcripts/v1.jsonl"
	companions := map[string]string{vsCode + "/workspace.json": "vscode/workspace.json", ".cline/data/sessions/" + tag + "/c1.json": "cline/c1.json"}
	for _, group := range []map[string]string{files, companions} {
		for path, name := range group {
			testenv.Write(t, home, path, strings.ReplaceAll(fixture(name), "/src/shop", dir))
		}
	}
	testenv.Write(t, home, ".gemini/tmp/"+tag+"/.project_root", dir)
	store(t, filepath.Join(home, ".local/share/opencode/opencode.db"), tag, "", dir)
	return len(files) + 1
}

// store adds the session of the OpenCode fixture to a database, under another id.
func store(t *testing.T, path, id, parent, dir string) {
	var export struct {
		Messages []struct {
			Info  json.RawMessage
			Parts []json.RawMessage
		}
	}
	err := errors.Join(json.Unmarshal([]byte(fixture("opencode.json")), &export), os.MkdirAll(filepath.Dir(path), 0o700))
	ctx := t.Context()
	db := must(sqlite.Open(ctx, path))
	defer db.Close()
	err = errors.Join(err, db.Script(ctx, `PRAGMA synchronous = OFF;
		CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_created, time_updated);
		CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
		CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_updated, data)`),
		db.Exec(ctx, `INSERT INTO session VALUES (?, nullif(?, ''), ?, 1, 2)`, id, parent, dir))
	for i, m := range export.Messages {
		message := fmt.Sprint(id, "-", i)
		err = errors.Join(err, db.Exec(ctx, `INSERT INTO message VALUES (?, ?, ?, ?)`, message, id, i, string(m.Info)))
		for j, part := range m.Parts {
			err = errors.Join(err, db.Exec(ctx, `INSERT INTO part VALUES (?, ?, ?, 3, ?)`, fmt.Sprint(message, "-", j), message, id, string(part)))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func unset(string) string { return "" }

func TestFindTakesOnlyThisProjectsSessions(t *testing.T) {
	home := t.TempDir()
	want := leave(t, home, "/src/my-shop", "top") + leave(t, home, "/src/my-shop/web", "below")
	for i, other := range []string{"/src/my/shop", "/src/my.shop", "/src/my-shop-web", "/src/my-shopping", "/src"} {
		leave(t, home, other, fmt.Sprint("other", i))
	}
	found := must(transcript.Find(t.Context(), home, unset, []string{"/src/my-shop"}))
	if len(found) != want {
		t.Errorf("found %d sources, want %d", len(found), want)
	}
	for i, s := range found {
		if s.Dir != "/src/my-shop" && s.Dir != "/src/my-shop/web" || (s.Subagent != "") != (i >= want-2) {
			t.Errorf("source %d is %+v", i, s)
		}
	}
	if found := must(transcript.Find(t.Context(), t.TempDir(), unset, []string{"/src/my-shop"})); len(found) != 0 {
		t.Errorf("an empty home gave %+v", found)
	}
}

func TestFindFollowsTheEnvironment(t *testing.T) {
	moved := t.TempDir()
	want := leave(t, moved, "/src/shop", "a") - 2 // Cursor's and VS Code's cannot be moved
	env := map[string]string{
		"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "COPILOT_HOME": ".copilot", "XDG_DATA_HOME": ".local/share", "GEMINI_CLI_HOME": ".",
		"QWEN_HOME": ".qwen", "PI_CODING_AGENT_DIR": ".pi/agent", "CLINE_DIR": ".cline",
	}
	getenv := func(name string) string {
		if env[name] == "" {
			return ""
		}
		return filepath.Join(moved, env[name])
	}
	if found := must(transcript.Find(t.Context(), "", getenv, []string{"/src/shop"})); len(found) != want {
		t.Errorf("found %d sources, want %d", len(found), want)
	}
}

func TestFindSinceTakesOnlyNewFilesOfTheAgentsNamed(t *testing.T) {
	home := t.TempDir()
	leave(t, home, "/src/shop", "a")
	since := map[agent.Name]time.Time{agent.Pi: time.Now().Add(-time.Hour), agent.Codex: time.Now().Add(time.Hour)}
	if found := must(transcript.FindSince(t.Context(), home, unset, []string{"/src/shop"}, since)); len(found) != 1 || found[0].Agent != agent.Pi {
		t.Errorf("found %+v", found)
	}
}

func TestFindKnowsGeminisOtherNames(t *testing.T) {
	home := t.TempDir()
	testenv.Write(t, home, ".gemini/projects.json", `{"projects":{"/src/shop":"shop","/other/shop":"shop-1"}}`)
	for _, name := range []string{"shop", "shop-1", fmt.Sprintf("%x", sha256.Sum256([]byte("/src/shop")))} {
		testenv.Write(t, home, ".gemini/tmp/"+name+"/chats/session.json", fixture("gemini-legacy.json"))
	}
	if found := must(transcript.Find(t.Context(), home, unset, []string{"/src/shop"})); len(found) != 2 {
		t.Errorf("found %+v", found)
	}
}

func TestDatabaseReadsLikeItsExport(t *testing.T) {
	path := filepath.Join(t.TempDir(), "opencode.db")
	store(t, path, "c", "", "/src/shop")
	store(t, path, "b", "c", "/src/shop")
	store(t, path, "a", "b", "/src/shop")
	sources := must(transcript.Open(t.Context(), path))
	if len(sources) != 3 || sources[0].Subagent != "" || sources[1].Session != "c" || sources[1].Subagent != "a" {
		t.Fatalf("got %+v", sources)
	}
	withoutIDs := func(s transcript.Source) []string {
		entries, _, _ := read(t, s, 0, 0)
		for i := range entries {
			entries[i].ID = ""
		}
		return showAll(entries)
	}
	if got := withoutIDs(sources[0]); !slices.Equal(got, withoutIDs(sourceOf(t, fixture("opencode.json")))) {
		t.Errorf("got %q", got)
	}
}

func TestOpenBringsSubagentsAlong(t *testing.T) {
	sources := must(transcript.Open(t.Context(), "testdata/claude-parent.jsonl"))
	if len(sources) != 2 || sources[1].Session != sources[0].Session || sources[1].Subagent == "" {
		t.Errorf("got %+v", sources)
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for _, content := range []string{"", "notes\n", `{"messages":[{"role":"user"}]}`, `{"sessionId":"s","display":"hello"}`} {
		testenv.Write(t, dir, "file", content)
		if _, err := transcript.Open(t.Context(), filepath.Join(dir, "file")); !errors.Is(err, transcript.ErrNotTranscript) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
