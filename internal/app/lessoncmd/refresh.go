package lessoncmd

import (
	"context"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/lesson"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/workflow/lessons"
)

type refreshInput struct {
	Check bool `json:"check,omitempty" jsonschema:"write nothing, and exit 1 if anything would change"`
}

// RefreshOutput is the answer of refresh.
type RefreshOutput struct {
	OK          bool             `json:"ok" jsonschema:"the published files are now current"`
	Dir         string           `json:"dir"`
	Lessons     int              `json:"lessons"`
	Written     []string         `json:"written" jsonschema:"with check, what would be"`
	Removed     []string         `json:"removed" jsonschema:"with check, what would be"`
	Unchanged   int              `json:"unchanged"`
	Findings    []lesson.Finding `json:"findings" jsonschema:"breaches of the config's taxonomy and validation rules; with any, nothing is published"`
	Interrupted bool             `json:"interrupted,omitempty" jsonschema:"with check: a refresh was killed, and the next will tidy up after it"`
}

// Refresh declares `annals refresh`.
func Refresh() app.Capability {
	return app.Define(app.Capability{
		Name:    "refresh",
		Summary: "Publish a page for each lesson, routes by path and symbol, and a graph",
		Details: "It holds every lesson to the config's rules first, and then publishes all the files or none. The same ledger, config and " +
			"work tree give the same bytes. A file that annals did not generate is never removed or overwritten.",
		Example: "annals refresh --check",
		Writes:  true,
	}, func(ctx context.Context, env *app.Env, in refreshInput) (out RefreshOutput, err error) {
		var pub memory.Publication
		if in.Check {
			pub, out.Interrupted, err = lessons.Check(ctx, env.Workspace)
		} else if _, err = env.OpenStore(ctx); err == nil {
			pub, err = env.Memory().PublishLessons(ctx, env.Config.Contract())
		}
		if err != nil {
			return out, err
		}
		env.WarnAll(pub.Warnings)
		isCurrent := pub.Plan.Empty() && !out.Interrupted
		isOrWasMadeCurrent := isCurrent || !in.Check
		out.OK = len(pub.Findings) == 0 && isOrWasMadeCurrent
		out.Dir, out.Lessons, out.Unchanged = pub.Dir, pub.Snapshot.Size(), pub.Plan.Unchanged
		out.Written, out.Removed, out.Findings = pub.Plan.Written(), app.OrEmpty(pub.Plan.Remove), app.OrEmpty(pub.Findings)
		return out, nil
	})
}

// ExitCode is 1 unless the published files are current.
func (o RefreshOutput) ExitCode() int {
	if o.OK {
		return 0
	}
	return 1
}

// Render prints what changed, what would, or what stands in the way.
func (o RefreshOutput) Render(p *page.Page) {
	const shown = 20
	for _, f := range o.Findings {
		p.Line("%v %v\n  %v", page.Bad(f.Lesson), f.Message, page.Faint(f.Repair))
	}
	var rows [][]any
	for _, file := range o.Written {
		rows = append(rows, []any{page.Faint("write"), file})
	}
	for _, file := range o.Removed {
		rows = append(rows, []any{page.Faint("remove"), file})
	}
	p.Table("  ", rows[:min(len(rows), shown)])
	switch count := text.Plural(o.Lessons, "lesson"); {
	case len(o.Findings) > 0:
		p.Line("%v: %v against the rules in %v.", page.Bad("Nothing was published"), text.Plural(len(o.Findings), "finding"), project.ConfigFile)
	case o.Interrupted:
		p.Line("%v: a refresh was interrupted.", page.Bad("Stale"))
		p.Next("annals refresh")
	case !o.OK:
		p.Line("%v: %v would change.", page.Bad("Stale"), text.Plural(len(rows), "file"))
		p.Next("annals refresh")
	case len(rows) == 0:
		p.Line("%v is current, with %v.", o.Dir, count)
	default:
		p.Line("Published %v in %v: %v changed.", count, o.Dir, text.Plural(len(rows), "file"))
		if strings.HasPrefix(o.Dir, project.Dir+"/") {
			p.NotePrivate()
		}
	}
}
