package told

import (
	"os"
	"slices"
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
