package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/memory/failure"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
)

const (
	streakTable = "streaks"
	// streakLife is how long a failure is taken to have stayed red when no run was seen.
	streakLife = 7 * 24 * time.Hour
	maxStreaks = 500
)

// A streak is one incident of one failure in one checkout: from its first red
// run to its next green one. However often it is run in between, it is one occurrence.
type streak struct {
	Key    string `json:"key"` // of the occurrence, if a run counts it
	Tool   string `json:"tool"`
	Module string `json:"module"`
	Test   string `json:"test"`
	// CanFlake is false for a compile or lint error, which goes away only when something was mended.
	CanFlake bool `json:"can_flake"`

	State   streakState `json:"state"`
	Counted bool        `json:"counted"`
	Flaky   bool        `json:"flaky"`
	// Record is the failure that it was counted for, which may answer to other fingerprints too.
	Record event.ItemID `json:"record,omitempty"`

	// The last time that the state was set:
	Command string           `json:"command"`
	Content worktree.Content `json:"content"`
	Branch  string           `json:"branch"`
	At      time.Time        `json:"at"`
	// RedAt is when it last failed, by the clock that dates files.
	RedAt time.Time `json:"red_at,omitzero"`
}

type streakState string

const (
	streakRed   streakState = "red"
	streakGreen streakState = "green"
	// fixClaimed: someone recorded a fix, and no run has been seen on the content that they had.
	fixClaimed streakState = "fix claimed"
)

// tracker holds a checkout's streaks, by fingerprint, for the length of one locked operation.
type tracker struct {
	store   *store.Store
	content worktree.Content
	streaks map[string]streak
	changed bool
}

func (m Memory) newTracker() *tracker { return &tracker{store: m.store} }

func (t *tracker) table() local.Table[map[string]streak] {
	return local.NewTable[map[string]streak](t.store.Local, streakTable)
}

func (t *tracker) load(ctx context.Context) (err error) {
	t.streaks, _, err = t.table().Get(ctx, t.store.Checkout)
	if t.streaks == nil {
		t.streaks = map[string]streak{}
	}
	return err
}

func (t *tracker) save(ctx context.Context) error {
	if !t.changed {
		return nil
	}
	newestFirst := slices.SortedFunc(maps.Keys(t.streaks), func(a, b string) int { return t.streaks[b].At.Compare(t.streaks[a].At) })
	for _, fingerprint := range newestFirst[min(len(newestFirst), maxStreaks):] {
		delete(t.streaks, fingerprint)
	}
	return t.table().Put(ctx, t.store.Checkout, t.streaks)
}

func (t *tracker) set(fingerprint string, s streak, state streakState) streak {
	s.State = state
	s.Content = t.content
	s.Branch = t.store.Branch
	s.At = t.store.Now()
	t.put(fingerprint, s)
	return s
}

func (t *tracker) put(fingerprint string, s streak) {
	t.streaks[fingerprint] = s
	t.changed = true
}

func newStreak(f testrun.Failure) streak {
	return streak{
		Key: project.RandomHex(8), Tool: f.Tool, Module: f.Module, Test: f.Operation,
		CanFlake: f.Kind != testrun.KindBuild && f.Kind != testrun.KindLint,
	}
}

// goesOn reports whether a failure that is red now is still the incident s.
func (t *tracker) goesOn(s streak) bool {
	// A log saved beside the code is no change to it.
	unchanged := s.Content.All == t.content.All || s.Content.Tracked == t.content.Tracked
	switch s.State {
	case streakRed:
		if unchanged {
			return true
		}
		return s.Branch == t.store.Branch && t.store.Now().Sub(s.At) < streakLife
	case fixClaimed:
		return unchanged
	}
	return false
}

