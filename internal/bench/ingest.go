//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

// goSource makes a repository that holds Go's src, a real tree of about 11,000 files. Nothing is committed yet.
func (b *bench) goSource(name string) string {
	dir := b.repo(name)
	goroot := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	check(os.CopyFS(dir, os.DirFS(filepath.Join(goroot, "src"))))
	return dir
}

func ingestSuite(b *bench) {
	slow := *b
	slow.runs = min(b.runs, 3)

	dir := b.goSource("ingest")
	b.readyToIngest(dir)
	costs := slow.compare(fixed(command{dir: dir, args: []string{"git", "grep", "-c", "TODO"}}), b.ingestAfresh(dir))
	b.ratio("ingest, against git grep -c TODO: Go's src", costs[1], costs[0], 40)
	b.memory("ingest, of those", costs[1], 400)

	first, began := b.ingestAfresh(dir)(0), time.Now()
	cores := b.measure(first).CPU.Seconds() / time.Since(began).Seconds()
	least := 0.75 * float64(min(runtime.NumCPU(), 2)) // one writer stores what all the readers find
	fmt.Fprintf(b.out, "cores that it kept busy, of %d\t%.2f\t%g\t%s\t\n", runtime.NumCPU(), cores, least, verdict(cores >= least))

	b.requireAtoms(dir, 50)
	costs = b.compare(fixed(command{dir: dir, args: []string{"git", "status"}}), fixed(first))
	b.ratio("ingest with nothing changed, against git status", costs[1], costs[0], 2)

	few, many := b.specifications(5_000), b.specifications(50_000)
	costs = slow.compare(b.ingestAfresh(few), b.ingestAfresh(many))
	b.requireAtoms(few, 4_500)
	b.requireAtoms(many, 45_000)
	b.ratio("ingest 50,000 atoms, against 5,000", costs[1], costs[0], 15)
	b.memory("ingest, of those", costs[1], 400)
}

func (b *bench) readyToIngest(dir string) {
	b.do(dir, b.annals, "init", "--agent", "none", "--no-learn")
	b.commit(dir)
	time.Sleep(time.Second) // git reads again any file that is as new as its index
	b.do(dir, "git", "update-index", "--refresh", "--force-write-index")
}

// ingestAfresh is an ingestion in a clone that has had none.
func (b *bench) ingestAfresh(dir string) series {
	return func(int) command {
		repo, _ := git.At(dir)
		check(os.RemoveAll(project.CommonState(repo)))
		return command{dir: dir, args: []string{b.annals, "ingest"}}
	}
}

func (b *bench) requireAtoms(dir string, least int) {
	var answer struct{ Total int }
	check(json.Unmarshal(b.do(dir, b.annals, "list", "--type", "atom", "--json"), &answer))
	if answer.Total < least {
		log.Fatalf("%s has %d atoms, and not %d or more, so its figures mean nothing", dir, answer.Total, least)
	}
}

// specifications returns a repository whose documents hold some number of requirements, with common words and rare ones.
func (b *bench) specifications(atoms int) string {
	const each = 50
	dir := b.repo(fmt.Sprint("ingest-", atoms))
	random := rand.New(rand.NewPCG(1, 1))
	common := rand.NewZipf(random, 1.1, 20, 20_000)
	word := func() string {
		const consonants, vowels = "bdfgklmnprtvz", "aiou"
		var letters []byte
		for n := common.Uint64() + 3000; n > 0; n /= 52 {
			letters = append(letters, consonants[n%13], vowels[n/13%4])
		}
		return string(letters)
	}
	verbs := []string{"store", "encrypt", "validate", "export", "archive", "display", "not expose", "retry"}
	for n := range atoms / each {
		var doc strings.Builder
		fmt.Fprintf(&doc, "# The %s subsystem\n\n## Requirements\n\n", word())
		for range each {
			fmt.Fprintf(&doc, "- The %s service must %s each %s %s of the %s within %d seconds.\n",
				word(), verbs[random.IntN(len(verbs))], word(), word(), word(), 2+random.IntN(60))
		}
		check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("spec%d.md", n)), []byte(doc.String()), 0o644))
	}
	b.readyToIngest(dir)
	return dir
}
