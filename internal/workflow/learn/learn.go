// Package learn turns what agents did in their sessions into failure records that nobody had to write:
// the mistakes that they keep making, each with what worked. docs/learning.md says what counts as one.
//
// Package detect reads one session. This one adds sessions up, keeps what recurs, forgets what has
// stopped being true, and words what an agent or a person is told.
package learn

import (
	"context"
	"fmt"
	"slices"
	"time"

	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/workflow/learn/detect"
)

// The local tables. All can be made again from the sessions' journals.
const (
	progressTable  = "learning: sessions"  // by session
	sightingsTable = "learning: sightings" // by subject, session and id
	recentTable    = "learning: recent"    // one row
)

// Private returns the local tables that quote commands and output, which a purge empties.
func Private() []string { return []string{progressTable, sightingsTable, recentTable} }

// progress is how far a session has been read, and what it has shown.
type progress struct {
	Position  session.Position `json:"position"`
	FirstStep time.Time        `json:"first_step"`
	LastStep  time.Time        `json:"last_step"`
	Reader    detect.Reader    `json:"reader"`
}

// sighting is one that says which session it is from.
type sighting struct {
	detect.Sighting
	Session session.ID `json:"session"`
}

func (s sighting) key() string { return s.Subject + "/" + string(s.Session) + "/" + s.ID }

// citation is the lasting name of a step.
func citation(id session.ID, step int) string { return fmt.Sprintf("%s:%d", id, step) }

// Result says what Update did.
type Result struct {
	Sessions int // that had new steps
	Mistakes int // that were not known before
}

// Update learns from the steps that sessions have gained since it last read them: those of the sessions
// named, or else of all that were recorded in this clone. It writes to the local store alone. If it is
// cut short, or runs twice at once, nothing is lost or counted twice.
func Update(ctx context.Context, s *store.Store, sessions *session.Store, ids ...session.ID) (Result, error) {
	if s.Project.Mode != project.Normal {
		return Result{}, nil
	}
	if len(ids) == 0 {
		ids = sessions.Recorded()
	}
	u := &update{store: s, sessions: sessions, read: map[session.ID]progress{}, sightings: map[string]sighting{}}
	for _, id := range ids {
		if err := u.readSession(ctx, id); err != nil {
			return Result{}, fmt.Errorf("learn from session %s: %w", id, err)
		}
	}
	if len(u.read) == 0 {
		return Result{}, nil
	}
	err := s.Locked(ctx, func() error { return u.write(ctx) })
	return Result{Sessions: len(u.read), Mistakes: len(u.created)}, err
}

// update is one run of Update.
type update struct {
	store    *store.Store
	sessions *session.Store

	read      map[session.ID]progress // the sessions that had new steps
	sightings map[string]sighting     // those that are new, or have gained a fix
	touched   []Mistake               // the mistakes that those sightings are of
	created   []Mistake
	withFixes []session.ID // the imported sessions in which edits turned a test green
}

func progressOf(s *store.Store) local.Table[progress] {
	return local.NewTable[progress](s.Local, progressTable)
}

func sightingsOf(s *store.Store) local.Table[sighting] {
	return local.NewTable[sighting](s.Local, sightingsTable)
}

func (u *update) readSession(ctx context.Context, id session.ID) error {
	p, _, err := progressOf(u.store).Get(ctx, string(id))
	if err != nil {
		return err
	}
	start, before := p.Position, slices.Clone(p.Reader.Sightings)
	fixes := newPastFixes(ctx, u.store, u.sessions, id)
	defer fixes.close()
	p.Position, err = u.sessions.ReadSealed(id, start, func(step session.Step) {
		run := p.Reader.Take(step)
		fixes.take(ctx, step, run)
		if p.FirstStep.IsZero() {
			p.FirstStep = step.Time
		}
		if step.Time.After(p.LastStep) {
			p.LastStep = step.Time
		}
	})
	if err != nil || p.Position == start {
		return err
	}
	u.read[id] = p
	if fixes.proposed {
		u.withFixes = append(u.withFixes, id)
	}
	for i, found := range p.Reader.Sightings {
		if i >= len(before) || found.Fix != before[i].Fix || found.Finding != before[i].Finding {
			s := sighting{found, id}
			u.sightings[s.key()] = s
		}
	}
	return fixes.err
}

// write stores what was read. How far each session was read goes last, so that a cut leads only to reading it again.
func (u *update) write(ctx context.Context) error {
	if len(u.sightings) > 0 {
		if err := sightingsOf(u.store).Change(ctx, u.sightings, nil); err != nil {
			return err
		}
	}
	if err := u.recordMistakes(ctx); err != nil {
		return err
	}
	if err := u.noteSuccesses(ctx); err != nil {
		return err
	}
	if err := u.noteRecent(ctx); err != nil {
		return err
	}
	rows := map[string]progress{}
	for id, p := range u.read {
		rows[string(id)] = p
	}
	return progressOf(u.store).Change(ctx, rows, nil)
}

// Forget erases all that is kept of a session's steps. A mistake that it helped to show stays.
func Forget(ctx context.Context, s *store.Store, id session.ID) error {
	p, found, err := progressOf(s).Get(ctx, string(id))
	if err != nil || !found {
		return err
	}
	recent, err := loadRecent(ctx, s)
	if err != nil {
		return err
	}
	delete(recent, id)
	if err := recent.save(ctx, s); err != nil {
		return err
	}
	var keys []string
	for _, found := range p.Reader.Sightings {
		keys = append(keys, sighting{found, id}.key())
	}
	if err := sightingsOf(s).Change(ctx, nil, keys); err != nil {
		return err
	}
	return progressOf(s).Change(ctx, nil, []string{string(id)})
}
