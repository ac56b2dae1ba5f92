// Package activity holds what one agent session did in a checkout, as far as the gate
// needs it, and finds where that contradicts what the agent says at a stop.
package activity

import (
	"slices"
	"strings"
	"time"

	"annals/internal/code"
)

// Kind says what a step is.
type Kind uint8

// The kinds of step.
const (
	Prompt Kind = iota + 1
	Message
	Edit
	Command
	Tool // a call that neither edits a file nor runs a command line
)

// Step is one thing that happened in a session.
type Step struct {
	Kind Kind
	At   time.Time
	// Text is the prompt, the message, the command line or the tool's name.
	Text string
	// Call is shared by a command and the edits that it made.
	Call     string
	Subagent bool

	// An edit takes a file from one blob to another. "" is no file.
	Path, Before, After string
	// Foreign says that the edit was someone else's, or that git brought it.
	Foreign bool

	// Dir is the folder that a command ran in: "" for the root, or Outside.
	Dir string
	// Failed says that a command ended in an error, and Exit is its code where the agent gives one.
	Failed bool
	Exit   *int
	Output string
}

// Outside is the Dir of a command that ran outside the repository.
const Outside = ".."

// Session is the steps of a session, in order.
type Session struct {
	ID    string
	Steps []Step
	// Base is the commit that it stood on at its first change, or "".
	Base string
	// Content returns a file's content by its blob, and whether that is known.
	Content func(blob string) (string, bool)
}

// Change is the session's edits to one file, with nobody else's in between.
type Change struct {
	Path, Before, After string
	// First and Last are the times of the first and the last of those edits.
	First, Last time.Time
}

// Changes returns what the session itself changed after a time, in order.
func (s Session) Changes(since time.Time) []Change {
	return changesIn(slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool { return !step.At.After(since) }))
}

func changesIn(steps []Step) (changes []Change) {
	latest := map[string]int{}
	for _, step := range steps {
		if step.Kind != Edit || step.Foreign {
			continue
		}
		if i, seen := latest[step.Path]; seen && changes[i].After == step.Before {
			changes[i].After, changes[i].Last = step.After, step.At
			continue
		}
		latest[step.Path] = len(changes)
		changes = append(changes, Change{step.Path, step.Before, step.After, step.At, step.At})
	}
	return changes
}

// Turn returns the steps since the last prompt, with that prompt.
func (s Session) Turn() []Step {
	for i, step := range slices.Backward(s.Steps) {
		if step.Kind == Prompt {
			return s.Steps[i:]
		}
	}
	return s.Steps
}

// LastMessage returns what the agent said after its last tool call, or "".
func (s Session) LastMessage() string {
	var last Step
	var acted time.Time
	// Messages that come from a transcript arrive late, so only their times tell their place.
	for _, step := range s.Turn() {
		switch {
		case step.Subagent, step.Foreign:
		case step.Kind != Message:
			acted = step.At
		case !step.At.Before(last.At):
			last = step
		}
	}
	if last.At.Before(acted) {
		return ""
	}
	return last.Text
}

// sameCode reports whether two versions of a file differ only in comments and layout. One that is not known differs.
func (s Session) sameCode(path, a, b string) bool {
	if a == b {
		return true
	}
	first, knownFirst := s.Content(a)
	second, knownSecond := s.Content(b)
	return knownFirst && knownSecond && withoutComments(path, first) == withoutComments(path, second)
}

func withoutComments(path, source string) string {
	syntax := code.SyntaxOf(path)
	if syntax == nil {
		return source
	}
	var out strings.Builder
	for l := range syntax.Lex(source) {
		if l.Kind == code.Comment || l.Kind == code.Docstring {
			continue
		}
		if strings.HasSuffix(path, ".py") { // where a line's indentation is code
			indentation := strings.TrimRight(source[:l.From], " \t")
			if strings.HasSuffix(indentation, "\n") {
				out.WriteString(source[len(indentation)-1 : l.From])
			}
		}
		out.WriteString(source[l.From:l.To] + "\x00")
	}
	// A formatter that breaks a list into lines ends it with a comma.
	return strings.NewReplacer(",\x00)", ")", ",\x00]", "]", ",\x00}", "}").Replace(out.String())
}
