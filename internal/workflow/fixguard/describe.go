package fixguard

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
	"annals/internal/workflow/why"
	"annals/internal/workspace"
)

// The sources of a fix.
const (
	FromCommit  = "commit"
	FromRecord  = "record"
	FromSession = "session"
)

const maxReason, maxTests = 400, 2

// Undone is a fix that a change undoes.
type Undone struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Restores bool     `json:"restores" jsonschema:"what the fix took out is back; otherwise what it put in is gone"`
	Source   string   `json:"source" jsonschema:"commit, record or session"`
	Citation string   `json:"citation" jsonschema:"a commit, a record's id or SESSION:STEP"`
	Copies   []string `json:"copies,omitempty" jsonschema:"other commits that made the same fix"`
	Subject  string   `json:"subject"`
	Reason   string   `json:"reason,omitempty"`
	Tests    []string `json:"tests" jsonschema:"those that came with the fix, or that it turned green"`
}

// Citation returns the commit, record or step that made the fix.
func (s Suspect) Citation() string {
	if s.Session != "" {
		return why.Cite(session.ID(s.Session), s.Step)
	}
	return cmp.Or(s.Commit, s.Record)
}

// Describe says of each suspect what its fix was and why, redacted. It gives each fix once, and
// leaves out those that are gone, such as a forgotten session's or a retracted record's. The store must be open.
func Describe(ctx context.Context, ws *workspace.Workspace, suspects []Suspect) (all []Undone, err error) {
	for _, s := range suspects {
		u := Undone{Path: s.File, Line: s.Line, Restores: s.Restores, Citation: s.Citation(), Copies: s.Copies, Tests: []string{}}
		if slices.ContainsFunc(all, func(other Undone) bool { return other.Citation == u.Citation }) {
			continue
		}
		switch {
		case s.Commit != "":
			describeCommit(ctx, ws.Project().Repo, s, &u)
		case s.Record != "":
			err = describeRecord(ctx, ws, s, &u)
		default:
			err = describeStep(ctx, ws, s, &u)
		}
		if err != nil {
			return all, err
		}
		if u.Subject == "" {
			continue
		}
		redact := ws.Store().Redactor().Text
		u.Subject, u.Reason = text.Line(redact(u.Subject), 200), text.Line(redact(u.Reason), maxReason)
		u.Tests = u.Tests[:min(len(u.Tests), maxTests)]
		for i, name := range u.Tests {
			u.Tests[i] = text.Line(redact(name), 200)
		}
		all = append(all, u)
	}
	return all, nil
}

func describeCommit(ctx context.Context, repo git.Repo, s Suspect, u *Undone) {
	commits, _ := repo.Commits(ctx, []string{s.Commit, s.Merge}) // git may have pruned it since
	c := commits[s.Commit]
	objects := repo.LocalObjects(ctx, worktree.MaxFileBytes)
	defer objects.Close()
	u.Source, u.Subject, u.Reason = FromCommit, c.Subject(), commitmsg.Reason(c.Message)
	if entries := evidence.ChangelogEntries(objects, c); u.Reason == "" && len(entries) > 0 {
		u.Reason = entries[0].Text
	}
	if u.Reason == "" {
		u.Reason = commitmsg.Body(commits[s.Merge].Message)
	}
	const maxFiles = 10
	files := slices.DeleteFunc(c.Files, func(f git.FileShift) bool {
		mayHoldTests := code.IsTest(f.Path) || f.Path == s.Path
		return !mayHoldTests || !code.IsSource(f.Path)
	})
	// In a workspace, the tests of the file's own package are the ones to name.
	nearness := func(file string) int { return sharedFolders(file, s.Path) }
	slices.SortStableFunc(files, func(a, b git.FileShift) int { return nearness(b.Path) - nearness(a.Path) })
	tests := evidence.ChangedTests(evidence.ReadVersions(objects, files[:min(len(files), maxFiles)]))
	words := text.SetOf(c.Subject() + " " + s.OldText + " " + path.Base(s.Path))
	fit := func(t evidence.Test) int { return text.SetOf(t.Name + " " + path.Base(t.File)).Shared(words) }
	slices.SortStableFunc(tests, func(a, b evidence.Test) int { return cmp.Or(nearness(b.File)-nearness(a.File), fit(b)-fit(a)) })
	for _, t := range tests {
		u.Tests = append(u.Tests, fmt.Sprintf("%s (%s)", t.Name, t.File))
	}
}

