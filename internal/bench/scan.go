//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

const scannedCommits = 50_000

func scanSuite(b *bench) {
	dir := b.repo("scan")
	b.fastImport(filepath.Join(dir, ".git"), longHistory())
	b.do(dir, "git", "switch", "--quiet", "long")
	b.do(dir, b.annals, "init", "--agent", "none", "--no-learn")
	scan := command{dir: dir, args: []string{b.annals, "scan", "--json"}}
	afresh := func(int) command {
		repo, _ := git.At(dir)
		check(os.RemoveAll(project.CommonState(repo)))
		return scan
	}
	afterCommit := func(run int) command {
		check(os.WriteFile(filepath.Join(dir, "late.go"), fmt.Append(nil, run), 0o644))
		b.do(dir, "git", "add", "late.go")
		b.do(dir, "git", "commit", "--quiet", "--message", fmt.Sprint("Fix crash ", run))
		return scan
	}
	slow := *b
	slow.runs = min(b.runs, 5)
	costs := slow.compare(fixed(command{dir: dir, args: []string{"git", "log", "--name-status"}}), afresh, fixed(scan), afterCommit)
	var answer struct{ Total, Read int }
	check(json.Unmarshal(b.do(dir, scan.args...), &answer))
	if answer.Total < scannedCommits/5 || answer.Read != 0 {
		log.Fatalf("scan listed %d signals and read %d commits again, so its figures mean nothing", answer.Total, answer.Read)
	}
	b.ratio("scan, against git log --name-status: 50,000 commits", costs[1], costs[0], 2.5)
	b.memory("scan, of those", costs[1], 200)
	b.ratio("scan again, against the first", costs[2], costs[1], 0.1)
	b.ratio("scan after one more commit, against the first", costs[3], costs[1], 0.1)
}

// longHistory returns a stream for git fast-import: a commit an hour to 2,000 files, of which one in four is a fix.
func longHistory() *bytes.Buffer {
	subjects := []string{"Fix overflow in the totals of report %d", "Add a column to report %d", "Rename the fields of report %d", "Speed up report %d"}
	var stream bytes.Buffer
	random := rand.New(rand.NewPCG(1, 1))
	for n := range scannedCommits {
		message := fmt.Sprintf(subjects[n%len(subjects)], n) + "\n\nThe monthly export reads it, and so does the page that sums up each account.\n"
		if n%200 == 199 {
			message = fmt.Sprintf("Revert \"Speed up report %d\"\n", n-4)
		}
		fmt.Fprintf(&stream, "commit refs/heads/long\ncommitter Bench <bench@example.com> %d +0000\ndata %d\n%s", 1_500_000_000+n*3600, len(message), message)
		for range 1 + random.IntN(3) {
			file := random.IntN(2000)
			fmt.Fprintf(&stream, "M 644 inline part%d/file%d.go\ndata 7\n%06d\n", file%40, file, n)
		}
	}
	return &stream
}
