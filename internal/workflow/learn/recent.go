package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/local"
	"annals/internal/workflow/learn/detect"
)

// maxRecent is how many sessions are looked back on, for the checks that they ran and the mistakes that they did not make.
const maxRecent = 200

// recentSession is what one session worked on.
type recentSession struct {
	Start     time.Time       `json:"start"`
	Time      time.Time       `json:"time"` // of its last step
	Languages []string        `json:"languages,omitempty"`
	Linted    bool            `json:"linted,omitempty"`
	Checks    map[string]bool `json:"checks,omitempty"` // whether each passed the last time
}

type recentSessions map[session.ID]recentSession

func loadRecent(ctx context.Context, s *store.Store) (recentSessions, error) {
	recent, _, err := local.NewTable[recentSessions](s.Local, recentTable).Get(ctx, "")
	if recent == nil {
		recent = recentSessions{}
	}
	return recent, err
}

func (recent recentSessions) save(ctx context.Context, s *store.Store) error {
	if sessions := recent.inOrder(); len(sessions) > maxRecent {
		oldest := sessions[len(sessions)-maxRecent].Time
		maps.DeleteFunc(recent, func(_ session.ID, r recentSession) bool { return r.Time.Before(oldest) })
	}
	return local.NewTable[recentSessions](s.Local, recentTable).Put(ctx, "", recent)
}

func (recent recentSessions) inOrder() []recentSession {
	return slices.SortedFunc(maps.Values(recent), func(a, b recentSession) int { return a.Time.Compare(b.Time) })
}

// noteRecent adds the sessions that were read. Each that is new may be the one with which a mistake lapses.
func (u *update) noteRecent(ctx context.Context) error {
	recent, err := loadRecent(ctx, u.store)
	if err != nil {
		return err
	}
	known := len(recent)
	for id, p := range u.read {
		if len(p.Reader.Edited)+len(p.Reader.Successes) == 0 {
			continue // it only talked
		}
		languages := map[string]bool{}
		for _, path := range p.Reader.Edited {
			languages[detect.Language(path)] = true
		}
		recent[id] = recentSession{Start: p.FirstStep, Time: p.LastStep, Languages: slices.Sorted(maps.Keys(languages)), Linted: p.Reader.Linted, Checks: p.Reader.Checks}
	}
	if len(recent) > known {
		if err := lapseUnseen(ctx, u.store, recent); err != nil {
			return err
		}
	}
	if err := u.shelveOldFixes(ctx, recent); err != nil {
		return err
	}
	return recent.save(ctx, u.store)
}

// Check is a command with which sessions test, lint or build the whole project.
type Check struct {
	Purpose  detect.Purpose `json:"purpose" jsonschema:"test, lint or build"`
	Command  string         `json:"command"`
	Sessions int            `json:"sessions" jsonschema:"how many of the recent ones ran it"`

	passes []bool // in order of time
}

// Checks returns the command that most recent sessions test with, and those that they lint and build with.
// One that mostly ends in failure of late is left out.
func Checks(ctx context.Context, s *store.Store) ([]Check, error) {
	recent, err := loadRecent(ctx, s)
	found := map[string]*Check{}
	for _, r := range recent.inOrder() {
		for command, passed := range r.Checks {
			if found[command] == nil {
				found[command] = &Check{Command: command}
			}
			found[command].Sessions++
			found[command].passes = append(found[command].passes, passed)
		}
	}
	best := map[detect.Purpose]Check{}
	for _, c := range slices.SortedFunc(maps.Values(found), func(a, b *Check) int {
		return cmp.Or(cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(a.Command, b.Command))
	}) {
		if c.Sessions < 2 || !c.mostlyPasses() {
			continue
		}
		c.Purpose = detect.PurposeOf(c.Command)
		if _, taken := best[c.Purpose]; !taken {
			best[c.Purpose] = *c
		}
	}
	var checks []Check
	for _, purpose := range []detect.Purpose{detect.Tests, detect.Lints, detect.Builds} {
		if c, ok := best[purpose]; ok {
			checks = append(checks, c)
		}
	}
	return checks, err
}

func (c Check) mostlyPasses() bool {
	const latest = 6
	passes := c.passes[max(len(c.passes)-latest, 0):]
	passed := len(slices.DeleteFunc(slices.Clone(passes), func(passed bool) bool { return !passed }))
	return 2*passed >= len(passes)
}
