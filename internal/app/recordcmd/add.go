// Package recordcmd declares the capabilities that write records and recall them.
package recordcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/gate/task"
	"annals/internal/knowledge/contradiction"
	"annals/internal/memory"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testrun"
	"annals/internal/text"
	"annals/internal/workflow/judge"
)

type addInput struct {
	Type    string            `json:"type" cli:"-" jsonschema:"failure, question, decision, surprise, requirement or drift"`
	Title   string            `json:"title" cli:",T" jsonschema:"one line"`
	Fields  map[string]string `json:"fields,omitempty" cli:"field,K=V" jsonschema:"failure: symptom, trigger, root_cause, fix. question: asked, and once known answer, answered_by. decision: what, alternatives, why. surprise: behavior, misleading_symptom, why. requirement: statement, status (missing, changed, current or dropped), source. drift: area, before, after, why. Others may be added"`
	Paths   []string          `json:"paths,omitempty" cli:"path,P" jsonschema:"files, folders or globs that it concerns"`
	Task    string            `json:"task,omitempty" cli:",ID" jsonschema:"the task that it arose in, which an open question blocks"`
	Output  *string           `json:"output,omitempty" cli:",FILE,file" jsonschema:"the failing command's raw output, by which the failure is recognised next time"`
	LastRun bool              `json:"last_run,omitempty" jsonschema:"take the output from this checkout's last failed run"`
	Match   string            `json:"match,omitempty" cli:",TEXT" jsonschema:"of several failures in the output, only those that mention this"`
	Source  string            `json:"source,omitempty" cli:",S" jsonschema:"where this occurrence was seen (default self-report)"`
	Note    string            `json:"note,omitempty" cli:",N" jsonschema:"what sets this occurrence apart"`
}

// AddOutput is the answer of add.
type AddOutput struct {
	itemcmd.Item
	Created   bool         `json:"created"`
	LookAlike event.ItemID `json:"look_alike,omitempty" jsonschema:"a failure with the same symptom and another cause, which this one was kept apart from"`

	counted, inferred bool
	lookAlikeTitle    string
}

// Add declares `annals add`.
func Add() app.Capability {
	return app.Define(app.Capability{
		Name:    "add",
		Summary: "Record a failure and its fix, a decision, question, surprise, requirement or drift",
		Details: "Where nobody knows a required field, give it the value '" + item.Unknown + "'; the brief then shows it as a gap. " +
			"Adding the same record again changes nothing, and adding a known failure adds an occurrence to it. " +
			"A record made from an output with several failures answers to all of those that have no record yet.",
		Example: `annals add failure --title "refund loses a cent" --last-run \
  --field symptom="TestSplit: got 99, want 100" --field trigger="an odd amount" \
  --field root_cause="both shares round down" --field fix="give one share the remainder"`,
		Writes: true, Everyday: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in addInput) (AddOutput, error) {
		m := memory.New(s)
		paths, err := env.FlagPaths(ctx, in.Paths...)
		if err != nil {
			return AddOutput{}, err
		}
		seen, err := in.failures(ctx, m)
		if err != nil {
			return AddOutput{}, err
		}
		var links []item.Link
		if in.Task != "" {
			it, err := judge.Gate(env.Workspace).Find(ctx, in.Task)
			if err != nil {
				return AddOutput{}, err
			}
			links = []item.Link{{Type: task.LinkTask, To: it.ID}}
		}
		added, err := m.Add(ctx, memory.Report{
			Content: item.Content{Type: in.Type, Title: in.Title, Fields: in.Fields, Paths: paths, Links: links},
			Seen:    seen, Source: in.Source, Note: in.Note,
		})
		if len(added.Kept) > 0 {
			env.Warn("%s keeps its recorded %s; what you gave is in its history, and `annals amend %[1]s` replaces it",
				added.Item.ID, strings.Join(added.Kept, ", "))
			if added.Counted {
				env.Warn("if this is another failure that only looks the same: annals split %s --occurrence %d",
					added.Item.ID, len(itemcmd.ViewOf(added.Item).Occurrences))
			}
		}
		if err == nil && added.Vague {
			env.Warn("the output says only that something failed, so this record is known by its symptom; the whole output would do better")
		}
		if err == nil && added.Created {
			confront(ctx, env, added.Item)
		}
		out := AddOutput{Item: itemcmd.ViewOf(added.Item), Created: added.Created, counted: added.Counted, inferred: added.Created && len(paths) == 0}
		if other := added.LookAlike; other != nil {
			out.LookAlike, out.lookAlikeTitle = other.ID, other.Title
		}
		return out, err
	}))
}

