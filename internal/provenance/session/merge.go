package session

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
)

// merger matches a transcript's entries with the journal's lines, and appends those that it lacks.
type merger struct {
	*Recorder
	lines int
	byID  map[string]int
	// unmatched holds, by key, the hooks' lines that no entry has been matched with, oldest first.
	unmatched map[string][]line
	added     int
}

func (r *Recorder) newMerger() (*merger, error) {
	lines, err := r.journal.lines()
	m := &merger{Recorder: r, lines: len(lines), byID: map[string]int{}, unmatched: map[string][]line{}}
	matched := map[int]bool{}
	for _, l := range lines {
		if l.hasSteps() {
			m.byID[l.id] = l.number
			continue
		}
		m.byID[l.id] = max(l.after, 0)
		matched[l.after] = true
	}
	delete(m.byID, "")
	for _, l := range lines {
		if l.after == fromHook && l.key != "" && !matched[l.number] {
			m.unmatched[l.key] = append(m.unmatched[l.key], l)
		}
	}
	return m, err
}

// merge reads a transcript on from a cursor, and reports whether it reached the end.
func (m *merger) merge(ctx context.Context, src transcript.Source, key string, c cursor, limit int64) (done bool, err error) {
	if src.Size < c.Size { // it was rewritten
		c.Offset = 0
	}
	if src.Subagent != "" && c.Line == 0 {
		c.Line = m.lineBefore(src.Started)
	}
	rebuild := m.newRebuilder(src)
	take := func(e transcript.Entry) error { return m.take(ctx, e, rebuild, &c) }
	// A call without a result may yet get one, so it waits for whatever comes next.
	var waiting []transcript.Entry
	c.Offset, done, err = src.Read(ctx, c.Offset, limit, func(e transcript.Entry) error {
		waiting = append(waiting, e)
		if e.Call != nil && e.Call.Result == nil {
			return nil
		}
		defer func() { waiting = waiting[:0] }()
		return each(waiting, take)
	})
	if err == nil && len(waiting) > 0 && c.Offset < src.Size && underWay(src, waiting[0]) {
		m.setCursor(key, c)
		return done, nil
	}
	if err = cmp.Or(err, each(waiting, take)); err != nil {
		return false, err
	}
	if done {
		c.Size, c.Modified = src.Size, src.Modified
	}
	m.setCursor(key, c)
	return done, nil
}

func each[T any](all []T, do func(T) error) error {
	for _, v := range all {
		if err := do(v); err != nil {
			return err
		}
	}
	return nil
}

// underWay reports whether a call at a transcript's end may still be running: it is recent, or its result is half written.
func underWay(src transcript.Source, call transcript.Entry) bool {
	f, err := os.Open(src.Path)
	if err != nil {
		return false
	}
	defer f.Close()
	var last [1]byte
	_, err = f.ReadAt(last[:], src.Size-1)
	halfWritten := err == nil && last[0] != '\n' && last[0] != '}'
	return halfWritten || time.Since(call.Time) < time.Hour
}

// take appends an entry to the journal unless it is there, and moves the cursor's line to it.
func (m *merger) take(ctx context.Context, e transcript.Entry, rebuild *rebuilder, c *cursor) error {
	kind := kindOf(e.Kind)
	at, err := m.match(e, kind)
	if err != nil || at > 0 {
		c.Line = at
		return err
	}
	if kind == Prompt && strings.HasPrefix(e.Text, agent.SentBack) {
		return nil
	}
	if c.Followed && kind != Think && kind != Say {
		return nil // its hook may be about to run
	}
	steps := []Step{{Kind: kind, Text: e.Text, Subagent: e.Subagent}}
	if e.Call != nil {
		if steps, err = rebuild.call(ctx, e); err != nil {
			return err
		}
	}
	for i := range steps {
		steps[i].Time, steps[i].Imported = cmp.Or(e.Time, rebuild.src.Started, rebuild.src.Modified), true
		if !m.state.Hooked {
			steps[i].Base = rebuild.base(ctx)
		}
	}
	if err := m.add(ctx, lineHead{id: e.ID, after: c.Line}, steps...); err != nil {
		return err
	}
	m.lines++
	m.added += len(steps)
	m.byID[shortID(e.ID)] = m.lines
	c.Line = m.lines
	return nil
}

// match returns the journal's line that an entry is, or 0. It goes by the
// agent's own id where both have one, and otherwise by what happened.
func (m *merger) match(e transcript.Entry, kind Kind) (int, error) {
	if at, ok := m.byID[shortID(e.ID)]; ok {
		return at, nil
	}
	if len(m.unmatched) == 0 {
		return 0, nil
	}
	key, hasID := m.wordsKey(kind, e.Text), false
	if e.Call != nil {
		key, hasID = callKey(*e.Call), e.Call.ID != ""
	}
	i := slices.IndexFunc(m.unmatched[key], func(l line) bool { return l.id == "" || !hasID })
	if i < 0 {
		return 0, nil
	}
	at := m.unmatched[key][i].number
	m.unmatched[key] = slices.Delete(m.unmatched[key], i, i+1)
	m.lines++
	m.byID[shortID(e.ID)] = at
	return at, m.journal.append(lineHead{id: e.ID, after: at}, nil)
}

func kindOf(kind agent.EventKind) Kind {
	switch kind {
	case agent.EventPrompt:
		return Prompt
	case agent.EventThink:
		return Think
	case agent.EventSay:
		return Say
	default:
		return Tool
	}
}

// lineBefore returns the last line whose steps came before a time: where a subagent that started then belongs.
func (m *merger) lineBefore(t time.Time) (at int) {
	lines, _ := m.journal.lines() // without them the subagent goes at the start
	f, err := os.Open(string(m.journal))
	if err != nil {
		return 0
	}
	defer f.Close()
	for _, l := range slices.Backward(lines) {
		steps := l.read(f)
		if len(steps) == 0 || steps[0].Subagent != "" {
			continue
		}
		if t.IsZero() || !steps[0].Time.After(t) {
			return l.number
		}
	}
	return 0
}
