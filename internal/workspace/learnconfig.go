package workspace

import (
	"slices"

	"annals/internal/store/project"
)

// What happens before a command that has failed in the same way in several sessions.
const (
	BeforeRefuse = "refuse" // once
	BeforeNote   = "note"
	BeforeOff    = "off"
)

// LearnConfig is the [learn] section of the config.
type LearnConfig struct {
	Before string `toml:"before"`
	// SaveAtStop writes what was learnt to the ledger at the end of each turn.
	SaveAtStop bool `toml:"save_at_stop"`
}

func (c LearnConfig) check() error {
	if !slices.Contains([]string{BeforeRefuse, BeforeNote, BeforeOff}, c.Before) {
		return project.BadConfig("learn.before is %q, and must be %q, %q or %q", c.Before, BeforeRefuse, BeforeNote, BeforeOff)
	}
	return nil
}
