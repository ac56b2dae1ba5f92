package sessioncmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/problem"
	"annals/internal/provenance/overview"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/provenance/trail"
	"annals/internal/provenance/turns"
	"annals/internal/text"
	"annals/internal/workflow/learn"
	"annals/internal/workflow/told"
)

type remoteInput struct {
	Remote string `json:"remote,omitempty" cli:",R" jsonschema:"one of the repository's remotes (default origin)"`
}

// name returns the remote. Only a command line may give a URL, which can make git run a program.
func (in remoteInput) name(ctx context.Context, env *app.Env) (string, error) {
	name := cmp.Or(in.Remote, "origin")
	remotes, err := env.Project().Lines(ctx, "remote")
	isTypedURL := env.Transport == app.CLI && strings.ContainsAny(name, `/\:`)
	if err == nil && !slices.Contains(remotes, name) && !isTypedURL {
		err = problem.NotFound("no_such_remote", "the repository has no remote %q", name).WithHint("`git remote -v` lists them; name one with --remote")
	}
	return name, err
}

type pushInput struct {
	IDs []string `json:"ids,omitempty" cli:"-,ID" jsonschema:"the sessions to send (default: all that were recorded in this clone)"`
	remoteInput
	Yes bool `json:"yes,omitempty" jsonschema:"send without asking"`
}

// PushOutput is the answer of session push.
type PushOutput struct {
	Remote   string             `json:"remote"`
	Pushed   bool               `json:"pushed"`
	Sessions []session.Shipment `json:"sessions" jsonschema:"what left, or would leave"`

	shown bool
}

// Push declares `annals session push`.
func Push() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.push",
		Summary: "Share sessions through a git remote",
		Details: "It shows what will leave: prompts, thoughts and output, redacted, and the changed files, verbatim. Then it asks, or without a " +
			"terminal needs --yes. It sends nothing if a file holds a secret. Exit 1 means that nothing was sent.",
		Writes: true, Audience: app.Person,
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in pushInput) (out PushOutput, err error) {
		if out.Remote, err = in.name(ctx, env); err != nil {
			return out, err
		}
		shipments, err := s.Outgoing(ctx, out.Remote, in.IDs)
		out.Sessions = app.OrEmpty(shipments)
		if err != nil || len(shipments) == 0 || out.holdsSecret() {
			return out, err
		}
		if !in.Yes && env.Confirm != nil {
			out.shown, in.Yes = true, env.Confirm(out.renderShipments, "Send these to "+out.Remote+"?")
		}
		if in.Yes {
			out.Pushed, err = true, s.Push(ctx, out.Remote, shipments)
		}
		return out, err
	}))
}

func (o PushOutput) holdsSecret() bool {
	return slices.ContainsFunc(o.Sessions, func(s session.Shipment) bool { return len(s.Secrets) > 0 })
}

// ExitCode is 1 if there was something to send and it was not sent.
func (o PushOutput) ExitCode() int {
	if o.Pushed || len(o.Sessions) == 0 {
		return 0
	}
	return 1
}

func (o PushOutput) renderShipments(p *page.Page) {
	for _, s := range o.Sessions {
		renderSessions(p, []session.Summary{s.Summary})
		if len(s.Files) > 0 {
			p.Line("  %v %v", page.Faint("with every version of"), strings.Join(s.Files, ", "))
		}
		for _, secret := range s.Secrets {
			where := strings.TrimSuffix(fmt.Sprintf("%s:%d", secret.Path, secret.Line), ":0")
			p.Line("  %v %v at step %v (%v)", page.Bad("secret in"), where, secret.Step, secret.Rule)
		}
	}
}

// Render says what left, or why nothing did.
func (o PushOutput) Render(p *page.Page) {
	if !o.shown {
		o.renderShipments(p)
	}
	switch {
	case len(o.Sessions) == 0:
		p.Line("%v has every session already.", o.Remote)
	case o.Pushed:
		p.Line("%v %v to %v.", page.Good("Pushed"), text.Plural(len(o.Sessions), "session"), o.Remote)
	case o.holdsSecret():
		p.Line("%v Name the other sessions to push, or `annals session forget` those with a secret.", page.Bad("Nothing was sent."))
	case o.shown:
		p.Line("Nothing was sent.")
	default:
		p.Line("Nothing was sent. With --yes, these go to %v with their prompts, thoughts and output.", o.Remote)
	}
}

