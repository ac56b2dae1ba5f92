// Package overview says in a row what came of each session: the files that it changed, how
// its tests ended, and the commits that hold its work. It reads a session's steps once.
package overview

import (
	"context"
	"slices"
	"strings"
	"time"

	"annals/internal/code"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/git"
	"annals/internal/store/local"
	"annals/internal/store/project"
)

// How a session may have ended.
const (
	Passed   = "passed"   // its last test run passed, and no code changed afterwards
	Failed   = "failed"   // its last test run failed
	Untested = "untested" // it changed code after its last test run, or ran none
	NoEdits  = "no_edits"
)

// Outcomes lists the ways in which a session may have ended.
func Outcomes() []string { return []string{Passed, Failed, Untested, NoEdits} }

// Overview is what came of one session.
type Overview struct {
	Steps   int      `json:"steps"` // how many it was made from
	Files   []string `json:"files"`
	Outcome string   `json:"outcome"`
	// Blobs holds the start of the id of each version of a file that the session wrote.
	Blobs []string `json:"blobs"`
	// Printed holds the abbreviated commits that git said it had made.
	Printed []string `json:"printed"`
}

const blobPrefix = 12

// Of sums up a session.
func Of(s session.Session) Overview {
	o := Overview{Steps: len(s.Steps), Outcome: NoEdits}
	for _, step := range s.InOrder() {
		wrote := step.Path != "" && (step.Origin == session.ByAgent || step.Origin == session.ByCommand)
		switch {
		case wrote:
			o.addEdit(step, code.IsProse(step.Path))
		case step.Passed != nil && len(o.Files) > 0 && *step.Passed:
			o.Outcome = Passed
		case step.Passed != nil && len(o.Files) > 0:
			o.Outcome = Failed
		}
		if strings.Contains(step.Command, "commit") {
			o.Printed = append(o.Printed, madeCommits(step.Output)...)
		}
	}
	return o
}

func (o *Overview) addEdit(step session.Step, isProse bool) {
	if !isProse || o.Outcome == NoEdits {
		o.Outcome = Untested
	}
	if !slices.Contains(o.Files, step.Path) {
		o.Files = append(o.Files, step.Path)
	}
	if len(step.After) > blobPrefix {
		o.Blobs = append(o.Blobs, step.After[:blobPrefix])
	}
}

// madeCommits finds git's "[branch 1a2b3c4] subject" in a command's output.
func madeCommits(output string) (ids []string) {
	const shortest = 7
	for line := range strings.Lines(output) {
		head, _, closed := strings.Cut(line, "] ")
		id := head[strings.LastIndexByte(head, ' ')+1:]
		if closed && strings.HasPrefix(head, "[") && len(id) >= shortest && strings.Trim(id, "0123456789abcdef") == "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Table is the name of the local table that keeps overviews by session.
const Table = "session overviews"

// Keeper keeps the overviews of a clone's sessions.
type Keeper struct {
	Store    *store.Store
	Sessions *session.Store
}

// For returns the overviews of some sessions. One that cannot be read has none.
func (k Keeper) For(ctx context.Context, sessions []session.Summary) (map[session.ID]Overview, error) {
	table := local.NewTable[Overview](k.Store.Local, Table)
	reader := k.Sessions.Reader(ctx)
	defer reader.Close()
	all, fresh := map[session.ID]Overview{}, map[string]Overview{}
	for _, s := range sessions {
		o, kept, err := table.Get(ctx, string(s.ID))
		if err != nil {
			return nil, err
		}
		if !kept || o.Steps != s.StepCount {
			loaded, err := reader.Session(s.ID)
			if err != nil {
				continue
			}
			o = Of(loaded)
			fresh[string(s.ID)] = o
		}
		all[s.ID] = o
	}
	if len(fresh) == 0 || k.Store.Project.Mode == project.ReadOnly {
		return all, ctx.Err()
	}
	return all, table.Change(ctx, fresh, nil)
}

// Commit is a commit that holds a session's work.
type Commit struct {
	ID      string `json:"commit"`
	Subject string `json:"subject"`
}

// Commits returns, oldest first, the commits of HEAD's history that each session made, or that
// hold a file exactly as it wrote it. It looks from a session's start until two weeks after its end.
// A commit's own page goes by lines and not by whole files, so it may name more sessions.
func Commits(ctx context.Context, repo git.Repo, sessions []session.Summary, overviews map[session.ID]Overview) (map[session.ID][]Commit, error) {
	const longestWait = 14 * 24 * time.Hour
	found := map[session.ID][]Commit{}
	wanted := map[string][]session.Summary{} // by the start of a blob's id, or of a commit's
	var from, until time.Time
	for _, s := range sessions {
		o := overviews[s.ID]
		for _, blob := range o.Blobs {
			wanted[blob] = append(wanted[blob], s)
		}
		for _, id := range o.Printed {
			wanted[id[:7]] = append(wanted[id[:7]], s)
		}
		if from.IsZero() || s.StartedAt.Before(from) {
			from = s.StartedAt
		}
		if end := s.UpdatedAt.Add(longestWait); end.After(until) {
			until = end
		}
	}
	if len(wanted) == 0 || repo.Commit(ctx) == "" {
		return found, nil
	}
	from = from.Add(-time.Second) // a commit's time has no fractions
	args := []string{"--no-merges", "--reverse", "--since=" + from.Format(time.RFC3339), "--until=" + until.Format(time.RFC3339), "HEAD"}
	return found, repo.Log(ctx, git.LogOptions{Args: args, Files: true}, func(c git.Commit) error {
		keys := []string{c.ID[:7]}
		for _, f := range c.Files {
			keys = append(keys, f.To[:min(len(f.To), blobPrefix)])
		}
		holders := map[session.ID]bool{}
		for _, key := range keys {
			// A later commit that brings the same content back, as a revert does, is not the session's.
			wanted[key] = slices.DeleteFunc(wanted[key], func(s session.Summary) bool {
				begun := !c.Time.Before(s.StartedAt.Truncate(time.Second))
				if begun {
					holders[s.ID] = true
				}
				return begun
			})
		}
		for id := range holders {
			found[id] = append(found[id], Commit{c.ID, c.Subject()})
		}
		return nil
	})
}
