package db_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/hubserver/hubtest"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

func project(t *testing.T, d *db.DB, name string) hub.ProjectID {
	access, _, _ := d.Authenticate(t.Context(), must(d.AddToken(t.Context(), name, true, "")))
	return access.Project
}

func sealed(op event.Op, about, text string, follows ...event.ID) event.Event {
	return must(event.Seal(event.Head{Op: op, Item: event.ItemID(event.Digest(about)), Follows: follows}, fmt.Appendf(nil, `{"why":%q}`, text)))
}

func add(t *testing.T, d *db.DB, p hub.ProjectID, events ...event.Event) int {
	stored, _, err := d.Append(t.Context(), p, events)
	if err != nil {
		t.Error(err)
	}
	return stored
}

func TestAReaderMissesNothingWhileProcessesWrite(t *testing.T) {
	const writers, each = 24, 30
	pg := hubtest.New(t)
	processes := []*db.DB{open(t, pg), open(t, pg), open(t, pg)}
	p := project(t, processes[0], "shop")
	var writing sync.WaitGroup
	var stored atomic.Int64
	for w := range writers {
		writing.Go(func() {
			for i := range each { // every writer also sends one that all the others send
				stored.Add(int64(add(t, processes[w%len(processes)], p, sealed(item.OpRetracted, fmt.Sprint(w, " ", i), ""), sealed(item.OpRetracted, fmt.Sprint(i), ""))))
			}
		})
	}
	var done atomic.Bool
	go func() { writing.Wait(); done.Store(true) }()

	read, page := 0, hub.Page{}
	for last := false; !last || page.More; read += len(page.Lines) {
		last = done.Load()
		page = must(processes[0].Read(t.Context(), p, page.End))
	}
	if want := writers*each + each; read != want || int(stored.Load()) != want {
		t.Errorf("read %d events and stored %d, want %d", read, stored.Load(), want)
	}
}

func TestPagesKeepToTheLimits(t *testing.T) {
	d := open(t, hubtest.New(t))
	for name, c := range map[string]struct{ events, size int }{"many": {hub.MaxBatchEvents + 5, 1}, "large": {12, event.MaxBodyBytes - 20}} {
		p := project(t, d, name)
		var events []event.Event
		for i := range c.events {
			events = append(events, sealed(item.OpRetracted, fmt.Sprint(i), strings.Repeat("x", c.size)))
		}
		add(t, d, p, events...)
		first := must(d.Read(t.Context(), p, hub.Cursor{}))
		second := must(d.Read(t.Context(), p, first.End))
		if !first.More || second.More || len(first.Lines)+len(second.Lines) != c.events {
			t.Errorf("%s: pages of %d and %d", name, len(first.Lines), len(second.Lines))
		}
		if _, err := d.Read(t.Context(), p, hub.Cursor{Seq: first.End.Seq, Stamp: 1}); !hub.Is(err, hub.CodeLogChanged) {
			t.Errorf("%s: another log's cursor gives %v", name, err)
		}
	}
}

func TestATombstoneCoversWhatCameBeforeWithAndAfterIt(t *testing.T) {
	d := open(t, hubtest.New(t))
	shop, bank := project(t, d, "shop"), project(t, d, "bank")
	before, tombstone := sealed(item.OpAmended, "a", "secret before"), sealed(item.OpPurged, "a", "a leak")
	add(t, d, bank, before)
	add(t, d, shop, before, sealed(item.OpAmended, "b", "another item"))
	add(t, d, shop, sealed(item.OpAmended, "a", "secret with"), tombstone)
	add(t, d, shop, before, sealed(item.OpAmended, "a", "secret after"), sealed(item.OpAmended, "a", "begun anew", tombstone.ID))

	lines := must(d.Read(t.Context(), shop, hub.Cursor{})).Lines
	var bodies []string
	for _, line := range lines {
		bodies = append(bodies, string(must(event.Parse(line)).Body))
	}
	if got := strings.Join(bodies, "|"); got != `|{"why":"another item"}||{"why":"a leak"}||{"why":"begun anew"}` {
		t.Errorf("the bodies are %s", got)
	}
	if other := must(d.Read(t.Context(), bank, hub.Cursor{})).Lines; len(other) != 1 || string(other[0]) != string(before.Line) {
		t.Errorf("another project holds %s", other)
	}
}
