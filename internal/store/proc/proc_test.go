//go:build unix

package proc

import (
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func shell(script string) Command {
	return Command{Args: []string{"sh", "-c", script}, Stdout: io.Discard, Stderr: io.Discard, Watch: io.Discard}
}

func TestExitIsTheShells(t *testing.T) {
	for script, want := range map[string]Exit{
		"true": {}, "exit 3": {Code: 3},
		"kill -TERM $$": {Code: 143, Interrupted: true}, "kill -KILL $$": {Code: 137, Interrupted: true},
		"ulimit -c 0; kill -SEGV $$": {Code: 139},
	} {
		if got, err := Run(shell(script)); got != want || err != nil {
			t.Errorf("%s: %+v, error %v", script, got, err)
		}
	}
	for program, want := range map[string]int{"no-such-program": 127, "./no-such-program": 127, t.TempDir(): 126} {
		if got, err := Run(Command{Args: []string{program}}); got.Code != want || err == nil {
			t.Errorf("%s: %+v, error %v", program, got, err)
		}
	}
}

// terminator sends this process SIGTERM once the command has said that it is ready.
type terminator struct{}

func (terminator) Write(b []byte) (int, error) {
	return len(b), syscall.Kill(os.Getpid(), syscall.SIGTERM)
}

func TestASignalIsPassedOn(t *testing.T) {
	c := shell("trap 'exit 7' TERM; echo ready; for i in $(seq 1000); do sleep 0.01; done")
	c.Stdout = terminator{}
	if got, err := Run(c); got != (Exit{Code: 7, Interrupted: true}) {
		t.Errorf("%+v, error %v", got, err)
	}
}

func TestStreams(t *testing.T) {
	var both, out, errs, watched strings.Builder
	c := shell("echo 1; echo 2 >&2; cat; printf 4 >&2")
	c.Stdin, c.Stdout, c.Stderr, c.Watch = strings.NewReader("3\n"), &both, &both, &watched
	if _, err := Run(c); both.String() != "1\n2\n3\n4" || watched.String() != both.String() {
		t.Errorf("to one place: %q, watched %q, error %v", &both, &watched, err)
	}
	c.Stdin, c.Stdout, c.Stderr = nil, &out, &errs
	if _, err := Run(c); out.String() != "1\n" || errs.String() != "2\n4" {
		t.Errorf("to two places: %q and %q, error %v", &out, &errs, err)
	}
}

func TestStreamsDoNotTearEachOthersLines(t *testing.T) {
	var watched strings.Builder
	var shared sync.Mutex
	streams := []*tee{{to: io.Discard, watch: &watched, shared: &shared}, {to: io.Discard, watch: &watched, shared: &shared}}
	for i, chunk := range []string{"a\nb", "x", "c\n", "y\n"} {
		if _, err := streams[i%2].Write([]byte(chunk)); err != nil {
			t.Fatal(err)
		}
	}
	if watched.String() != "a\nbc\nxy\n" {
		t.Errorf("watched %q", &watched)
	}
}
