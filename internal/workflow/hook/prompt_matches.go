package hook

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/memory/brief"
	"annals/internal/provenance/session"
	"annals/internal/provenance/turns"
	"annals/internal/store/event"
	"annals/internal/text"
	"annals/internal/workspace"
)

// promptMatches gives, at a prompt, the records and earlier sessions that are plainly about the same thing.
// Context that is beside the point does an agent more harm than none, so it is nearly always silent.
func promptMatches() adviser {
	return adviser{
		name:   "prompt",
		events: []agent.EventKind{agent.EventPrompt},
		due: func(_ context.Context, m *moment) bool {
			return m.Subagent == "" && len(strings.Fields(agent.PersonsWords(m.Text))) >= leastPromptWords
		},
		advise: withStore(matchPrompt),
	}
}

const (
	leastPromptWords = 3
	maxPromptMatches = 2
)

func matchPrompt(ctx context.Context, m *moment, ws *workspace.Workspace) (given []advice, err error) {
	records, err := ws.Memory().AskedAbout(ctx, agent.PersonsWords(m.Text))
	if err != nil {
		return nil, err
	}
	for _, it := range records {
		_, known := m.toldItems()[it.ID]
		if known && !*m.hasEverLostContext() {
			continue
		}
		words := brief.NotePrefix + " this record seems to be about the same thing as the prompt:\n" + brief.Quote(it, brief.FullDetail)
		given = append(given, advice{kind: kindNote, text: words, facts: []string{"record " + string(it.ID)}, items: []event.ItemID{it.ID}})
	}
	if len(given) < maxPromptMatches {
		var earlier []turns.Turn
		earlier, err = m.earlierTurns(ctx)
		for _, t := range earlier {
			given = append(given, note(quoteTurn(t), "session "+string(t.Session))...)
		}
	}
	return given[:min(len(given), maxPromptMatches)], err
}

// earlierTurns returns the turns of other sessions that were asked much the same.
func (m *moment) earlierTurns(ctx context.Context) ([]turns.Turn, error) {
	if session.Open(m.project).Revision() == "" {
		return nil, nil
	}
	ix, err := turns.Open(ctx, m.project)
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	// Each session indexes the few that came before it. Catching up does the rest.
	if updated := sessionNote[bool](m, "turns_updated"); !*updated {
		const latest = 3
		*updated = true
		if _, err := ix.Update(ctx, func(done, _ int) bool { return done < latest }); err != nil {
			return nil, err
		}
	}
	return ix.Alike(ctx, agent.PersonsWords(m.Text), m.session)
}

func quoteTurn(t turns.Turn) string {
	const filesShown = 5
	files := strings.Join(t.Edited[:min(len(t.Edited), filesShown)], ", ")
	if len(t.Edited) > filesShown {
		files += " and more"
	}
	words := fmt.Sprintf("Annals, quoting an earlier session: on %s an agent was asked much the same, %q, and changed %s.",
		t.Time.Format(time.DateOnly), text.Line(t.Prompt, 160), text.Line(files, 400))
	if t.Answer != "" {
		words += fmt.Sprintf(" It ended, unchecked, with: %q", text.Line(t.Answer, 300))
	}
	return words + fmt.Sprintf(" `annals session show %.8s:%d` opens it.\n", t.Session, cmp.Or(t.AnswerStep, t.Step))
}
