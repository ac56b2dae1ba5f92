package workspace

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"annals/internal/gate"
	"annals/internal/gate/task"
	"annals/internal/memory/brief"
	"annals/internal/memory/lesson"
	"annals/internal/store/project"
	"annals/internal/text/charset"
)

// Config is .annals/config.toml. Each part of the product owns its section.
type Config struct {
	project.Identity
	Paths   project.Paths `toml:"paths"`
	Pins    project.Pins  `toml:"pins"`
	Brief   brief.Config  `toml:"brief"`
	Lessons lesson.Config `toml:"lessons"`
	Gate    task.Settings `toml:"gate"`
	Learn   LearnConfig   `toml:"learn"`

	Unknown []string `toml:"-"` // keys that this version does not know
}

// NewConfig returns the text of a new repository's config.
func NewConfig(verify []string) []byte {
	defaults := gate.DefaultSettings()
	return fmt.Appendf(nil, `# Annals gives this repository a memory. Commit this folder with your code.
schema = %q

# Names this repository wherever it is cloned and whatever its folder is called.
repository_id = %q

[brief]
# The most that a brief may cost, in tokens.
budget = %d

[gate]
# Commands that must pass before a task is done, and how long each may take.
%s
timeout = %q
# When an agent stops on work that would be refused: "block", "warn" or "off".
stop = %q
# A command for that moment, of 60 seconds at most.
# quick = "make lint"
`, project.Schema, project.RandomHex(16), brief.DefaultBudget, VerifyLine(verify), defaults.Timeout, defaults.Stop)
}

// VerifyLine returns the line of a new config that gives the verify commands.
func VerifyLine(verify []string) []byte {
	quoted := make([]string, len(verify))
	for i, command := range verify {
		quoted[i] = strconv.Quote(command)
	}
	return []byte("verify = [" + strings.Join(quoted, ", ") + "]")
}

// loadConfig reads a checkout's config. Whatever it does not say has its default.
func loadConfig(p *project.Project) (Config, error) {
	data, err := p.ReadConfig()
	if err != nil {
		return Config{}, err
	}
	return ParseConfig(data)
}

// ParseConfig reads the text of a config. Whatever it does not say has its default.
func ParseConfig(data []byte) (c Config, err error) {
	c = Config{Paths: project.DefaultPaths(), Brief: brief.Config{Budget: brief.DefaultBudget}, Lessons: lesson.DefaultConfig(), Gate: gate.DefaultSettings()}
	c.Learn.Before = BeforeRefuse
	if data == nil {
		return c, nil
	}
	if c.Unknown, err = project.DecodeConfig(charset.Decode(data), &c); err != nil {
		return c, err
	}
	if err := cmp.Or(c.Check(), c.Paths.Check(), c.Pins.Check(), c.Lessons.Check(), c.Learn.check()); err != nil {
		return c, err
	}
	if c.Brief.Budget <= 0 {
		return c, project.BadConfig("brief.budget is %d, and must be above 0", c.Brief.Budget)
	}
	if err := gate.CheckSettings(c.Gate); err != nil {
		return c, project.BadConfig("%w", err)
	}
	return c, nil
}

// Contract returns the settings that published lessons are held to.
func (c Config) Contract() lesson.Contract {
	return lesson.Contract{Identity: c.Identity, Paths: c.Paths, Lessons: c.Lessons}
}

// UnknownKey returns the warning about a key that this version does not know.
func UnknownKey(key string) string {
	return fmt.Sprintf("%s has the unknown key %q, which is ignored", project.ConfigFile, key)
}
