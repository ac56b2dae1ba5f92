package catchup

import (
	"context"

	"annals/internal/knowledge"
	"annals/internal/workspace"
)

// Checked says how the documents stand.
type Checked struct {
	// Outdated counts the references to what is gone. CutShort says that there was no time to find them all.
	Outdated   int
	CutShort   bool
	Invitation string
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
