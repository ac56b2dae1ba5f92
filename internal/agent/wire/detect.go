package wire

import (
	"path/filepath"
	"slices"

	"annals/internal/agent"
)

// Detect lists the agents in use: those with settings in the repository at root,
// if that is not "", with a folder of the user's, or with a program that lookPath finds.
func Detect(root string, user User, lookPath func(string) (string, error)) []agent.Name {
	inRepository := func(trace string) bool { return root != "" && exists(filepath.Join(root, trace)) }
	isThere := func(f folder) bool { return exists(f.of(user)) }
	onPath := func(program string) bool {
		_, err := lookPath(program)
		return err == nil
	}
	var found []agent.Name
	for _, name := range agent.Known() {
		a, _ := profileOf(name)
		if slices.ContainsFunc(a.traces, inRepository) || slices.ContainsFunc(a.homes, isThere) || slices.ContainsFunc(a.programs, onPath) {
			found = append(found, name)
		}
	}
	return found
}
