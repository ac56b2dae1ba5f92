package gate

import (
	"context"
	"slices"

	"annals/internal/gate/activity"
	"annals/internal/gate/caught"
	"annals/internal/text"
)

// maxSentBack is how often one turn is sent back for what it says.
const maxSentBack = 3

// CheckLastMessage returns what a session's steps say against the message with which it stops, and whether that is to block
// or to warn. Each contradiction is returned once, and is recorded for `caught`, which counts the stop unless the forecast
// of a task has done so. It runs no command, and does not look at the work tree.
func (g *Gate) CheckLastMessage(ctx context.Context, s Session, last string, counted bool) (found []activity.Contradiction, mode string, err error) {
	mode = strongerStop(g.settingsBefore(ctx, s).Stop, g.Settings.Stop)
	if mode == StopOff || len(s.Steps) == 0 {
		return nil, mode, nil
	}
	past, err := g.history(ctx)
	if err != nil {
		return nil, mode, err
	}
	found, err = g.withoutJudgedLosses(ctx, s.Contradictions(last, past))
	if err != nil || len(found) == 0 {
		return nil, mode, err
	}
	stops, _, err := caught.SessionStops(g.Store).Get(ctx, s.ID)
	inTurn := 0
	for _, earlier := range stops {
		found = slices.DeleteFunc(found, func(c activity.Contradiction) bool { return slices.Contains(earlier.Keys, c.Key) })
		if earlier.At.After(s.Turn()[0].At) {
			inTurn++
		}
	}
	if err != nil || len(found) == 0 || inTurn >= maxSentBack {
		return nil, mode, err
	}
	stop := caught.StoredStop{SessionStop: caught.SessionStop{Session: s.ID, At: g.Store.Now()}, Counted: counted}
	for i, c := range found {
		found[i].Message = g.Store.Redactor().Text(c.Message)
		stop.Keys = append(stop.Keys, c.Key)
		stop.Findings = append(stop.Findings, caught.StopFinding{Cause: c.Cause, Message: text.Line(found[i].Message, 600)})
	}
	return found, mode, caught.SessionStops(g.Store).Put(ctx, s.ID, append(stops, stop))
}

// withoutJudgedLosses drops the lost tests if a task is active, whose forecast judges them by its own start and waivers.
func (g *Gate) withoutJudgedLosses(ctx context.Context, found []activity.Contradiction) ([]activity.Contradiction, error) {
	isLoss := func(c activity.Contradiction) bool { return c.Cause == activity.TestLost }
	if !slices.ContainsFunc(found, isLoss) {
		return found, nil
	}
	active, err := g.Active(ctx)
	if err != nil || active == "" {
		return found, err
	}
	return slices.DeleteFunc(found, isLoss), nil
}
