package session

import (
	"context"
	"errors"
	"fmt"

	"annals/internal/agent/transcript"
	"annals/internal/store/redact"
)

// Imported says what Import did.
type Imported struct {
	Sessions []ID // those that gained steps
	Steps    int
	Skipped  int // transcripts that held nothing new
	Faults   []error
}

// Import reads transcripts into their sessions. Each goes on from where it was
// last read, and adds only what neither an earlier import nor a hook has
// recorded. One that cannot be read is a fault, and the rest go on.
func (s *Store) Import(ctx context.Context, sources []transcript.Source) (result Imported, err error) {
	sealed, err := s.tips(ctx, refPrefix)
	if err != nil {
		return result, err
	}
	// A session that was pulled is whole already, and a forgotten one is to stay so.
	leave := map[ID]bool{}
	for _, t := range sealed {
		leave[t.ID] = !s.recordedHere(t.ID)
	}
	var order []ID
	parts := map[ID][]transcript.Source{}
	for _, src := range sources {
		id := IDOf(src.Agent, src.Session)
		if leave[id] || s.forgotten(id) {
			result.Skipped++
			continue
		}
		if parts[id] == nil {
			order = append(order, id)
		}
		parts[id] = append(parts[id], src)
	}
	for _, id := range order {
		if err := ctx.Err(); err != nil {
			return result, err
		}
		switch added, err := s.importSession(ctx, parts[id]); {
		case err != nil:
			result.Faults = append(result.Faults, fmt.Errorf("%s: %w", parts[id][0].Path, err))
		case added == 0:
			result.Skipped += len(parts[id])
		default:
			result.Sessions, result.Steps = append(result.Sessions, id), result.Steps+added
		}
	}
	return result, nil
}

// importSession reads one session's transcript and those of its subagents.
func (s *Store) importSession(ctx context.Context, sources []transcript.Source) (added int, err error) {
	r, err := s.Record(ctx, sources[0].Agent, sources[0].Session)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if r.state.Summary.Branch == "" {
		r.state.Summary.Branch = redact.New().Text(sources[0].Branch)
	}
	var m *merger
	for _, src := range sources {
		key := "import " + src.Subagent + " " + src.Path
		c := r.state.Cursors[key]
		if c.Size == src.Size && c.Modified.Equal(src.Modified) {
			continue
		}
		if m == nil {
			if m, err = r.newMerger(); err != nil {
				return 0, err
			}
		}
		c.Path = src.Path
		if _, err := m.merge(ctx, src, key, c, 0); err != nil {
			return 0, err
		}
		added = m.added
	}
	return added, r.Seal(ctx)
}
