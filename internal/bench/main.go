//go:build unix

// Bench measures whole processes and prints each figure beside its target.
// Costs are given as ratios within one run, so that they mean the same on any
// machine. Run it from the module's root:
//
//	go run ./internal/bench [-runs N] [-keep DIR] [-transcripts DIR -clone DIR] [SUITE]…
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"annals/internal/testenv"
)

// suites lists the groups of figures.
var suites = []struct {
	name string
	run  func(*bench)
}{
	{"start", startSuite},
	{"ledger", ledgerSuite},
	{"hooks", hooksSuite}, // after ledger, whose largest repository it fills with files
	{"pairs", pairsSuite},
	{"global", globalSuite},
	{"transcript", transcriptSuite},
	{"learnt", learntSuite},
	{"replay", replaySuite},
	{"gate", gateSuite},
	{"why", whySuite},
	{"scan", scanSuite},
	{"fixes", fixesSuite},
	{"lessons", lessonsSuite},
	{"ingest", ingestSuite},
	{"views", viewsSuite},
	{"workers", workersSuite},
	{"pages", pagesSuite},
	{"hub", hubSuite},
}

// bench is one run of the benchmark. Its methods end the program on any error.
type bench struct {
	dir     string // scratch
	annals  string
	runs    int
	out     *tabwriter.Writer
	ledgers map[int]ledgerRepo // those made so far, by size
	laden   *workplace         // once it is made
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == meterFlag {
		meter(os.Args[2:])
		return
	}
	runs := flag.Int("runs", 31, "how many times each quick command is run")
	keep := flag.String("keep", "", "work in this new folder and leave it, for profiling")
	flag.Parse()

	b := &bench{dir: *keep, runs: *runs, ledgers: map[int]ledgerRepo{}, out: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "annals-bench-"))
		defer os.RemoveAll(b.dir)
	}
	b.annals = b.build("annals", "./cmd/annals")
	fmt.Fprintln(b.out, "figure\tmeasured\ttarget\t\tfrom")
	for _, suite := range suites {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), suite.name) {
			log.Printf("measuring %s…", suite.name)
			suite.run(b)
		}
	}
	check(b.out.Flush())
}

func startSuite(b *bench) {
	source := filepath.Join(b.dir, "empty.go")
	check(os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o644))
	empty := b.build("empty", source)
	costs := b.compare(fixed(command{dir: b.dir, args: []string{b.annals, "version"}}), fixed(command{dir: b.dir, args: []string{empty}}))
	b.ratio("version against an empty Go program", costs[0], costs[1], 3.5)
}

func (b *bench) build(name, pkg string) string {
	path := filepath.Join(b.dir, "bin", name)
	cmd := exec.Command("go", "build", "-o", path, pkg)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(cmd.Run())
	return path
}

// repo makes an empty repository.
func (b *bench) repo(name string) string {
	dir := filepath.Join(b.dir, name)
	check(os.MkdirAll(dir, 0o755))
	b.do(dir, "git", "init", "--quiet")
	return dir
}

// do runs a command that is not measured, and returns its output.
func (b *bench) do(dir string, args ...string) []byte {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, testenv.Env(b.dir)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return out
}

func (b *bench) commit(dir string) {
	b.do(dir, "git", "add", "--all")
	b.do(dir, "git", "commit", "--quiet", "--message", "benchmark")
}

func (b *bench) ratio(name string, a, base cost, target float64) {
	r := a.CPU.Seconds() / base.CPU.Seconds()
	fmt.Fprintf(b.out, "%s\t%.2f×\t%g×\t%s\t%.1f ms / %.1f ms\n", name, r, target, verdict(r <= target), a.CPU.Seconds()*1e3, base.CPU.Seconds()*1e3)
}

// byClock sets the median time of one piece of work against that of another, taking them in turn.
func (b *bench) byClock(name string, work, base func(), target float64) {
	var ofWork, ofBase []time.Duration
	for range b.runs {
		ofWork, ofBase = append(ofWork, timed(work)), append(ofBase, timed(base))
	}
	b.ratio(name, cost{CPU: median(ofWork)}, cost{CPU: median(ofBase)}, target)
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }

func (b *bench) memory(name string, a cost, targetMB int64) {
	fmt.Fprintf(b.out, "%s\t%d MB\t%d MB\t%s\t\n", name, a.PeakBytes/1e6, targetMB, verdict(a.PeakBytes/1e6 < targetMB))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
