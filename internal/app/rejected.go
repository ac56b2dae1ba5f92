package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory"
	"annals/internal/memory/lesson/rename"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// How many commits are looked through for reverts, when someone asks and as a session starts.
const (
	revertDepth        = 10_000
	hurriedRevertDepth = 200
)

// noticeRejected notes the paths that were rejected since it last ran, in the sessions that touched a file or with none in any.
func (c *Call) noticeRejected(ctx context.Context, file string) error {
	p, err := c.provenance(ctx)
	if err != nil {
		return err
	}
	keeper := rejected.Keeper{Store: c.store}
	reworks, err := p.Trails.Reworks(ctx, file)
	for _, r := range reworks {
		err = errors.Join(err, keeper.NoteSession(ctx, p.Sessions, r.Session, r.Tip))
	}
	return errors.Join(err, keeper.NoteReverts(ctx, revertDepth), c.noticeAbandoned(ctx))
}

// noticeAbandoned notes the work of attempts that were given up, and of those that another attempt replaced.
func (c *Call) noticeAbandoned(ctx context.Context) error {
	const latest = 50
	ids, _, err := c.store.Index.List(ctx, index.Filter{Keys: []item.Key{task.Contested()}}, index.Window{Limit: latest})
	if err != nil {
		return err
	}
	tasks, err := c.store.Index.Items(ctx, ids)
	for _, it := range tasks {
		facts := task.FactsOf(it)
		err = errors.Join(err, rejected.Keeper{Store: c.store}.Once(ctx, "task "+string(it.ID), it.Status+facts.GivenUp, func(string) ([]rejected.Path, error) {
			return c.abandonedIn(ctx, it)
		}))
	}
	return err
}

// noteAbandoned is noticeAbandoned for a command that has closed a task, and has not failed if this does.
func (c *Call) noteAbandoned(ctx context.Context) {
	if err := c.noticeAbandoned(ctx); err != nil {
		c.warn("abandoned attempts were not noted, and `annals rejected` tries again: %v", err)
	}
}

func (c *Call) abandonedIn(ctx context.Context, it item.Item) (all []rejected.Path, err error) {
	p, err := c.provenance(ctx)
	if err != nil {
		return nil, err
	}
	facts := task.FactsOf(it)
	reason := fmt.Sprintf("In %q, %s", it.Title, cmp.Or(facts.GivenUp, "a later attempt replaced it"))
	for _, a := range facts.Attempts {
		s, absent := p.Sessions.Session(session.ID(a.Session))
		if absent != nil {
			continue
		}
		paths, err := rejected.Abandoned(p.Sessions, s, func(step session.Step) bool {
			on, _ := gate.WorkedOn([]item.Item{it}, a.Session, step.Time)
			return on.ID != "" && (it.Status == task.Done || !step.Time.After(facts.GivenUpAt))
		}, reason)
		if err != nil {
			return nil, err
		}
		// Of a task that got done, only work that was mostly thrown away was abandoned.
		all = append(all, slices.DeleteFunc(paths, func(p rejected.Path) bool {
			return it.Status == task.Done && (it.Place == item.Unmerged || p.ShareIn(mark.Lines(c.workFile(p.Path)).Counts()) > 0.3)
		})...)
	}
	return all, nil
}

// rejectedIn returns the rejected paths in a file or folder that this clone has noticed, and those that the ledger's decisions hold.
func (c *Call) rejectedIn(ctx context.Context, path string) ([]rejected.Path, error) {
	paths, err := rejected.Keeper{Store: c.store}.List(ctx, path)
	if err != nil {
		return nil, err
	}
	decisions, err := memory.New(c.store).DecisionsAbout(ctx, []string{path})
	// One that was accepted is the decision's from then on, to amend, supersede or retract.
	paths = slices.DeleteFunc(paths, func(p rejected.Path) bool {
		return p.Decision != "" && !slices.ContainsFunc(decisions, func(it item.Item) bool { return it.ID == p.Decision })
	})
	for _, it := range decisions {
		if p, ok := rejected.Of(it); ok && !slices.ContainsFunc(paths, func(p rejected.Path) bool { return p.Decision == it.ID }) {
			paths = append(paths, p)
		}
	}
	return paths, err
}

// followRenames gives rejected paths their files' present names, and keeps those that lie within a path by either name.
func (c *Call) followRenames(ctx context.Context, all []rejected.Path, within string) (kept []rejected.Path) {
	if len(all) == 0 {
		return nil
	}
	renames := rename.Cached(ctx, c.project, rename.Usual)
	for _, p := range all {
		then := p.Path
		if now := renames.Now(then, p.Time); len(now) == 1 {
			p.Path = now[0]
		}
		if item.Overlap(p.Path, within) || item.Overlap(then, within) {
			kept = append(kept, p)
		}
	}
	return kept
}

type rejectedInput struct {
	Path string `json:"path,omitempty" cli:"-" jsonschema:"a file or folder (default: all)"`
	paging
}

// RejectedList is the answer of rejected and session reject.
type RejectedList struct{ Page[rejected.Path] }

