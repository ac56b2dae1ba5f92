package lessoncmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/lesson"
	"annals/internal/problem"
	"annals/internal/store/proc"
	"annals/internal/store/project"
	"annals/internal/store/redact"
	"annals/internal/text"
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
			pub, out.Interrupted, err = checkLessons(ctx, env)
		} else if _, err = env.OpenStore(ctx); err == nil {
			pub, err = env.Memory().PublishLessons(ctx, env.Config.Contract())
		}
		if err != nil {
			return out, err
		}
		env.WarnAll(pub.Warnings)
		out.OK = len(pub.Findings) == 0 && (!in.Check || pub.Plan.Empty() && !out.Interrupted)
		out.Dir, out.Lessons, out.Unchanged = pub.Dir, pub.Snapshot.Size(), pub.Plan.Unchanged
		out.Written, out.Removed, out.Findings = written(pub.Plan), app.OrEmpty(pub.Plan.Remove), app.OrEmpty(pub.Findings)
		return out, nil
	})
}

func written(plan project.Plan) []string {
	paths := make([]string, len(plan.Write))
	for i, f := range plan.Write {
		paths[i] = f.Path
	}
	return paths
}

// checkLessons compares the published files with the ledger, under the lock. Its store
// lives in memory, so that it trusts no index or cache, and changes no byte of them.
func checkLessons(ctx context.Context, env *app.Env) (pub memory.Publication, interrupted bool, err error) {
	p, err := env.OpenProject(ctx)
	if err != nil {
		return pub, false, err
	}
	err = p.WithLock(ctx, func() error {
		if err := env.OpenStoreInMemory(ctx); err != nil {
			return err
		}
		interrupted = p.Interrupted()
		pub, err = env.Memory().PlanLessons(ctx, env.Config.Contract())
		return err
	})
	return pub, interrupted, err
}

// publishedLessons returns the snapshot as it stands.
func publishedLessons(ctx context.Context, env *app.Env) (snapshot *lesson.Snapshot, err error) {
	err = env.Project().WithLock(ctx, func() error {
		snapshot, err = lesson.Published(env.Project(), env.Config.Contract())
		return err
	})
	if err == nil && !snapshot.IsOf(env.Config.Contract()) {
		env.Warn("the snapshot is stale: it was published under another repository_id or namespace; `annals refresh` renews it")
	}
	return snapshot, err
}

// currentLessons returns the snapshot if every pin holds and the published files are what refresh would write.
func currentLessons(ctx context.Context, env *app.Env) (*lesson.Snapshot, error) {
	if err := checkPins(ctx, env); err != nil {
		return nil, err
	}
	pub, interrupted, err := checkLessons(ctx, env)
	if err != nil {
		return nil, err
	}
	troubles, err := env.Store().Index.Troubles(ctx)
	stale := func(format string, args ...any) *problem.Error {
		return problem.Refused("stale", "the published lessons are not current: "+format, args...).WithHint("run `annals refresh`")
	}
	switch differing := slices.Concat(written(pub.Plan), pub.Plan.Remove); {
	case err != nil:
		return nil, err
	case len(troubles.Damage)+len(troubles.Unread) > 0:
		return nil, stale("part of the ledger could not be read").WithHint("`annals verify` says which")
	case len(pub.Findings) > 0:
		return nil, stale("lesson %s breaks the config's rules: %s", pub.Findings[0].Lesson, pub.Findings[0].Message)
	case interrupted:
		return nil, stale("a refresh was interrupted")
	case len(differing) > 0:
		return nil, stale("%s would change, such as %s", text.Plural(len(differing), "file"), differing[0])
	}
	return pub.Snapshot, nil
}

// checkPins holds this program and each named tool to the config's versions. The lock must not be held.
func checkPins(ctx context.Context, env *app.Env) error {
	pins := env.Config.Pins
	if pins.Annals != "" && !project.HoldsVersion(app.Version(), pins.Annals) {
		return project.PinBroken("annals", pins.Annals, "this is "+app.Version())
	}
	if len(pins.Tools) > 0 && env.Transport == app.HTTP && !env.MayRunStored {
		return problem.Forbidden("commands_not_allowed", "require-current runs the config's pins, which this server may not").
			WithHint("start it with `annals serve --allow-commands`")
	}
	for _, name := range slices.Sorted(maps.Keys(pins.Tools)) {
		if found := tryPin(ctx, env, pins.Tools[name]); found != "" {
			return project.PinBroken(name, pins.Tools[name].Version, found)
		}
	}
	return nil
}

// tryPin runs a pin's command, and says what went wrong, or "" if the pin holds.
func tryPin(ctx context.Context, env *app.Env, pin project.Pin) string {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var output opening
	exit, err := proc.Shell(ctx, pin.Command, env.Project().Root, &output)
	printed := text.Line(redact.New(redact.EnvSecrets(env.Project().Root)...).Text(output.String()), 200)
	switch {
	case err != nil:
		return err.Error()
	case exit.Interrupted:
		return fmt.Sprintf("`%s` did not finish", pin.Command)
	case exit.Code != 0:
		return fmt.Sprintf("`%s` exited with %d: %s", pin.Command, exit.Code, printed)
	case !project.HoldsVersion(output.String(), pin.Version):
		return fmt.Sprintf("`%s` printed %q", pin.Command, printed)
	}
	return ""
}

// opening keeps the start of what is written to it.
type opening struct{ kept strings.Builder }

func (o *opening) Write(b []byte) (int, error) {
	const most = 16 << 10
	o.kept.Write(b[:min(len(b), most-o.kept.Len())])
	return len(b), nil
}

func (o *opening) String() string { return o.kept.String() }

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
	switch lessons := text.Plural(o.Lessons, "lesson"); {
	case len(o.Findings) > 0:
		p.Line("%v: %v against the rules in %v.", page.Bad("Nothing was published"), text.Plural(len(o.Findings), "finding"), project.ConfigFile)
	case o.Interrupted:
		p.Line("%v: a refresh was interrupted.", page.Bad("Stale"))
		p.Next("annals refresh")
	case !o.OK:
		p.Line("%v: %v would change.", page.Bad("Stale"), text.Plural(len(rows), "file"))
		p.Next("annals refresh")
	case len(rows) == 0:
		p.Line("%v is current, with %v.", o.Dir, lessons)
	default:
		p.Line("Published %v in %v: %v changed.", lessons, o.Dir, text.Plural(len(rows), "file"))
		if strings.HasPrefix(o.Dir, project.Dir+"/") {
			p.NotePrivate()
		}
	}
}
