package scan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/store"
	"annals/internal/store/event"
)

// incidentLife is how far apart two views of one incident may be, where only their times relate them.
const incidentLife = 7 * day

// A claim is one record's case for a change.
type claim struct {
	record *Record
	tie    *tie
	later  bool // it is no view of an incident that is known
}

// Match works out which changes concern r. Each report has at most one mend,
// which is the same incident. Call it once for each record, and then Assign.
func (m *Matcher) Match(r *Record) {
	ties := m.ties(r)
	if len(ties) == 0 || len(r.reports) == 0 {
		return
	}
	var gone []report // counted from commits that were since squashed or reworded
	for i, rep := range r.reports {
		if rep.Source == SourceGit && rep.Checkout == "" {
			if m.present[rep.Key] == nil {
				gone = append(gone, rep)
			}
		} else if t := m.mendOf(r, rep, ties); t != nil && t.mends == nil {
			t.mends = &r.reports[i]
		}
	}
	var (
		reopened bool // a mend was reverted, and the next fix belongs to that incident
		seen     = map[event.ItemID]bool{}
	)
	for i, t := range ties {
		t.undoes = t.kind == Revert && slices.ContainsFunc(ties[:i], func(old *tie) bool {
			return old.basis != "" && old.basis != ByOrder && t.reverts(old.commit)
		})
		if t.undoes && t.basis == "" {
			t.basis = ByCommit
		}
		if t.basis == "" || t.signal == nil {
			continue
		}
		namedAsMend := t.basis == ByCommit && !t.undoes
		later := t.mends == nil && !namedAsMend && m.follows(t.change, r.reports[0]) && !seen[t.id] && !reopened
		if later && !r.counts(string(t.id)) {
			if at := slices.IndexFunc(gone, func(rep report) bool { return t.date().Sub(rep.date()).Abs() < 2*incidentLife }); at >= 0 {
				gone = slices.Delete(gone, at, at+1)
				later = false
			}
		}
		reopened = t.undoes
		seen[t.id] = true
		m.claims[t.change] = append(m.claims[t.change], claim{r, t, later})
	}
}

// mendOf returns the change that mended a reported incident, if one did, and gives it a basis if it has none.
func (m *Matcher) mendOf(r *Record, rep report, ties []*tie) *tie {
	var (
		near  = func(t *tie) bool { return t.date().Sub(rep.time).Abs() < incidentLife }
		under = func(t *tie) bool { return t.commit == rep.commit }
		after = func(t *tie) bool { return t.signal != nil && m.follows(t.change, rep) }
		free  = func(t *tie) bool { return t.signal != nil && t.mends == nil }
	)
	relapse := math.MaxInt // the place of the first fix that is known to be a second one
	for _, t := range ties {
		if !after(t) || t.basis == "" {
			continue
		}
		if isRepeat(t.subject) || r.counts(string(t.id)) {
			relapse = min(relapse, t.place)
		}
	}
	for _, way := range []struct {
		basis    Basis
		backward bool
		is       func(*tie) bool
	}{
		{ByCommit, false, func(t *tie) bool {
			if t.basis != ByCommit || !free(t) {
				return false
			}
			return t.kind == Fix || after(t) || under(t) || near(t)
		}},
		// `git add -A` sweeps up reports that the commit has nothing to do with.
		{BySegment, false, func(t *tie) bool {
			if !slices.Contains(t.carries, rep.event) || rep.Source == SourceCI {
				return false
			}
			if t.signal == nil { // it does not call itself a fix
				return t.sharesPathAndWord()
			}
			return t.touches || t.shared > 0 || len(t.carries) == 1
		}},
		// It was mended first, and reported afterwards. A run sees a failure only while it is there.
		{ByWords, true, func(t *tie) bool {
			if t.basis == "" || !free(t) || after(t) || rep.Source == failure.SourceRun {
				return false
			}
			if rep.Source == SourceCI && t.date().Before(rep.date()) {
				return false
			}
			return under(t) || near(t)
		}},
		// On a busy file another's fix may come first, so one that speaks of the failure goes before it.
		{ByOrder, false, func(t *tie) bool {
			speaksOfIt := t.basis != "" || t.sharesPathAndWord()
			return after(t) && near(t) && speaksOfIt && t.place < relapse
		}},
		{ByOrder, false, func(t *tie) bool {
			touchesSoon := t.touches && t.date().Sub(rep.time) < incidentLife
			related := t.basis != "" || touchesSoon
			return after(t) && related
		}},
		{ByOrder, false, func(t *tie) bool { return under(t) && free(t) && t.sharesPathAndWord() }},
	} {
		order := slices.All(ties)
		if way.backward {
			order = slices.Backward(ties)
		}
		for _, t := range order {
			if way.is(t) {
				isSurer := t.basis == ByWords && way.basis == BySegment
				if t.basis == "" || isSurer {
					t.basis = way.basis
				}
				return t
			}
		}
	}
	return nil
}

