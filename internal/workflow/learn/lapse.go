package learn

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"annals/internal/memory/failure"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/local"
	"annals/internal/workflow/learn/detect"
)

// successes holds the commands that worked, by session.
type successes map[session.ID][]detect.Success

// noteSuccesses records where the command of a mistake has worked.
func (u *update) noteSuccesses(ctx context.Context) error {
	worked := successes{}
	for id, p := range u.read {
		worked[id] = p.Reader.Successes
	}
	mistakes, err := worked.concerning(ctx, u.store)
	if err != nil {
		return err
	}
	// Sessions that were read before may have come after these, or before the mistake was known.
	if len(u.created) > 0 || (len(u.touched) > 0 && len(u.read) > 1) {
		if err := worked.addEarlier(ctx, u.store); err != nil {
			return err
		}
		for _, m := range u.touched {
			mistakes[m.ID] = m
		}
	}
	var drafts []store.Draft
	for _, id := range slices.Sorted(maps.Keys(mistakes)) {
		for _, cleared := range worked.clearing(mistakes[id]) {
			drafts = append(drafts, clearedDraft(id, cleared))
		}
	}
	if len(drafts) == 0 {
		return nil
	}
	return u.store.Note(ctx, drafts...)
}

func clearedDraft(id event.ItemID, c failure.Cleared) store.Draft {
	return store.Draft{Item: id, Op: failure.OpCleared, Key: event.Digest(c.Session, c.At.String()), Body: c, Derived: true}
}

// concerning returns the mistakes whose commands may be among those that worked.
func (worked successes) concerning(ctx context.Context, s *store.Store) (map[event.ItemID]Mistake, error) {
	mistakes := map[event.ItemID]Mistake{}
	keys, err := s.Index.Values(ctx, failure.LearntFor("").Kind, "")
	if err != nil || len(keys) == 0 {
		return mistakes, err
	}
	met := map[string]bool{}
	for _, commands := range worked {
		for _, c := range commands {
			for _, key := range c.Keys() {
				if _, known := slices.BinarySearch(keys, key); known {
					met[key] = true
				}
			}
		}
	}
	for key := range met {
		found, err := lookUp(ctx, s, failure.LearntFor(key), perKey)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			mistakes[m.ID] = m
		}
	}
	return mistakes, nil
}

func (worked successes) addEarlier(ctx context.Context, s *store.Store) error {
	type row struct { // the part of progress that is needed
		Reader struct {
			Successes []detect.Success `json:"successes"`
		} `json:"reader"`
	}
	rows, err := local.NewTable[row](s.Local, progressTable).Under(ctx, "")
	for id, r := range rows {
		if _, isNewer := worked[session.ID(id)]; !isNewer {
			worked[session.ID(id)] = r.Reader.Successes
		}
	}
	return err
}

// clearing returns the successes that bear on whether a mistake still holds, and are not recorded yet:
// the last one before its latest occurrence, and the first few sessions' after it.
func (worked successes) clearing(m Mistake) []failure.Cleared {
	if m.Kind != failure.LearntCommand {
		return nil
	}
	first, last := m.facts.Span()
	matches := m.matcher()
	var before, after []failure.Cleared
	for id, commands := range worked {
		for _, c := range slices.Backward(commands) {
			if !c.Time.After(first) || !matches(c.Command) {
				continue
			}
			cleared := failure.Cleared{At: c.Time, Session: string(id), Note: "it worked at " + citation(id, c.Step)}
			if c.Time.After(last) {
				after = append(after, cleared)
			} else {
				before = append(before, cleared)
			}
			break
		}
	}
	byTime := func(a, b failure.Cleared) int { return a.At.Compare(b.At) }
	slices.SortFunc(before, byTime)
	slices.SortFunc(after, byTime)
	if m.Lapsed() {
		after = nil
	}
	telling := slices.Concat(before[max(len(before)-1, 0):], after[:min(len(after), failure.SessionsToClearAgain)])
	return slices.DeleteFunc(telling, func(c failure.Cleared) bool {
		return slices.ContainsFunc(m.facts.Cleared, func(known failure.Cleared) bool {
			return known.Session == c.Session && known.At.After(last) == c.At.After(last)
		})
	})
}

// Lapsed reports whether the mistake has stopped being true.
func (m Mistake) Lapsed() bool { return m.item.Status == failure.StatusLapsed }

// lapseUnseen ends the rules and set-up failures that many sessions in a row have not met.
func lapseUnseen(ctx context.Context, s *store.Store, recent recentSessions) error {
	const examined = 500
	sessions := recent.inOrder()
	var drafts []store.Draft
	for _, kind := range []string{failure.LearntRule, failure.LearntSetup} {
		mistakes, err := lookUp(ctx, s, failure.Learnt(kind), examined)
		if err != nil {
			return err
		}
		for _, m := range mistakes {
			if at, quiet, lapsed := m.lapsedAt(sessions); lapsed {
				drafts = append(drafts, clearedDraft(m.ID, failure.Cleared{At: at, Note: fmt.Sprintf("%d sessions did not meet it", quiet)}))
			}
		}
	}
	if len(drafts) == 0 {
		return nil
	}
	return s.Note(ctx, drafts...)
}

// lapsedAt returns when enough sessions had passed without the mistake, and how many. One that was always rare is given longer.
func (m Mistake) lapsedAt(sessions []recentSession) (at time.Time, quiet int, lapsed bool) {
	const fewest, most, usualGaps = 20, 80, 4
	first, last := m.facts.Span()
	var during, since float64
	for _, s := range sessions {
		chance := s.chanceOf(m)
		switch {
		case chance == 0, !s.Start.After(first):
		case !s.Start.After(last):
			during += chance
		default:
			since += chance
			quiet++
			usualGap := during / float64(max(m.Sessions-1, 1))
			if since >= min(max(usualGaps*usualGap, fewest), most) {
				return s.Time, quiet, true
			}
		}
	}
	return at, 0, false
}

// chanceOf returns how much it tells that a session did not make a mistake. Of a rule, it tells
// nothing if the session edited no such file, and little if it ran no linter.
func (s recentSession) chanceOf(m Mistake) float64 {
	switch language := m.item.Fields[failure.FieldFiles]; {
	case language == "":
		return 1
	case !slices.Contains(s.Languages, language):
		return 0
	case !s.Linted:
		return 0.25
	}
	return 1
}
