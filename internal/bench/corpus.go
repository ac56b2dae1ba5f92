//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"annals/internal/memory/record"
)

// commonWords head the vocabulary, so that each is in a large share of all records.
var commonWords = strings.Fields(`error test file request cache timeout server build value connection config client
	response database user retry queue token handler deploy schema index worker session parse memory runtime panic`)

const vocabulary = 30_000

// corpus makes records whose words follow Zipf's law, as those of real text do.
type corpus struct {
	random *rand.Rand
	zipf   *rand.Zipf
}

func newCorpus(seed uint64) corpus {
	random := rand.New(rand.NewPCG(seed, 0))
	return corpus{random, rand.NewZipf(random, 1.1, 4, vocabulary)}
}

// word returns the nth commonest word.
func word(n int) string {
	if n < len(commonWords) {
		return commonWords[n]
	}
	const consonants, vowels = "bdfgklmnprstvz", "aiou"
	var w []byte
	for ; n > 0; n /= len(consonants) * len(vowels) {
		w = append(w, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(w) + "k"
}

func (c corpus) words(n int) string {
	all := make([]string, n)
	for i := range all {
		all[i] = word(int(c.zipf.Uint64()))
	}
	return strings.Join(all, " ")
}

// trace returns the output of a failed Go test, different for each n.
func trace(n int) string {
	return fmt.Sprintf(`--- FAIL: TestCase%d (0.02s)
    handler_test.go:41: request to server failed after retry: connection timeout in %s worker, cache value %s missing
        goroutine 7 [running]:
        example.com/shop/pkg%d.(*Client).Request(0xc000124000)
        	/src/shop/pkg%[4]d/client.go:88 +0x1d4
        example.com/shop/queue.(*Worker).handleSession(0xc000130000)
        	/src/shop/queue/worker.go:132 +0x9a
FAIL
FAIL	example.com/shop/pkg%[4]d	0.031s
`, n, word(100+n%5000), word(200+n%7001), n%400)
}

// writeRows writes n records of all types as JSON Lines. Every sixth, from the first, is a failure with trace(i) as its output.
func writeRows(path string, n int) {
	f := must(os.Create(path))
	w := bufio.NewWriter(f)
	c, types := newCorpus(1), record.Types()
	for i := range n {
		typ := types[i%len(types)]
		fields := map[string]string{}
		for _, name := range record.Required(typ) {
			fields[name] = c.words(6 + c.random.IntN(12))
		}
		row := map[string]any{"type": typ, "title": c.words(6), "fields": fields, "paths": []string{sourceFile(i % 10_000)}}
		switch typ {
		case record.Requirement:
			fields["status"] = record.RequirementStatuses()[c.random.IntN(4)]
		case record.Failure:
			row["output"] = trace(i)
		}
		check(json.NewEncoder(w).Encode(row))
	}
	check(w.Flush())
	check(f.Close())
}

func sourceFile(n int) string { return fmt.Sprintf("pkg%d/file%d.go", n%400, n) }
