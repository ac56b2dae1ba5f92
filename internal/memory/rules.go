package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// Rule returns the rule that a user named, by its own id or by that of the failure which it guards.
func (m Memory) Rule(ctx context.Context, name string) (item.Item, error) {
	it, err := m.live(ctx, name)
	if id := ruleAgainst(it); err == nil && id != "" {
		it, err = m.live(ctx, id)
	}
	switch {
	case err != nil:
	case rule.FactsOf(it) == nil:
		err = problem.Invalid("not_a_rule", "%s is a %s, and no rule", it.ID, it.Type).WithHint("`annals distil ID --as rule` makes one of a failure")
	case it.Place == item.Unmerged:
		err = problem.Invalid("unmerged", "rule %s was made on the branch %s, which is not merged here", it.ID, it.Branch).
			WithHint("do this there, or merge first")
	}
	return it, err
}

// ruleAgainst returns the id of the rule that a failure has become, or "".
func ruleAgainst(it item.Item) string {
	facts := failure.FactsOf(it)
	if facts == nil || facts.Distilled == nil || facts.Distilled.As != failure.AsRule {
		return ""
	}
	return facts.Distilled.Decision
}

// Prove tries a rule, and records the proof if it stands. From then on, an occurrence of its failure is one that it did not prevent.
func (m Memory) Prove(ctx context.Context, name string, t rule.Trial) (item.Item, error) {
	tried, err := m.Rule(ctx, name)
	if err != nil {
		return tried, err
	}
	guarded, err := m.item(ctx, rule.FactsOf(tried).Guards)
	if err != nil {
		return tried, err
	}
	t.Recorded = guarded.Title + "\n" + guarded.Fields["symptom"]
	if facts := failure.FactsOf(guarded); facts != nil {
		for _, s := range facts.Signatures {
			t.Recorded += "\n" + s.Class
		}
	}
	proof, err := rule.Prove(ctx, m.store.Project.Repo, tried, t)
	if err != nil {
		return tried, err
	}
	it, _, err := m.change(ctx, string(tried.ID), func(it item.Item) ([]store.Draft, error) {
		drafts := []store.Draft{{Item: it.ID, Op: rule.OpProven, Body: proof}}
		guarded, err := m.item(ctx, rule.FactsOf(it).Guards)
		if facts := failure.FactsOf(guarded); facts != nil {
			guard := failure.Guarded{Rule: it.ID, FailsAt: proof.FailsAt}
			for _, o := range facts.Occurrences {
				guard.Known = append(guard.Known, o.Key)
			}
			drafts = append(drafts, store.Draft{Item: guarded.ID, Op: failure.OpGuarded, Body: guard})
		}
		return drafts, err
	})
	if facts := failure.FactsOf(guarded); err == nil && facts != nil && it.Fields[rule.FieldCommand] != "" {
		err = m.endIncident(ctx, facts.Signatures) // the check has just passed, so the next sighting is a breach
	}
	return it, err
}

func (m Memory) endIncident(ctx context.Context, signatures []failure.Signature) (err error) {
	t := m.newTracker()
	if t.content, err = worktree.ContentOf(ctx, m.store.Project.Repo); err != nil {
		return err
	}
	return m.store.Locked(ctx, func() error {
		if err := t.load(ctx); err != nil {
			return err
		}
		for _, signature := range signatures {
			if s, tracked := t.streaks[signature.Fingerprint()]; tracked {
				t.claimFix(signature.Fingerprint(), s)
			}
		}
		return t.save(ctx)
	})
}

// Retire ends a rule. Proving it again brings it back.
func (m Memory) Retire(ctx context.Context, name, why string) (item.Item, error) {
	it, err := m.Rule(ctx, name)
	err = cmp.Or(err, checkReason(why))
	if err != nil || it.Status == rule.Retired {
		return it, err
	}
	it, _, err = m.change(ctx, string(it.ID), func(it item.Item) ([]store.Draft, error) {
		drafts := []store.Draft{{Item: it.ID, Op: rule.OpRetired, Body: rule.Retirement{Why: why}}}
		guarded, err := m.item(ctx, rule.FactsOf(it).Guards)
		if facts := failure.FactsOf(guarded); facts != nil && facts.Rule == it.ID {
			drafts = append(drafts, store.Draft{Item: guarded.ID, Op: failure.OpGuarded, Body: failure.Guarded{}})
		}
		return drafts, err
	})
	return it, err
}

// Guard is a proven rule, and the failure that it is to prevent.
type Guard struct {
	Rule item.Item
	// Against names the failure, and gives its fix.
	Against string
}

// Guards returns the rules with a key that are proven as this checkout stands, in order of id.
func (m Memory) Guards(ctx context.Context, key item.Key) (guards []Guard, err error) {
	ids, _, err := m.store.Index.List(ctx, index.Filter{Keys: []item.Key{key}}, index.Window{})
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	slices.Sort(ids)
	rules, err := m.store.Index.Items(ctx, ids)
	for _, it := range rules {
		it = rule.AsItStands(m.store.Project.Repo, it)
		if it.Status != rule.Proven || it.Place == item.Unmerged {
			continue
		}
		guarded, err := m.item(ctx, rule.FactsOf(it).Guards)
		if err != nil {
			return nil, err
		}
		against := fmt.Sprintf("It guards against failure %s, %q.", rule.FactsOf(it).Guards, text.Line(guarded.Title, 120))
		if fix := guarded.Fields["fix"]; fix != "" && fix != item.Unknown {
			against += "\nThe recorded fix: " + text.Line(fix, 300)
		}
		guards = append(guards, Guard{it, against})
	}
	return guards, err
}

// LapsedSince returns the rules that were proven at a commit, and have been retired or edited since.
func (m Memory) LapsedSince(ctx context.Context, commit string) (lapsed []item.Item, err error) {
	ids, _, err := m.store.Index.List(ctx, index.Filter{Types: []string{rule.Type}}, index.Window{})
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	added, _, err := m.store.Compare(ctx, commit)
	for _, id := range ids {
		h, err := m.store.Index.History(ctx, id)
		if err != nil {
			return nil, err
		}
		if rule.AsItStands(m.store.Project.Repo, h.Item).Status == rule.Proven {
			continue
		}
		older := slices.DeleteFunc(slices.Clone(h.Events), func(e item.Stored) bool {
			return e.Place != item.Saved || slices.ContainsFunc(added, func(a event.Event) bool { return a.ID == e.ID })
		})
		then := item.NewCatalog(rule.Part()).Fold(id, older).Item
		if then.Status == rule.Proven && rule.ScriptsStandAt(ctx, m.store.Project.Repo, then, commit) {
			lapsed = append(lapsed, then)
		}
	}
	return lapsed, err
}
