package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/testenv"
)

// Every hook pays for what packages do at init. Raise a bound only after measuring the edit hook with and without the new work.
const (
	maxInitBytes       = 560_000
	maxInitAllocations = 2_550
	// A package of ours may fill a small table, which is less than compiling one regular expression takes.
	maxOwnInitAllocations = 20
)

// buildEnv is the environment from before TestMain cleared it, which the go command needs.
var buildEnv = os.Environ()

// initCost is one line of GODEBUG=inittrace=1.
type initCost struct {
	pkg                string
	bytes, allocations int
}

func TestLittleWorkIsDoneAtInit(t *testing.T) {
	t.Parallel()
	costs := initCosts(t)
	if len(costs) == 0 {
		t.Fatal("the runtime traced no package")
	}
	var bytes, allocations int
	for _, c := range costs {
		bytes += c.bytes
		allocations += c.allocations
		if strings.HasPrefix(c.pkg, "annals/") && c.allocations > maxOwnInitAllocations {
			t.Errorf("%s makes %d allocations at init: put that work behind sync.OnceValue", c.pkg, c.allocations)
		}
	}
	t.Logf("init allocates %d bytes in %d allocations", bytes, allocations)
	if bytes > maxInitBytes || allocations > maxInitAllocations {
		slices.SortFunc(costs, func(a, b initCost) int { return cmp.Compare(b.bytes, a.bytes) })
		t.Errorf("the bounds are %d bytes and %d allocations; the largest are %+v", maxInitBytes, maxInitAllocations, costs[:min(len(costs), 8)])
	}
}

// initCosts builds the real program, since the test binary also links the tests' libraries, and traces its start.
func initCosts(t *testing.T) []initCost {
	t.Helper()
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", dir, "./cmd/annals")
	build.Dir, build.Env = testenv.Module(), buildEnv
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	run := exec.CommandContext(t.Context(), filepath.Join(dir, "annals"), "version")
	run.Dir, run.Env = dir, append(testenv.Env(dir), "GODEBUG=inittrace=1")
	trace, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("annals version: %v\n%s", err, trace)
	}
	var costs []initCost
	for line := range strings.Lines(string(trace)) {
		var c initCost
		var start, clock float64
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes, %d allocs", &c.pkg, &start, &clock, &c.bytes, &c.allocations); err == nil {
			costs = append(costs, c)
		}
	}
	return costs
}
