package hook

import (
	"context"
	"slices"

	"annals/internal/agent"
	"annals/internal/code"
	"annals/internal/store/event"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/learn/detect"
	"annals/internal/workflow/told"
	"annals/internal/workspace"
)

// learntRules tells, with the first edit of a kind of file, the linters' rules that sessions keep tripping in such files.
func learntRules() adviser {
	return adviser{
		name:   "lint",
		events: []agent.EventKind{agent.EventPreTool, agent.EventPostTool},
		due: func(_ context.Context, m *moment) bool {
			followRules(m)
			return len(untoldLanguages(m)) > 0
		},
		advise: withStore(tellRules),
	}
}

func rulesFact(language string) string { return "rules " + language }

// untoldLanguages returns the kinds of file that the step edits, and that may have rules which this context has not been told.
func untoldLanguages(m *moment) []string {
	paths := slices.Clone(m.outcome.Changed)
	for _, planned := range m.outcome.Planned {
		paths = append(paths, planned.Path)
	}
	var languages []string
	for _, path := range paths {
		language := detect.Language(path)
		if language == "" || code.IsProse(path) || slices.Contains(languages, language) {
			continue
		}
		// A filter that is a little stale will do: rules come and go over many sessions.
		filter := m.learntFilter().Filter
		mayHaveRules := filter == "" || filter.MayHaveRules(language)
		if mayHaveRules && !m.wasTold(rulesFact(language)) {
			languages = append(languages, language)
		}
	}
	return languages
}

// toldRules holds the rules that were told, and that no linter has run on since.
func (m *moment) toldRules() *[]event.ItemID { return sessionNote[[]event.ItemID](m, "rules") }

func tellRules(ctx context.Context, m *moment, ws *workspace.Workspace) ([]advice, error) {
	if err := m.learntFilter().refresh(ctx, m); err != nil {
		return nil, err
	}
	checks, err := learn.Checks(ctx, ws.Store())
	if err != nil {
		return nil, err
	}
	var given []advice
	for _, language := range untoldLanguages(m) {
		rules, err := learn.Rules(ctx, ws.Store(), language)
		if err != nil {
			return given, err
		}
		a := advice{kind: kindNote, text: learn.RulesNote(language, rules, checks), facts: []string{rulesFact(language)}}
		for _, rule := range rules {
			a.items = append(a.items, rule.ID)
		}
		*m.toldRules() = append(*m.toldRules(), a.items...)
		given = append(given, a)
	}
	return given, nil
}

// followRules notes in the log whether the first run of a linter after the rules were told tripped one.
func followRules(m *moment) {
	if m.outcome.Run == nil || len(*m.toldRules()) == 0 {
		return
	}
	run, ran := m.endedRun()
	if !ran {
		return
	}
	for _, finding := range run.Findings() {
		if id := learn.RuleID(finding); slices.Contains(*m.toldRules(), id) {
			m.observe(id, told.MistakeMade, "it tripped "+finding.Rule)
			*m.toldRules() = nil
		}
	}
	if run.PassedLint() && len(*m.toldRules()) > 0 {
		m.observe((*m.toldRules())[0], told.MistakeAvoided, "the linter passed")
		*m.toldRules() = nil
	}
}
