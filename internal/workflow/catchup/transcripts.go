package catchup

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"annals/internal/agent/transcript"
	"annals/internal/provenance/session"
	"annals/internal/provenance/turns"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/learn"
	"annals/internal/workspace"
)

// ImportPast imports the transcripts that agents have left for this clone's checkouts.
func ImportPast(ctx context.Context, ws *workspace.Workspace, o session.ImportOptions) (session.Imported, error) {
	checkouts, err := ws.Project().Checkouts(ctx)
	if err != nil {
		return session.Imported{}, err
	}
	var roots []string
	for _, repo := range checkouts {
		roots = append(roots, repo.Root)
	}
	home, _ := os.UserHomeDir() // without one, the agents' own variables may still say where
	sources, err := transcript.Find(ctx, home, os.Getenv, roots)
	if err != nil {
		ws.Warn("some transcripts could not be looked for: %v", err)
	}
	return Import(ctx, ws, sources, o)
}

// Import reads transcripts into sessions and learns from them. It says how far it is if that takes a while.
func Import(ctx context.Context, ws *workspace.Workspace, sources []transcript.Source, o session.ImportOptions) (session.Imported, error) {
	// The live heap is small and the garbage is not, so the usual pace would spend a quarter of the time collecting.
	defer debug.SetGCPercent(debug.SetGCPercent(400))

	lastReport := time.Now()
	o.Progress = func(done, total int) {
		if time.Since(lastReport) > 2*time.Second {
			lastReport = time.Now()
			ws.Report(fmt.Sprintf("read %d of %s", done, text.Plural(total, "session")))
		}
	}
	sessions := session.Open(ws.Project())
	imported, err := sessions.Import(ctx, sources, o)
	if err != nil {
		return imported, err
	}
	s, err := ws.OpenStore(ctx)
	if err == nil {
		_, err = learn.Update(ctx, s, sessions)
	}
	return imported, err
}

// indexTurns makes the sessions searchable, until a deadline if there is one, and reports whether it got through them all.
func indexTurns(ctx context.Context, p *project.Project, deadline time.Time) (complete bool, err error) {
	if session.Open(p).Revision() == "" {
		return true, nil
	}
	ix, err := turns.Open(ctx, p)
	if err != nil {
		return false, err
	}
	defer ix.Close()
	return ix.Update(ctx, func(int, int) bool { return deadline.IsZero() || time.Now().Before(deadline) })
}
