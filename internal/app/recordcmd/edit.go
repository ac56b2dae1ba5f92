package recordcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/care"
	"annals/internal/workflow/judge"
	"annals/internal/workspace"
)

type occurredInput struct {
	app.IDInput
	Source string `json:"source,omitempty" cli:",S" jsonschema:"where it was seen, such as git or ci (default self-report)"`
	Note   string `json:"note,omitempty" cli:",N" jsonschema:"what sets it apart from the day's other occurrences"`
}

// Occurred declares `annals occurred`.
func Occurred() app.Capability {
	return app.Define(app.Capability{
		Name:    "occurred",
		Summary: "Count another occurrence of a recorded failure",
		Details: "An entry with the same date, source and note from the same checkout counts once.",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, in occurredInput) (itemcmd.Changed, error) {
		it, counted, err := memory.New(s).Occurred(ctx, in.ID, in.Source, in.Note)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		if !counted {
			return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Already counted for", Next: "If this was another occurrence, say what sets it apart with --note."}, nil
		}
		return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Counted for", Next: itemcmd.ViewOf(it).Recurrence()}, nil
	}))
}

type amendInput struct {
	app.IDInput
	Title  string            `json:"title,omitempty" cli:",T" jsonschema:"the new title"`
	Fields map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"the fields to set"`
	Paths  []string          `json:"paths,omitempty" cli:"path,P" jsonschema:"paths to replace the present ones"`
	Unset  []string          `json:"unset,omitempty" cli:",K" jsonschema:"optional fields to remove, or paths"`
}

// Amend declares `annals amend`.
func Amend() app.Capability {
	return app.Define(app.Capability{
		Name:    "amend",
		Summary: "Correct a record; its history keeps the earlier values",
		Details: "A failure's symptom stays as it was first seen. Amending a field that two branches set differently settles the conflict.",
		Writes:  true, Everyday: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in amendInput) (itemcmd.Changed, error) {
		paths, err := env.FlagPaths(ctx, in.Paths...)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		if isTask(ctx, s, in.ID) {
			return amendTask(ctx, env, in, paths)
		}
		it, changed, err := memory.New(s).Amend(ctx, in.ID, memory.Correction{Title: in.Title, Fields: in.Fields, Paths: paths, Unset: in.Unset})
		return itemcmd.Edited(it, changed, "Amended"), err
	}))
}

type answerInput struct {
	app.IDInput
	Text string `json:"text" cli:"-,words" jsonschema:"the answer"`
	By   string `json:"by,omitempty" cli:",NAME" jsonschema:"who gave it (default: whoever runs this)"`
}

// Answer declares `annals answer`.
func Answer() app.Capability {
	return app.Define(app.Capability{
		Name: "answer", Summary: "Answer an open question", Writes: true,
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, in answerInput) (itemcmd.Changed, error) {
		it, changed, err := memory.New(s).Answer(ctx, in.ID, in.Text, in.By)
		return itemcmd.Edited(it, changed, "Answered"), err
	}))
}

type linkInput struct {
	app.IDInput
	Type string `json:"type" cli:"-" jsonschema:"any word, such as supersedes, supports or caused_by"`
	To   string `json:"to" cli:"-,ID" jsonschema:"the other item"`
}

// Link declares `annals link`.
func Link() app.Capability {
	return app.Define(app.Capability{
		Name:    "link",
		Summary: "Link one item to another",
		Details: "A record that another supersedes is left out of the brief. A task linked after another waits on it.",
		Writes:  true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in linkInput) (itemcmd.Changed, error) {
		if record.FieldName(in.Type) == task.LinkAfter && isTask(ctx, s, in.ID) {
			it, err := judge.Gate(env.Workspace).Depend(ctx, in.ID, in.To)
			return itemcmd.ChangedTask(ctx, env, it, err, "Linked")
		}
		if err := cmp.Or(checkSavable(ctx, s, in.ID), checkSavable(ctx, s, in.To)); err != nil {
			return itemcmd.Changed{}, err
		}
		it, changed, err := memory.New(s).Link(ctx, in.ID, in.Type, in.To)
		return itemcmd.Edited(it, changed, "Linked"), err
	}))
}

// checkSavable refuses an atom that the ledger will not take unasked, since a link to it would lead nowhere in other clones.
func checkSavable(ctx context.Context, s *store.Store, name string) error {
	h, err := s.Find(ctx, name)
	if sources := knowledge.OutsideSources(h.Item); err == nil && len(sources) > 0 {
		return problem.Refused("outside_quotes", "%s quotes only %s, outside the repository, so other clones lack it", h.Item.ID, text.Line(strings.Join(sources, ", "), 300)).
			WithHint("a person can save it first, with `annals review confirm %s --outside`", h.Item.ID)
	}
	return err
}

type splitInput struct {
	app.IDInput
	Occurrence int               `json:"occurrence" cli:",N" jsonschema:"which occurrence was another failure, counting from 1"`
	Title      string            `json:"title,omitempty" cli:",T" jsonschema:"the new failure's title"`
	Fields     map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"its fields; those not given are unknown"`
}

