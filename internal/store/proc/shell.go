package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Shell runs a stored command line in dir, with no input, and copies both of its
// streams to output in the order they were written. It kills the command when ctx
// ends or this process is told to stop, and in every case kills the children that
// are left. Nothing reaches output after Shell returns, and a failed write does not
// disturb the command. The error is set only if the command could not be started.
func Shell(ctx context.Context, command, dir string, output io.Writer) (Exit, error) {
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	// With a pipe of our own, Wait returns when the shell ends and not when its last child does.
	r, w, err := os.Pipe()
	if err != nil {
		return Exit{Code: exitNotRunnable}, fmt.Errorf("run %q: %w", command, err)
	}
	defer r.Close()
	cmd := shellCommand(command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, w, w
	err = cmd.Start()
	_ = w.Close() // the command has its own copy
	if err != nil {
		return Exit{Code: exitNotRunnable}, fmt.Errorf("run %q: %w", command, err)
	}
	children := familyOf(cmd.Process)
	finishCopy := relay(r, output)
	spare := context.AfterFunc(ctx, children.kill)
	_ = cmd.Wait() // ProcessState says all that matters
	exit := exitOf(cmd.ProcessState)
	if killed := !spare(); killed {
		exit.Interrupted, exit.TimedOut = true, errors.Is(ctx.Err(), context.DeadlineExceeded)
	}
	children.kill()
	finishCopy()
	return exit, nil
}

// relay copies a pipe to output. The function it returns waits for the rest, but
// gives up on a pipe that is held open by a daemon, which no kill has reached.
func relay(pipe *os.File, output io.Writer) (finish func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if _, err := io.Copy(output, pipe); err != nil {
			_, _ = io.Copy(io.Discard, pipe) // a full pipe would block the command
		}
	}()
	return func() {
		giveUp := time.AfterFunc(drainTime, func() { _ = pipe.Close() })
		defer giveUp.Stop()
		<-done
	}
}
