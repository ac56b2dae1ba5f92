// Package gate answers "is it really done?". It keeps tasks, notes how things
// stood when one was started, and judges a claim to have finished for itself.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/worktree"
	"annals/internal/testrun"
)

// What the stop hook may do.
const (
	StopBlock = "block"
	StopWarn  = "warn"
	StopOff   = "off"
)

// stopModes lists them from the weakest to the strongest.
func stopModes() []string { return []string{StopOff, StopWarn, StopBlock} }

// strongerStop returns the stronger of two settings of gate.stop, so that an agent cannot turn it off.
func strongerStop(a, b string) string {
	return stopModes()[max(slices.Index(stopModes(), a), slices.Index(stopModes(), b), 0)]
}

// DefaultSettings returns the settings of a config that gives none.
func DefaultSettings() task.Settings { return task.Settings{Timeout: "30m", Stop: StopBlock} }

// CheckSettings refuses settings that cannot be followed.
func CheckSettings(s task.Settings) error {
	if limit, err := time.ParseDuration(s.Timeout); err != nil || limit <= 0 {
		return fmt.Errorf("gate.timeout is %q, and must be a time such as \"10m\"", s.Timeout)
	}
	if !slices.Contains(stopModes(), s.Stop) {
		return fmt.Errorf("gate.stop is %q, and must be block, warn or off", s.Stop)
	}
	return nil
}

// Run is a command that the gate has run.
type Run struct {
	Command string
	Content worktree.Content
	// Exact is the digest of the whole work tree, which only a pass that is to be reused needs.
	Exact  string
	Failed bool
	Report testrun.Report
	// Forecast says that nothing may be written about it.
	Forecast bool
}

// Known is what is remembered about one of a run's failures.
type Known struct {
	Flaky bool
	Fix   string // the recorded fix, in a sentence, or ""
}

// Gate is the gate of one checkout.
type Gate struct {
	Store *store.Store
	// Settings are the project's, and Rules returns its proven checks, as they stand now.
	Settings task.Settings
	Rules    func(context.Context) ([]task.Rule, error)
	// Recall says what is known about each of a run's failures, in order.
	Recall func(context.Context, Run) ([]Known, error)
	// RedTests describes the tests whose last run in this checkout was on some content, and failed. It may be nil.
	RedTests func(context.Context, worktree.Content) ([]string, error)
	// Summarise returns what goes into the ledger about a task's attempts once it is accepted. It may be nil.
	Summarise func(context.Context, []task.Attempt) []store.Draft
	// WithSession calls use with the agent session that works in this checkout, which has no steps if there is none. It may be nil.
	WithSession func(ctx context.Context, use func(Session) error) error
	// SettingsAt returns the settings as a commit has them, or today's if it has none. WithSession needs it.
	SettingsAt func(ctx context.Context, commit string) task.Settings
	// Progress is told of each command as it starts.
	Progress func(string)
}

// activeTasks holds each checkout's active task, by checkout. It is private state
// and no event, so a task is never active by a merge, and nothing that a clone brings is run unasked.
func (g *Gate) activeTasks() local.Table[event.ItemID] {
	return local.NewTable[event.ItemID](g.Store.Local, "active task")
}

// Active returns this checkout's active task, or "".
func (g *Gate) Active(ctx context.Context) (event.ItemID, error) {
	id, _, err := g.activeTasks().Get(ctx, g.Store.Checkout)
	if err != nil || id == "" {
		return "", err
	}
	// It may have been closed since, as by a merge.
	h, err := g.Store.Index.History(ctx, id)
	if err != nil || h.Item.Status != task.Ready {
		return "", err
	}
	return id, nil
}

// activeAnywhere returns the checkout that each active task is active in.
func (g *Gate) activeAnywhere(ctx context.Context) (map[event.ItemID]string, error) {
	where := map[event.ItemID]string{}
	for _, checkout := range append(project.CheckoutIDs(g.Store.Project.Repo), g.Store.Checkout) {
		id, _, err := g.activeTasks().Get(ctx, checkout)
		if err != nil {
			return nil, err
		}
		where[id] = checkout
	}
	return where, nil
}

// Find returns the task that a user named.
func (g *Gate) Find(ctx context.Context, name string) (item.Item, error) {
	h, err := g.Store.Find(ctx, name)
	if err != nil {
		return h.Item, err
	}
	if task.FactsOf(h.Item) == nil || h.Item.Removed() {
		err = problem.Invalid("not_a_task", "%s is no task: it is a %s, and %s", h.Item.ID, h.Item.Type, h.Item.Status).
			WithHint("`annals list --type task` shows the tasks")
	}
	return h.Item, err
}

// open returns the task that a user named, or with no name the active one, if it is neither done nor cancelled.
func (g *Gate) open(ctx context.Context, name string) (item.Item, error) {
	active, err := g.Active(ctx)
	if err != nil {
		return item.Item{}, err
	}
	name = cmp.Or(name, string(active))
	if name == "" {
		return item.Item{}, problem.Invalid("no_active_task", "no task is active in this checkout").
			WithHint("start one with `annals task start --title TITLE`, or `annals task start ID`")
	}
	it, err := g.Find(ctx, name)
	if err == nil && it.Status != task.Ready {
		err = problem.Invalid("task_closed", "task %s is %s already", it.ID, it.Status).WithHint("`annals task add` makes a new one")
	}
	return it, err
}

// item folds one item as it is now.
func (g *Gate) item(ctx context.Context, id event.ItemID) (item.Item, error) {
	h, err := g.Store.Index.History(ctx, id)
	return h.Item, err
}
