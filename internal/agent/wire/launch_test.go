//go:build unix

package wire

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/agent"
)

// awkwardPayload would run something, or end early, if a shell took it for code.
const awkwardPayload = `{"prompt":"it's $(touch ran) ` + "`touch ran`" + ` \"x\" 退款"}`

// start runs a hook as its agent does, with the folders in front of the system's PATH.
func start(t *testing.T, h Hook, folders ...string) (stdout, stderr string, err error) {
	t.Helper()
	cmd, err := h.Process(t.Context(), awkwardPayload)
	must(t, err)
	if cmd.Err != nil {
		t.Skip(cmd.Err)
	}
	cmd.Dir = t.TempDir()
	cmd.Env = []string{
		"PATH=" + strings.Join(append(folders, "/usr/bin", "/bin"), ":"), "HOME=" + t.TempDir(),
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
	}
	var out, errOut strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errOut
	err = cmd.Run()
	if exists(filepath.Join(cmd.Dir, "ran")) {
		t.Error("the payload was run")
	}
	return out.String(), errOut.String(), err
}

func wiringOf(t *testing.T, name agent.Name) Wiring {
	t.Helper()
	o := Options{Root: t.TempDir()}
	install(t, o, name)
	return Inspect(o)[0]
}

// TestCommittedHooksWorkOnEverySystem starts a hook that was written here in the way that each agent does here and on Windows.
func TestCommittedHooksWorkOnEverySystem(t *testing.T) {
	claudeInCursor, _ := wiringOf(t, agent.Claude).RunBy(agent.Cursor)
	hooks := map[Hook]bool{claudeInCursor.hooksOn(false)[0]: true, wiringOf(t, agent.Codex).hooksOn(false)[0]: true}
	for _, name := range []agent.Name{agent.Claude, agent.Gemini, agent.Cursor, agent.Copilot} {
		w := wiringOf(t, name)
		hooks[w.hooksOn(false)[0]], hooks[w.hooksOn(true)[0]] = true, true
	}
	crashing := onPath(t, tree{"annals": "cat; exit 2"})
	for h := range hooks {
		t.Run(string(h.Launch), func(t *testing.T) {
			t.Parallel()
			if stdout, stderr, err := start(t, h, crashing); err != nil || strings.TrimSpace(stdout) != awkwardPayload {
				t.Errorf("%s passed on %q, and ended with %v: %s", h.Command, stdout, err, stderr)
			}
			if stdout, stderr, err := start(t, h); err != nil || stdout+stderr != "" {
				t.Errorf("without annals, %s printed %q, and ended with %v", h.Command, stdout+stderr, err)
			}
		})
	}
}

// Windows PowerShell 5.1 cannot be run here. It lacks && and ||, and drops double quotes from a program's arguments.
func TestHooksAvoidWhatOldPowerShellLacks(t *testing.T) {
	for _, name := range []agent.Name{agent.Claude, agent.Gemini, agent.Cursor, agent.Copilot, agent.Qwen} {
		for _, h := range wiringOf(t, name).hooksOn(true) {
			if strings.ContainsAny(h.Command, `&|"`) {
				t.Errorf("%s would not work", h.Command)
			}
		}
	}
}

// Copilot CLI refuses the tool call if a hook in Claude Code's settings fails, as one that PowerShell cannot read would.
func TestClaudesHooksDoNoHarmInPowerShell(t *testing.T) {
	w, _ := wiringOf(t, agent.Claude).RunBy(agent.Copilot)
	if _, stderr, err := start(t, w.hooksOn(true)[0]); err != nil || stderr != "" {
		t.Errorf("it ended with %v: %s", err, stderr)
	}
}

func TestPortableHookLeavesGitsFolderUnset(t *testing.T) {
	dir := t.TempDir()
	script := `git init -q main && cd main && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a &&
		git worktree add -q ../linked && cd ../linked && ` + portableHook(agent.Gemini, agent.EventStop)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + onPath(t, tree{"annals": `echo "[$GIT_DIR$GIT_WORK_TREE]"`}) + ":" + os.Getenv("PATH")}
	if out, err := cmd.Output(); err != nil || string(out) != "[]\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestAnEditedHookIsNotRun(t *testing.T) {
	for _, command := range []string{"annals hook $(touch x) stop", "annals hook claude stop > true", "annals hook claude stop; touch x", "true"} {
		if _, err := (Hook{Sh, command}).Process(t.Context(), "{}"); !errors.Is(err, ErrEdited) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
