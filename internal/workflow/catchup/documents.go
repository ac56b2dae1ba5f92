package catchup

import (
	"context"

	"annals/internal/knowledge"
	"annals/internal/knowledge/ingestion"
	"annals/internal/workspace"
)

// Checked says how the documents stand.
type Checked struct {
	// Outdated counts the references to what is gone. CutShort says that there was no time to find them all.
	Outdated   int
	CutShort   bool
	Invitation string
}

// readDocuments reads what has changed, the most valuable first, for at most half of the caller's patience. Only being stopped is an error.
func readDocuments(ctx context.Context, ws *workspace.Workspace, o Options) (counts ingestion.Counts, left bool, err error) {
	progress, stop := workspace.Steady(ws.Report, "reading", workspace.LongestSilence)
	defer stop()
	reading := ctx
	if o.Patience > 0 {
		var giveUp func()
		reading, giveUp = context.WithTimeout(ctx, o.Patience/2)
		defer giveUp()
	}
	it, err := ws.Knowledge().Ingest(reading, knowledge.Options{Progress: progress})
	if facts := ingestion.FactsOf(it); facts != nil {
		counts = facts.Counts
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return counts, false, err
	case reading.Err() != nil:
		return counts, true, nil
	}
	ws.Warn("the documents were not all read: %v", err)
	return counts, false, nil
}

// checkDocuments looks for outdated references, so that briefs can leave them out. If someone is waiting, it does so only briefly.
func checkDocuments(ctx context.Context, ws *workspace.Workspace, o Options) (c Checked) {
	survey, err := ws.Knowledge().Survey(ctx)
	if err != nil {
		ws.Warn("the documents were not checked: %v", err)
		return c
	}
	if o.Patience > 0 {
		var stop func()
		ctx, stop = context.WithTimeout(ctx, knowledge.OutdatedPatience)
		defer stop()
	}
	report, err := ws.Knowledge().Outdated(ctx, "")
	if err != nil {
		ws.Warn("the documents were not checked: %v", err)
	}
	return Checked{Outdated: len(report.Items), CutShort: report.CutShort, Invitation: survey.Invitation()}
}
