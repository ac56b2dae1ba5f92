package transcript

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/tools"
	"annals/internal/agent/tools/loose"
	"annals/internal/text"
)

const (
	maxText = 64 << 10
	// maxHeld bounds the bytes held back behind a call that awaits its result. Beyond it, the call goes without.
	maxHeld = 16 << 20
)

// queue turns what decoders find into entries. It keeps them in order, holds
// each call back until its result is known, and lets no ID through twice.
type queue struct {
	source Source
	visit  func(Entry) error

	// These describe the record that is being decoded. Decoders set the last three.
	offset   int64
	time     time.Time
	dir      string
	subagent string

	held    []*heldEntry
	waiting map[string]*heldEntry // the held calls that await a result, by ID
	size    int                   // about the bytes in held
	seen    map[uint64]bool       // hashes of IDs, which take less room
	seed    maphash.Seed
}

type heldEntry struct {
	Entry
	offset int64 // of its record
	size   int
}

func newQueue(s Source, visit func(Entry) error) *queue {
	return &queue{source: s, visit: visit, waiting: map[string]*heldEntry{}, seen: map[uint64]bool{}, seed: maphash.MakeSeed()}
}

// id returns an ID for the nth entry of a record that has the given id of its own, or has none.
func (q *queue) id(record string, n int) string {
	if record == "" {
		record = q.source.Subagent + "@" + strconv.FormatInt(q.offset, 10)
	}
	return record + "." + strconv.Itoa(n)
}

// add holds an entry, unless its ID has been seen.
func (q *queue) add(e Entry, size int) *heldEntry {
	e.ID = strings.Join(strings.Fields(e.ID), "_")
	hash := maphash.String(q.seed, e.ID)
	if q.seen[hash] {
		return nil
	}
	q.seen[hash] = true
	e.Time, e.Dir, e.Subagent = q.time, cmp.Or(q.dir, q.source.Dir), cmp.Or(q.subagent, q.source.Subagent)
	h := &heldEntry{Entry: e, offset: q.offset}
	q.held = append(q.held, h)
	const overhead = 512
	q.grow(h, size+overhead)
	return h
}

func (q *queue) grow(h *heldEntry, size int) {
	h.size += size
	q.size += size
}

// text adds a prompt, thought or message, unless it is blank. What a subagent
// is prompted with was said by its parent, not by a person.
func (q *queue) text(kind agent.EventKind, id, s string) {
	if strings.TrimSpace(s) == "" {
		return
	}
	if kind == agent.EventPrompt && cmp.Or(q.subagent, q.source.Subagent) != "" {
		kind = agent.EventSay
	}
	s = strings.Clone(text.Cut(s, maxText))
	if q.add(Entry{ID: id, Kind: kind, Text: s}, len(s)) != nil && kind == agent.EventPrompt {
		clear(q.waiting) // the turn is over
	}
}

// call adds a call that awaits its result, unless it has been seen.
// One without an id of its own gets the fallback, and awaits none.
func (q *queue) call(id, fallback, tool string, input loose.Value) {
	h := q.add(Entry{ID: cmp.Or(id, fallback), Kind: agent.EventPostTool}, len(input))
	if h == nil {
		return
	}
	h.Call = new(tools.Call(q.source.Agent, tool, json.RawMessage(input)))
	h.Call.ID = id
	if id != "" {
		q.waiting[id] = h
	}
}

// finish gives a waiting call its result, and returns it. It returns nil if no such call waits.
func (q *queue) finish(id string, response loose.Value, failed bool) *heldEntry {
	h := q.waiting[id]
	if h != nil {
		delete(q.waiting, id)
		tools.Finish(q.source.Agent, h.Call, json.RawMessage(response), failed)
		q.grow(h, len(response))
	}
	return h
}

// release visits the entries that need wait no longer: at the end, all of them.
func (q *queue) release(end bool) error {
	for len(q.held) > 0 {
		h := q.held[0]
		if h.Call != nil {
			if q.waiting[h.Call.ID] == h && !end && q.size <= maxHeld {
				break
			}
			delete(q.waiting, h.Call.ID)
			forgetCutContent(h.Call)
		}
		q.held[0], q.held, q.size = nil, q.held[1:], q.size-h.size
		if err := q.visit(h.Entry); err != nil {
			return err
		}
	}
	return nil
}

// resumeAt returns where a later reading must start to miss nothing, when this one has got to offset.
func (q *queue) resumeAt(offset int64) int64 {
	if len(q.held) > 0 {
		return q.held[0].offset
	}
	return offset
}

// forgetCutContent removes from edits what the scanner has shortened, so that no file is rebuilt from it.
func forgetCutContent(call *agent.Call) {
	isCut := func(s *string) bool { return s != nil && strings.Contains(*s, cutMark) }
	for i := range call.Edits {
		e := &call.Edits[i]
		if isCut(e.Before) {
			e.Before = nil
		}
		if isCut(e.Content) || slices.ContainsFunc(e.Replacements, func(r agent.Replacement) bool { return isCut(&r.Old) || isCut(&r.New) }) {
			e.Content, e.Replacements = nil, nil
		}
	}
}