// SessionsOutput is the answer of a capability that brings or removes sessions.
type SessionsOutput struct {
	Count    int               `json:"count"`
	Sessions []session.Summary `json:"sessions"`

	said string
}

func sessionsOutput(said string, sessions ...session.Summary) SessionsOutput {
	return SessionsOutput{len(sessions), app.OrEmpty(sessions), said}
}

// Render names the sessions.
func (o SessionsOutput) Render(p *page.Page) {
	renderSessions(p, o.Sessions[:min(len(o.Sessions), app.DefaultLimit)])
	p.Line("%v %v.", page.Good(o.said), text.Plural(o.Count, "session"))
}

// Pull declares `annals session pull`.
func Pull() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.pull",
		Summary: "Fetch the sessions that others have pushed",
		Details: "It never removes one, so a remote that has lost its sessions takes nothing from this clone.",
		Writes:  true,
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in remoteInput) (SessionsOutput, error) {
		remote, err := in.name(ctx, env)
		if err != nil {
			return SessionsOutput{}, err
		}
		pulled, err := s.Pull(ctx, remote)
		return sessionsOutput("Pulled", pulled...), err
	}))
}

// Forget declares `annals session forget`.
func Forget() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.forget",
		Summary: "Remove a session from this clone for good",
		Details: "Its steps, its files and the candidates that quote it are erased, and neither an import nor a pull brings it back. " +
			"The agent's own transcript stays, and so does a copy that was pushed.",
		Writes: true, Audience: app.Person,
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in SessionInput) (SessionsOutput, error) {
		gone, err := s.Forget(ctx, in.ID)
		if err != nil {
			return SessionsOutput{}, err
		}
		env.Warn("if it was pushed, `git push REMOTE --delete %s` removes that copy", gone.ID.Ref())
		return sessionsOutput("Forgot", gone), forgetCandidates(ctx, env, gone)
	}))
}

// forgetCandidates erases the candidates that quote sessions which are gone, and the index of their lines.
func forgetCandidates(ctx context.Context, env *app.Env, gone ...session.Summary) error {
	if len(gone) == 0 {
		return nil
	}
	store, err := env.OpenStore(ctx)
	if err != nil {
		return err
	}
	ids := make([]string, len(gone))
	for i, s := range gone {
		ids[i] = string(s.ID)
		if err := told.Forget(env.Project(), s.ID); err != nil {
			return err
		}
		if err := learn.Forget(ctx, store, s.ID); err != nil {
			return err
		}
		if err := (rejected.Keeper{Store: store}).Forget(ctx, s.ID); err != nil {
			return err
		}
	}
	return errors.Join(trail.Drop(env.Project()), turns.Drop(env.Project()), store.Local.Scrub(ctx, overview.Table), memory.New(store).ForgetSessions(ctx, ids))
}

type pruneInput struct {
	Before string `json:"before" cli:",DATE" jsonschema:"a date such as 2026-03-01 (UTC), or an RFC 3339 time"`
}

// Prune declares `annals session prune`.
func Prune() app.Capability {
	return app.Define(app.Capability{
		Name:    "session.prune",
		Summary: "Forget the sessions whose last step came before a date",
		Writes:  true, Audience: app.Person,
	}, WithSessions(func(ctx context.Context, env *app.Env, s *session.Store, in pruneInput) (SessionsOutput, error) {
		before, err := app.ParseDate(in.Before)
		if err != nil {
			return SessionsOutput{}, err
		}
		gone, err := s.Prune(ctx, before)
		if err != nil {
			return SessionsOutput{}, err
		}
		return sessionsOutput("Pruned", gone...), forgetCandidates(ctx, env, gone...)
	}))
}