func rejectedCapability() Capability {
	return define(Capability{
		Name:    "rejected",
		Summary: "List the changes that were tried and given up, each with its diff and reason",
		Details: "They come from lines that a session wrote and removed after a failing test or a stated reason, from abandoned attempts, " +
			"from reverts, and from `annals session reject`. `annals accept` makes one a decision that the team shares, and `annals dismiss` drops it.",
		Example: "annals rejected internal/billing",
	}, withStore(func(ctx context.Context, c *Call, _ *store.Store, in rejectedInput) (RejectedList, error) {
		path := "."
		if in.Path != "" {
			paths, err := c.paths(in.Path)
			if err != nil {
				return RejectedList{}, err
			}
			path = paths[0]
		}
		if err := c.noticeRejected(ctx, ""); err != nil {
			return RejectedList{}, err
		}
		all, err := c.rejectedIn(ctx, "")
		if err != nil {
			return RejectedList{}, err
		}
		all = c.followRenames(ctx, all, path)
		// What was reverted has often come back since.
		all = slices.DeleteFunc(all, func(p rejected.Path) bool {
			return p.Source == rejected.FromRevert && p.IsBackIn(mark.Lines(c.workFile(p.Path)).Counts())
		})
		part, err := slicePage(all, in.paging)
		return RejectedList{part}, err
	}))
}

// Render prints each path with its reason and the start of its diff.
func (l RejectedList) Render(p *page.Page) {
	const shown = 12 // lines
	if l.Total == 0 {
		p.Line("No rejected path is recorded here.")
		return
	}
	for _, r := range l.Items {
		p.Line("%v %v %v", page.Strong(r.Path), page.Faint(r.ID), page.Faint(originOfRejected(r)))
		p.Line("  %v", r.Reason)
		lines := slices.DeleteFunc(strings.Split(r.Diff, "\n"), func(line string) bool {
			return line == "" || line[0] != '+' && line[0] != '-' || strings.HasPrefix(line, "+++ b/") || strings.HasPrefix(line, "--- a/")
		})
		for _, line := range lines[:min(len(lines), shown)] {
			if line[0] == '+' {
				p.Line("    %v", page.Bad(line))
			} else {
				p.Line("    %v", page.Faint(line))
			}
		}
		if len(lines) > shown {
			p.Line("    %v", page.Faint(fmt.Sprintf("and %s: annals show %.8s", text.Plural(len(lines)-shown, "more line"), r.ID)))
		}
		p.Line("")
	}
	l.renderRest(p)
	p.Next("annals accept ID makes one a decision that your team shares")
}

func originOfRejected(r rejected.Path) string {
	from := r.Status
	if r.Session != "" {
		from += ", written at " + citeStep(r.Session, r.Step)
	}
	return "(" + from + ")"
}

type rejectInput struct {
	sessionInput
	Step int    `json:"step" cli:",N" jsonschema:"the edit, or the command that made it"`
	Why  string `json:"why" cli:",W" jsonschema:"what the next agent is told"`
}

func sessionRejectCapability() Capability {
	return define(Capability{
		Name:    "session.reject",
		Summary: "Say that a step's change is not to be made again",
		Details: "An agent that makes much the same change is stopped once, and told why. No file is changed.",
		Example: `annals session reject 7f3a --step 12 --why "it refunds a tender more than its share"`,
		Writes:  true,
	}, withSessions(func(ctx context.Context, c *Call, sessions *session.Store, in rejectInput) (RejectedList, error) {
		loaded, err := sessions.Load(ctx, in.ID)
		if err != nil {
			return RejectedList{}, err
		}
		s, err := c.Store(ctx)
		if err != nil {
			return RejectedList{}, err
		}
		paths, err := rejected.Keeper{Store: s}.Reject(ctx, sessions, loaded, in.Step, in.Why)
		return RejectedList{Page[rejected.Path]{Items: paths, Total: len(paths)}}, err
	}))
}

// acceptRejected makes a decision record of a rejected path.
func (c *Call) acceptRejected(ctx context.Context, p rejected.Path, given memory.Correction) (memory.Added, error) {
	if p.Status == rejected.Accepted {
		return memory.Added{}, problem.Invalid("not_a_candidate", "%s is the decision %s already", p.ID, p.Decision).WithHint("`annals amend %s` changes it", p.Decision)
	}
	content := p.AsDecision()
	content.Type, content.Title = record.Decision, cmp.Or(given.Title, content.Title)
	maps.Copy(content.Fields, given.Fields)
	added, err := memory.New(c.store).Add(ctx, memory.Report{Content: content})
	if err != nil {
		return added, err
	}
	return added, rejected.Keeper{Store: c.store}.Became(ctx, p.ID, added.Item.ID)
}

// findRejected returns the rejected path that a user named, if that is what the name means.
func (c *Call) findRejected(ctx context.Context, name string) (rejected.Path, bool) {
	h, err := c.store.Find(ctx, name)
	if err != nil || h.Item.Type != rejected.Type {
		return rejected.Path{}, false
	}
	return rejected.Of(h.Item)
}
