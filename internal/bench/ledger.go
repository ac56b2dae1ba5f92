//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/index"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
)

const (
	looseRecords = 2000
	packedMonths = 24
)

// ledgerRepo is a repository with a number of records, and what it cost to make.
type ledgerRepo struct {
	dir               string
	imported, indexed cost
}

// ledgerOf imports n records, spreads them over packs and loose segments as
// two years of use would, and indexes them afresh.
func (b *bench) ledgerOf(n int) ledgerRepo {
	if made, ok := b.ledgers[n]; ok {
		return made
	}
	r := ledgerRepo{dir: b.repo(fmt.Sprint("ledger-", n))}
	rows := filepath.Join(b.dir, "rows.jsonl")
	writeRows(rows, n)
	b.do(r.dir, b.annals, "init", "--agent", "none")
	r.imported = b.measure(command{dir: r.dir, args: []string{b.annals, "import", rows}})

	repo, _ := git.At(r.dir)
	l := ledger.Open(&project.Project{Repo: repo})
	imported := must(l.Files())
	var events []event.Event
	must(l.ReadAll(func(_ ledger.Name, e event.Event) error {
		events = append(events, e)
		return nil
	}))
	now, packed := time.Now(), max(n-looseRecords, 0)
	month := time.Date(now.Year(), now.Month()-packedMonths, 1, 0, 0, 0, 0, time.UTC)
	for events := range slices.Chunk(events[:packed], packed/packedMonths+1) {
		must(l.Pack(month.Format("2006-01"), month, events))
		month = month.AddDate(0, 1, 0)
	}
	for one := range slices.Chunk(events[packed:], 1) {
		must(l.Append(now, one))
	}
	for _, name := range imported {
		check(l.Remove(name))
	}
	b.commit(r.dir)
	check(index.RemoveAll(project.CheckoutState(repo)))
	time.Sleep(2 * time.Second) // until the files' times can be trusted
	r.indexed = b.measure(command{dir: r.dir, args: []string{b.annals, "list"}})
	b.ledgers[n] = r
	return r
}

func ledgerSuite(b *bench) {
	small, medium, large := b.ledgerOf(100), b.ledgerOf(10_000), b.ledgerOf(100_000)
	b.ratio("import, 100,000 records against 10,000", large.imported, medium.imported, 12)
	b.memory("import, 100,000 records", large.imported, 500)
	b.ratio("re-index, 100,000 records against 10,000", large.indexed, medium.indexed, 12)
	b.memory("re-index, 100,000 records", large.indexed, 500)

	var found struct{ Items []struct{ ID string } } // the small ledger's records are all in the large one
	check(json.Unmarshal(b.do(small.dir, b.annals, "list", "--json"), &found))
	c := newCorpus(2)
	addFailure := func(run int) []string {
		return []string{
			"add", "failure", "--title", c.words(6), "--output", "-", "--field", "symptom=" + c.words(12),
			"--field", "trigger=" + c.words(12), "--field", "root_cause=" + c.words(12), "--field", fmt.Sprint("fix=", c.words(12), run),
		}
	}
	always := func(args ...string) func(int) []string { return func(int) []string { return args } }
	var peak cost
	for _, figure := range []struct {
		name   string
		target float64
		args   func(run int) []string
		stdin  func(run int) string
	}{
		{"show", 1.5, always("show", found.Items[0].ID), nil},
		{"recall, a known failure", 1.5, always("recall"), func(int) string { return trace(6) }},
		{"recall, a new failure", 1.5, always("recall"), func(int) string { return trace(200_001) }},
		{"brief", 4, always("brief"), nil},
		{"brief, with a path and a query", 4, always("brief", "--path", "pkg7", "--query", "connection timeout"), nil},
		{"search, a rare word", 4, always("search", word(2000)), nil},
		{"search, three common words", 4, always("search", "error test file"), nil},
		{"search, a pasted trace", 4, always("search", trace(6)), nil},
		{"add, a decision", 1.5, func(int) []string {
			return []string{"add", "decision", "--title", c.words(6), "--field", "what=" + c.words(12), "--field", "why=" + c.words(12), "--field", "alternatives=" + c.words(12)}
		}, nil},
		{"add, a failure with its output", 1.5, addFailure, func(run int) string { return trace(300_000 + run) }},
	} {
		in := func(dir string) series {
			return func(run int) command {
				c := command{dir: dir, args: append([]string{b.annals}, figure.args(run)...)}
				if figure.stdin != nil {
					c.stdin = figure.stdin(run)
				}
				return c
			}
		}
		costs := b.compare(in(large.dir), in(small.dir))
		b.ratio(figure.name+", 100,000 records against 100", costs[0], costs[1], figure.target)
		peak.PeakBytes = max(peak.PeakBytes, costs[0].PeakBytes)
	}
	b.memory("the most that any of these took", peak, 100)
}
