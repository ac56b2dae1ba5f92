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

func pagesSuite(b *bench) {
	b.comparePages("100,000 records against 100", b.ledgerOf(100_000).dir, b.ledgerOf(100).dir, 3,
		"/", "/ledger", "/ledger?type=failure&cursor=20", "/ledger?q="+word(300), "/ledger/recurring", "/gate")
	b.comparePages("10,000 lines and 5,000 steps against a tenth", b.longSession(5000), b.longSession(500), 10,
		"/why/"+blamedFile+"?line=500&step=400", "/sessions/session-1?cursor=400", "/sessions/session-1/steps/400")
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
		b.byClock("page "+path+", "+what, func() { getLarge(path) }, func() { getSmall(path) }, target)
	}
}

// serve starts a repository's server. Get reads a page from it.
func (b *bench) serve(dir string) (get func(path string), stop func()) {
	const token = "bench"
	cmd := exec.Command(b.annals, "serve", "--no-open")
	cmd.Dir, cmd.Env = dir, append(testenv.Env(b.dir), "ANNALS_TOKEN="+token)
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	origin, _, _ := strings.Cut(must(bufio.NewReader(stdout).ReadString('\n')), "/?")
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	return func(path string) {
		request := must(http.NewRequest(http.MethodGet, origin+path, nil))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		if page := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
			stop()
			log.Fatalf("%s: %s\n%s", path, response.Status, page)
		}
	}, stop
}
