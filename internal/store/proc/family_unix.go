//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// shellCommand starts a session, and so a process group, for the line. Without
// a terminal a prompt for a password fails at once, where it would hang.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// detached keeps a process from the signals that end its parent's group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// family is a command with all that it started: its process group.
type family struct{ group int }

func familyOf(leader *os.Process) family { return family{leader.Pid} }

// kill ends every member. It may be called again.
func (f family) kill() {
	_ = syscall.Kill(-f.group, syscall.SIGKILL) // there may be none left
}
