package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"annals/internal/gate/task"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// gateIntact: nothing that the gate judges by has been weakened, and the ledger has lost no event.
func (in *inspection) gateIntact(ctx context.Context, v *Verdict) error {
	then := in.then
	if in.Base != nil {
		then.Rules = slices.Concat(then.Rules, in.Base.Lapsed)
	}
	for _, weakening := range slices.Compact(weakenings(then, in.now)) {
		v.fail(in.orWaive("put it back", task.GateIntact), "%s", weakening)
	}
	gone, err := in.goneEvents(ctx)
	in.inputs[task.InLedger] = gone
	if len(gone) > 0 {
		v.fail("annals restore", "the ledger has lost %s", text.Plural(len(gone), "event"))
	}
	return err
}

// goneEvents returns the events that the ledger held at the start, committed or not, and holds no longer.
func (in *inspection) goneEvents(ctx context.Context) (ids []string, err error) {
	var gone []event.Event
	if began := in.baseline.Snapshot.Head; began != "" && in.tree.Head != "" {
		if _, gone, err = in.Store.Compare(ctx, began); err != nil {
			return nil, err
		}
	}
	unsaved, err := in.Store.Index.Unsaved(ctx)
	for _, e := range unsaved {
		if e.Time.Before(in.baseline.At) && !slices.Contains(in.baseline.Unsaved, e.ID) && in.Store.Branch == in.baseline.Branch {
			gone = append(gone, e.Event)
		}
	}
	for _, e := range gone {
		ids = append(ids, string(e.ID))
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Weakened describes each way in which a task's terms now ask for less than at its first start.
func Weakened(it item.Item) []string {
	facts := task.FactsOf(it)
	if facts == nil || facts.First == nil {
		return nil
	}
	now := task.TermsOf(it)
	return weakenings(task.Started{Terms: heldTerms(facts, facts.First.Terms, now)}, task.Started{Terms: now})
}

// Widened describes how an agent has widened the scope that it had set for a task, or returns "".
func Widened(it item.Item) string {
	facts := task.FactsOf(it)
	if facts == nil || facts.First == nil || !facts.AgentScope || facts.PersonScope != nil || !isWider(it.Paths, facts.First.Terms.Scope) {
		return ""
	}
	return fmt.Sprintf("from %s to %s", strings.Join(facts.First.Terms.Scope, ", "), cmp.Or(strings.Join(it.Paths, ", "), "every file"))
}

func isWider(scope, than []string) bool {
	if len(than) == 0 { // which is every file
		return false
	}
	return len(scope) == 0 || slices.ContainsFunc(scope, func(pattern string) bool { return !within(than, pattern) })
}

// weakenings describes each way in which now asks for less than then.
func weakenings(then, now task.Started) (all []string) {
	lost := func(what string, then, now []string) {
		for _, one := range missingFrom(now, then) {
			all = append(all, fmt.Sprintf("%s was removed or changed: %s", what, text.Line(one, 200)))
		}
	}
	lost("a verify command of the config", then.Settings.Verify, now.Settings.Verify)
	lost("a verify command of the task", then.Terms.Verify, now.Terms.Verify)
	lost("required evidence", then.Terms.Required, now.Terms.Required)
	lost("an acceptance criterion", then.Terms.Acceptance, now.Terms.Acceptance)
	lost("what is out of scope", then.Terms.OutOfScope, now.Terms.OutOfScope)
	if then.Settings.Quick != "" {
		lost("gate.quick", []string{then.Settings.Quick}, []string{now.Settings.Quick})
	}
	if slices.Index(stopModes(), now.Settings.Stop) < slices.Index(stopModes(), then.Settings.Stop) {
		all = append(all, fmt.Sprintf("gate.stop was lowered from %s to %s", then.Settings.Stop, now.Settings.Stop))
	}
	if now.Settings.AcceptOldFailures && !then.Settings.AcceptOldFailures {
		all = append(all, "gate.accept_old_failures was turned on")
	}
	if isWider(now.Terms.Scope, then.Terms.Scope) {
		all = append(all, "the scope was widened from "+strings.Join(then.Terms.Scope, ", "))
	}
	for _, rule := range then.Rules {
		kept := func(r task.Rule) bool {
			return r.ID == rule.ID && r.Command == rule.Command && len(missingFrom(r.Paths, rule.Paths)) == 0
		}
		if !slices.ContainsFunc(now.Rules, kept) {
			all = append(all, fmt.Sprintf("rule %s was retired or changed: %s", rule.ID, text.Line(rule.Title, 120)))
		}
	}
	return all
}
