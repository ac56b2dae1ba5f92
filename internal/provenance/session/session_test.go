package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/problem"
	"annals/internal/store/fault"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// rig is a repository in which hooks are played, each with a recorder of its own.
type rig struct {
	*testing.T
	*Store
	root string
}

func newRig(t *testing.T) rig {
	t.Helper()
	root := testenv.Repo(t)
	testenv.Write(t, root, "a", "one\ntwo\n")
	testenv.Write(t, root, ".gitignore", "*.cfg\n")
	testenv.Commit(t, root, "start")
	repo, _ := git.At(root)
	return rig{t, Open(project.Open(repo)), root}
}

func (g rig) check(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g rig) open(name string) *Recorder {
	g.Helper()
	r, err := g.Record(g.Context(), agent.Claude, name)
	g.check(err)
	return r
}

func (g rig) prompt(name, words string) {
	g.Helper()
	r := g.open(name)
	g.check(errors.Join(r.NoteIdle(g.Context()), r.Words(g.Context(), Prompt, "", words), r.Close()))
}

func (g rig) before(c agent.Call) {
	g.Helper()
	r := g.open("s")
	_, err := r.Before(g.Context(), agent.Event{Call: &c})
	g.check(errors.Join(err, r.Close()))
}

func (g rig) after(c agent.Call) {
	g.Helper()
	r := g.open("s")
	_, err := r.After(g.Context(), agent.Event{Call: &c})
	g.check(errors.Join(err, r.Close()))
}

func (g rig) write(name, content string) { testenv.Write(g, g.root, name, content) }

func (g rig) private(name string) string {
	return filepath.Join(g.journals(), string(IDOf(agent.Claude, "s")), name)
}

