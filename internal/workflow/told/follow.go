package told

import (
	"context"
	"slices"
	"strings"

	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/learn/detect"
)

// AboutUndoneFix is what an entry is about if it says that a change undoes a fix.
const AboutUndoneFix = "undone fix"

// Follow reads the sessions for what came after the entries about a command, an undone fix or a stop that have no outcome yet.
func Follow(ctx context.Context, sessions *session.Store, entries []Told) {
	steps := map[session.ID][]session.Step{}
	for i := range entries {
		t := &entries[i]
		follow := t.follower()
		if t.Outcome != NotObserved || follow == nil {
			continue
		}
		if _, loaded := steps[t.Session]; !loaded {
			s, _ := sessions.Load(ctx, string(t.Session)) // one that cannot be read shows nothing
			steps[t.Session] = s.Steps
		}
		follow(steps[t.Session])
	}
}

// follower returns what judges the entry by its session's steps, or nil if no step could.
func (t *Told) follower() func([]session.Step) {
	switch {
	case t.Kind == KindSendBack:
		return t.followStop
	case t.About == AboutUndoneFix:
		return t.followEdit
	case t.Command != "":
		return t.followCommand
	}
	return nil
}

// restOfTurn returns the commands that the agent ran to their end between the entry and the next prompt.
func (t *Told) restOfTurn(steps []session.Step) (rest []session.Step) {
	for _, s := range steps {
		switch {
		case !s.Time.After(t.Time) || s.Subagent != t.Subagent || s.Unfinished:
		case s.Kind == session.Prompt:
			return rest
		case s.Command != "" || s.Passed != nil:
			rest = append(rest, s)
		}
	}
	return rest
}

// followStop judges an entry by the last run of each kind of check in the rest of its turn.
func (t *Told) followStop(steps []session.Step) {
	seen := map[detect.Purpose]bool{}
	for _, s := range slices.Backward(t.restOfTurn(steps)) {
		purpose := detect.PurposeOf(s.Command)
		if s.Passed != nil {
			purpose = detect.Tests
		}
		if purpose == "" || seen[purpose] {
			continue
		}
		seen[purpose] = true
		if hasFailed(s) {
			t.Outcome, t.Followed, t.Step = NotObserved, "it went on, and "+quoted(s)+" failed", s.Number
			return
		}
		if s.Passed != nil {
			t.Outcome, t.Followed, t.Step = MistakeAvoided, "it went on, and the tests passed", s.Number
		}
	}
}

// followEdit judges an entry by whether the file that it names ended as it was before the change.
// A file that ended otherwise shows nothing, since the fix may be back among other changes.
func (t *Told) followEdit(steps []session.Step) {
	edits := slices.DeleteFunc(slices.Clone(steps), func(s session.Step) bool {
		changesFile := s.Before != s.After
		return !changesFile || !strings.Contains(t.Text, " at "+s.Path+":")
	})
	undoing := slices.IndexFunc(edits, func(s session.Step) bool { return s.Time.After(t.Time) })
	if t.Command != "" { // an edit tool is heard before its change, and a command after it
		undoing = len(edits) - 1
		for undoing >= 0 && edits[undoing].Time.After(t.Time) {
			undoing--
		}
	}
	if undoing < 0 {
		return
	}
	switch last := edits[len(edits)-1]; {
	case last.After == edits[undoing].Before:
		t.Outcome, t.Followed, t.Step = MistakeAvoided, "the file was put back as it was", last.Number
	case undoing == len(edits)-1:
		t.Followed, t.Step = "the change was kept", last.Number
	}
}

func quoted(s session.Step) string { return "`" + text.Line(s.Command, 80) + "`" }

// followCommand judges an entry by the later runs of its command.
func (t *Told) followCommand(steps []session.Step) {
	var again []session.Step
	var other *session.Step
	for _, s := range steps {
		switch {
		case s.Command == "" || !s.Time.After(t.Time) || s.Subagent != t.Subagent:
		case strings.TrimSpace(s.Command) == strings.TrimSpace(t.Command):
			again = append(again, s)
		case other == nil:
			other = &s
		}
	}
	passed := slices.IndexFunc(again, func(s session.Step) bool { return !hasFailed(s) })
	switch {
	case passed >= 0 && t.Kind == KindRefusal:
		t.Followed, t.Step = "it ran the command all the same, and it worked", again[passed].Number
	case passed >= 0:
		t.Outcome, t.Followed, t.Step = MistakeAvoided, "the command then passed", again[passed].Number
	case len(again) > 0:
		t.Outcome, t.Followed, t.Step = MistakeMade, "the command was run and failed", again[len(again)-1].Number
	case other != nil && t.Kind == KindRefusal:
		t.Outcome, t.Followed, t.Step = MistakeAvoided, "it went on without that command", other.Number
	default:
		t.followOtherForm(steps)
	}
}

// followOtherForm looks for a command that worked in place of the entry's: one that it suggests, or one for the same kind of check.
func (t *Told) followOtherForm(steps []session.Step) {
	purpose := detect.PurposeOf(t.Command)
	for _, s := range t.restOfTurn(steps) {
		isSuggested := strings.Contains(t.Text, "`"+s.Command+"` worked")
		isSameCheck := purpose != "" && detect.PurposeOf(s.Command) == purpose
		standsIn := isSuggested || isSameCheck
		if standsIn && !hasFailed(s) {
			t.Followed, t.Step = "it ran "+quoted(s)+", which worked", s.Number
			return
		}
	}
}

func hasFailed(s session.Step) bool {
	if s.Passed != nil {
		return !*s.Passed
	}
	return s.Failed
}
