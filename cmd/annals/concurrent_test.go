package main

import (
	"fmt"
	"sync"
	"testing"

	"annals/internal/testenv"
)

func TestSixteenProcessesAddAtOnce(t *testing.T) {
	t.Parallel()
	origin, dir := initialized(t), testenv.Dir(t)
	testenv.Commit(t, origin, "Start")
	testenv.Git(t, dir, "clone", "--quiet", origin, ".")

	// The first round finds no local store or index. Half of each adds to one failure.
	const processes = 16
	for round := 1; round <= 2; round++ {
		var wg sync.WaitGroup
		for i := range processes {
			name := fmt.Sprintf("round %d, process %d", round, i)
			args := addArgs("decision", name)
			if i%2 == 0 {
				args = addArgs("failure", "shared", "--note", name)
			}
			wg.Go(func() {
				if out, err := command(dir, args...).CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", name, err, out)
				}
			})
		}
		wg.Wait()
		expect(t, annals(t, dir, "list", "--type", "decision"), "total", round*processes/2)
		expect(t, annals(t, dir, "list", "--type", "failure"), "items.0.occurrences.len", round*processes/2)
		expect(t, annals(t, dir, "doctor"), "events", round*processes)
	}
}
