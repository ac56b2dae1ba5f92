package hook

import (
	"context"

	"annals/internal/agent"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/learn/detect"
	"annals/internal/workspace"
)

// learntCommands refuses, once, a command that has failed in one way in several sessions, and gives the form that worked.
func learntCommands() adviser {
	return adviser{
		name:   "mistake",
		events: []agent.EventKind{agent.EventPreTool},
		due:    func(_ context.Context, m *moment) bool { return m.beforeCommand() },
		advise: refuseLearnt,
	}
}

// learntFilter is the filter of what was learnt when the stores had a stamp, so that most steps are checked without opening one.
type learntFilter struct {
	Stamp  index.Stamp  `json:"stamp,omitempty"`
	Filter learn.Filter `json:"filter,omitempty"`
}

func (m *moment) learntFilter() *learntFilter { return sessionNote[learntFilter](m, "learnt") }

// refresh loads the filter again if the stores have changed since it was loaded.
func (f *learntFilter) refresh(ctx context.Context, m *moment) error {
	if m.storesAreAsAt(f.Stamp) {
		return nil
	}
	return f.load(ctx, m)
}

func (f *learntFilter) load(ctx context.Context, m *moment) error {
	ws, err := m.open(ctx)
	if err != nil {
		return err
	}
	filter, err := learn.LoadFilter(ctx, ws.Store())
	if err == nil {
		*f = learntFilter{m.storeStamp(), filter}
	}
	return err
}

func refuseLearnt(ctx context.Context, m *moment) ([]advice, error) {
	known := m.learntFilter()
	if err := known.refresh(ctx, m); err != nil {
		return nil, err
	}
	if known.Filter.Empty() {
		return nil, nil
	}
	commands := detect.Commands(m.Call.Command, m.outcome.Dir)
	if !known.Filter.MayConcern(commands) {
		return nil, nil
	}
	ws, err := m.open(ctx)
	if err != nil || ws.Config.Learn.Before == workspace.BeforeOff {
		return nil, err
	}
	mistakes, err := known.Filter.Before(ctx, ws.Store(), commands)
	var given []advice
	for _, mistake := range mistakes {
		a := advice{kind: kindNote, text: learn.Warning(mistake), facts: []string{"before " + string(mistake.ID)}, items: []event.ItemID{mistake.ID}}
		if m.CanDeny && ws.Config.Learn.Before == workspace.BeforeRefuse {
			a.kind, a.text = kindRefusal, learn.Refusal(mistake)
		}
		given = append(given, a)
	}
	return given, err
}
