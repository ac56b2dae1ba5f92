//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	"annals/internal/provenance/session"
	"annals/internal/testenv"
)

// sought is the rank of a word that gives about a page of results in a ledger of 1,000 records.
const sought = 100

func pagesSuite(b *bench) {
	large := b.ladenWorkplace().dir
	b.comparePages("100,000 records and 1,000 sessions against 100 records", large, b.ledgerOf(100).dir, 3, "/", "/ledger", "/ledger/recurring", "/gate")
	// With 100 records these would have next to no rows, and the ratio would be that of a full page to an empty one.
	// A search lists the work tree to find its documents, so both have as many files.
	b.comparePages("100,000 records and 1,000 sessions against 1,000 records", large, b.workplaceOf(b.ledgerOf(1000).dir, 10_000).dir, 3,
		"/ledger?type=failure&cursor=20", "/ledger?q="+word(sought), "/search?q="+word(sought))
	b.comparePages("10,000 lines and 5,000 steps against a tenth", b.longSession(5000), b.longSession(500), 10,
		"/why/"+blamedFile+"?line=500&step=400", "/sessions/session-1?cursor=400", "/sessions/session-1/steps/400")
	b.comparePicks(b.blamedRepo("picks", 0))
}

// longSession makes a repository with one session, which wrote a file of twice as many lines as it has steps.
func (b *bench) longSession(length int) string {
	const edits = 100
	var h history
	var lines []string
	steps := slices.Repeat([]session.Step{{Kind: session.Think, Text: "The amount is never compared with the total."}}, length)
	for n := range edits {
		before := lines
		for i := range 2 * length / edits / linesAtOnce {
			lines = append(lines, passage(n*length+i)...)
		}
		steps[(n+1)*length/edits-1] = h.edit(blamedFile, before, lines)
	}
	h.record(steps)
	h.commit(lines)
	return b.repoOf(fmt.Sprint("session-", length), &h)
}

// comparePages sets the median time of each page in one repository against that in another, by the clock.
func (b *bench) comparePages(what, large, small string, target float64, paths ...string) {
	getLarge, stopLarge := b.serve(large)
	defer stopLarge()
	getSmall, stopSmall := b.serve(small)
	defer stopSmall()
	for _, path := range paths {
		getLarge(path, "") // which waits for any index that the server is still building
		getSmall(path, "")
		b.byClock("page "+path+", "+what, func() { getLarge(path, "") }, func() { getSmall(path, "") }, target)
	}
}

// comparePicks sets picking one band after another, in a file that is on show, against git blame of that file.
func (b *bench) comparePicks(dir string) {
	get, stop := b.serve(dir)
	defer stop()
	get("/why/"+blamedFile, "")
	picks := 0
	pick := func() {
		picks++
		get(fmt.Sprintf("/why/%s?line=%d", blamedFile, 1+picks*397%(blamedCommits*linesAtOnce)), "panel")
	}
	gitBlame := func() { b.do(dir, "git", "blame", blamedFile) }
	b.byClock("picking a band, against git blame: 2,000 lines, 500 commits, 1,000 sessions", pick, gitBlame, 1)
}

// serve starts a repository's server. Get reads a page from it, or a named part of one as the script does.
func (b *bench) serve(dir string) (get func(path, part string), stop func()) {
	const token = "bench"
	cmd := exec.Command(b.annals, "serve", "--no-open")
	cmd.Dir, cmd.Env = dir, append(testenv.Env(b.dir), "ANNALS_TOKEN="+token)
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	origin, _, _ := strings.Cut(must(bufio.NewReader(stdout).ReadString('\n')), "/?")
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	return func(path, part string) {
		request := must(http.NewRequest(http.MethodGet, origin+path, nil))
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Annals-Part", part)
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		if page := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
			stop()
			log.Fatalf("%s: %s\n%s", path, response.Status, page)
		}
	}, stop
}
