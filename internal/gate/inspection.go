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

// inspection is one judging of a claim: all that the doctrines read, gathered once.
type inspection struct {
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

func (g *Gate) newInspection(ctx context.Context, c Claim) (*inspection, error) {
	in := &inspection{Gate: g, Claim: c, facts: &task.Facts{}, inputs: map[string][]string{}}
	if err := in.findTask(ctx); err != nil {
		return nil, err
	}
	rules, err := g.Rules(ctx)
	if err != nil {
		return nil, err
	}
	in.now = task.Started{Terms: task.TermsOf(in.task), Settings: g.redacted(g.Settings), Rules: rules}
	in.then, in.waivers = *cmp.Or(in.facts.First, &in.now), in.facts.Waivers
	if in.then.Settings.Stop == "" { // it was imported, with no settings
		in.then.Settings = in.now.Settings
	}
	if c.Base != nil {
		in.then.Settings = g.redacted(c.Base.Settings)
		in.baseline = baseline{Branch: g.Store.Branch, Snapshot: worktree.Snapshot{Head: c.Base.Commit}}
		if in.task.ID == "" {
			in.waivers, err = g.waiversSince(ctx, c.Base.Commit)
		}
	} else {
		in.baseline, _, err = g.baselines().Get(ctx, g.baselineKey(in.task.ID))
	}
	if err != nil {
		return nil, err
	}
	if in.waiver(task.GateIntact) != nil {
		in.then = in.now
	}
	in.then.Terms.Verify = withoutReplaced(in.then.Terms.Verify, in.now.Terms.Verify)
	in.then.Settings.Verify = withoutReplaced(in.then.Settings.Verify, in.now.Settings.Verify)

	repo := g.Store.Project.Repo
	if err := in.readWorkTree(ctx); err != nil {
		return nil, err
	}
	from, to := in.baseline.Snapshot.Head, in.snapshot.Head
	var moves []git.Move
	switch {
	case from == to || to == "":
	case c.Base != nil:
		moves = []git.Move{{From: from, To: to}}
	default:
		moves, in.changesErr = repo.OwnMoves(ctx, in.baseline.Branch, from, in.baseline.Reflog)
	}
	if in.changesErr == nil {
		in.changes, in.changesErr = changesSince(ctx, repo, in.baseline, in.snapshot, moves)
	}
	return in, nil
}

// withoutReplaced drops the start's commands that cannot fail, once one that can
// has been added. That is the repair that their refusal asks for, and weakens nothing.
func withoutReplaced(then, now []string) []string {
	if len(slices.DeleteFunc(missingFrom(then, now), shell.CannotFail)) == 0 {
		return then
	}
	return slices.DeleteFunc(slices.Clone(then), shell.CannotFail)
}

// readWorkTree notes what the work tree holds.
func (in *inspection) readWorkTree(ctx context.Context) (err error) {
	in.snapshot, err = in.takeSnapshot(ctx, &in.baseline)
	if err != nil {
		return err
	}
	in.content, err = in.snapshot.Content(ctx, in.Store.Project.Repo)
	return err
}

func (in *inspection) findTask(ctx context.Context) error {
	active, err := in.Active(ctx)
	switch {
	case err != nil:
	case in.Base == nil:
		in.task, err = in.open(ctx, in.Task)
		if err == nil && in.task.ID != active {
			err = problem.Invalid("task_not_active", "task %s is not active in this checkout, so there is no start to judge it from", in.task.ID).
				WithHint("`annals task start %s` starts it; `annals finish %[1]s --check --base REV` judges it from a commit", in.task.ID)
		}
	case in.Task != "" || active != "":
		in.task, err = in.Find(ctx, cmp.Or(in.Task, string(active)))
	}
	if err == nil && in.task.ID != "" {
		in.facts = task.FactsOf(in.task)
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
		if e.Op != task.OpWaived {
			continue
		}
		if _, err := event.Decode(e.Body, &w.Waived); err == nil {
			waivers = append(waivers, w)
		}
	}
	return waivers, err
}

// waiver returns the waiver that excuses a doctrine, or nil.
func (in *inspection) waiver(doctrine string) *task.Waiver {
	for _, w := range in.waivers {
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
