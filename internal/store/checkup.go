package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/ledger"
	"annals/internal/store/project"
	"annals/internal/text"
)

// fetchLFS is the way out for a ledger whose files are pointers.
const fetchLFS = "run `git lfs fetch --all`, then `annals restore`"

// describeDamage returns a finding with the given repair for each fault, and one for all pointers together.
func describeDamage(damage []ledger.Damage, repair string) (findings []Finding) {
	var pointers []ledger.Name
	for _, d := range damage {
		if d.Pointer {
			pointers = append(pointers, d.File)
		} else {
			findings = append(findings, Finding{"damaged_file", Harm, d.String(), repair})
		}
	}
	if len(pointers) == 0 {
		return findings
	}
	message := fmt.Sprintf("Git LFS has left a pointer in place of the events of %s, such as %s", text.Plural(len(pointers), "ledger file"), pointers[0].Path())
	return append(findings, Finding{"lfs_pointer", Harm, message, fetchLFS})
}

// Checkup looks beyond the ledger's own bytes: at the local store, at how git treats the ledger, and for lost events.
func (s *Store) Checkup(ctx context.Context) ([]Finding, error) {
	var findings []Finding
	if err := s.Local.Check(ctx); err != nil {
		e := problem.From(err)
		findings = append(findings, Finding{e.Code, Harm, e.Message, e.Hint})
	}
	findings = slices.Concat(findings, s.CheckIgnored(ctx), s.checkFiltered(ctx))
	if s.Project.Mode != project.Normal {
		findings = append(findings, Finding{
			Code: "read_only", Severity: Untidy, Message: "the git directory is read-only, so other worktrees do not see what is written here yet",
			Repair: "run any annals command here from outside the sandbox",
		})
	}
	lost, err := s.Lost(ctx)
	if lost.InLFS {
		findings = append(findings, Finding{"lfs_pointer", Harm, "the ledger is empty, and its history is in Git LFS", fetchLFS})
	}
	return slices.Concat(findings,
		describeLost("events_reverted", lost.Reverted, "that this branch's history held"),
		describeLost("events_stranded", lost.Stranded, "from a worktree or branch that is gone")), err
}

// CheckIgnored finds a ledger that is meant to be shared, and that git would never commit.
func (s *Store) CheckIgnored(ctx context.Context) []Finding {
	if s.Project.Unshared() || !s.Project.Ignored(ctx, project.LedgerDir+"/2000-01/segment.jsonl") {
		return nil
	}
	return []Finding{{
		Code: "ledger_ignored", Severity: Harm,
		Message: "git ignores " + project.LedgerDir + ", so no other clone will get it",
		Repair:  "add the line !/" + project.Dir + "/ to .gitignore",
	}}
}

func (s *Store) checkFiltered(ctx context.Context) []Finding {
	filter := s.Project.LedgerFilter(ctx)
	if filter == "" || git.Encrypts(filter) || s.Project.Unshared() {
		return nil
	}
	return []Finding{{
		Code: "ledger_filtered", Severity: Untidy,
		Message: fmt.Sprintf("git passes the ledger through the filter %q, so a clone without that filter cannot read it", filter),
		Repair:  "run `annals restore`, and commit " + project.Dir + "; a rule in the git directory's info/attributes must be narrowed by hand",
	}}
}

// CheckSince finds events that the ledger held when this branch parted from rev, and has lost.
func (s *Store) CheckSince(ctx context.Context, rev string) ([]Finding, error) {
	_, gone, err := s.Compare(ctx, rev)
	return describeLost("events_gone", gone, "that the ledger held at "+rev), err
}

func describeLost(code string, events []event.Event, whence string) []Finding {
	const shown = 5
	if len(events) == 0 {
		return nil
	}
	var items []string
	for _, e := range events {
		if !slices.Contains(items, string(e.Item)) && len(items) < shown {
			items = append(items, string(e.Item))
		}
	}
	return []Finding{{
		Code: code, Severity: Harm, Repair: "annals restore",
		Message: fmt.Sprintf("the ledger lacks %s %s (about %s)", text.Plural(len(events), "event"), whence, strings.Join(items, ", ")),
	}}
}