// failures returns the failures that the record is about, or none if no output was given.
func (in addInput) failures(ctx context.Context, m memory.Memory) (seen []testrun.Failure, err error) {
	switch {
	case in.LastRun && in.Output != nil:
		return nil, problem.Invalid("usage", "both the last run and an output were given").WithHint("give one of them")
	case in.Match != "" && !in.LastRun && in.Output == nil:
		return nil, problem.Invalid("usage", "there is no output to match in").WithHint("give it with --output FILE or --last-run")
	case in.LastRun:
		if seen, err = m.LastFailures(ctx); err != nil {
			return nil, err
		}
	case in.Output != nil:
		seen, _ = m.Parse(*in.Output)
		if len(seen) == 0 {
			return nil, problem.Invalid("no_failure_in_output", "the output shows no failure").
				WithHint("give the output of the run that failed, standard error included (2>&1), or leave it out")
		}
	}
	if in.Match == "" {
		return seen, nil
	}
	seen = slices.DeleteFunc(seen, func(f testrun.Failure) bool {
		return !strings.Contains(f.Module+" "+f.Operation+"\n"+f.Excerpt, in.Match)
	})
	if len(seen) == 0 {
		return nil, problem.Invalid("no_failure_in_output", "no failure in the output mentions %q", in.Match).
			WithHint("`annals recall` lists the failures in an output")
	}
	return seen, nil
}

// Render says whether the record is new.
func (o AddOutput) Render(p *page.Page) {
	done := itemcmd.Changed{Item: o.Item, Said: "Recorded"}
	switch {
	case o.counted:
		done.Said, done.Next = "Known", o.Recurrence()
	case !o.Created && o.Facts != nil:
		done.Said, done.Next = "Known", "This occurrence was counted already. "+o.Recurrence()
	case !o.Created:
		done.Said = "Already recorded:"
	case o.Facts != nil && len(o.Signatures) > 1:
		done.Next = fmt.Sprintf("It answers to %s of the output; --match picks fewer.", text.Plural(len(o.Signatures), "failure"))
	}
	done.Render(p)
	if o.LookAlike != "" {
		p.Line("%v (%v) has the same symptom and another cause, so this is a record of its own.", o.LookAlike, text.Line(o.lookAlikeTitle, 80))
	}
	if o.inferred && len(o.Paths) > 0 {
		p.Line("It concerns %v; `annals amend %.8s --path P` changes that.", text.Line(strings.Join(o.Paths, ", "), 200), string(o.ID))
	}
	if o.Status == record.StatusOpen {
		p.Next("annals answer %s TEXT", o.ID)
	} else if o.Created {
		p.NextCommit(project.Dir + " with your change")
	}
}

// confront warns if a record that was just written contradicts what is known. The record stands either way.
func confront(ctx context.Context, env *app.Env, it item.Item) {
	if it.Type != record.Decision && it.Type != record.Requirement {
		return
	}
	found, err := env.Knowledge().Confront(ctx, it.ID)
	if err != nil {
		env.Warn("it was not compared with what is known, and `annals ingest` will: %v", err)
	}
	for _, one := range found {
		f := contradiction.FactsOf(one)
		other := f.Sides[slices.IndexFunc(f.Sides, func(s contradiction.Side) bool { return s.ID != it.ID })]
		env.Warn("it seems to contradict %q; `annals show %.8s` has both", text.Line(other.Text, 160), one.ID)
	}
}
