//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// globalSuite sets hooks under a global set-up, in a private memory and outside any repository, against those of a repository that saw init.
func globalSuite(b *bench) {
	const files, noise = 1000, 1.1
	rows := filepath.Join(b.dir, "rows.jsonl")
	writeRows(rows, 100)

	dir := b.repo("global-shared")
	b.do(dir, b.annals, "init", "--agent", "none", "--no-learn")
	b.do(dir, b.annals, "import", rows)
	shared := b.workplaceOf(dir, files)

	b.do(b.dir, b.annals, "init", "--global", "--agent", "claude")
	defer b.do(b.dir, b.annals, "uninstall", "--global")
	private := workplace{bench: b, dir: b.repo("global-private"), files: files}
	private.fill()
	b.commit(private.dir)
	b.do(private.dir, b.annals, "import", rows)
	b.do(private.dir, b.annals, "learn") // which the first session would have done
	time.Sleep(2 * time.Second)
	b.do(private.dir, "git", "status")
	b.do(private.dir, b.annals, "list")

	outside := workplace{bench: b, dir: must(os.MkdirTemp(b.dir, "plain-")), files: files}
	outside.fill()

	costs := b.compare(slices.Concat(shared.hooks(), private.hooks(), outside.hooks()[:len(turn)])...)
	n := len(turn) + 1
	read := costs[slices.IndexFunc(turn, func(e moment) bool { return e.name == "read" })]
	for i, e := range turn {
		b.ratio("hook, "+e.name+", private against shared", costs[n+i], costs[i], noise)
		b.ratio("hook, "+e.name+", outside a repository against a read", costs[2*n+i], read, 1)
	}
}