// isRepeat reports whether a subject says that this is not the first attempt.
func isRepeat(subject string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(subject)), func(word string) bool {
		return slices.Contains([]string{"again", "still", "another", "regression"}, strings.Trim(word, ".,:()!"))
	})
}

// Assign gives each signal to the record with the best claim, and returns the
// events that the records lack, for the signals that wanted accepts. A change
// that is part of any known incident is a new occurrence of none.
func (m *Matcher) Assign(wanted func(*Signal) bool) (drafts []store.Draft) {
	bases := []Basis{ByFingerprint, ByCommit, BySegment, ByWords, ByOrder}
	for _, c := range m.changes {
		claims := m.claims[c]
		if len(claims) == 0 {
			continue
		}
		rank := func(cl claim) int {
			if cl.record.counts(string(c.id)) {
				return -1
			}
			return slices.Index(bases, cl.tie.basis)
		}
		best := slices.MinFunc(claims, func(a, b claim) int {
			return cmp.Or(rank(a)-rank(b), b.tie.shared-a.tie.shared, cmp.Compare(a.record.id, b.record.id))
		})
		r, s := best.record, c.signal
		s.belongsTo(r.id, best.tie.basis)
		if churn := m.churn[c.commit]; churn != nil {
			churn.belongsTo(r.id, s.Basis)
		}
		taken := slices.ContainsFunc(claims, func(cl claim) bool { return cl.tie.mends != nil && cl.tie.basis != ByOrder })
		switch counted := r.counts(string(s.ID)); {
		case counted:
			s.Recurred = r.reports[0].Key != string(s.ID)
		case !wanted(s):
		case best.later && !taken:
			s.Recurred = true
			drafts = append(drafts, r.sight(s, m.relapse(r, c)))
		case best.tie.mends != nil && s.Basis != ByOrder && !r.sources[SourceGit]:
			drafts = append(drafts, r.sight(s, partOf(best.tie.mends, s)))
		}
	}
	return drafts
}

// relapse returns the occurrence that a later fix shows. A rule may be proven before its
// fix is committed: what the fix mends is then the very content that the rule failed at.
func (m *Matcher) relapse(r *Record, c *change) failure.Occurrence {
	o := c.signal.Occurrence()
	for commit, proven := range r.provenOn {
		if place, known := m.places[commit]; known && c.place == place+1 && proven.Before(o.At) {
			o.At = proven
		}
	}
	return o
}

// partOf returns s as another source of a reported incident or, with none, as an occurrence of its own.
func partOf(same *report, s *Signal) failure.Occurrence {
	o := s.Occurrence()
	if same != nil {
		o.Key, o.Date = same.Key, same.Date
	}
	return o
}

// sight returns the event that adds a signal's occurrence to r.
func (r *Record) sight(s *Signal, o failure.Occurrence) store.Draft {
	r.note(event.Event{Head: event.Head{Key: string(s.ID), Commit: s.Commit, Time: s.Date}}, o)
	return store.Draft{Item: r.id, Op: failure.OpSeen, Key: string(s.ID), Body: o}
}

// MatchCI gives a failure in a log to the record that has its fingerprint, and
// returns the event that the record lacks, if count is set. Call it before Match.
func (m *Matcher) MatchCI(r *Record, s *Signal, count bool) (drafts []store.Draft) {
	s.belongsTo(r.id, ByFingerprint)
	if count && !r.written[string(s.ID)] && !r.counts(string(s.ID)) {
		drafts = append(drafts, r.sight(s, partOf(m.incidentOf(r, s), s)))
	}
	s.Recurred = r.counts(string(s.ID)) && r.reports[0].Key != string(s.ID)
	return drafts
}

// incidentOf returns the report of the incident that a failure in a log is part of, or nil if it is a new one.
func (m *Matcher) incidentOf(r *Record, s *Signal) *report {
	for i, rep := range slices.Backward(r.reports) {
		near := s.Date.Sub(rep.date()).Abs() < incidentLife
		var same bool
		switch {
		case rep.Source == SourceCI: // still red, however many pushes later
			same = near && !slices.ContainsFunc(m.ties(r), func(t *tie) bool { return t.signal != nil && m.follows(t.change, rep) })
		case m.present[rep.Key] != nil: // it failed, and was then fixed
			same = near && s.Date.Before(m.present[rep.Key].date())
		default: // the code is as it was at the report, or the log is older
			sameCodeOrOlder := rep.commit == s.Commit || s.Date.Before(rep.time)
			same = near && sameCodeOrOlder
		}
		beforeFirstReport := i == 0 && s.Date.Before(rep.date())
		if same || beforeFirstReport {
			return &r.reports[i]
		}
	}
	return nil
}
