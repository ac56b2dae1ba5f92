// Package proc is the only place where a user's command is run.
package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

// The exit codes that shells give a command that could not be started.
const (
	exitNotRunnable = 126
	exitNotFound    = 127
	exitSignalBase  = 128
)

// drainTime is how long output is awaited after the command has ended, from
// children that it left running.
const drainTime = time.Second

// stopSignals end a command from outside. Any other, such as SIGSEGV, is its own failure.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}

// Command is a program to run in the foreground.
type Command struct {
	Args           []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Watch also receives both streams, whole lines at a time.
	Watch io.Writer
}

// Exit is how a command ended.
type Exit struct {
	Code int
	// Interrupted says that the user or the system stopped it, so that its result means nothing.
	Interrupted bool
	// TimedOut says that it was a deadline that interrupted it.
	TimedOut bool
}

// Run runs c as a shell would: output passes through as it comes, and the exit
// code is the shell's. The error is set only if the command could not be started.
func Run(c Command) (Exit, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = c.Dir, c.Stdin, drainTime
	var shared sync.Mutex
	stdout, stderr := &tee{to: c.Stdout, watch: c.Watch, shared: &shared}, &tee{to: c.Stderr, watch: c.Watch, shared: &shared}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if sameFile(c.Stdout, c.Stderr) {
		cmd.Stderr = stdout // one pipe keeps the two streams in order
	}

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return Exit{Code: exitNotFound}, fmt.Errorf("%s: command not found", c.Args[0])
		}
		return Exit{Code: exitNotRunnable}, err
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says all that matters
		close(done)
	}()
	signaled := false
	for running := true; running; {
		select {
		case s := <-signals:
			signaled = true
			if s != os.Interrupt || !inForeground() { // a terminal has sent Ctrl-C to both of us
				_ = cmd.Process.Signal(s) // it may have ended already
			}
		case <-done:
			running = false
		}
	}
	stdout.flush()
	stderr.flush()
	exit := exitOf(cmd.ProcessState)
	// A Ctrl-C that reached both of us may have ended the command before the loop saw it.
	exit.Interrupted = exit.Interrupted || signaled || len(signals) > 0
	return exit, nil
}

// exitOf reads how a process ended, with the code that a shell would give.
func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: exitSignalBase + int(status.Signal()), Interrupted: slices.Contains(stopSignals, os.Signal(status.Signal()))}
	}
	return Exit{Code: state.ExitCode()}
}

func inForeground() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

func sameFile(a, b io.Writer) bool {
	if a == b {
		return true
	}
	var infos [2]fs.FileInfo
	for i, w := range []io.Writer{a, b} {
		f, ok := w.(*os.File)
		if !ok {
			return false
		}
		infos[i], _ = f.Stat()
	}
	return infos[0] != nil && infos[1] != nil && os.SameFile(infos[0], infos[1])
}

// tee passes a stream on at once, and hands it to a watcher that it shares with
// another stream only in whole lines, so that the two do not tear each other's.
type tee struct {
	to, watch io.Writer
	shared    *sync.Mutex
	partial   []byte
}

const maxPartialLine = 64 << 10

func (t *tee) Write(b []byte) (int, error) {
	end := bytes.LastIndexByte(b, '\n') + 1
	t.partial = append(t.partial, b[:end]...)
	if end > 0 || len(t.partial) > maxPartialLine {
		t.flush()
	}
	t.partial = append(t.partial, b[end:]...)
	return t.to.Write(b)
}

func (t *tee) flush() {
	t.shared.Lock()
	defer t.shared.Unlock()
	_, _ = t.watch.Write(t.partial) // the watcher must not disturb the command
	t.partial = t.partial[:0]
}
