package detect

import (
	"slices"
	"strings"
)

// Trigger says which commands make a mistake.
type Trigger struct {
	// Head is how they begin. It is empty for a failure that depends on the set-up, and not on the command.
	Head []string `json:"head,omitempty"`
	// With is an argument that they have, and Without an option or a variable (as NAME=) that they lack.
	With    string `json:"with,omitempty"`
	Without string `json:"without,omitempty"`
	// AtRoot says that they fail only when run at the project's root.
	AtRoot bool `json:"at_root,omitempty"`
	// Always says that the error blames these very words. Otherwise the other arguments may matter too.
	Always bool `json:"always,omitempty"`
}

// Matches reports whether c has the words that make the mistake.
func (t Trigger) Matches(c Command) bool {
	if len(t.Head) == 0 {
		return false
	}
	isWrapper := len(t.Head) == 1 && slices.Contains(c.Wrappers, t.Head[0])
	begins := len(c.Words) >= len(t.Head) && slices.Equal(c.Words[:len(t.Head)], t.Head)
	switch {
	case !begins && !isWrapper:
		return false
	case t.With != "" && !c.has(t.With):
		return false
	case t.Without != "" && c.has(t.Without):
		return false
	case t.AtRoot && c.Dir != "":
		return false
	case t.With != "":
		return true
	}
	return !c.loadsEnvironment() // which may supply whatever was missing
}

func (c Command) loadsEnvironment() bool {
	return c.Source != "" || c.has("PATH=") || c.has("--env-file")
}

// Key is what the trigger is looked up by. Every command that it matches has it among its Keys.
func (t Trigger) Key() string { return strings.TrimSpace(strings.Join(t.Head, " ") + " " + t.With) }

// Keys returns the keys of all the triggers that could match c.
func (c Command) Keys() []string {
	const longestHead = 6
	keys, names := slices.Clone(c.Wrappers), c.names()
	for n := 1; n <= min(len(c.Words), longestHead); n++ {
		head := strings.Join(c.Words[:n], " ")
		keys = append(keys, head)
		for _, name := range names {
			keys = append(keys, head+" "+name)
		}
	}
	return keys
}

// Target returns what the command is run on, which is the same whatever options are given.
func (c Command) Target() string {
	operands := c.Portable().operands()
	for i, operand := range operands {
		operands[i] = strings.TrimSuffix(strings.TrimPrefix(operand, "./"), "/")
	}
	return strings.Join(operands, " ")
}
