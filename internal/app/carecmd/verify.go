package carecmd

import (
	"context"
	"slices"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store"
	"annals/internal/text"
	"annals/internal/workflow/care"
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
		out, err := verify(ctx, env)
		if err != nil || in.Base == "" {
			return out, err
		}
		gone, err := s.CheckSince(ctx, in.Base)
		out.add(gone...)
		return out, err
	}))
}

func verify(ctx context.Context, env *app.Env) (Findings, error) {
	audit, err := care.Verify(ctx, env.Workspace)
	out := Findings{Findings: []store.Finding{}, Events: audit.Events, Files: audit.Files}
	out.add(audit.Findings...)
	return out, err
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
	renderFindings(p, f.Findings)
	switch {
	case f.OK && f.Events == 0:
		p.Line("%v nothing has been saved to it yet.", page.Good("The ledger is sound:"))
	case f.OK:
		p.Line("%v %v in %v.", page.Good("The ledger is sound:"), text.Plural(f.Events, "event"), text.Plural(f.Files, "file"))
	}
}

func renderFindings(p *page.Page, findings []store.Finding) {
	for _, one := range findings {
		label := page.Notice(one.Severity)
		if one.Severity == store.Harm {
			label = page.Bad(one.Severity)
		}
		p.Line("%v: %v\n  %v %v", label, one.Message, page.Faint("repair:"), p.Commands(one.Repair))
	}
}
