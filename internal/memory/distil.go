package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

// Distillation is an answer to "rule, skill or neither?".
type Distillation struct {
	As, Why string
	// A rule has a Command and Paths, or a pattern to Forbid.
	Command, Forbid string
	Paths           []string
	// WriteSkill publishes a skill, and returns its files.
	WriteSkill func(name string, content []byte) ([]string, error)
}

// Distil settles a failure, and returns the rule or the decision that it has become. It also returns what another,
// earlier answer had made, if anything, as that now stands: retracted, unless it still has a use.
func (m Memory) Distil(ctx context.Context, name string, d Distillation) (made, earlier item.Item, err error) {
	if !slices.Contains([]string{failure.AsRule, failure.AsSkill, failure.AsNeither}, d.As) {
		return made, earlier, problem.Invalid("usage", "%q is no answer", d.As).WithHint("give --as rule, skill or neither")
	}
	if d.As != failure.AsRule && d.Command+d.Forbid != "" {
		return made, earlier, problem.Invalid("usage", "only a rule has a command or a pattern").WithHint("give --as rule, or leave them out")
	}
	if err := checkReason(d.Why); err != nil {
		return made, earlier, err
	}
	var id event.ItemID
	_, _, err = m.change(ctx, name, func(it item.Item) ([]store.Draft, error) {
		facts, err := factsOf(it)
		if err != nil {
			return nil, err
		}
		if it.Place == item.Unmerged {
			return nil, problem.Invalid("unmerged", "%s was recorded on the branch %s, which is not merged here", it.ID, it.Branch).WithHint("distil it there, or merge first")
		}
		draft, err := m.distilled(it, d)
		answer := failure.Distilled{As: d.As, Why: m.store.Redactor().Text(d.Why), Decision: string(draft.Item)}
		id = draft.Item
		if err != nil || facts.Distilled != nil && *facts.Distilled == answer && len(d.Paths) == 0 {
			return nil, err
		}
		drafts := []store.Draft{draft, {Item: it.ID, Op: failure.OpDistilled, Body: answer}}
		if facts.Distilled == nil || facts.Distilled.Decision == answer.Decision {
			return drafts, nil
		}
		earlier, err = m.item(ctx, event.ItemID(facts.Distilled.Decision))
		if earlier.Removed() {
			earlier = item.Item{}
		} else if d.replaces(earlier, facts.Distilled.As) {
			earlier.Status = item.StatusRetracted
			drafts = append(drafts, store.Draft{Item: earlier.ID, Op: item.OpRetracted, Body: item.Removal{Type: earlier.Type, Why: "a later answer replaced it"}})
		}
		return drafts, err
	})
	if err != nil {
		return made, earlier, err
	}
	made, err = m.item(ctx, id)
	return made, earlier, err
}

// replaces reports whether d leaves no use for what an earlier answer made. A rule
// that was ever proven is a person's to retire, and a check and a pattern may go together.
func (d Distillation) replaces(earlier item.Item, as string) bool {
	if facts := rule.FactsOf(earlier); facts != nil {
		sameMechanism := (d.Command == "") == (earlier.Fields[rule.FieldCommand] == "")
		return facts.Proof == nil && earlier.Status == rule.Unproven && (d.As != failure.AsRule || sameMechanism)
	}
	return as == failure.AsNeither && earlier.Type == record.Decision
}

// distilled returns the event that creates what a failure becomes.
func (m Memory) distilled(it item.Item, d Distillation) (store.Draft, error) {
	if d.As == failure.AsRule {
		c := item.Content{Type: rule.Type, Title: "Rule against: " + it.Title, Paths: d.Paths, Fields: map[string]string{rule.FieldWhy: d.Why}}
		for name, value := range map[string]string{rule.FieldCommand: d.Command, rule.FieldForbid: d.Forbid} {
			if value != "" {
				c.Fields[name] = value
			}
		}
		c = m.clean(c)
		c.Links = []item.Link{{Type: rule.LinkGuards, To: it.ID}}
		return store.Draft{Item: rule.IDOf(it.ID, c.Fields), Op: rule.OpAdded, Body: rule.Added{Content: c}}, rule.Check(c)
	}
	c := item.Content{Type: record.Decision, Title: "Neither a rule nor a skill for: " + it.Title, Fields: map[string]string{
		"what": "Keep the record, and add no check", "alternatives": "a rule or a skill", "why": d.Why,
	}}
	if d.As == failure.AsSkill {
		name, content := rule.Skill(it, m.store.Redactor().Text(d.Why))
		files, err := d.WriteSkill(name, content)
		if err != nil {
			return store.Draft{}, err
		}
		c.Title, c.Paths = "A skill for: "+it.Title, files
		c.Fields["what"], c.Fields["alternatives"] = "Teach it as the skill "+name, "a rule, or neither"
	}
	c = m.clean(c)
	c.Links = []item.Link{{Type: failure.LinkSettles, To: it.ID}}
	digest := record.Digest(c)
	return store.Draft{Item: event.ItemID(digest), Op: record.OpAdded, Key: digest, Body: record.Added{Content: c}}, nil
}

// Rule returns the rule that a user named, by its own id or by that of the failure which it guards.
func (m Memory) Rule(ctx context.Context, name string) (item.Item, error) {
	it, err := m.live(ctx, name)
	if facts := failure.FactsOf(it); err == nil && facts != nil && facts.Distilled != nil && facts.Distilled.As == failure.AsRule && facts.Distilled.Decision != "" {
		it, err = m.live(ctx, facts.Distilled.Decision)
	}
	switch {
	case err != nil:
	case rule.FactsOf(it) == nil:
		err = problem.Invalid("not_a_rule", "%s is a %s, and no rule", it.ID, it.Type).WithHint("`annals distil ID --as rule` makes one of a failure")
	case it.Place == item.Unmerged:
		err = problem.Invalid("unmerged", "rule %s was made on the branch %s, which is not merged here", it.ID, it.Branch).WithHint("do this there, or merge first")
	}
	return it, err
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
	if err = cmp.Or(err, checkReason(why)); err != nil || it.Status == rule.Retired {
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
		if then := item.NewCatalog(rule.Part()).Fold(id, older).Item; then.Status == rule.Proven && rule.ScriptsStandAt(ctx, m.store.Project.Repo, then, commit) {
			lapsed = append(lapsed, then)
		}
	}
	return lapsed, err
}
