//go:build unix

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/hubserver/hubtest"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
	"annals/internal/testrun"
)

var hubEvents = flag.Int("hub-events", 1_000_000, "the size of the hub suite's long log, or 0 for none; a million takes many minutes")

// hubBench is one hub process on a database of its own.
type hubBench struct {
	*bench
	ctx context.Context
	db  *db.DB
	url string
}

// withHub starts a database and a hub for a suite, which is skipped where there is no PostgreSQL.
func (b *bench) withHub(suite func(program, database, url string), flags ...string) {
	postgres, err := hubtest.Start()
	if errors.Is(err, hubtest.ErrAbsent) {
		log.Printf("skipped: %v", err)
		return
	}
	check(err)
	defer postgres.Close()
	program := b.build("annals-hub", "./cmd/annals-hub")
	server := must(hubtest.Serve(program, b.dir, testenv.Env(b.dir), append(flags, "--database", postgres.URL)...))
	defer server.Kill()
	suite(program, postgres.URL, server.URL)
}

func hubSuite(b *bench) { b.withHub(b.measureHub, "--rate", "0") }

func (b *bench) measureHub(_, database, url string) {
	h := &hubBench{bench: b, ctx: context.Background(), url: url}
	h.db = must(db.Open(h.ctx, database))
	defer h.db.Close()
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 100

	h.accepting(4, 500, 40)
	h.accepting(64, 5, 1000)
	if *hubEvents > 0 {
		h.growing(10_000, *hubEvents)
	}
}

// note prints a figure that has no target.
func (h *hubBench) note(name, format string, args ...any) {
	fmt.Fprintf(h.out, "%s\t%s\t\t\t\n", name, fmt.Sprintf(format, args...))
}

// accepting compares pushes with plain inserts of the same rows, in the same batches from as many writers, into a table with the same indexes.
func (h *hubBench) accepting(writers, size, batches int) {
	const rounds, target = 7, 1.0 / 3
	name := fmt.Sprint("accepting-", writers)
	client := must(hub.New(hub.Settings{URL: h.url, Token: must(h.db.AddToken(h.ctx, name, true, ""))}, name))
	must(h.db.Pool().Exec(h.ctx, "CREATE TABLE IF NOT EXISTS plain (LIKE events INCLUDING ALL)"))
	var seq atomic.Int64
	insert := func(events []event.Event) {
		var items, ids []string
		var lines [][]byte
		for _, e := range events {
			items, ids, lines = append(items, string(e.Item)), append(ids, string(e.ID)), append(lines, e.Line)
		}
		must(h.db.Pool().Exec(h.ctx, `INSERT INTO plain SELECT $1, $2 + n, 0, item, id, false, line
			FROM unnest($3::text[], $4::text[], $5::bytea[]) WITH ORDINALITY AS given (item, id, line, n)`, writers, seq.Add(int64(size)), items, ids, lines))
	}
	push := func(events []event.Event) { h.push(client, events) }
	var pushed, inserted []time.Duration
	for fleet := newFleet(); len(pushed) < rounds; {
		events := fleet.next(size * batches)
		pushed, inserted = append(pushed, inParallel(writers, events, size, push)), append(inserted, inParallel(writers, events, size, insert))
	}
	ours, plain := float64(size*batches)/median(pushed).Seconds(), float64(size*batches)/median(inserted).Seconds()
	fmt.Fprintf(h.out, "events accepted against a plain insert, %d writers of %d\t%.2f×\tat least %.2f×\t%s\t%.0f / %.0f a second\n",
		writers, size, ours/plain, target, verdict(ours/plain >= target), ours, plain)
}

func (h *hubBench) push(client *hub.Client, events []event.Event) {
	if receipt := must(client.Push(h.ctx, hub.Cursor{}, events)); receipt.Stored != len(events) {
		log.Fatalf("the hub stored %d of %d events: %.200v", receipt.Stored, len(events), receipt.Refused)
	}
}

func inParallel(writers int, events []event.Event, size int, write func([]event.Event)) time.Duration {
	batches := make(chan []event.Event)
	var writing sync.WaitGroup
	for range writers {
		writing.Go(func() {
			for batch := range batches {
				write(batch)
			}
		})
	}
	return timed(func() {
		for batch := range slices.Chunk(events, size) {
			batches <- batch
		}
		close(batches)
		writing.Wait()
	})
}

// member is a clone that has fetched a project's whole log.
type member struct {
	dir    string
	sync   []string
	client *hub.Client
	fleet  *fleet
}

