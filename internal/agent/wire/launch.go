package wire

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Launch is a way in which an agent starts a hook's command and hands it the payload.
type Launch string

// The ways. Unless the name says otherwise, the payload is on standard input.
const (
	Sh             Launch = "sh"
	ShDocument     Launch = "sh, with a here-document"
	PowerShell     Launch = "PowerShell"
	PowerShellPipe Launch = "PowerShell, through a pipe"
	Cmd            Launch = "cmd"
	Plugin         Launch = "a plugin"
)

// Hook is a command in an agent's settings, and the way in which the agent starts it.
type Hook struct {
	Launch  Launch
	Command string
}

// ErrEdited says that a hook's command is none that Annals writes.
var ErrEdited = errors.New("the command was edited by hand, and so was not run")

// Process returns the process that the agent would start for a payload of one line.
// It refuses an edited command, since anyone may have written a repository's settings.
func (h Hook) Process(ctx context.Context, payload string) (*exec.Cmd, error) {
	if !isWrittenHook(h.Command) {
		return nil, ErrEdited
	}
	argv, stdin := strings.Fields(h.Command), payload
	switch h.Launch {
	case Sh:
		argv = []string{findSh(), "-c", h.Command}
	case ShDocument:
		argv, stdin = []string{findSh(), "-c", h.Command + " <<'PAYLOAD'\n" + payload + "\nPAYLOAD"}, ""
	case PowerShell:
		argv = powerShell(h.Command)
	case PowerShellPipe:
		argv, stdin = powerShell("'"+strings.ReplaceAll(payload, "'", "''")+"' | & { $input | "+h.Command+" }"), ""
	case Cmd:
		argv = []string{"cmd", "/d", "/s", "/c", h.Command}
	case Plugin:
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	return cmd, nil
}

// findSh returns the system's sh. On Windows that is Git's, which is seldom on the PATH.
func findSh() string {
	git, err := exec.LookPath("git")
	if runtime.GOOS != "windows" || err != nil {
		return "sh"
	}
	if sh := filepath.Join(git, "..", "..", "bin", "sh.exe"); exists(sh) {
		return sh
	}
	return "sh"
}

func powerShell(command string) []string {
	program := "pwsh"
	if _, err := exec.LookPath(program); err != nil {
		program = "powershell"
	}
	return []string{program, "-NoProfile", "-NonInteractive", "-Command", command}
}
