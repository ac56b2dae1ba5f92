package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
)

type idInput struct {
	ID string `json:"id" cli:"-" jsonschema:"an id, or any unique prefix of it"`
}

type occurredInput struct {
	idInput
	Source string `json:"source,omitempty" cli:",S" jsonschema:"where it was seen, such as git or ci (default self-report)"`
	Note   string `json:"note,omitempty" cli:",N" jsonschema:"what sets it apart from the day's other occurrences"`
}

func occurredCapability() Capability {
	return define(Capability{
		Name:    "occurred",
		Summary: "Count another occurrence of a recorded failure",
		Details: "An entry with the same date, source and note from the same checkout counts once.",
		Writes:  true,
	}, withStore(func(ctx context.Context, _ *Call, s *store.Store, in occurredInput) (Changed, error) {
		it, counted, err := memory.New(s).Occurred(ctx, in.ID, in.Source, in.Note)
		if err != nil {
			return Changed{}, err
		}
		if !counted {
			return Changed{viewOf(it), "Already counted for", "If this was another occurrence, say what sets it apart with --note."}, nil
		}
		return Changed{viewOf(it), "Counted for", viewOf(it).standing()}, nil
	}))
}

type amendInput struct {
	idInput
	Title  string            `json:"title,omitempty" cli:",T" jsonschema:"the new title"`
	Fields map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"the fields to set"`
	Paths  []string          `json:"paths,omitempty" cli:"path,P" jsonschema:"paths to replace the present ones"`
	Unset  []string          `json:"unset,omitempty" cli:",K" jsonschema:"optional fields to remove, or paths"`
}

func amendCapability() Capability {
	return define(Capability{
		Name:    "amend",
		Summary: "Correct a record; its history keeps the earlier values",
		Details: "A failure's symptom stays as it was first seen. Amending a field that two branches set differently settles the conflict.",
		Writes:  true, Everyday: true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in amendInput) (Changed, error) {
		paths, err := c.paths(in.Paths...)
		if err != nil {
			return Changed{}, err
		}
		if isTask(ctx, s, in.ID) {
			return c.amendTask(ctx, in, paths)
		}
		it, changed, err := memory.New(s).Amend(ctx, in.ID, memory.Correction{Title: in.Title, Fields: in.Fields, Paths: paths, Unset: in.Unset})
		return edited(it, changed, "Amended"), err
	}))
}

type answerInput struct {
	idInput
	Text string `json:"text" cli:"-,words" jsonschema:"the answer"`
	By   string `json:"by,omitempty" cli:",NAME" jsonschema:"who gave it (default: whoever runs this)"`
}

func answerCapability() Capability {
	return define(Capability{
		Name: "answer", Summary: "Answer an open question", Writes: true,
	}, withStore(func(ctx context.Context, _ *Call, s *store.Store, in answerInput) (Changed, error) {
		it, changed, err := memory.New(s).Answer(ctx, in.ID, in.Text, in.By)
		return edited(it, changed, "Answered"), err
	}))
}

type linkInput struct {
	idInput
	Type string `json:"type" cli:"-" jsonschema:"any word, such as supersedes, supports or caused_by"`
	To   string `json:"to" cli:"-,ID" jsonschema:"the other item"`
}

func linkCapability() Capability {
	return define(Capability{
		Name:    "link",
		Summary: "Link one item to another",
		Details: "A record that another supersedes is left out of the brief. A task linked after another waits on it.",
		Writes:  true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in linkInput) (Changed, error) {
		if record.FieldName(in.Type) == task.LinkAfter && isTask(ctx, s, in.ID) {
			it, err := c.gate().Depend(ctx, in.ID, in.To)
			return c.changedTask(ctx, it, err, "Linked")
		}
		if err := cmp.Or(checkSavable(ctx, s, in.ID), checkSavable(ctx, s, in.To)); err != nil {
			return Changed{}, err
		}
		it, changed, err := memory.New(s).Link(ctx, in.ID, in.Type, in.To)
		return edited(it, changed, "Linked"), err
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
	idInput
	Occurrence int               `json:"occurrence" cli:",N" jsonschema:"which occurrence was another failure, counting from 1"`
	Title      string            `json:"title,omitempty" cli:",T" jsonschema:"the new failure's title"`
	Fields     map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"its fields; those not given are unknown"`
}

func splitCapability() Capability {
	return define(Capability{
		Name:    "split",
		Summary: "Part two failures that share a fingerprint",
		Details: "The occurrence becomes a failure of its own, which is the answer. It learns the words that set that occurrence's " +
			"output apart, and takes later sightings that have them. The old failure keeps its id and all others.",
		Writes: true,
	}, withStore(func(ctx context.Context, _ *Call, s *store.Store, in splitInput) (Changed, error) {
		it, err := memory.New(s).Split(ctx, in.ID, in.Occurrence, memory.Correction{Title: in.Title, Fields: in.Fields})
		if err != nil {
			return Changed{}, err
		}
		out := Changed{viewOf(it), "Split off", "Nothing in its output sets it apart, so only `annals occurred` will add to it."}
		if len(out.Discriminator) > 0 {
			out.next = fmt.Sprintf("It takes sightings that mention: %s.", strings.Join(out.Discriminator, ", "))
		}
		if out.Fields["fix"] == item.Unknown {
			out.next += fmt.Sprintf("\nOnce its cause is known: annals amend %s --field root_cause=… --field fix=…", out.ID)
		}
		return out, nil
	}))
}

type retractInput struct {
	idInput
	Why   string `json:"why" cli:",W" jsonschema:"the reason"`
	Purge bool   `json:"purge,omitempty" cli:",person" jsonschema:"also erase its text from every copy in this clone, to remove a leaked secret"`
}

func retractCapability() Capability {
	return define(Capability{
		Name:    "retract",
		Summary: "Remove an item from every answer",
		Details: "Its events stay in the ledger, and adding it again brings it back. With --purge their text is erased from the ledgers of " +
			"all worktrees, the local store and the indexes. Git's history still holds whatever was committed.",
		Writes: true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in retractInput) (Changed, error) {
		if !in.Purge {
			it, err := memory.New(s).Retract(ctx, in.ID, in.Why)
			return Changed{Item: viewOf(it), said: "Retracted"}, err
		}
		it, changed, err := memory.New(s).Purge(ctx, in.ID, in.Why, knowledge.Private()...)
		if err != nil {
			return Changed{}, err
		}
		more, err := c.knowledge().PurgeProse(ctx, it.ID)
		if err != nil {
			return Changed{}, err
		}
		changed = slices.Compact(slices.Sorted(slices.Values(append(changed, more...))))
		if generated := c.Config.Paths.Generated; exists(c.project.Root, generated) {
			c.warn("the files in %s keep what they quote of it until `annals refresh` and `annals view NAME --write` replace them", generated)
		}
		c.warn("git history still holds any copy that was staged, committed or pushed: change the secret, and rewrite history if you must")
		linking, err := s.Index.Top(ctx, index.LinkingTo(it.ID), maxBacklinks)
		if err != nil {
			return Changed{}, err
		}
		if len(linking) > 0 {
			c.warn("these link to it or were split from it, and keep whatever they quote of it: %v", linking)
		}
		out := Changed{Item: viewOf(it), said: "Purged"}
		if len(changed) > 0 {
			out.next = fmt.Sprintf("Run `git add %s` and commit, in: %s", project.Dir, strings.Join(changed, ", "))
		}
		return out, nil
	}))
}
