package learn

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"annals/internal/memory/failure"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/workflow/learn/detect"
)

// Filter says, without a store, which commands and files may have a mistake. A hook keeps it between events.
type Filter string

// LoadFilter returns the filter of what is learnt now.
func LoadFilter(ctx context.Context, s *store.Store) (Filter, error) {
	var filter strings.Builder
	filter.WriteString(" ")
	for _, kind := range []string{failure.LearntStreak("").Kind, failure.LearntIn("").Kind} {
		values, err := s.Index.Values(ctx, kind, "")
		if err != nil {
			return "", err
		}
		for _, value := range values {
			filter.WriteString(filterEntry(value))
		}
	}
	return Filter(filter.String()), nil
}

func filterEntry(value string) string {
	return fmt.Sprintf("%05x ", crc32.ChecksumIEEE([]byte(value))>>12)
}

// Empty reports whether nothing is known that a command or an edit could call for.
func (f Filter) Empty() bool { return len(f) <= 1 }

func (f Filter) has(value string) bool { return strings.Contains(string(f), filterEntry(value)) }

// MayConcern reports whether Before may find a mistake in these commands.
func (f Filter) MayConcern(commands []detect.Command) bool {
	return slices.ContainsFunc(commands, func(c detect.Command) bool { return slices.ContainsFunc(c.Keys(), f.has) })
}

// MayHaveRules reports whether Rules may find any for a language.
func (f Filter) MayHaveRules(language string) bool { return f.has(language) }

// Before returns the mistakes that commands are about to repeat: each has failed in that way in several sessions, and not worked since.
func (f Filter) Before(ctx context.Context, s *store.Store, commands []detect.Command) ([]Mistake, error) {
	var repeated []Mistake
	for _, c := range commands {
		for _, key := range c.Keys() {
			if !f.has(key) || c.HasFallback() {
				continue
			}
			found, err := lookUp(ctx, s, failure.LearntStreak(key), perKey)
			if err != nil {
				return nil, err
			}
			repeated = append(repeated, slices.DeleteFunc(found, func(m Mistake) bool { return !m.matcher()(c) })...)
		}
	}
	return repeated, nil
}

// After returns what is known of a run's complaints: a mistake, or else what worked in the one other session that met it.
// That has no record yet, and so no ID.
func After(ctx context.Context, s *store.Store, own session.ID, run detect.Run) (Mistake, bool, error) {
	fits := func(t detect.Trigger) bool { return len(t.Head) == 0 || slices.ContainsFunc(run.Commands, t.Matches) }
	for _, complaint := range run.Complaints {
		known, err := lookUp(ctx, s, failure.LearntError(complaint.Text), perKey)
		if err != nil {
			return Mistake{}, false, err
		}
		if i := slices.IndexFunc(known, func(m Mistake) bool { return fits(m.trigger) }); i >= 0 {
			return known[i], true, nil
		}
		sightings, err := sightingsAbout(ctx, s, detect.SubjectOf(complaint.Text))
		if err != nil {
			return Mistake{}, false, err
		}
		best, found := bestFix(slices.DeleteFunc(sightings, func(s sighting) bool {
			return s.Session == own || s.Fix == nil || !fits(s.Fix.Trigger)
		}))
		if !found {
			continue
		}
		p := fixPattern(best)
		h, err := s.Index.History(ctx, p.id())
		m := Mistake{Title: p.content.Title, Message: best.Complaint, Fix: p.content.Fields["fix"], Sessions: 1, Session: best.Session, Step: best.Fix.Step}
		return m, err == nil && !h.Item.Removed(), err
	}
	return Mistake{}, false, nil
}

// maxRules is how many of a language's rules are told.
const maxRules = 24

// Rules returns the rules that sessions keep tripping in files of a language, the commonest first.
func Rules(ctx context.Context, s *store.Store, language string) ([]Mistake, error) {
	return lookUp(ctx, s, failure.LearntIn(language), maxRules)
}

// Costliest returns the mistakes that still hold, those of the most sessions first: up to n commands and set-up failures, and up to n rules.
func Costliest(ctx context.Context, s *store.Store, n int) (commands, rules []Mistake, err error) {
	for _, key := range []item.Key{failure.Learnt(failure.LearntCommand), failure.Learnt(failure.LearntSetup)} {
		found, err := lookUp(ctx, s, key, n)
		if err != nil {
			return nil, nil, err
		}
		commands = append(commands, found...)
	}
	slices.SortStableFunc(commands, func(a, b Mistake) int { return cmp.Compare(b.Sessions, a.Sessions) })
	rules, err = lookUp(ctx, s, failure.Learnt(failure.LearntRule), n)
	return commands[:min(len(commands), n)], rules, err
}

// Count returns how many mistakes still hold.
func Count(ctx context.Context, s *store.Store) (int, error) {
	count := 0
	for _, kind := range []string{failure.LearntCommand, failure.LearntSetup, failure.LearntRule} {
		_, total, err := s.Index.List(ctx, index.Filter{Keys: []item.Key{failure.Learnt(kind)}}, index.CountOnly)
		if err != nil {
			return 0, err
		}
		count += total
	}
	return count, nil
}
