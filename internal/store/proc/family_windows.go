package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

func shellCommand(line string) *exec.Cmd {
	if sh, err := exec.LookPath("sh"); err == nil {
		return exec.Command(sh, "-c", line)
	}
	// cmd does not read the quoting that Go gives to arguments.
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return cmd
}

// detached keeps a process from its parent's console, and from the signals that end its group.
func detached() *syscall.SysProcAttr {
	const detachedProcess = 0x8
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | detachedProcess}
}

// family is a command with all that it started: a job object.
type family struct {
	// kill ends every member. It may be called again.
	kill func()
}

// familyOf puts leader in a new job. If Windows refuses, only the leader can be killed.
func familyOf(leader *os.Process) family {
	kernel := syscall.NewLazyDLL("kernel32.dll")
	job, _, _ := kernel.NewProc("CreateJobObjectW").Call(0, 0)
	_ = leader.WithHandle(func(process uintptr) {
		_, _, _ = kernel.NewProc("AssignProcessToJobObject").Call(job, process)
	})
	return family{kill: sync.OnceFunc(func() {
		_, _, _ = kernel.NewProc("TerminateJobObject").Call(job, 1)
		_ = syscall.CloseHandle(syscall.Handle(job))
		_ = leader.Kill() // it may have ended already
	})}
}