// failed notes that f is red, and returns its streak, which may have just begun.
func (t *tracker) failed(f testrun.Failure, command string) streak {
	fingerprint := failure.SignatureOf(f).Fingerprint()
	s := t.streaks[fingerprint]
	if !t.goesOn(s) {
		justFlaked := s.State == streakGreen && t.sameTrial(s, command)
		flaky := s.Flaky || justFlaked
		s = newStreak(f)
		s.Flaky = flaky
	}
	s.Command, s.RedAt = command, time.Now()
	return t.set(fingerprint, s, streakRed)
}

// sameTrial reports whether a run with another result than s's last shows a
// flake: the content is the same, and the command dropped no flag (such as -race).
func (t *tracker) sameTrial(s streak, command string) bool {
	words := strings.Fields(command)
	return s.CanFlake && s.Content.All == t.content.All && !slices.ContainsFunc(strings.Fields(s.Command), func(word string) bool {
		return strings.HasPrefix(word, "-") && !slices.Contains(words, word)
	})
}

// passed ends the streaks that a run shows to be green, and returns the fingerprints of those that thereby flaked.
func (t *tracker) passed(run Run) (flaked []string) {
	for _, fingerprint := range slices.Sorted(maps.Keys(t.streaks)) {
		s := t.streaks[fingerprint]
		if s.State == streakGreen || !run.clears(s) {
			continue
		}
		if s.State == streakRed && t.sameTrial(s, run.Command) {
			s.Flaky = true
			flaked = append(flaked, fingerprint)
		}
		s.Command = run.Command
		t.set(fingerprint, s, streakGreen)
	}
	return flaked
}

// count marks the present incident of a fingerprint as counted for a record, under key.
func (t *tracker) count(fingerprint string, id event.ItemID, key string) {
	s := t.streaks[fingerprint]
	s.Counted, s.Key, s.Record = true, key, id
	t.streaks[fingerprint] = s
}

// ongoing returns the key of a record's incident that is counted and not over, or "". It may have shown
// itself under another fingerprint: in another test that needs the same thing, or in output that was cut.
func (t *tracker) ongoing(id event.ItemID) string {
	for _, fingerprint := range slices.Sorted(maps.Keys(t.streaks)) {
		if s := t.streaks[fingerprint]; s.Record == id && s.Counted && t.goesOn(s) {
			return s.Key
		}
	}
	return ""
}

// countedKey returns the key under which a run has counted the latest incident of any of these failures, or "".
func (t *tracker) countedKey(failures []testrun.Failure) string {
	for _, f := range failures {
		if s := t.streaks[failure.SignatureOf(f).Fingerprint()]; s.Counted && t.store.Now().Sub(s.At) < streakLife {
			return s.Key
		}
	}
	return ""
}

// reported notes that someone recorded these failures, which counts their
// present incident. It returns whether any of them has flaked.
func (t *tracker) reported(failures []testrun.Failure, id event.ItemID) (flaky bool) {
	for _, f := range failures {
		fingerprint := failure.SignatureOf(f).Fingerprint()
		s, tracked := t.streaks[fingerprint]
		if !tracked {
			s = newStreak(f)
		}
		s.Counted, s.Record = true, id
		flaky = flaky || s.Flaky
		t.claimFix(fingerprint, s)
	}
	return flaky
}

// claimFix ends a streak at the next change, unless it has ended or the code is still what it failed on.
func (t *tracker) claimFix(fingerprint string, s streak) {
	stillRed := s.State == streakRed && s.Content.Tracked == t.content.Tracked
	if s.State == streakGreen || stillRed {
		t.put(fingerprint, s)
	} else {
		t.set(fingerprint, s, fixClaimed)
	}
}

// RedTests describes the tests whose last run in this checkout was on some content, and failed. Flakes are left out.
func (m Memory) RedTests(ctx context.Context, content worktree.Content) (tests []string, err error) {
	t := m.newTracker()
	err = t.load(ctx)
	for _, s := range t.streaks {
		if s.State == streakRed && s.Content.All == content.All && s.CanFlake && !s.Flaky && s.Tool != "" && s.Test != "" {
			tests = append(tests, fmt.Sprintf("%s, in `%s`,", s.Test, s.Command))
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests), err
}
