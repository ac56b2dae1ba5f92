// Package turns makes sessions searchable. A turn is a prompt and all that the agent did about it.
package turns

import (
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
	"annals/internal/provenance/session"
	"annals/internal/store/textindex"
	"annals/internal/text"
)

// Turn is what a search gives back of one.
type Turn struct {
	Session session.ID `json:"session"`
	Agent   agent.Name `json:"agent"`
	Step    int        `json:"step"` // the prompt's
	Time    time.Time  `json:"time"`
	Prompt  string     `json:"prompt"`
	// Answer is the agent's last message, and AnswerStep its step.
	Answer     string   `json:"answer,omitempty"`
	AnswerStep int      `json:"answer_step,omitempty"`
	Edited     []string `json:"edited,omitempty"`
}

const (
	// How many bytes of each step are searched. A pasted log says what matters near its top.
	promptBytes  = 2000
	messageBytes = 1000
	commandBytes = 200
	// How much of a turn is kept to be shown.
	answerBytes = 600
	editedFiles = 20
)

// partsOf cuts a session into turns. Each is found by its prompt, and by the agent's messages, commands and files.
func partsOf(s session.Session) (parts []textindex.Part[Turn]) {
	turn := Turn{Session: s.ID, Agent: s.Agent, Step: 1, Time: s.StartedAt}
	var done []string
	finish := func() {
		if turn.Prompt != "" || len(done) > 0 {
			parts = append(parts, textindex.Part[Turn]{Title: turn.Prompt, Body: strings.Join(done, "\n"), Data: turn})
		}
	}
	for _, step := range s.Steps {
		switch {
		case step.Kind == session.Prompt && step.Subagent == "":
			typed := agent.PersonsWords(step.Text)
			if typed == "" {
				continue // the client's own notice, within the turn
			}
			finish()
			turn = Turn{Session: s.ID, Agent: s.Agent, Step: step.Number, Time: step.Time, Prompt: text.Cut(typed, promptBytes)}
			done = nil
		case step.Kind == session.Say:
			done = append(done, text.Cut(step.Text, messageBytes))
			if step.Subagent == "" {
				turn.Answer, turn.AnswerStep = text.Line(step.Text, answerBytes), step.Number
			}
		case step.Kind == session.Edit || step.Kind == session.Read:
			done = addOnce(done, step.Path)
			if step.Kind == session.Edit && len(turn.Edited) < editedFiles {
				turn.Edited = addOnce(turn.Edited, step.Path)
			}
		default:
			done = addOnce(done, text.Cut(step.Command, commandBytes))
		}
	}
	finish()
	return parts
}

func addOnce(list []string, s string) []string {
	if s == "" || slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