// Split declares `annals split`.
func Split() app.Capability {
	return app.Define(app.Capability{
		Name:    "split",
		Summary: "Part two failures that share a fingerprint",
		Details: "The occurrence becomes a failure of its own, which is the answer. It learns the words that set that occurrence's " +
			"output apart, and takes later sightings that have them. The old failure keeps its id and all others.",
		Writes: true,
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, in splitInput) (itemcmd.Changed, error) {
		it, err := memory.New(s).Split(ctx, in.ID, in.Occurrence, memory.Correction{Title: in.Title, Fields: in.Fields})
		if err != nil {
			return itemcmd.Changed{}, err
		}
		out := itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Split off", Next: "Nothing in its output sets it apart, so only `annals occurred` will add to it."}
		if len(out.Discriminator) > 0 {
			out.Next = fmt.Sprintf("It takes sightings that mention: %s.", strings.Join(out.Discriminator, ", "))
		}
		if out.Fields["fix"] == item.Unknown {
			out.Next += fmt.Sprintf("\nOnce its cause is known: annals amend %s --field root_cause=… --field fix=…", out.ID)
		}
		return out, nil
	}))
}

type retractInput struct {
	app.IDInput
	Why   string `json:"why" cli:",W" jsonschema:"the reason"`
	Purge bool   `json:"purge,omitempty" cli:",person" jsonschema:"also erase its text from every copy in this clone, to remove a leaked secret"`
}

// Retract declares `annals retract`.
func Retract() app.Capability {
	return app.Define(app.Capability{
		Name:    "retract",
		Summary: "Remove an item from every answer",
		Details: "Its events stay in the ledger, and adding it again brings it back. With --purge their text is erased from the ledgers of " +
			"all worktrees, the local store and the indexes. Git's history still holds whatever was committed.",
		Writes: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in retractInput) (itemcmd.Changed, error) {
		if !in.Purge {
			it, err := memory.New(s).Retract(ctx, in.ID, in.Why)
			return itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Retracted"}, err
		}
		it, changed, err := care.Purge(ctx, env.Workspace, in.ID, in.Why)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		if generated := env.Config.Paths.Generated; workspace.Exists(env.Project().Path(generated), "") {
			env.Warn("the files in %s keep what they quote of it until `annals refresh` and `annals view NAME --write` replace them", generated)
		}
		env.Warn("git history still holds any copy that was staged, committed or pushed: change the secret, and rewrite history if you must")
		linking, err := s.Index.Top(ctx, index.LinkingTo(it.ID), itemcmd.MaxBacklinks)
		if err != nil {
			return itemcmd.Changed{}, err
		}
		if len(linking) > 0 {
			env.Warn("these link to it or were split from it, and keep whatever they quote of it: %v", linking)
		}
		out := itemcmd.Changed{Item: itemcmd.ViewOf(it), Said: "Purged"}
		if len(changed) > 0 {
			out.Next = fmt.Sprintf("Run `git add %s` and commit, in: %s", project.Dir, strings.Join(changed, ", "))
		}
		return out, nil
	}))
}

// isTask reports whether a name is that of a task.
func isTask(ctx context.Context, s *store.Store, name string) bool {
	h, err := s.Find(ctx, name)
	return err == nil && h.Item.Type == task.Type
}

// amendTask is amend for a task, whose paths are its scope.
func amendTask(ctx context.Context, env *app.Env, in amendInput, paths []string) (itemcmd.Changed, error) {
	given := record.Tidy(item.Content{Title: in.Title, Fields: in.Fields})
	a := item.Amendment{Title: given.Title, Fields: given.Fields, Paths: paths}
	for _, field := range in.Unset {
		field = record.FieldName(field)
		if field == item.PathsField {
			a.Paths = []string{}
		} else {
			a.Fields[field] = ""
		}
	}
	it, err := judge.Gate(env.Workspace).Amend(ctx, in.ID, a)
	if weakened := gate.Weakened(it); err == nil && len(weakened) > 0 {
		env.Warn("finish holds the task to the terms that it was started with, and %s; if those were a mistake, "+
			"a person can run `annals task cancel %.8s --why W` and start another", weakened[0], string(it.ID))
	}
	return itemcmd.ChangedTask(ctx, env, it, err, "Amended")
}
