// Package shell says what a command line can be known to do, without running it.
package shell

import (
	"strings"

	"annals/internal/agent"
)

// Effect is what can be known of a command line.
type Effect struct {
	ReadOnly bool
	Reads    []agent.Read
	Dir      string
	Brings   bool
	OnlyGit  bool
	Core     string
	Masked   bool
}

// Analyze returns what can be known of a command line.
func Analyze(command string) Effect { return Effect{Core: strings.TrimSpace(command)} }
