package carecmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workspace"
)

type verifyInput struct {
	Base string `json:"base,omitempty" cli:",REV" jsonschema:"also check that no event is gone since this branch parted from REV"`
}

// Findings is the answer of a check.
type Findings struct {
	OK       bool            `json:"ok" jsonschema:"no finding is an error"`
	Findings []store.Finding `json:"findings"`
	Events   int             `json:"events" jsonschema:"sound events in the ledger"`
	Files    int             `json:"files"`
}

// Verify declares `annals verify`.
func Verify() app.Capability {
	return app.Define(app.Capability{
		Name:    "verify",
		Summary: "Check the ledger's hashes, required fields and links",
		Details: "It reads every byte. Exit 1 means a finding whose severity is error; a warning is only untidiness.",
		Example: "annals verify --base origin/main",
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in verifyInput) (Findings, error) {
		out, err := verify(ctx, env, s)
		if err != nil || in.Base == "" {
			return out, err
		}
		_, gone, err := s.Compare(ctx, in.Base)
		out.add(lostEvents("events_gone", gone, "that the ledger held at "+in.Base)...)
		return out, err
	}))
}

func verify(ctx context.Context, env *app.Env, s *store.Store) (Findings, error) {
	audit, err := s.Verify(ctx, func(it item.Item) []store.Finding {
		faults := record.Faults(item.Content{Type: it.Type, Title: it.Title, Fields: it.Fields})
		if len(faults) == 0 || record.Required(it.Type) == nil {
			return nil
		}
		return []store.Finding{{
			Code: "malformed_record", Severity: store.Harm,
			Message: fmt.Sprintf("%s: %s", it.ID, strings.Join(faults, "; ")), Repair: fmt.Sprintf("annals amend %s --field K=V", it.ID),
		}}
	})
	out := Findings{OK: true, Findings: []store.Finding{}, Events: audit.Events, Files: audit.Files}
	out.add(audit.Findings...)
	for _, key := range env.Config.Unknown {
		out.add(store.Finding{Code: "unknown_config_key", Severity: store.Harm, Message: workspace.UnknownKey(key), Repair: "correct its spelling, or upgrade annals"})
	}
	if missing := s.Project.Missing(); len(missing) > 0 && audit.Events > 0 && !s.Project.Private() {
		out.add(store.Finding{Code: "missing_file", Severity: store.Untidy, Message: "missing: " + strings.Join(missing, ", "), Repair: "annals init"})
	}
	env.DamageIsReported()
	return out, err
}

func lostEvents(code string, events []event.Event, whence string) []store.Finding {
	if len(events) == 0 {
		return nil
	}
	var items []string
	for _, e := range events {
		if !slices.Contains(items, string(e.Item)) && len(items) < 5 {
			items = append(items, string(e.Item))
		}
	}
	return []store.Finding{{
		Code: code, Severity: store.Harm, Repair: "annals restore",
		Message: fmt.Sprintf("the ledger lacks %s %s (about %s)", text.Plural(len(events), "event"), whence, strings.Join(items, ", ")),
	}}
}

func (f *Findings) add(findings ...store.Finding) {
	f.Findings = append(f.Findings, findings...)
	f.OK = !slices.ContainsFunc(f.Findings, func(one store.Finding) bool { return one.Severity == store.Harm })
}

// ExitCode is 1 if any finding is an error.
func (f Findings) ExitCode() int {
	if f.OK {
		return 0
	}
	return 1
}

// Render prints each finding with its repair.
func (f Findings) Render(p *page.Page) {
	for _, one := range f.Findings {
		label := page.Notice(one.Severity)
		if one.Severity == store.Harm {
			label = page.Bad(one.Severity)
		}
		p.Line("%v: %v\n  %v %v", label, one.Message, page.Faint("repair:"), one.Repair)
	}
	if f.OK {
		p.Line("%v %v in %v.", page.Good("Sound:"), text.Plural(f.Events, "event"), text.Plural(f.Files, "file"))
	}
}

// CheckIgnored finds a ledger that git would never commit, other than by `init --local`.
func CheckIgnored(ctx context.Context, s *store.Store) []store.Finding {
	if s.Project.Unshared() || !s.Project.Ignored(ctx, project.LedgerDir+"/2000-01/segment.jsonl") {
		return nil
	}
	return []store.Finding{{
		Code: "ledger_ignored", Severity: store.Harm,
		Message: "git ignores " + project.LedgerDir + ", so no other clone will get it",
		Repair:  "add the line !/" + project.Dir + "/ to .gitignore",
	}}
}
