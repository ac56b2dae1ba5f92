package knowledge

import (
	"context"
	"fmt"
	"math"

	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
)

// Survey says what documents a checkout had at its last ingestion, and how much of them is left for an agent to read.
type Survey struct {
	ByRole map[source.Role]int
	// Foreign counts those that are not in English, and that only the rules have read.
	Foreign int
	// Tokens is about what an agent would spend on those that neither it nor a model has read.
	Tokens int
}

// Survey returns the survey of this checkout's documents.
func (k *Knowledge) Survey(ctx context.Context) (Survey, error) {
	s := Survey{ByRole: map[source.Role]int{}}
	states := map[string]map[string]sourceState{}
	for _, extractor := range []string{extract.ByRules, extract.ByAgent, extract.ByModel} {
		var err error
		if states[extractor], err = k.states().Under(ctx, k.stateKey(extractor, "")); err != nil {
			return s, err
		}
	}
	for path, state := range states[extract.ByRules] {
		if state.Role == "" || state.Outside {
			continue
		}
		unread := min(shareUnread(states[extract.ByAgent][path]), shareUnread(states[extract.ByModel][path]))
		if !state.Named {
			s.ByRole[state.Role]++
		}
		s.Tokens += int(unread * float64(state.Tokens))
		if state.Foreign && unread > 0 && state.Tokens > 0 {
			s.Foreign++
		}
	}
	return s, nil
}

// shareUnread returns how much of a source a reader has yet to answer for, from 0 to 1.
func shareUnread(s sourceState) float64 {
	switch {
	case s.Version == "":
		return 1
	case len(s.Pending) == 0:
		return 0
	}
	return float64(len(s.Pending)) / float64(len(s.Pending)+len(s.Answered))
}

// Invitation says in one line how to have an agent read the documents. It is "" if too little is left to be worth that.
func (s Survey) Invitation() string {
	const least = 1000 // tokens
	if s.Tokens < least {
		return ""
	}
	// Two digits are all that an estimate bears.
	unit := max(1, int(math.Pow10(int(math.Log10(float64(s.Tokens)))-1))/1000)
	thousands := (s.Tokens + 500*unit) / (1000 * unit) * unit
	about := fmt.Sprintf("%d,000", thousands)
	if thousands >= 1000 {
		about = fmt.Sprintf("%.1f million", float64(thousands)/1000)
	}
	return fmt.Sprintf("Your agent reads documents better than the rules do: ask it to \"read the documents with `annals extract next`\" (about %s tokens).", about)
}
