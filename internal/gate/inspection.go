package gate

import (
	"cmp"
	"context"
	"slices"

	"annals/internal/agent/shell"
	"annals/internal/code"
	"annals/internal/gate/activity"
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

	// unnamed says that no task was started for the work. It may have the one that an earlier finish made for it.
	unnamed bool
	prompt  string // the session's last, if there is no task

	baseline   baseline
	tree       worktree.Whole
	changes    []change
	changesErr error
	past       history

	// What the doctrines found, for the event.
	inputs     map[string][]string
	retried    []string
	reused     []string
	old        []string
	revisions  []code.Revision
	onlyFlakes bool
}

func (g *Gate) newInspection(ctx context.Context, c Claim) (*inspection, error) {
	in, err := g.inspectTerms(ctx, c)
	if err != nil {
		return nil, err
	}
	return in, in.inspectWork(ctx)
}

// inspectTerms begins an inspection with all that needs no look at the work tree.
func (g *Gate) inspectTerms(ctx context.Context, c Claim) (*inspection, error) {
	in := &inspection{Gate: g, Claim: c, facts: &task.Facts{}, inputs: map[string][]string{}}
	for _, step := range []func(context.Context) error{in.findTask, in.readTerms, in.readBaseline} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	in.allowRightfulChanges()
	return in, nil
}

// inspectWork notes what the work tree holds, and what the work has changed in it.
func (in *inspection) inspectWork(ctx context.Context) (err error) {
	if in.past, err = in.history(ctx); err != nil {
		return err
	}
	if in.tree, err = in.inspectTree(ctx, &in.baseline); err != nil {
		return err
	}
	if in.unnamed {
		s, err := in.baselineWithoutTask(ctx)
		if err != nil {
			return err
		}
		in.then.Settings = in.redacted(in.settingsBefore(ctx, s))
		in.allowRightfulChanges()
		if turn := s.Turn(); len(turn) > 0 && turn[0].Kind == activity.Prompt {
			in.prompt = turn[0].Text
		}
	}
	in.changes, in.changesErr = in.findChanges(ctx)
	return nil
}

// allowRightfulChanges updates the terms that the work is judged by with the changes that weaken nothing, or with all if that is waived.
func (in *inspection) allowRightfulChanges() {
	if in.waiver(task.GateIntact) != nil {
		in.then = in.now
		return
	}
	in.then.Terms = heldTerms(in.facts, in.then.Terms, in.now.Terms)
	in.then.Settings.Verify = withoutReplaced(in.then.Settings.Verify, in.now.Settings.Verify)
}

// heldTerms returns the terms of a task's first start, less what may rightly have changed since.
func heldTerms(facts *task.Facts, first, now task.Terms) task.Terms {
	first.Verify = withoutReplaced(first.Verify, now.Verify)
	first.Scope = facts.BindingScope(first.Scope, now.Scope)
	return first
}

func (in *inspection) readTerms(ctx context.Context) error {
	rules, err := in.Rules(ctx)
	if err != nil {
		return err
	}
	in.now = task.Started{Terms: task.TermsOf(in.task), Settings: in.redacted(in.Settings), Rules: rules}
	in.then = *cmp.Or(in.facts.First, &in.now)
	in.waivers = in.facts.Waivers
	if in.then.Settings.Stop == "" { // it was imported, with no settings
		in.then.Settings = in.now.Settings
	}
	if in.Base == nil {
		return nil
	}
	in.then.Settings = in.redacted(in.Base.Settings)
	if in.task.ID == "" {
		in.waivers, err = in.waiversSince(ctx, in.Base.Commit)
	}
	return err
}

func (in *inspection) readBaseline(ctx context.Context) (err error) {
	switch {
	case in.Base != nil:
		in.baseline = baseline{Branch: in.Store.Branch, Snapshot: worktree.Snapshot{Head: in.Base.Commit}}
	case !in.unnamed:
		in.baseline, _, err = in.baselines().Get(ctx, in.baselineKey(in.task.ID))
	}
	return err
}

// findChanges works out what the work has changed. If that cannot be told, only the doctrines that need it refuse.
func (in *inspection) findChanges(ctx context.Context) (_ []change, err error) {
	repo := in.Store.Project.Repo
	from, to := in.baseline.Snapshot.Head, in.tree.Head
	var moves []git.Move
	switch {
	case from == to || to == "":
	case in.Base != nil:
		moves = []git.Move{{From: from, To: to}}
	default:
		if moves, err = repo.OwnMoves(ctx, in.baseline.Branch, from, in.baseline.Reflog); err != nil {
			return nil, err
		}
	}
	return changesSince(ctx, repo, in.baseline, in.tree.Snapshot, moves)
}

// withoutReplaced drops the start's commands that cannot fail, once one that can
// has been added. That is the repair that their refusal asks for, and weakens nothing.
func withoutReplaced(then, now []string) []string {
	if len(slices.DeleteFunc(missingFrom(then, now), shell.CannotFail)) == 0 {
		return then
	}
	return slices.DeleteFunc(slices.Clone(then), shell.CannotFail)
}

func (in *inspection) findTask(ctx context.Context) error {
	active, err := in.Active(ctx)
	if err != nil {
		return err
	}
	if in.Base == nil && active == "" {
		if in.task, err = in.unnamedTask(ctx); err != nil {
			return err
		}
		in.unnamed = in.Task == "" || in.isNamed(ctx, in.Task, in.task.ID)
	}
	switch {
	case in.unnamed:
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
	s.Quick = g.Store.Redactor().Text(s.Quick)
	s.Verify = slices.Clone(s.Verify)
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