// growing compares the everyday work of a clone and of the hub at two lengths of the log.
func (h *hubBench) growing(few, many int) {
	const target = 2
	small, large := h.memberOf(few), h.memberOf(many)
	sizes := fmt.Sprintf(", %d events against %d", many, few)
	c := newCorpus(3)
	syncing := func(m member) series {
		return func(int) command {
			h.push(m.client, m.fleet.next(10))
			h.do(m.dir, h.annals, "add", "decision", "--title", c.words(6), "--field", "what="+c.words(12), "--field", "why="+c.words(12), "--field", "alternatives=none")
			return command{dir: m.dir, args: m.sync}
		}
	}
	costs := h.compare(syncing(large), syncing(small))
	h.ratio("sync, 1 event out and 10 in"+sizes, costs[0], costs[1], target)
	for _, failed := range []struct{ what, output string }{{"known", trace(6)}, {"new", trace(many * 2)}} {
		recalling := func(m member) series {
			return fixed(command{dir: m.dir, args: []string{h.annals, "recall"}, stdin: failed.output})
		}
		costs = h.compare(recalling(large), recalling(small))
		h.ratio("recall, a "+failed.what+" failure"+sizes, costs[0], costs[1], target)
	}

	// The hub's side is timed by the clock, since the database does much of it.
	byClock := func(name string, do func(member)) {
		h.byClock(name+sizes, func() { do(large) }, func() { do(small) }, target)
	}
	byClock("the hub takes 10 events and gives 10", func(m member) {
		before := must(m.client.Push(h.ctx, hub.Cursor{}, m.fleet.next(1))).Cursor
		h.push(m.client, m.fleet.next(10))
		_, _, err := m.client.Fetch(h.ctx, before, before)
		check(err)
	})
	served := 0
	took := timed(func() {
		for page := (hub.Page{More: true}); page.More; served += len(page.Lines) {
			var err error
			page, _, err = large.client.Fetch(h.ctx, page.End, hub.Cursor{})
			check(err)
		}
	})
	h.note("events served to one reader", "%.0f a second", float64(served)/took.Seconds())
	h.recallOnHub(small)
	h.note(fmt.Sprintf("the hub's first replica of %d events", many), "%.0f s", timed(func() { h.recallOnHub(large) }).Seconds())
	byClock("recall on the hub", h.recallOnHub)
}

// recallOnHub waits for as long as the replica is catching up.
func (h *hubBench) recallOnHub(m member) {
	for {
		var out struct{ Failures []struct{ Known []struct{} } }
		err := m.client.Call(h.ctx, http.MethodPost, "/api/v1/recall", map[string]string{"output": trace(6)}, &out)
		if hub.Is(err, "catching_up") {
			continue
		}
		check(err)
		if len(out.Failures) == 0 || len(out.Failures[0].Known) == 0 {
			log.Fatal("the hub does not recall a failure that it holds")
		}
		return
	}
}

func (h *hubBench) memberOf(n int) member {
	name := fmt.Sprint("fleet-", n)
	m, token := member{dir: h.repo(name), fleet: newFleet()}, must(h.db.AddToken(h.ctx, name, true, ""))
	h.do(m.dir, h.annals, "init", "--agent", "none")
	var identity project.Identity
	must(project.DecodeConfig(string(must(os.ReadFile(filepath.Join(m.dir, project.ConfigFile)))), &identity))
	m.client = must(hub.New(hub.Settings{URL: h.url, Token: token}, identity.RepositoryID))
	m.sync = []string{"env", "ANNALS_HUB_URL=" + h.url, "ANNALS_HUB_TOKEN=" + token, h.annals, "sync"}

	tableBytes := func() (size int) {
		check(h.db.Pool().QueryRow(h.ctx, "SELECT pg_total_relation_size('events')").Scan(&size))
		return size
	}
	before := tableBytes()
	for left := n; left > 0; left -= hub.MaxBatchEvents {
		h.push(m.client, m.fleet.next(min(left, hub.MaxBatchEvents)))
	}
	first, onDisk := h.measure(command{dir: m.dir, args: m.sync}), int64(0)
	for _, file := range must(filepath.Glob(filepath.Join(m.dir, ".git", "annals", "*.db"))) {
		onDisk += must(os.Stat(file)).Size()
	}
	h.note(fmt.Sprintf("first sync of %d events", n), "%.0f s of CPU, %d MB", first.CPU.Seconds(), first.PeakBytes/1e6)
	h.note(fmt.Sprintf("bytes an event at %d, in PostgreSQL and in a clone", n), "%d, %d", (tableBytes()-before)/n, onDisk/int64(n))
	return m
}

// fleet writes what many agents might. Of every six events, one is a failure with trace(i) as its output, three sight it again, and two are other records.
type fleet struct {
	corpus
	written int
	failure event.Event
}

func newFleet() *fleet { return &fleet{corpus: newCorpus(4)} }

func (f *fleet) next(n int) (events []event.Event) {
	for range n {
		events = append(events, f.event(f.written))
		f.written++
	}
	return events
}

func (f *fleet) event(i int) event.Event {
	head := event.Head{
		Time: time.Now().UTC(), Actor: event.Actor{Kind: event.Agent, Name: "agent", Session: project.RandomHex(8)},
		Checkout: project.RandomHex(8), Branch: "main", Commit: project.RandomHex(20), Key: project.RandomHex(8),
	}
	content := func(typ string) item.Content {
		c := item.Content{Type: typ, Title: f.words(6), Fields: map[string]string{}, Paths: []string{sourceFile(i % 10_000)}}
		for _, name := range record.Required(typ) {
			c.Fields[name] = f.words(6 + f.random.IntN(12))
		}
		return c
	}
	seen := failure.Occurrence{Date: head.Time.Format(time.DateOnly), Source: "run", Note: f.words(4), Checkout: head.Checkout, Key: head.Key}
	var body any
	switch i % 6 {
	case 0:
		signature := failure.SignatureOf(testrun.Parse(trace(i), testrun.Options{}, false).Failures[0])
		head.Op, head.Item = failure.OpAdded, event.ItemID(signature.Fingerprint())
		body = failure.Added{Content: content(record.Failure), Signatures: []failure.Signature{signature}, Occurrences: []failure.Occurrence{seen}}
	case 1, 2, 3:
		head.Op, head.Item, head.Follows, body = failure.OpSeen, f.failure.Item, []event.ID{f.failure.ID}, seen
	default:
		c := content([]string{record.Decision, record.Surprise}[i%2])
		head.Op, head.Item, body = record.OpAdded, event.ItemID(record.Digest(c)), record.Added{Content: c}
	}
	e := must(event.Seal(head, must(event.Marshal(body))))
	if head.Op == failure.OpAdded {
		f.failure = e
	}
	return e
}
