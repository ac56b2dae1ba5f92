//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"annals/internal/testenv"
)

// viewsSuite works in the ingest suite's repositories, and makes them if that has not run.
func viewsSuite(b *bench) {
	tree := filepath.Join(b.dir, "ingest")
	if _, err := os.Stat(tree); err != nil {
		b.readyToIngest(b.goSource("ingest"))
	}
	atom, plan := b.firstResults(tree)
	b.wait("first atom, in Go's src", atom, time.Second)
	b.wait("first plan, of those", plan, 5*time.Second)

	many := filepath.Join(b.dir, "ingest-50000")
	if _, err := os.Stat(many); err != nil {
		b.specifications(50_000)
	}
	b.do(many, b.annals, "ingest")
	b.requireAtoms(many, 45_000)
	for _, name := range []string{"prd", "features", "summary"} {
		const mostLines = 400
		args := []string{b.annals, "view", name}
		page := string(b.do(many, args...))
		lines, owned := strings.Count(page, "\n"), strings.Contains(page, "Left out: ")
		fmt.Fprintf(b.out, "view %s of 50,000 atoms\t%d lines\t%d lines\t%s\tsays what it left out: %t\n", name, lines, mostLines, verdict(lines <= mostLines && owned), owned)
		b.memory("view "+name+", of those", b.measure(command{dir: many, args: args}), 300)
	}
}

// firstResults starts an ingestion, and returns how long a reader who keeps asking
// waits for an atom, and for a PRD that has something to say and is past its draft.
func (b *bench) firstResults(dir string) (atom, plan time.Duration) {
	const patience = time.Minute
	ingest := exec.Command(b.annals, b.ingestAfresh(dir)(0).args[1:]...)
	ingest.Dir, ingest.Env = dir, testenv.Env(b.dir)
	began := time.Now()
	check(ingest.Start())
	var answer struct {
		Total    int
		State    string
		Sections []json.RawMessage
	}
	until := func(met func() bool, args ...string) time.Duration {
		for ; time.Since(began) < patience; time.Sleep(50 * time.Millisecond) {
			check(json.Unmarshal(b.do(dir, append([]string{b.annals, "--json"}, args...)...), &answer))
			if met() {
				return time.Since(began)
			}
		}
		_ = ingest.Process.Kill() // it may have ended
		log.Fatalf("%v gave nothing in %v", args, patience)
		return 0
	}
	atom = until(func() bool { return answer.Total > 0 }, "list", "--type", "atom", "--limit", "1")
	plan = until(func() bool { return answer.State != "draft" && len(answer.Sections) > 0 }, "view", "prd")
	check(ingest.Wait())
	return atom, plan
}

func (b *bench) wait(name string, took, target time.Duration) {
	fmt.Fprintf(b.out, "%s\t%.2f s\t%g s\t%s\tby the clock\n", name, took.Seconds(), target.Seconds(), verdict(took <= target))
}
