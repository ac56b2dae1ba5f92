package app

import (
	"fmt"

	"annals/internal/memory/brief"
	"annals/internal/store/project"
	"annals/internal/text/charset"
)

// Config is .annals/config.toml. Each part of the product owns its section.
type Config struct {
	project.Identity
	Brief brief.Config `toml:"brief"`

	unknown []string // keys that this version does not know
}

// newConfig returns the text of a new repository's config.
func newConfig() []byte {
	return fmt.Appendf(nil, `# Annals gives this repository a memory. Commit this folder with your code.
schema = %q

# Names this repository wherever it is cloned and whatever its folder is called.
repository_id = %q

[brief]
# The most that a brief may cost, in tokens.
budget = %d
`, project.Schema, project.RandomHex(16), brief.DefaultBudget)
}

// loadConfig reads a checkout's config. Whatever it does not say has its default.
func loadConfig(p *project.Project) (Config, error) {
	c := Config{Brief: brief.Config{Budget: brief.DefaultBudget}}
	data, err := p.ReadConfig()
	if err != nil || data == nil {
		return c, err
	}
	if c.unknown, err = project.DecodeConfig(charset.Decode(data), &c); err != nil {
		return c, err
	}
	if err := c.Check(); err != nil {
		return c, err
	}
	if c.Brief.Budget <= 0 {
		return c, project.BadConfig("brief.budget is %d, and must be above 0", c.Brief.Budget)
	}
	return c, nil
}

func unknownKey(key string) string {
	return fmt.Sprintf("%s has the unknown key %q, which is ignored", project.ConfigFile, key)
}
