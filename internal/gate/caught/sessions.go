package caught

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"annals/internal/store"
	"annals/internal/store/local"
)

// SessionStop is a stop at which the session's own steps contradicted its last message. It needs no task.
type SessionStop struct {
	Session  string        `json:"session"`
	At       time.Time     `json:"at"`
	Findings []StopFinding `json:"findings"`
}

// StopFinding is one such contradiction.
type StopFinding struct {
	Cause   string `json:"cause" jsonschema:"failed, not_run, stale or test_lost"`
	Message string `json:"message" jsonschema:"the claim, and the step against it"`
}

// StoredStop is a stop with the keys of its contradictions, by which none is said twice.
type StoredStop struct {
	SessionStop
	Keys []string `json:"keys"`
	// Counted says that a task's event stands for the same stop.
	Counted bool `json:"counted,omitempty"`
}

// StopsTable is the name of the local table of SessionStops.
const StopsTable = "session stops"

// SessionStops holds each session's stops, by its id. They quote the session, so they are as private as it is.
func SessionStops(s *store.Store) local.Table[[]StoredStop] {
	return local.NewTable[[]StoredStop](s.Local, StopsTable)
}

// readSessionStops returns the stops of every session, oldest first.
func readSessionStops(ctx context.Context, s *store.Store) ([]StoredStop, error) {
	bySession, err := SessionStops(s).Under(ctx, "")
	all := slices.Concat(slices.Collect(maps.Values(bySession))...)
	slices.SortFunc(all, func(a, b StoredStop) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Session, b.Session)) })
	return all, err
}

// addSessionStops counts those at or after a time.
func (f *Figures) addSessionStops(stops []StoredStop, since time.Time) {
	for _, stop := range stops {
		if stop.At.Before(since) {
			continue
		}
		f.SessionStops = append(f.SessionStops, stop.SessionStop)
		if !stop.Counted {
			f.Stops.Count++
		}
	}
}
