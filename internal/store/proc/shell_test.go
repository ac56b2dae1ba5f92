//go:build unix

package proc

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestShellKeepsOrderAndExitCode(t *testing.T) {
	var output strings.Builder
	exit, err := Shell(t.Context(), "echo a; echo b >&2; cat; echo c; exit 3", t.TempDir(), &output)
	if err != nil || exit != (Exit{Code: 3}) || output.String() != "a\nb\nc\n" {
		t.Errorf("got %+v, %v, %q", exit, err, output.String())
	}
}

func TestShellReportsAMissingFolder(t *testing.T) {
	if _, err := Shell(t.Context(), "true", filepath.Join(t.TempDir(), "gone"), io.Discard); err == nil {
		t.Error("got no error")
	}
}

func TestShellLeavesNoGrandchild(t *testing.T) {
	const killed = exitSignalBase + int(syscall.SIGKILL)
	for name, c := range map[string]struct {
		then string
		stop func(cancel func())
		want Exit
	}{
		"normal end": {"exit", func(func()) {}, Exit{}},
		"cancelled":  {"wait", func(cancel func()) { cancel() }, Exit{Code: killed, Interrupted: true}},
		"signalled":  {"wait", func(func()) { _ = syscall.Kill(os.Getpid(), syscall.SIGTERM) }, Exit{Code: killed, Interrupted: true}},
	} {
		t.Run(name, func(t *testing.T) {
			// The grandchild holds a named pipe open, which ends only when it is gone.
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
				t.Fatal(err)
			}
			gone := make(chan error)
			go func() {
				_, err := os.ReadFile(filepath.Join(dir, "alive"))
				gone <- err
			}()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			exit, err := Shell(ctx, `exec 3>alive; trap '' TERM; sh -c 'sleep 3600; :' & echo started; `+c.then, dir, writerFunc(func(b []byte) (int, error) {
				c.stop(cancel)
				return len(b), nil
			}))
			if err != nil || exit != c.want {
				t.Errorf("got %+v, %v, want %+v", exit, err, c.want)
			}
			if err := <-gone; err != nil {
				t.Error(err)
			}
		})
	}
}

func TestShellTimesOut(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if exit, err := Shell(ctx, "sleep 3600", "", io.Discard); err != nil || !exit.Interrupted || !exit.TimedOut {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestShellOutlastsABrokenOutput(t *testing.T) {
	broken := writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe })
	if exit, err := Shell(t.Context(), "head -c 1000000 /dev/zero", "", broken); err != nil || exit != (Exit{}) {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestShellHoldsNoOutput(t *testing.T) {
	var before, after runtime.MemStats
	total := 0
	runtime.ReadMemStats(&before)
	_, err := Shell(t.Context(), "head -c 1073741824 /dev/zero", "", writerFunc(func(b []byte) (int, error) {
		total += len(b)
		return len(b), nil
	}))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || total != 1<<30 || allocated > 1<<20 {
		t.Errorf("copied %d bytes with %d allocated: %v", total, allocated, err)
	}
}
