package told

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"annals/internal/provenance/session"
	"annals/internal/store/project"
)

// Outcome says what followed an entry.
type Outcome string

// The outcomes.
const (
	MistakeMade    Outcome = "mistake_made"
	MistakeAvoided Outcome = "mistake_avoided"
	NotObserved    Outcome = "not_observed"
)

// Told is an entry with what followed it.
type Told struct {
	Entry
	Outcome  Outcome `json:"outcome" jsonschema:"mistake_made, mistake_avoided or not_observed"`
	Followed string  `json:"followed,omitempty" jsonschema:"what the agent did next, in a few words"`
	Step     int     `json:"step,omitempty" jsonschema:"the session's step that shows it"`
}

// Filter selects entries. Its zero value selects all.
type Filter struct {
	Session session.ID
	Since   time.Time
}

// List returns entries, newest first, with the outcomes that hooks saw. Follow finds others.
func List(p *project.Project, f Filter) ([]Told, error) {
	sessions, err := loggedSessions(p)
	if err != nil {
		return nil, err
	}
	var all []Told
	for _, id := range sessions {
		if f.Session != "" && id != f.Session {
			continue
		}
		content, err := os.ReadFile(logFile(p, id))
		if err != nil {
			return nil, err
		}
		all = append(all, toldIn(content)...)
	}
	all = slices.DeleteFunc(all, func(t Told) bool { return t.Time.Before(f.Since) })
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b Told) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// toldIn returns the entries of one log. An observation is the outcome of the earlier entries
// that quote its item. A mistake that was made stays made, whatever went right afterwards.
func toldIn(content []byte) (all []Told) {
	for l := range decode(content) {
		if l.Told != nil {
			all = append(all, Told{Entry: *l.Told, Outcome: NotObserved})
		}
		seen := l.Observed
		if seen == nil {
			continue
		}
		for i, t := range all {
			if t.Outcome != MistakeMade && slices.Contains(t.Items, seen.Item) {
				all[i].Outcome, all[i].Followed = outcomeOf(seen.Made), seen.What
			}
		}
	}
	return all
}

func outcomeOf(mistakeMade bool) Outcome {
	if mistakeMade {
		return MistakeMade
	}
	return MistakeAvoided
}

// Follow reads the sessions for what came after the entries about a command or a stop that have no outcome yet.
func Follow(ctx context.Context, sessions *session.Store, entries []Told) {
	steps := map[session.ID][]session.Step{}
	for i := range entries {
		t := &entries[i]
		canFollow := t.Command != "" || t.Kind == KindSendBack
		if t.Outcome != NotObserved || !canFollow {
			continue
		}
		if _, loaded := steps[t.Session]; !loaded {
			s, _ := sessions.Load(ctx, string(t.Session)) // one that cannot be read shows nothing
			steps[t.Session] = s.Steps
		}
		if t.Kind == KindSendBack {
			t.followStop(steps[t.Session])
		} else {
			t.follow(steps[t.Session])
		}
	}
}

// followStop judges an entry by the last run of the tests in the rest of its turn.
func (t *Told) followStop(steps []session.Step) {
	for _, s := range steps {
		switch {
		case !s.Time.After(t.Time) || s.Subagent != t.Subagent:
		case s.Kind == session.Prompt:
			return
		case s.Passed != nil && *s.Passed:
			t.Outcome, t.Followed, t.Step = MistakeAvoided, "it went on, and the tests passed", s.Number
		case s.Passed != nil:
			t.Outcome, t.Followed, t.Step = NotObserved, "it went on, and the tests failed", s.Number
		}
	}
}

// follow judges an entry by the later runs of its command.
func (t *Told) follow(steps []session.Step) {
	var again []session.Step
	var other *session.Step
	for _, s := range steps {
		switch {
		case s.Command == "" || !s.Time.After(t.Time) || s.Subagent != t.Subagent:
		case strings.TrimSpace(s.Command) == strings.TrimSpace(t.Command):
			again = append(again, s)
		case other == nil:
			other = &s
		}
	}
	passed := slices.IndexFunc(again, func(s session.Step) bool { return !hasFailed(s) })
	switch {
	case passed >= 0 && t.Kind == KindRefusal:
		t.Followed, t.Step = "it ran the command all the same, and it worked", again[passed].Number
	case passed >= 0:
		t.Outcome, t.Followed, t.Step = MistakeAvoided, "the command then passed", again[passed].Number
	case len(again) > 0:
		t.Outcome, t.Followed, t.Step = MistakeMade, "the command was run and failed", again[len(again)-1].Number
	case other != nil && t.Kind == KindRefusal:
		t.Outcome, t.Followed, t.Step = MistakeAvoided, "it went on without that command", other.Number
	}
}

func hasFailed(s session.Step) bool {
	if s.Passed != nil {
		return !*s.Passed
	}
	return s.Failed
}