// sharedFolders counts the folders that two files' paths begin with alike.
func sharedFolders(a, b string) (n int) {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	for n < min(len(left), len(right))-1 && left[n] == right[n] {
		n++
	}
	return n
}

func describeRecord(ctx context.Context, ws *workspace.Workspace, s Suspect, u *Undone) error {
	h, err := ws.Store().Index.History(ctx, event.ItemID(s.Record))
	if err != nil || !h.Found || !isInForce(h.Item) {
		return err
	}
	u.Source, u.Subject = FromRecord, h.Item.Title
	if cause := h.Item.Fields["root_cause"]; cause != item.Unknown {
		u.Reason = cause
	}
	if facts := failure.FactsOf(h.Item); facts != nil {
		for _, signature := range facts.Signatures {
			if signature.Operation != "" {
				u.Tests = append(u.Tests, signature.Operation)
			}
		}
	}
	return nil
}

func describeStep(ctx context.Context, ws *workspace.Workspace, s Suspect, u *Undone) error {
	if dismissed, err := isDismissed(ctx, ws, s); err != nil || dismissed {
		return err
	}
	reader := session.Open(ws.Project()).Reader(ctx)
	defer reader.Close()
	loaded, _ := reader.Session(session.ID(s.Session)) // it may have been forgotten since
	tests := trail.Mended(loaded.Steps)[s.Step]
	if len(tests) == 0 {
		return nil
	}
	u.Source, u.Subject, u.Reason = FromSession, cmp.Or(loaded.Title, "an edit that made a test pass"), why.ReasonFor(loaded, s.Step)
	for _, t := range tests {
		u.Tests = append(u.Tests, t.Name)
	}
	return nil
}

// isDismissed reports whether someone has said that a session's edits to the file were no fix.
func isDismissed(ctx context.Context, ws *workspace.Workspace, s Suspect) (bool, error) {
	ids, _, err := ws.Store().Index.List(ctx, index.Filter{Keys: []item.Key{candidate.FromSession(s.Session)}}, index.Window{})
	if err != nil {
		return false, err
	}
	candidates, err := ws.Store().Index.Items(ctx, ids)
	return slices.ContainsFunc(candidates, func(it item.Item) bool {
		return it.Status == candidate.StatusDismissed && slices.Contains(it.Paths, s.Path)
	}), err
}

// fix names the fix in a few words, with what opens it.
func (u Undone) fix() string {
	switch u.Source {
	case FromRecord:
		return fmt.Sprintf("the fix of failure %s \"%s\"", u.Citation, u.Subject)
	case FromSession:
		id, step, _ := strings.Cut(u.Citation, ":")
		return fmt.Sprintf("the fix at step %.8s:%s of the session \"%s\"", id, step, u.Subject)
	}
	ids := []string{fmt.Sprintf("%.10s", u.Citation)}
	for _, other := range u.Copies {
		ids = append(ids, fmt.Sprintf("(also %.10s)", other))
	}
	return fmt.Sprintf("the fix %s \"%s\"", strings.Join(ids, " "), u.Subject)
}

// What says in a sentence which fix is undone, and where.
func (u Undone) What() string {
	if u.Restores {
		return fmt.Sprintf("%s:%d brings back what was taken out by %s.", u.Path, u.Line, u.fix())
	}
	return fmt.Sprintf("%s:%d takes out what was put in by %s.", u.Path, u.Line, u.fix())
}

// Why gives the fix's reason as a sentence, or "".
func (u Undone) Why() string {
	if u.Reason == "" {
		return ""
	}
	return fmt.Sprintf("Its reason: \"%s\"", u.Reason)
}

// TestedBy names the fix's tests in a sentence, or is "".
func (u Undone) TestedBy() string {
	if len(u.Tests) == 0 {
		return ""
	}
	return "It came with " + strings.Join(u.Tests, " and ") + "."
}

// String says what is undone, why it was there, and what tests it.
func (u Undone) String() string {
	return strings.Join(strings.Fields(u.What()+" "+u.Why()+" "+u.TestedBy()), " ")
}
