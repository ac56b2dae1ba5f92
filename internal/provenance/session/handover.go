package session

import (
	"fmt"
	"slices"
	"strings"
)

const handoverStart = "This worktree is a fork of session "

// handover tells a new session the story up to step n, and what to do now.
func handover(session Session, n int, instruction string) string {
	const budget = 6000 // bytes of story, beside the first prompt
	var story []string
	size, first := 0, slices.IndexFunc(session.Steps, func(s Step) bool { return s.Kind == Prompt })
	for i, step := range slices.Backward(session.Steps[:n]) {
		line := storyLine(step)
		wanted := size < budget || i == first
		if line != "" && wanted {
			story = append(story, fmt.Sprintf("%d. %s\n", step.Number, line))
			size += len(line)
		}
	}
	slices.Reverse(story)
	text := fmt.Sprintf(handoverStart+"%s at step %d: its files are as they stood then.\n\nThe story so far, quoted from that session:\n\n", session.ID, n)
	text += strings.Join(story, "")
	text += fmt.Sprintf("\n`annals session show %s --step N` gives any step in full.\n", session.ID)
	if instruction == "" {
		return text + "\nThere is no new instruction yet: ask what to do next.\n"
	}
	return text + "\nThe new instruction:\n\n" + instruction + "\n"
}

func storyLine(step Step) string {
	switch step.Kind {
	case Prompt:
		return "The user asked: " + step.Headline(1000)
	case Say:
		return "The agent said: " + step.Headline(400)
	case Think:
		return "The agent thought: " + step.Headline(300)
	case Edit:
		return "Edited " + step.Headline(200)
	case Outside:
		return "Changed by someone else: " + step.Headline(200)
	case Command, Test:
		return fmt.Sprintf("Ran `%s` %s", step.Headline(200), step.Outcome())
	default:
		return ""
	}
}

// Outcome says in a word how a step ended, or "" if there is nothing to say.
func (s Step) Outcome() string {
	switch {
	case s.Passed != nil && *s.Passed:
		return "(passed)"
	case s.Passed != nil || s.Failed:
		return "(failed)"
	}
	return ""
}
