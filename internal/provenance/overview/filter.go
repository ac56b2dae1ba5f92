package overview

import (
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/session"
)

// Filter selects sessions by what is known without reading their steps. Its zero value selects all.
type Filter struct {
	Agent agent.Name
	Since time.Time
	Words []string // in lower case; each is in the title or the branch, or begins the id
}

// Of returns those of all that the filter selects.
func (f Filter) Of(all []session.Summary) []session.Summary {
	if f.Agent == "" && f.Since.IsZero() && len(f.Words) == 0 {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(s session.Summary) bool {
		about := strings.ToLower(s.Title + " " + s.Branch)
		lacksWord := slices.ContainsFunc(f.Words, func(word string) bool {
			return !strings.Contains(about, word) && !strings.HasPrefix(string(s.ID), word)
		})
		otherAgent := f.Agent != "" && f.Agent != s.Agent
		return lacksWord || otherAgent || s.UpdatedAt.Before(f.Since)
	})
}
