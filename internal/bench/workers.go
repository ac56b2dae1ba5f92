//go:build unix

package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"annals/internal/llm/llmtest"
	"annals/internal/testenv"
)

// forever stands in for a test, so that a fake lasts as long as the program.
type forever struct{ testing.TB }

func (forever) Cleanup(func()) {}

func workersSuite(b *bench) { b.withHub(b.measureWorkers) }

// measureWorkers times whole ingestions by the clock, since workers mostly wait for their model.
func (b *bench) measureWorkers(program, database, url string) {
	const chunks, thinking, target = 240, 500 * time.Millisecond, 2.5
	model := llmtest.Func(forever{}, func(r llmtest.Request) llmtest.Reply {
		time.Sleep(thinking)
		lines := strings.Split(r.User, "\n")
		quote := lines[len(lines)-2]
		return llmtest.JSON(map[string]any{"atoms": []map[string]any{{
			"kind": "requirement", "quote": quote, "body": quote, "status": "active", "severity": "none", "entities": []string{}, "confidence": 0.9,
		}}})
	})

	var started []*exec.Cmd
	defer func() {
		for _, worker := range started {
			check(errors.Join(worker.Process.Signal(syscall.SIGTERM), worker.Wait()))
		}
	}()

	ingestWith := func(workers int) time.Duration {
		for len(started) < workers {
			worker := exec.Command(program, "worker", "--database", database)
			worker.Env = append(testenv.Env(b.dir), model.Env()...)
			check(worker.Start())
			started = append(started, worker)
		}
		project, paid := fmt.Sprint("workers-", workers), len(model.Requests())
		dir := b.chunked(project, chunks)
		token := strings.TrimSpace(string(b.do(dir, program, "token", "add", "--database", database, "--project", project, "--write")))
		cmd := exec.Command(b.annals, "ingest", "--hub")
		cmd.Dir, cmd.Env = dir, append(testenv.Env(b.dir), "ANNALS_HUB_URL="+url, "ANNALS_HUB_TOKEN="+token)
		began := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil || len(model.Requests())-paid != chunks {
			log.Fatalf("%d chunks took %d requests: %v\n%s", chunks, len(model.Requests())-paid, err, out)
		}
		took := time.Since(began)
		b.requireAtoms(dir, chunks)
		return took
	}
	one, three := ingestWith(1).Seconds(), ingestWith(3).Seconds()
	fmt.Fprintf(b.out, "ingest --hub, speed with three workers against one\t%.2f×\tat least %g×\t%s\t%.1f s / %.1f s for %d chunks\n",
		one/three, target, verdict(one/three >= target), one, three, chunks)
}

// chunked returns a repository whose documents have some number of sections, each with a requirement on its last line.
func (b *bench) chunked(name string, sections int) string {
	const each = 6
	dir := b.repo(name)
	for n := 0; n < sections; n += each {
		var doc strings.Builder
		for i := n; i < n+each; i++ {
			fmt.Fprintf(&doc, "## Locker %d\n\nLocker L%[1]d must report door D%[1]d to station S%[1]d.\n\n", i)
		}
		check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("spec%d.md", n)), []byte(doc.String()), 0o644))
	}
	b.readyToIngest(dir)
	return dir
}
