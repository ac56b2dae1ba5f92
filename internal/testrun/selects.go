package testrun

import (
	"slices"
	"strings"
)

// Selects reports whether a command runs only some of a module's tests.
func Selects(command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		switch strings.TrimLeft(flag, "-") {
		case "run", "skip", "short", "k", "t", "g", "grep", "filter", "tests", "testNamePattern", "test-name-pattern", "Dtest":
			return strings.HasPrefix(flag, "-")
		}
		return strings.Contains(word, "::")
	})
}
