package route

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func withMemory(t *testing.T) string {
	t.Helper()
	dir := testenv.Repo(t)
	testenv.Write(t, dir, project.ConfigFile, "")
	return dir
}

// heard describes who hears of an event: each repository's root, and the kinds of its events.
func heard(t *testing.T, e agent.Event, dir string) string {
	t.Helper()
	var all []string
	for _, target := range Targets(t.Context(), e, dir) {
		all = append(all, target.Project.Root)
		for _, e := range target.Events {
			all = append(all, string(e.Kind))
		}
	}
	return strings.Join(all, " ")
}

func TestAWorkspaceOfSeveralRoots(t *testing.T) {
	first, second, elsewhere := withMemory(t), withMemory(t), testenv.Dir(t)
	event := func(kind agent.EventKind, call *agent.Call) agent.Event {
		return agent.Event{Kind: kind, Agent: agent.Cursor, Session: t.Name(), Roots: []string{first, second}, Call: call}
	}
	edit := &agent.Call{Kind: agent.CallEdit, Edits: []agent.Edit{{Path: filepath.Join(second, "new", "a.go")}}}
	for i, step := range []struct {
		event     agent.Event
		dir, want string
	}{
		{event(agent.EventStart, nil), second, second + " start"},
		{event(agent.EventStart, nil), elsewhere, first + " start"},
		{event(agent.EventPreTool, edit), elsewhere, first + " pre-tool " + second + " start pre-tool"},
		{event(agent.EventPostTool, edit), elsewhere, first + " post-tool " + second + " post-tool"},
		{event(agent.EventEnd, nil), elsewhere, first + " end " + second + " end"},
		{event(agent.EventStop, nil), elsewhere, first + " stop"},
	} {
		if got := heard(t, step.event, step.dir); got != step.want {
			t.Errorf("event %d:\n got %s\nwant %s", i, got, step.want)
		}
	}
}

func TestPlacesOfACommand(t *testing.T) {
	for line, want := range map[string]string{
		"cd ../b && make":                    "[{/b true}]",
		"git -C lib commit -m 'a\nb/c'":      "[{/a true} {/a/lib false}]",
		"echo x > lib/x":                     "[{/a true} {/a/lib/x true}]",
		"cat lib/x; grep -r y ../b":          "[{/a/lib/x false}]",
		`cd "$D" && make`:                    "[]",
		`cp "$HOME/x" --target=../b ../c/d/`: "[{/a true} {/c/d false}]",
	} {
		if got := filepath.ToSlash(fmt.Sprint(placesOf(agent.Call{Command: line}, "/a"))); got != want {
			t.Errorf("%s names %s, want %s", line, got, want)
		}
	}
}

func TestJoinedContextKeepsToTheBudget(t *testing.T) {
	away := Target{Project: &project.Project{Repo: git.Repo{Root: "/lib"}}, Away: true}
	long := strings.Repeat("a line of a note\n", 400)
	got := away.Join(agent.Reply{Context: long}, agent.Reply{Context: long, Block: agent.SentBack + " red"})
	if len(got.Context) > maxContext || len(got.Context) <= len(long) || !strings.Contains(got.Context, "note\n(From the repository at /lib") {
		t.Errorf("the context has %d bytes, and ends with %q", len(got.Context), got.Context[len(got.Context)-100:])
	}
	if !strings.HasPrefix(got.Block, agent.SentBack) || got.Deny != "" {
		t.Errorf("got %q and %q", got.Block, got.Deny)
	}
}

func TestServerDir(t *testing.T) {
	home, workspace, project := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("WORKSPACE_FOLDER_PATHS", workspace+",/other")
	if ServerDir(home) != workspace || ServerDir(project) != project {
		t.Errorf("got %s and %s", ServerDir(home), ServerDir(project))
	}
}
