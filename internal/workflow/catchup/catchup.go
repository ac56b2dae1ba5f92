// Package catchup reads what a clone has not read yet: the ledger, the documents, the
// history and agents' transcripts. It writes only to the clone's private stores.
package catchup

import (
	"context"
	"time"

	"annals/internal/knowledge/ingestion"
	"annals/internal/memory"
	"annals/internal/provenance/session"
	"annals/internal/store/project"
	"annals/internal/workflow/fixguard"
	"annals/internal/workspace"
)

// Options say how a catch-up is run.
type Options struct {
	// Patience, if set, is how long the caller means to wait in all. What is left by then waits for the next catch-up.
	Patience time.Duration
	// Unasked says that a hook started it. It does nothing if another has caught up
	// meanwhile, and reads transcripts only until they have all been read once.
	Unasked bool
}

// Result says what was read.
type Result struct {
	Documents   ingestion.Counts
	Checked     Checked
	History     memory.Scanned
	Transcripts session.Imported
	// DocumentsLeft says that patience ran out among the documents.
	DocumentsLeft bool
	// Unfinished says that it ran out before the documents or the sessions were all read, so that the caller should [Start] another.
	Unfinished bool
}

// Run catches up. A part that cannot be read is a warning, and the rest go on. The store must be open.
func Run(ctx context.Context, ws *workspace.Workspace, o Options) (r Result, err error) {
	began, p := time.Now(), ws.Project()
	// Any read builds the index, so that no hook has to.
	if _, err := ws.Store().Index.Tallies(ctx); err != nil || p.Mode != project.Normal {
		return r, err
	}
	unlock, err := lock(ctx, p)
	if err != nil {
		return r, err
	}
	defer unlock()
	if o.Unasked && !IsDue(ctx, p) {
		return r, nil
	}

	commit := p.Commit(ctx)
	if r.Documents, r.DocumentsLeft, err = readDocuments(ctx, ws, o); err != nil {
		return r, err
	}
	r.Checked = Checked{CutShort: true}
	if !r.DocumentsLeft {
		r.Checked = checkDocuments(ctx, ws, o)
	}
	waitForGuard := fixguard.StartUpdate(ctx, ws)
	// An occurrence would be an unsaved event, and catching up must leave no guess to be committed.
	if r.History, err = ws.Memory().Scan(ctx, memory.ScanOptions{Uncounted: true}); err != nil {
		ws.Warn("the history was not scanned: %v", err)
	}
	waitForGuard()
	if !r.Checked.CutShort { // or else the next session's start goes on with it
		if err := markCommit(p, commit); err != nil {
			return r, err
		}
	}
	if o.Unasked && hasReadTranscripts(p) {
		return r, nil
	}

	r.Transcripts, err = readSessions(ctx, ws, o.transcriptOptions(began))
	r.Unfinished = r.DocumentsLeft || !hasReadTranscripts(p)
	return r, err
}

// readSessions imports past transcripts and indexes their sessions.
func readSessions(ctx context.Context, ws *workspace.Workspace, options session.ImportOptions) (session.Imported, error) {
	p := ws.Project()
	imported, err := ImportPast(ctx, ws, options)
	for _, fault := range imported.Faults {
		ws.Warn("a transcript was not read: %v", fault)
	}
	if err != nil {
		return imported, err
	}
	waitForGuard := fixguard.StartUpdate(ctx, ws) // for the fixes in those sessions
	indexed, err := indexTurns(ctx, p, options.Deadline)
	waitForGuard()
	if err != nil {
		ws.Warn("the sessions were not indexed for search: %v", err)
	}
	finished := imported.Left == 0 && (indexed || err != nil)
	return imported, markTranscripts(p, finished)
}

func (o Options) transcriptOptions(began time.Time) session.ImportOptions {
	const least = 2 * time.Second // however long the rest took, the newest sessions are worth this
	options := session.ImportOptions{LeaveLive: o.Unasked}
	if o.Patience > 0 {
		options.Deadline = time.Now().Add(max(o.Patience-time.Since(began), least))
	}
	return options
}
