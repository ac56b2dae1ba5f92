package agent

import (
	"slices"
	"strings"
)

// PersonsWords returns a prompt without the notices that clients put before it, such as <task-notification>.
// It is "" if the whole prompt is the client's.
func PersonsWords(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	for strings.HasPrefix(prompt, "<") {
		tag, _, _ := strings.Cut(prompt[1:], ">")
		tag, _, _ = strings.Cut(tag, " ")
		if !strings.ContainsAny(tag, "-_") { // no tag of HTML, which a person may be asking about
			break
		}
		_, after, closed := strings.Cut(prompt, "</"+tag+">")
		if !closed || tag == "task-notification" { // what follows that one is the client's too
			return ""
		}
		prompt = strings.TrimSpace(after)
	}
	byClient := []string{"[Request interrupted", "This session is being continued", "Stop hook feedback:", "Base directory for this skill:", "Tool loaded."}
	if slices.ContainsFunc(byClient, func(opening string) bool { return strings.HasPrefix(prompt, opening) }) {
		return ""
	}
	return prompt
}
