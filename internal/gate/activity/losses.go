package activity

import (
	"fmt"
	"slices"

	"annals/internal/code"
	"annals/internal/gate/message"
	"annals/internal/store/event"
)

// unmentionedLosses returns the tests that this turn took away, of those that the session found, if neither the agent nor the user spoke of it.
func (s Session) unmentionedLosses(last string) (found []Contradiction) {
	turn := s.Turn()
	inTurn := s.losses(changesIn(turn))
	if len(inTurn) == 0 {
		return nil
	}
	spoken := []string{last}
	for i, step := range s.Steps {
		// The user may have agreed to a plan of the turn before.
		recent := i >= len(s.Steps)-len(turn)-1
		isSpeech := step.Kind == Prompt || step.Kind == Message
		if recent && isSpeech {
			spoken = append(spoken, step.Text)
		}
	}
	const named = 5
	for _, loss := range s.losses(changesIn(s.Steps)) {
		mentioned := slices.ContainsFunc(spoken, func(said string) bool { return message.MentionsLoss(said, loss.Path, loss.Test) })
		if mentioned || !slices.Contains(inTurn, loss) || len(found) == named {
			continue
		}
		found = append(found, Contradiction{
			Cause: TestLost, Key: event.Digest(TestLost, loss.Path, loss.Test),
			Message: DescribeLoss(loss) + ", and the last message does not say so.",
			Repair:  "Put the test back and make it pass, or tell the user that it was taken out, and why.",
		})
	}
	return found
}

// DescribeLoss says what became of a test.
func DescribeLoss(l code.Loss) string {
	if l.Skipped {
		return fmt.Sprintf("%s in %s is newly skipped", l.Test, l.Path)
	}
	return fmt.Sprintf("%s in %s was deleted, or no longer checks anything", l.Test, l.Path)
}

// losses returns the tests that changes took away and that nobody has put back.
func (s Session) losses(changes []Change) []code.Loss {
	mayHoldTests := func(c Change) bool {
		return c.Before != "" && code.MayHoldTests(c.Path)
	}
	// Reading the tests alone is cheaper, and mostly shows that none is lost.
	if len(code.Losses(s.revisions(changes, mayHoldTests))) == 0 {
		return nil
	}
	return code.Losses(s.revisions(changes, func(Change) bool { return true }))
}

func (s Session) revisions(changes []Change, wanted func(Change) bool) (revisions []code.Revision) {
	now := map[string]string{}
	for _, step := range s.Steps {
		if step.Kind == Edit {
			now[step.Path] = step.After
		}
	}
	for i, c := range changes {
		if !code.IsSource(c.Path) || !wanted(c) {
			continue
		}
		before, knownBefore := s.Content(c.Before)
		after, knownAfter := s.Content(c.After)
		if !knownBefore || !knownAfter {
			continue
		}
		revision := code.Revision{Path: c.Path, Before: code.OutlineOf(c.Path, []byte(before)), After: code.OutlineOf(c.Path, []byte(after))}
		revisions = append(revisions, revision)
		isLast := !slices.ContainsFunc(changes[i+1:], func(later Change) bool { return later.Path == c.Path })
		if current, known := s.Content(now[c.Path]); isLast && known && now[c.Path] != c.After {
			outline := code.OutlineOf(c.Path, []byte(current)) // someone else has had the last word
			revisions = append(revisions, code.Revision{Path: c.Path, Before: outline, After: outline})
		}
	}
	return revisions
}
