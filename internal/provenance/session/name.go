package session

import (
	"cmp"
	"strings"
)

// Name returns what to call a session, given the start of its first prompt as one line.
// Where that holds a document, as in "Implement this plan: # Retry uploads ## Context …", it is the document's title.
func Name(prompt string) string {
	_, document, hasTitle := strings.Cut(" "+prompt, " # ")
	title, _, hasSection := strings.Cut(document, " ## ")
	if hasTitle && hasSection {
		return title
	}
	return cmp.Or(prompt, "(no prompt was recorded)")
}
