package gate

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/agent/shell"
	"annals/internal/gate/task"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
)

// Claim is a claim to have finished.
type Claim struct {
	Task    string // "" for the active one
	Outcome string
	Note    string
	// Forecast makes it a question: nothing is written.
	Forecast bool
	// Base, if set, stands in for the baseline, as in CI: all since it counts as the task's.
	Base *Base
}

// Base is where a branch parted from another.
type Base struct {
	// Lapsed holds the rules that were proven there, and are so no longer.
	Lapsed   []task.Rule
	Commit   string
	Settings task.Settings // as its config has them
}

// trial is one judging of a claim: all that the doctrines read, gathered once.
type trial struct {
	*Gate
	Claim
	task  item.Item // none if a Base is judged without one
	facts *task.Facts
	// then is what it is judged by, and now is how the same things stand today.
	then, now task.Started
	waivers   []task.Waiver

	baseline   baseline
	snapshot   worktree.Snapshot
	content    worktree.Content
	changes    []change
	changesErr error

	// What the doctrines found, for the event.
	inputs     map[string][]string
	retried    []string
	onlyFlakes bool
}

func (g *Gate) newTrial(ctx context.Context, c Claim) (*trial, error) {
	t := &trial{Gate: g, Claim: c, facts: &task.Facts{}, inputs: map[string][]string{}}
	if err := t.findTask(ctx); err != nil {
		return nil, err
	}
	rules, err := g.Rules(ctx)
	if err != nil {
		return nil, err
	}
	t.now = task.Started{Terms: task.TermsOf(t.task), Settings: g.redacted(g.Settings), Rules: rules}
	t.then, t.waivers = *cmp.Or(t.facts.First, &t.now), t.facts.Waivers
	if t.then.Settings.Stop == "" { // it was imported, with no settings
		t.then.Settings = t.now.Settings
	}
	if c.Base != nil {
		t.then.Settings = g.redacted(c.Base.Settings)
		t.baseline = baseline{Branch: g.Store.Branch, Snapshot: worktree.Snapshot{Head: c.Base.Commit}}
		if t.task.ID == "" {
			t.waivers, err = g.waiversSince(ctx, c.Base.Commit)
		}
	} else {
		t.baseline, _, err = g.baselines().Get(ctx, g.baselineKey(t.task.ID))
	}
	if err != nil {
		return nil, err
	}
	if t.waiver(task.GateIntact) != nil {
		t.then = t.now
	}
	t.then.Terms.Verify = withoutMended(t.then.Terms.Verify, t.now.Terms.Verify)
	t.then.Settings.Verify = withoutMended(t.then.Settings.Verify, t.now.Settings.Verify)

	repo := g.Store.Project.Repo
	if err := t.look(ctx); err != nil {
		return nil, err
	}
	from, to := t.baseline.Snapshot.Head, t.snapshot.Head
	var moves []git.Move
	switch {
	case from == to || to == "":
	case c.Base != nil:
		moves = []git.Move{{From: from, To: to}}
	default:
		moves, t.changesErr = repo.OwnMoves(ctx, t.baseline.Branch, from, t.baseline.Reflog)
	}
	if t.changesErr == nil {
		t.changes, t.changesErr = changesSince(ctx, repo, t.baseline, t.snapshot, moves)
	}
	return t, nil
}

// withoutMended drops the start's commands that cannot fail, once one that can
// has been added. That is the repair that their refusal asks for, and weakens nothing.
func withoutMended(then, now []string) []string {
	if len(slices.DeleteFunc(missingFrom(then, now), shell.CannotFail)) == 0 {
		return then
	}
	return slices.DeleteFunc(slices.Clone(then), shell.CannotFail)
}

// look notes what the work tree holds.
func (t *trial) look(ctx context.Context) (err error) {
	if t.snapshot, err = t.survey(ctx, &t.baseline); err == nil {
		t.content, err = t.snapshot.Content(ctx, t.Store.Project.Repo)
	}
	return err
}

func (t *trial) findTask(ctx context.Context) error {
	active, err := t.Active(ctx)
	switch {
	case err != nil:
	case t.Base == nil:
		if t.task, err = t.open(ctx, t.Task); err == nil && t.task.ID != active {
			err = problem.Invalid("task_not_active", "task %s is not active in this checkout, so there is no start to judge it from", t.task.ID).
				WithHint("`annals task start %s` starts it; `annals finish %[1]s --check --base REV` judges it from a commit", t.task.ID)
		}
	case t.Task != "" || active != "":
		t.task, err = t.Find(ctx, cmp.Or(t.Task, string(active)))
	}
	if err == nil && t.task.ID != "" {
		t.facts = task.FactsOf(t.task)
	}
	return err
}

// redacted returns settings as an event holds them, so that the two can be compared.
func (g *Gate) redacted(s task.Settings) task.Settings {
	s.Verify, s.Quick = slices.Clone(s.Verify), g.Store.Redactor().Text(s.Quick)
	for i := range s.Verify {
		s.Verify[i] = g.Store.Redactor().Text(s.Verify[i])
	}
	return s
}

// runnable returns a stored command with whatever was redacted from it, if the config still has it.
func (g *Gate) runnable(stored string) string {
	for _, command := range append([]string{g.Settings.Quick}, g.Settings.Verify...) {
		if g.Store.Redactor().Text(command) == stored {
			return command
		}
	}
	return stored
}

// waiversSince returns the waivers that the ledger has gained since a commit, whatever their task.
func (g *Gate) waiversSince(ctx context.Context, commit string) (waivers []task.Waiver, err error) {
	added, _, err := g.Store.Compare(ctx, commit)
	for _, e := range added {
		w := task.Waiver{By: e.Actor}
		if _, undecodable := event.Decode(e.Body, &w.Waived); e.Op == task.OpWaived && undecodable == nil {
			waivers = append(waivers, w)
		}
	}
	return waivers, err
}

// waiver returns the waiver that excuses a doctrine, or nil.
func (t *trial) waiver(doctrine string) *task.Waiver {
	for _, w := range t.waivers {
		if w.Doctrine == doctrine && w.Counts() {
			return &w
		}
	}
	return nil
}

// union returns what a task asked for at its start, and then what it has asked for since.
func union(then, now []string) []string {
	return append(slices.Clone(then), missingFrom(then, now)...)
}

// missingFrom returns those of wanted that list lacks, each once.
func missingFrom(list, wanted []string) (missing []string) {
	for _, w := range wanted {
		if !slices.Contains(list, w) && !slices.Contains(missing, w) {
			missing = append(missing, w)
		}
	}
	return missing
}
