package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"annals/internal/agent"
	"annals/internal/memory/candidate"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
	"annals/internal/workspace"
)

// hardWonFix asks an agent to write down the cause when a test passes that several tries had left failing.
// The edits are kept as a candidate in any case, but only the agent knows why they worked. A session is asked once.
func hardWonFix() adviser {
	return adviser{
		name:   "cause",
		events: []agent.EventKind{agent.EventPostTool},
		due:    fixWasHardWon,
		advise: withStore(askForCause),
	}
}

const (
	// hardWonTries is on how many different contents a test must have failed: the first sight, and two fixes that were none.
	hardWonTries = 3
	maxStruggles = 50
)

// struggles is what a session's hooks remember of the tests that it has seen fail.
type struggles struct {
	Tests map[string]struggle `json:"tests,omitempty"` // by testKey
	Asked bool                `json:"asked,omitempty"`
}

type struggle struct {
	Tries   int    `json:"tries"`
	Content string `json:"content"` // what it last failed on
}

func testKey(module, name string) string { return event.Digest(module, name) }

func (m *moment) struggles() *struggles { return sessionNote[struggles](m, "struggles") }

func fixWasHardWon(_ context.Context, m *moment) bool {
	run := m.outcome.Run
	if run == nil || !run.Tests || m.struggles().Asked {
		return false
	}
	s := m.struggles()
	s.count(run)
	if run.Failed || len(run.Report.Failures) > 0 {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Tests)), func(t struggle) bool { return t.Tries >= hardWonTries })
}

func (s *struggles) count(run *session.Run) {
	for _, f := range run.Report.Failures {
		key := testKey(f.Module, f.Operation)
		before, known := s.Tests[key]
		hasRoom := known || len(s.Tests) < maxStruggles
		if f.Kind != testrun.KindTest || before.Content == run.Content.All || !hasRoom {
			continue
		}
		if s.Tests == nil {
			s.Tests = map[string]struggle{}
		}
		s.Tests[key] = struggle{before.Tries + 1, run.Content.All}
	}
}

func askForCause(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	ix := ws.Store().Index
	filter := index.Filter{Keys: []item.Key{candidate.FromSession(string(m.session))}, Status: candidate.StatusOpen}
	ids, _, err := ix.List(ctx, filter, index.Window{Limit: maxStruggles})
	if err != nil {
		return nil, err
	}
	candidates, err := ix.Items(ctx, ids)
	for _, it := range candidates {
		for _, s := range candidate.FactsOf(it).Signatures {
			tries := m.struggles().Tests[testKey(s.Module, s.Operation)].Tries
			if tries < hardWonTries {
				continue
			}
			*m.struggles() = struggles{Asked: true}
			return question(fmt.Sprintf("Annals asks once: %s passes now, after failing on %d tries. If the cause would save the next session that time, "+
				"one call records it with your edits: `annals accept %.8s --field root_cause='…'`\n", text.Line(s.Operation, 120), tries, it.ID)), nil
		}
	}
	return nil, err
}
