package memory

import (
	"context"
	"slices"

	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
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
			return nil, problem.Invalid("unmerged", "%s was recorded on the branch %s, which is not merged here", it.ID, it.Branch).
				WithHint("distil it there, or merge first")
		}
		draft, err := m.distilled(it, d)
		answer := failure.Distilled{As: d.As, Why: m.store.Redactor().Text(d.Why), Decision: string(draft.Item)}
		id = draft.Item
		sameAnswer := facts.Distilled != nil && *facts.Distilled == answer && len(d.Paths) == 0
		if err != nil || sameAnswer {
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
		goTogether := d.As == failure.AsRule && !sameMechanism
		return facts.Proof == nil && earlier.Status == rule.Unproven && !goTogether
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
		c.Title = "A skill for: " + it.Title
		c.Paths = files
		c.Fields["what"] = "Teach it as the skill " + name
		c.Fields["alternatives"] = "a rule, or neither"
	}
	c = m.clean(c)
	c.Links = []item.Link{{Type: failure.LinkSettles, To: it.ID}}
	digest := record.Digest(c)
	return store.Draft{Item: event.ItemID(digest), Op: record.OpAdded, Key: digest, Body: record.Added{Content: c}}, nil
}
