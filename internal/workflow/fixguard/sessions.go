package fixguard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"annals/internal/provenance/fixes"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/store/project"
)

const (
	// maxSessions is how many of the latest sessions an update reads.
	maxSessions = 200
	// maxEditedFiles and maxEditedSize bound the edits between a red run and a green one, in files and in n-grams.
	// More is new work that began with its test, and nobody can tell which part of it made the test pass.
	maxEditedFiles, maxEditedSize = 3, 400

	// A source is a whole session, or the stretch of one that comes after a step. Its state is the number of its last step.
	sessionSource, stretchMark = "session ", " after "
)

func updateSessions(ctx context.Context, p *project.Project) error {
	store, index := session.Open(p), fixes.Open(p)
	if store.Revision() == "" {
		return nil
	}
	summaries, err := store.List(ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(summaries, func(a, b session.Summary) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	known, changed := index.Sources(), map[string]string{}
	stretches := map[string][]string{} // the sources of each session
	for source := range known {
		if strings.HasPrefix(source, sessionSource) {
			changed[source] = "" // it was forgotten, unless it is listed
			whole, _, _ := strings.Cut(source, stretchMark)
			stretches[whole] = append(stretches[whole], source)
		}
	}
	reader := store.Reader(ctx)
	defer reader.Close()
	var found []fixes.Fix
	for i, summary := range summaries {
		source, state := sessionSource+string(summary.ID), strconv.Itoa(summary.StepCount)
		isCurrent := slices.ContainsFunc(stretches[source], func(stretch string) bool { return known[stretch] == state })
		if isCurrent || i >= maxSessions {
			for _, stretch := range stretches[source] {
				delete(changed, stretch)
			}
			continue
		}
		changed[source] = state
		if s, err := reader.Session(summary.ID); err == nil { // `annals doctor` reports one that cannot be read
			found = append(found, fixesIn(reader, s, source)...)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return index.SetSources(changed, found)
}

// UpdateSession takes in the edits with which a session of this clone has turned tests green since a position,
// as far as it is sealed, and returns the new position. They are a source of their own, until an update reads the session whole.
func UpdateSession(ctx context.Context, p *project.Project, id session.ID, from session.Position) (session.Position, error) {
	store, stretch := session.Open(p), session.Session{Summary: session.Summary{ID: id}}
	to, err := store.ReadSealed(id, from, func(step session.Step) { stretch.Steps = append(stretch.Steps, step) })
	if err != nil {
		return from, err
	}
	reader := store.Reader(ctx)
	defer reader.Close()
	source := fmt.Sprint(sessionSource, id, stretchMark, from.Steps)
	return to, fixes.Open(p).SetSources(map[string]string{source: strconv.Itoa(to.Steps)}, fixesIn(reader, stretch, source))
}

// fixesIn returns, for each run that turned a test green, the net change since that test failed.
func fixesIn(reader *session.Reader, s session.Session, source string) (all []fixes.Fix) {
	mended := trail.Mended(s.Steps)
	byRun := map[int][]session.Step{}
	for _, step := range s.Steps {
		if tests := mended[step.Number]; len(tests) > 0 && fixes.IsGuarded(step.Path) {
			byRun[tests[0].PassedAt] = append(byRun[tests[0].PassedAt], step)
		}
	}
	for _, run := range slices.Sorted(maps.Keys(byRun)) {
		edits := byRun[run]
		last := edits[len(edits)-1]
		origin := fixes.Fix{Source: source, Session: string(s.ID), Step: last.Number, Time: last.Time.Unix()}
		found := fixes.Of(origin, netChanges(reader, edits))
		if len(found) > 0 && found[0].Size <= maxEditedSize {
			all = append(all, found...)
		}
	}
	return all
}

// netChanges returns what edits did to each file, or nothing if that is not wholly known or is too much for a fix.
func netChanges(reader *session.Reader, edits []session.Step) (changes []fixes.Change) {
	blobs := map[string]session.Change{}
	for _, step := range edits {
		span, seen := blobs[step.Path]
		if !seen {
			span = step.Change
		}
		span.After = step.After
		blobs[step.Path] = span
		if !step.Captured() || span.Before == "" || len(blobs) > maxEditedFiles {
			return nil
		}
	}
	for _, path := range slices.Sorted(maps.Keys(blobs)) {
		before, beforeErr := reader.Content(blobs[path].Before)
		after, afterErr := reader.Content(blobs[path].After)
		if beforeErr != nil || afterErr != nil {
			return nil
		}
		changes = append(changes, fixes.Change{Path: path, Before: before, After: after})
	}
	return changes
}
