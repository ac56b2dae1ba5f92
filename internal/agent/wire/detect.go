package wire

import (
	"path/filepath"
	"slices"

	"annals/internal/agent"
)

// Detect lists the agents in use: those with settings in the repository at root, a
// folder in home or where the environment puts it, or a program that lookPath finds.
func Detect(root, home string, getenv func(string) string, lookPath func(string) (string, error)) []agent.Name {
	has := func(dir, name string) bool { return dir != "" && exists(filepath.Join(dir, name)) }
	inRepository := func(trace string) bool { return has(root, trace) }
	onPath := func(program string) bool {
		_, err := lookPath(program)
		return err == nil
	}
	var found []agent.Name
	for _, name := range agent.Known() {
		a, _ := profileOf(name)
		if slices.ContainsFunc(a.traces, inRepository) || has(home, a.home) || has(getenv(a.homeVar), ".") ||
			slices.ContainsFunc(a.programs, onPath) {
			found = append(found, name)
		}
	}
	return found
}