// expect compares session s's steps, each as its kind, origin, path and file's content before and after.
func (g rig) expect(want ...string) Session {
	g.Helper()
	g.check(g.SealAll(g.Context()))
	s, err := g.Load(g.Context(), "s")
	g.check(err)
	var got []string
	for _, step := range s.Steps {
		line := string(step.Kind)
		if step.Origin != "" {
			before, _ := g.objects.Blob(g.Context(), step.Before)
			after, _ := g.objects.Blob(g.Context(), step.After)
			line = fmt.Sprintf("%s %s: %s > %s", step.Origin, step.Path, before, after)
		}
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	if !slices.Equal(got, want) {
		g.Errorf("the steps are %q, want %q", got, want)
	}
	return s
}

func editing(edits ...agent.Edit) agent.Call { return agent.Call{Kind: agent.CallEdit, Edits: edits} }

func replacing(old, replacement string) agent.Call {
	return editing(agent.Edit{Path: "a", Replacements: []agent.Replacement{{Old: old, New: replacement}}})
}

func TestOverlappingEditsAreBothTheAgents(t *testing.T) {
	g := newRig(t)
	g.before(replacing("one", "1"))
	g.write("a", "1\ntwo\n")
	g.before(replacing("two", "2"))
	g.write("a", "1\n2\n")
	g.after(replacing("one", "1"))
	g.after(replacing("two", "2"))
	g.expect("agent a: one two > 1 two", "agent a: 1 two > 1 2")
}

func TestACommandThatBeginsDuringAnEditLeavesItTheAgents(t *testing.T) {
	g := newRig(t)
	edit, command := editing(agent.Edit{Path: "a", Content: new("new")}), agent.Call{Kind: agent.CallCommand, Command: "make"}
	g.before(edit)
	g.write("a", "new")
	g.before(command)
	g.after(edit)
	g.after(command)
	g.expect("agent a: one two > new", "command")
}

func TestACommandAfterARefusedEditIsCredited(t *testing.T) {
	g := newRig(t)
	command := agent.Call{Kind: agent.CallCommand, Command: "make"}
	g.before(replacing("one", "1"))
	g.before(command)
	g.write("a", "made")
	g.after(command)
	g.expect("command", "command a: one two > made")
}

func TestEditsWithAndWithoutAHookBefore(t *testing.T) {
	for _, primed := range []bool{true, false} {
		g := newRig(t)
		for _, step := range []struct {
			call agent.Call
			work func()
		}{
			{replacing("one", "1"), func() { g.write("a", "1\ntwo\n") }},
			{editing(agent.Edit{Path: "a", MoveTo: "b"}), func() { g.check(os.Rename(filepath.Join(g.root, "a"), filepath.Join(g.root, "b"))) }},
			{editing(agent.Edit{Path: "b", Delete: true}), func() { g.check(os.Remove(filepath.Join(g.root, "b"))) }},
		} {
			if primed {
				g.before(step.call)
			}
			step.work()
			g.after(step.call)
		}
		g.expect("agent a: one two > 1 two", "agent a: 1 two >", "agent b: > 1 two", "agent b: 1 two >")
	}
}

func TestAHookKilledBeforeItSavesDoublesNothing(t *testing.T) {
	g := newRig(t)
	g.before(replacing("one", "1"))
	stale, err := os.ReadFile(g.private(stateFile))
	g.write("a", "1\ntwo\n")
	g.after(replacing("one", "1"))
	g.check(errors.Join(err, os.WriteFile(g.private(stateFile), stale, 0o600)))
	g.prompt("s", "go on")
	g.expect("agent a: one two > 1 two", "prompt")
}

func TestAFileIsNotKeptIfGitCannotSayWhetherItIsIgnored(t *testing.T) {
	g := newRig(t)
	g.write("local.cfg", "private")
	t.Setenv("PATH", "")
	g.before(editing(agent.Edit{Path: "local.cfg"}))
	if kept, _ := os.ReadDir(g.private(spoolDir)); len(kept) > 0 {
		t.Errorf("the spool holds %v", kept)
	}
}

func TestALostStateLosesNoStep(t *testing.T) {
	g := newRig(t)
	g.prompt("s", "first")
	g.check(os.Truncate(g.private(stateFile), 0))
	if s := g.expect("prompt"); s.Agent != agent.Claude || s.Title != "first" {
		t.Errorf("the session is %+v", s.Summary)
	}
	g.prompt("s", "second")
	g.check(os.Remove(g.private(stateFile)))
	g.expect("prompt", "prompt")
}

func TestALostStoreIsMadeAgainEvenIfAHookGetsThereFirst(t *testing.T) {
	g := newRig(t)
	g.prompt("s", "first")
	g.expect("prompt")
	g.check(os.RemoveAll(g.GitDir()))
	g.prompt("other", "hello")
	r := g.open("other")
	g.check(errors.Join(r.Seal(t.Context()), r.Close()))
	g.expect("prompt")
}

func TestADamagedStoreNamesTheWayOut(t *testing.T) {
	g := newRig(t)
	testenv.Write(t, g.GitDir(), "HEAD", "garbage")
	_, err := g.List(t.Context())
	if p, ok := errors.AsType[*problem.Error](err); !ok || !strings.Contains(p.Hint, "move") {
		t.Errorf("the error is %v", err)
	}
}

func TestSealingIsAllOrNothing(t *testing.T) {
	t.Cleanup(func() { fault.Inject = nil })
	g := newRig(t)
	g.prompt("s", "first")
	g.expect("prompt")
	g.prompt("s", "second")
	g.before(replacing("one", "1"))
	g.write("a", "1\ntwo\n")
	g.after(replacing("one", "1"))
	for at := range 3 { // each of the two steps, and the stream's end
		left := at
		fault.Inject = func(string) error {
			if left--; left < 0 {
				return errors.New("injected")
			}
			return nil
		}
		failure := g.SealAll(t.Context())
		if s, err := g.Load(t.Context(), "s"); failure == nil || err != nil || len(s.Steps) != 1 {
			t.Fatalf("fault %d: sealing gave %v, and then %d steps and %v", at, failure, len(s.Steps), err)
		}
	}
	fault.Inject = nil
	g.expect("prompt", "prompt", "agent a: one two > 1 two")
}

func TestForgettingEmptiesAPackThatAKilledSealKept(t *testing.T) {
	g := newRig(t)
	g.prompt("s", "first")
	g.expect("prompt")
	testenv.Git(t, g.root, "--git-dir", g.GitDir(), "repack", "-adq")
	packs, _ := filepath.Glob(filepath.Join(g.GitDir(), "objects", "pack", "*.pack"))
	g.check(os.WriteFile(strings.TrimSuffix(packs[0], "pack")+"keep", nil, 0o600))
	_, err := g.Forget(t.Context(), "s")
	g.check(err)
	if left := testenv.Git(t, g.root, "--git-dir", g.GitDir(), "cat-file", "--batch-all-objects", "--batch-check"); left != "" {
		t.Errorf("these survive: %s", left)
	}
}

func TestATornLineSpoilsNoOther(t *testing.T) {
	j := journal(filepath.Join(t.TempDir(), "journal"))
	long := strings.Repeat("x", 200<<10)
	g := rig{T: t}
	g.check(j.append(lineHead{"key", "an id", fromHook}, []Step{{Text: long}}))
	whole := j.size()
	g.check(j.append(lineHead{after: 1}, []Step{{Text: "torn"}}))
	content, err := os.ReadFile(string(j))
	g.check(err)
	for size := whole + 1; size < int64(len(content)); size += 3 {
		g.check(errors.Join(os.WriteFile(string(j), content[:size], 0o600), j.append(lineHead{after: 2}, []Step{{Text: "last"}})))
		lines, err := j.lines()
		f, openErr := os.Open(string(j))
		g.check(errors.Join(err, openErr))
		if len(lines) != 3 || lines[0].key != "key" || lines[0].id != shortID("an id") || lines[0].read(f)[0].Text != long ||
			lines[1].read(f) != nil || lines[2].after != 2 || lines[2].read(f)[0].Text != "last" {
			t.Errorf("cut at %d, the lines are %+v", size, lines)
		}
		g.check(f.Close())
	}
}

func TestArrange(t *testing.T) {
	for _, tc := range []struct {
		name        string
		first       int
		after, want []int
	}{
		{"hooks keep their order", 1, []int{fromHook, fromHook}, []int{1, 2}},
		{"a thought goes after what it followed", 1, []int{fromHook, fromHook, 1, 3}, []int{1, 3, 4, 2}},
		{"what follows a sealed line comes first", 5, []int{fromHook, 2}, []int{6, 5}},
		{"a line that names a later one is kept", 1, []int{2, 1}, []int{1, 2}},
	} {
		var pending []line
		for i, after := range tc.after {
			pending = append(pending, line{lineHead: lineHead{after: after}, number: tc.first + i, bytes: 99})
		}
		var got []int
		for _, l := range arrange(pending) {
			got = append(got, l.number)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v", tc.name, got)
		}
	}
}

func TestRepeats(t *testing.T) {
	prompt := func(via agent.Name) agent.Event { return agent.Event{Kind: agent.EventPrompt, Text: "yes", Via: via} }
	call := func(id string) agent.Event { return agent.Event{Kind: agent.EventPreTool, Call: &agent.Call{ID: id}} }
	own, other, stop := prompt(agent.Cursor), prompt(agent.Claude), agent.Event{Kind: agent.EventStop}
	for name, tc := range map[string]struct {
		events []agent.Event
		want   string // r for each repeat
	}{
		"through two settings":      {[]agent.Event{own, stop, other}, "..r"},
		"twice, through both":       {[]agent.Event{own, other, stop, other, own}, ".r..r"},
		"again in a later turn":     {[]agent.Event{own, stop, own}, "..."},
		"calls are told by the ids": {[]agent.Event{call("1"), call("2"), call("1")}, "..r"},
	} {
		r, got := &Recorder{}, ""
		for _, e := range tc.events {
			got += map[bool]string{true: "r", false: "."}[r.Repeats(e)]
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}
