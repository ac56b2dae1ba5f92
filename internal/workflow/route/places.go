package route

import (
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/shell"
)

// maxPlaces is how many of the paths that one call names are looked up.
const maxPlaces = 64

// place is a file or folder, which need not exist.
type place struct {
	path string
	// worked says that the agent edits it or runs something there. Only that starts a
	// private memory: what an agent merely reads or names is often a tool's own checkout.
	worked bool
}

// placesOf returns the places that a call names. Its relative paths start from dir.
func placesOf(c agent.Call, dir string) []place {
	dir = absolute(dir, c.Dir)
	var places []place
	add := func(dir, name string, worked bool) {
		p := place{absolute(dir, name), worked}
		if name != "" && len(places) < maxPlaces && !slices.Contains(places, p) {
			places = append(places, p)
		}
	}
	for _, edit := range c.Edits {
		add(dir, edit.Path, true)
		add(dir, edit.MoveTo, true)
	}
	for _, read := range c.Reads {
		add(dir, read.Path, false)
	}
	commands, _ := shell.Commands(c.Command) // what comes before a fault still runs
	for _, command := range commands {
		if command.DirUnknown {
			continue
		}
		in := absolute(dir, command.Dir)
		if !command.ReadOnly {
			add(in, ".", true)
		}
		for _, output := range command.Outputs {
			add(in, output, true)
		}
		for i, arg := range command.Args {
			namesFolder := i > 0 && command.Args[i-1] == "-C"
			if !command.ReadOnly && (namesFolder || looksLikePath(arg)) {
				add(in, arg, false)
			}
		}
	}
	if c.Command != "" {
		effect := shell.Analyze(c.Command)
		for _, read := range effect.Reads {
			add(absolute(dir, effect.Dir), read.Path, false)
		}
	}
	return places
}

func looksLikePath(word string) bool {
	return strings.ContainsAny(word, `/\`) && !strings.ContainsAny(word, "\n$") && !strings.HasPrefix(word, "-")
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
