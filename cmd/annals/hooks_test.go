package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"annals/internal/provenance/session"
	"annals/internal/testenv"
)

// hookedRepo returns a repository with a memory and one commit.
func hookedRepo(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the agent's commands need sh")
	}
	dir := testenv.Repo(t)
	mustRun(t, command(dir, "init", "--agent", "none"))
	testenv.Commit(t, dir, "start")
	return dir
}

func mustRun(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return out
}

func newPlayer(dir, name string) *player {
	return &player{session: name, dir: dir, env: command(dir).Env}
}

func loadSession(t *testing.T, dir, name string) (s session.Session) {
	t.Helper()
	if err := json.Unmarshal(mustRun(t, command(dir, "session", "show", "--json", name)), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEightSessionsAtOnceLoseNoStep(t *testing.T) {
	const sessions, rounds = 8, 4
	dir := hookedRepo(t)
	dirs := []string{dir, dir, filepath.Join(testenv.Dir(t), "a"), filepath.Join(testenv.Dir(t), "b")}
	testenv.Git(t, dir, "worktree", "add", "--quiet", dirs[2])
	testenv.Git(t, dir, "worktree", "add", "--quiet", dirs[3])
	var group sync.WaitGroup
	for i := range sessions {
		group.Go(func() {
			p := newPlayer(dirs[i%len(dirs)], fmt.Sprint("s", i))
			for round := range rounds {
				for _, err := range []error{
					p.hook("prompt", "UserPromptSubmit", object{"prompt": fmt.Sprint("round ", round)}),
					p.write(filepath.Join(p.dir, p.session), fmt.Sprint(round)),
					p.shell("sh -c 'exit 0' step"),
					p.hook("stop", "Stop", nil),
					command(p.dir, "session", "list").Run(), // a reader, which seals too
				} {
					if err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	group.Wait()
	for i := range sessions {
		name := fmt.Sprint("s", i)
		// Commands that overlapped may also have seen the others' edits, but may not claim them.
		steps := slices.DeleteFunc(loadSession(t, dir, name).Steps, func(s session.Step) bool {
			return s.Origin == session.ByAmbiguous || s.Origin == session.ByOutside
		})
		if got, want := describeSteps(steps), slices.Repeat([]string{"prompt", "edit:" + name, "command"}, rounds); !slices.Equal(got, want) {
			t.Errorf("%s has the steps %v", name, got)
		}
	}
}

func TestTenClonesPushAtOnce(t *testing.T) {
	const clones = 10
	dir, remote := hookedRepo(t), testenv.Repo(t, "--bare")
	testenv.Git(t, dir, "push", "--quiet", remote, "main")
	var pushes []*exec.Cmd
	for i := range clones {
		clone := testenv.Dir(t)
		testenv.Git(t, clone, "clone", "--quiet", remote, ".")
		if err := newPlayer(clone, fmt.Sprint("s", i)).write(filepath.Join(clone, "file"), fmt.Sprint(i)); err != nil {
			t.Fatal(err)
		}
		pushes = append(pushes, command(clone, "session", "push", "--yes"))
	}
	var group sync.WaitGroup
	for _, push := range pushes {
		group.Go(func() {
			if out, err := push.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	group.Wait()
	if pulled, _ := answer(t, command(dir, "session", "pull", "--remote", remote)); at(pulled, "count") != fmt.Sprint(clones) {
		t.Errorf("pulled %v", pulled)
	}
}

// TestAHookNeverFails breaks what it can. A hook that overran its own deadline would be killed here, and fail.
func TestAHookNeverFails(t *testing.T) {
	const failing = `{"session_id":"s","hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_input":{"command":"make"},"error":"Exit code 2\nerror: no"}`
	hold := func(t *testing.T, path string) {
		lock := flock.New(path)
		if err := lock.Lock(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { lock.Close() })
	}
	journal := filepath.Join("journals", string(session.IDOf("claude", "s")))
	for _, tc := range []struct {
		name, stdin, logged string
		args                []string
		spoil               func(t *testing.T, state string)
		recorded            bool
	}{
		{name: "garbage", stdin: "\x00{]", logged: "claude post-tool"},
		{name: "no input", logged: "claude post-tool"},
		{name: "an unknown agent", stdin: failing, args: []string{"clippy", "--flag"}, logged: "clippy"},
		{name: "a corrupt local store", stdin: failing, logged: "damaged", recorded: true, spoil: func(t *testing.T, state string) {
			testenv.Write(t, state, "local.db", strings.Repeat("garbage", 999))
		}},
		{name: "a corrupt config", stdin: failing, logged: "config.toml", recorded: true, spoil: func(t *testing.T, state string) {
			testenv.Write(t, state, "../../.annals/config.toml", "= =")
		}},
		{name: "a corrupt session store", stdin: `{"session_id":"s","hook_event_name":"Stop"}`, logged: "seal", spoil: func(t *testing.T, state string) {
			testenv.Write(t, state, "sessions.git/HEAD", "garbage")
		}},
		{name: "a held lock", stdin: failing, logged: "holds", recorded: true, spoil: func(t *testing.T, state string) {
			hold(t, filepath.Join(state, "lock"))
		}},
		{name: "a held session", stdin: failing, logged: "lock of session", spoil: func(t *testing.T, state string) {
			hold(t, filepath.Join(state, journal, "lock"))
		}},
		{name: "a full disk", stdin: failing, logged: "no space", spoil: func(t *testing.T, state string) {
			if _, err := os.Stat("/dev/full"); err != nil {
				t.Skip("there is no /dev/full")
			}
			os.Remove(filepath.Join(state, journal, "journal"))
			if err := os.Symlink("/dev/full", filepath.Join(state, journal, "journal")); err != nil {
				t.Fatal(err)
			}
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			dir := hookedRepo(t)
			state := filepath.Join(dir, ".git", "annals")
			if err := newPlayer(dir, "s").hook("prompt", "UserPromptSubmit", object{"prompt": "hello"}); err != nil {
				t.Fatal(err)
			}
			if tc.spoil != nil {
				tc.spoil(t, state)
			}
			if tc.args == nil {
				tc.args = []string{"claude", "post-tool"}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, append([]string{"hook"}, tc.args...)...)
			cmd.Dir, cmd.Env, cmd.Stdin = dir, command(dir).Env, strings.NewReader(tc.stdin)
			if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
				t.Errorf("error %v, output %q", err, out)
			}
			if log, _ := os.ReadFile(filepath.Join(state, "hook.log")); !strings.Contains(string(log), tc.logged) {
				t.Errorf("the log does not say %q: %s", tc.logged, log)
			}
			if tc.recorded && len(loadSession(t, dir, "s").Steps) != 2 {
				t.Error("the step was lost")
			}
		})
	}
}

func TestKilledHooksNeverHinderGit(t *testing.T) {
	dir := hookedRepo(t)
	p, random := newPlayer(dir, "s"), rand.New(rand.NewPCG(1, 1))
	stop := make(chan struct{})
	var adds sync.WaitGroup
	adds.Go(func() {
		for i := 0; ; i++ {
			select {
			case <-stop:
				return
			default:
			}
			cmd := exec.Command("sh", "-c", fmt.Sprintf("echo %d >busy && git add busy", i))
			cmd.Dir, cmd.Env = dir, p.env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("git add: %s", out)
			}
		}
	})
	const rounds = 15
	for i := range rounds {
		if err := p.write(filepath.Join(dir, "file"), fmt.Sprint(i)); err != nil {
			t.Error(err)
		}
		event := []string{`"PreToolUse","tool_name":"Bash","tool_input":{"command":"make"}`, `"Stop"`}[i%2]
		doomed := command(dir, "hook", "claude", "stop")
		doomed.Stdin = strings.NewReader(`{"session_id":"s","hook_event_name":` + event + `}`)
		if err := doomed.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
		_ = doomed.Process.Kill() // it may have ended by itself
		_ = doomed.Wait()
	}
	close(stop)
	adds.Wait()
	if got := describeSteps(loadSession(t, dir, "s").Steps); !slices.Equal(got, slices.Repeat([]string{"edit:file"}, rounds)) {
		t.Errorf("the steps are %v", got)
	}
}

// TestRealTranscriptsImport holds each file to the counts in its folder's README.
func TestRealTranscriptsImport(t *testing.T) {
	data := testenv.SharedData(t, "transcripts")
	readme, err := os.ReadFile(filepath.Join(data, "..", "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	files := 0
	for row := range strings.Lines(string(readme)) {
		cells := strings.Split(strings.ReplaceAll(row, " ", ""), "|")
		if len(cells) != 8 || !strings.Contains(cells[1], ".json") {
			continue
		}
		files++
		dir := hookedRepo(t)
		imported, _ := answer(t, command(dir, "session", "import", filepath.Join(data, cells[1])))
		prompts, calls := 0, map[string]bool{"": true}
		for _, step := range loadSession(t, dir, at(imported, "sessions.0")).Steps {
			if calls[step.Call] = true; step.Kind == session.Prompt {
				prompts++
			}
		}
		if got, want := fmt.Sprint(prompts, len(calls)-1), cells[3]+" "+cells[4]; got != want {
			t.Errorf("%s: prompts and calls are %s, want %s", cells[1], got, want)
		}
	}
	if files == 0 {
		t.Error("the README names no transcript")
	}
}
