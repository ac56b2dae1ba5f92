// Package rulecmd declares the capabilities that make, prove and retire rules.
package rulecmd

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"annals/internal/agent/wire"
	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

type distilInput struct {
	ID      string   `json:"id,omitempty" cli:"-" jsonschema:"a failure; without one, those that await an answer are listed"`
	As      string   `json:"as,omitempty" jsonschema:"rule, skill or neither"`
	Why     string   `json:"why,omitempty" cli:",W" jsonschema:"the reason; for a skill, what to do"`
	Command string   `json:"command,omitempty" cli:",CMD" jsonschema:"a rule's check, which fails when the mistake is there"`
	Forbid  string   `json:"forbid,omitempty" cli:",PATTERN" jsonschema:"or a regular expression for the shell commands that agents are refused"`
	Paths   []string `json:"paths,omitempty" cli:"path,GLOB" jsonschema:"the files whose change makes finish run the check"`
	app.Paging
}

// DistilOutput is the answer of distil: the rule or decision that was made, or else a list.
type DistilOutput struct {
	*itemcmd.Item
	*app.Page[itemcmd.Item]
}

// Distil declares `annals distil`.
func Distil() app.Capability {
	return app.Define(app.Capability{
		Name:    "distil",
		Summary: "Answer \"rule, skill or neither?\" for a failure, or list those that await an answer",
		Details: "It is asked at the second occurrence, and may be answered at the first. A rule needs a mechanism, and blocks nothing until " +
			"`annals rule prove` has shown that it can fail. A skill is a SKILL.md where the wired agents look for them. The list also has the failures whose rule did not hold.",
		Example: "annals distil 4ed4 --as rule --why \"it cost two releases\" --command 'go test ./refund' --path 'refund/**'\n" +
			"annals distil 9b1c --as rule --why \"it lost a day's work\" --forbid 'git push .*(--force|-f)( |$)'\n" +
			"annals distil 77e0 --as neither --why \"the fault is in a tool outside this repository\"",
		Writes: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in distilInput) (DistilOutput, error) {
		if in.ID == "" {
			if in.As+in.Why+in.Command+in.Forbid != "" {
				return DistilOutput{}, problem.Invalid("usage", "no failure was named").WithHint("`annals distil` alone lists those that await an answer")
			}
			return awaitingDistil(ctx, env, in.Paging)
		}
		paths, err := env.FlagPaths(ctx, in.Paths...)
		if err != nil {
			return DistilOutput{}, err
		}
		made, earlier, err := memory.New(s).Distil(ctx, in.ID, memory.Distillation{
			As: strings.ToLower(in.As), Why: in.Why, Command: in.Command, Forbid: in.Forbid, Paths: paths,
			WriteSkill: func(name string, content []byte) ([]string, error) { return writeSkill(env, name, content) },
		})
		if earlier.Removed() {
			env.Warn("this replaces the earlier answer, %s, which is retracted", earlier.ID)
		} else if earlier.Status == rule.Proven {
			env.Warn("the earlier rule still holds; a person can end it with `annals rule retire %s --why W`", earlier.ID)
		}
		return DistilOutput{Item: new(itemcmd.ViewOf(made))}, err
	}))
}

func awaitingDistil(ctx context.Context, env *app.Env, in app.Paging) (DistilOutput, error) {
	w, err := in.Window()
	if err != nil {
		return DistilOutput{}, err
	}
	ids, total, err := env.Store().Index.List(ctx, index.Filter{Types: []string{record.Failure}, Keys: []item.Key{failure.Undecided()}}, w)
	if err != nil {
		return DistilOutput{}, err
	}
	list, err := itemcmd.ListOf(ctx, env, ids, total, w, "")
	return DistilOutput{Page: &list.Page}, err
}

// writeSkill puts a skill where the wired agents look. One that is there already may have been edited, and is left alone.
func writeSkill(env *app.Env, name string, content []byte) (files []string, err error) {
	for _, dir := range wire.SkillDirs(wire.Wired(env.Project().Root)) {
		file := path.Join(dir, name, "SKILL.md")
		if err := env.Project().PublishIfAbsent(file, content); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// Render says what was made and what comes next, or lists what awaits an answer.
func (o DistilOutput) Render(p *page.Page) {
	if o.Item == nil {
		(itemcmd.ItemList{Page: *o.Page, None: "No failure awaits an answer."}).Render(p)
		if o.Total > 0 {
			p.Next("annals distil ID --as rule|skill|neither --why W")
		}
		return
	}
	itemcmd.Changed{Item: *o.Item, Said: "Recorded"}.Render(p)
	switch {
	case o.Type != rule.Type:
		for _, file := range o.Paths {
			p.Line("%v %v", page.Good("Wrote"), file)
		}
	case o.Status != rule.Proven:
		p.Line("It blocks nothing until it is proven.")
		p.Next("%s", itemcmd.HowToProve(o.Item.Item))
	}
}

type proveInput struct {
	app.IDInput
	FailsAt   string `json:"fails_at,omitempty" cli:",REV" jsonschema:"a commit that has the bug"`
	FailsWith string `json:"fails_with,omitempty" cli:",PATCH,file" jsonschema:"or a patch that brings it back"`
	Matches   string `json:"matches,omitempty" cli:",CMD" jsonschema:"for a pattern, a command that it must refuse"`
	Allows    string `json:"allows,omitempty" cli:",CMD" jsonschema:"and one that it must not"`
}

// Prove declares `annals rule prove`.
func Prove() app.Capability {
	return app.Define(app.Capability{
		Name:    "rule.prove",
		Summary: "Show that a rule can fail, so that it starts to block",
		Details: "The check runs in scratch work trees. It must fail twice on the bad content, for another reason than that something is missing there, " +
			"and pass twice on the present content. A pattern's two commands are never run. Exit 1 means that it is not proven.",
		Example: "annals rule prove 5c2e --fails-at HEAD~1\ngit diff HEAD HEAD~1 -- refund.go | annals rule prove 5c2e --fails-with -",
		Writes:  true, RunsStored: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in proveInput) (itemcmd.Changed, error) {
		limit, _ := time.ParseDuration(env.Config.Gate.Timeout) // the config was checked
		it, err := memory.New(s).Prove(ctx, in.ID, rule.Trial{
			FailsAt: in.FailsAt, FailsWith: in.FailsWith, Matches: in.Matches, Allows: in.Allows, Limit: limit, Progress: env.Report,
		})
		next := "`annals finish` now runs it for any task that changes " + text.Line(strings.Join(it.Paths, ", "), 200) + "."
		if it.Fields[rule.FieldForbid] != "" {
			next = "Agents are now refused the commands that it matches."
		}
		if refusal, ok := errors.AsType[*problem.Error](err); ok && refusal.Kind == problem.KindRefused {
			refusal.Answer = jsonOnly{itemcmd.ViewOf(rule.AsItStands(env.Project().Repo, it))}
		}
		return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Proved", Next: next}, err
	}))
}

// jsonOnly is an item that stands beside an error in JSON, and that a person is not shown.
type jsonOnly struct{ itemcmd.Item }

// Render prints nothing.
func (jsonOnly) Render(*page.Page) {}

// Retire declares `annals rule retire`.
func Retire() app.Capability {
	return app.Define(app.Capability{
		Name: "rule.retire", Summary: "End a rule", Writes: true, Audience: app.Person,
		Details: "A task that was started while it held is still judged by it, unless a person waives rules and gate-intact.",
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, in app.ReasonInput) (itemcmd.Changed, error) {
		it, err := memory.New(s).Retire(ctx, in.ID, in.Why)
		return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Retired"}, err
	}))
}
