package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/store/item"
	"annals/internal/text"
)

// A change is a commit that may have mended something.
type change struct {
	entry
	place  int
	signal *Signal // nil if it only carries a report
	terms  text.Set
}

func (c *change) words() text.Set {
	if c.terms == nil {
		c.terms = telling(cmp.Or(c.undone, c.subject))
	}
	return c.terms
}

// A tie is how a change relates to one record.
type tie struct {
	*change
	basis   Basis // "" while nothing but paths relates them
	touches bool  // it changes one of the record's paths
	shared  int   // terms
	undoes  bool  // it reverts one of the record's mends
	mends   *report
}

func (t *tie) sharesPathAndWord() bool { return t.touches && t.shared > 0 }

// Matcher relates the signals of one history to records.
type Matcher struct {
	places  map[string]int // of every commit, by its short id
	changes []*change      // oldest first
	// The changes, by what leads to them:
	byPath, byCommit, byReverted, byCited, byCarried map[string][]*change
	present                                          map[string]*change // by id
	paths                                            []string           // the keys of byPath, sorted
	churn                                            map[string]*Signal // by commit
	claims                                           map[*change][]claim
}

// abbreviation is the shortest that a commit's id is written.
const abbreviation = 7

// NewMatcher returns a matcher that marks signals, which are those of h.
func NewMatcher(h *History, signals []*Signal) *Matcher {
	m := &Matcher{
		places: make(map[string]int, h.Len()), present: map[string]*change{}, churn: map[string]*Signal{}, claims: map[*change][]claim{},
		byPath: map[string][]*change{}, byCommit: map[string][]*change{}, byReverted: map[string][]*change{},
		byCited: map[string][]*change{}, byCarried: map[string][]*change{},
	}
	mends := map[string]*Signal{}
	for _, s := range signals {
		if s.Mends() {
			mends[s.Commit] = s
		} else if s.Kind == Churn {
			m.churn[s.Commit] = s
		}
	}
	for place, e := range h.Entries {
		m.places[short(e.commit)] = place
		if e.detail == nil {
			continue
		}
		if e.kind == "" && len(e.carries) == 0 {
			continue
		}
		c := &change{entry: e, place: place, signal: mends[e.commit]}
		file := func(in map[string][]*change, length int, keys ...string) {
			for _, key := range keys {
				key = key[:min(len(key), cmp.Or(length, len(key)))]
				in[key] = append(in[key], c)
			}
		}
		file(m.byCarried, 0, e.carries...)
		if c.signal == nil {
			continue
		}
		file(m.byPath, 0, e.paths...)
		file(m.byCited, 0, e.cites...)
		file(m.byCommit, abbreviation, e.commit)
		file(m.byReverted, abbreviation, e.reverted...)
		m.changes = append(m.changes, c)
		m.present[string(e.id)] = c
	}
	m.paths = slices.Sorted(maps.Keys(m.byPath))
	return m
}

// ties returns the changes that have anything to do with r, oldest first.
func (m *Matcher) ties(r *Record) []*tie {
	found := map[*change]*tie{}
	add := func(basis Basis, changes ...*change) {
		for _, c := range changes {
			if found[c] == nil {
				found[c] = &tie{change: c, basis: basis}
			}
		}
	}
	for _, id := range r.named {
		add(ByCommit, m.commits(id)...)
	}
	for _, id := range slices.Concat(r.named, r.blamed) {
		add(ByCommit, m.revertsOf(id)...)
	}
	for _, name := range r.names {
		add(ByFingerprint, m.byCited[name]...)
	}
	for _, rep := range r.reports {
		add("", m.byCarried[rep.event]...)
		if c := m.present[rep.Key]; c != nil {
			add("", c)
		}
	}
	for _, c := range m.touching(r) {
		add("", c)
		found[c].touches = true
	}
	ties := slices.Collect(maps.Values(found))
	for _, t := range ties {
		if !t.touches && t.signal == nil { // only signals are indexed by path
			t.touches = r.concerns(t.paths)
		}
		var alike bool
		t.shared, alike = r.likeness(t.words())
		if t.basis != "" {
			continue
		}
		sameFailure := alike && t.touches
		if sameFailure || r.counts(string(t.id)) {
			t.basis = ByWords
		}
	}
	// By the author's time first, on which all clones agree.
	slices.SortFunc(ties, func(a, b *tie) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.place, b.place)) })
	return ties
}

func (r *Record) concerns(files []string) bool {
	return slices.ContainsFunc(r.paths, func(p string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return item.Covers(p, file) })
	})
}

// touching returns the changes to r's files, folders and globs, with repeats.
func (m *Matcher) touching(r *Record) (changes []*change) {
	for _, p := range r.paths {
		stem := item.Stem(p)
		if stem == "." {
			stem = ""
		}
		start, _ := slices.BinarySearch(m.paths, stem)
		for _, file := range m.paths[start:] {
			if !strings.HasPrefix(file, stem) {
				break
			}
			if item.Covers(p, file) {
				changes = append(changes, m.byPath[file]...)
			}
		}
	}
	return changes
}

func (m *Matcher) commits(id string) []*change {
	return slices.DeleteFunc(slices.Clone(m.byCommit[id[:abbreviation]]), func(c *change) bool { return !strings.HasPrefix(c.commit, id) })
}

func (m *Matcher) revertsOf(id string) []*change {
	return slices.DeleteFunc(slices.Clone(m.byReverted[id[:abbreviation]]), func(c *change) bool { return !c.reverts(id) })
}

func (c *change) reverts(id string) bool {
	return slices.ContainsFunc(c.reverted, func(given string) bool { return strings.HasPrefix(id, given) || strings.HasPrefix(given, id) })
}

// follows reports whether a change came after a report: by the commit that the
// report stood on, or by the clock if that commit is not in this history.
func (m *Matcher) follows(c *change, rep report) bool {
	if told := m.present[rep.Key]; told != nil {
		return c.place > told.place
	}
	if place, known := m.places[short(rep.commit)]; known {
		return c.place > place
	}
	return !c.date().Before(rep.time.Truncate(time.Second))
}
