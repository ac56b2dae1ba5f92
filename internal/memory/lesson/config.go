package lesson

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/project"
)

// Renderer is the version of the published files' form. A change to their bytes
// is a new renderer, which a project takes up by changing its config.
const Renderer = 1

// What refresh does about a path that is gone.
const (
	goneWarn   = "warn"
	goneRefuse = "refuse"
)

// Config is the [lessons] section of the config.
type Config struct {
	Budget   int `toml:"budget"`
	Renderer int `toml:"renderer"`
	// Taxonomy gives the values that each of some fields may have.
	Taxonomy   map[string][]string `toml:"taxonomy"`
	Validation Validation          `toml:"validation"`
}

// Validation is what every lesson must satisfy before any is published.
type Validation struct {
	// Require names fields that must be known. "paths" stands for at least one path.
	Require   []string `toml:"require"`
	GonePaths string   `toml:"gone_paths"`
}

// DefaultConfig returns the section of a config that has none.
func DefaultConfig() Config {
	return Config{Budget: 1500, Renderer: Renderer, Validation: Validation{GonePaths: goneWarn}}
}

// Check refuses a section that no version could follow.
func (c Config) Check() error {
	switch gone := c.Validation.GonePaths; {
	case c.Budget <= 0:
		return project.BadConfig("lessons.budget is %d, and must be above 0", c.Budget)
	case gone != goneWarn && gone != goneRefuse:
		return project.BadConfig("lessons.validation.gone_paths is %q, and must be %q or %q", gone, goneWarn, goneRefuse)
	}
	return nil
}

// Finding is a way in which a lesson breaks the project's rules.
type Finding struct {
	Code    string       `json:"code" jsonschema:"missing_field, outside_taxonomy or gone_path"`
	Lesson  event.ItemID `json:"lesson"`
	Message string       `json:"message"`
	Repair  string       `json:"repair"`
}

// validate holds a lesson, of whose paths some are gone, to the rules.
func (c Config) validate(l Lesson, gone []string) (findings []Finding) {
	find := func(code, flag, format string, args ...any) {
		findings = append(findings, Finding{code, l.ID, fmt.Sprintf(format, args...), fmt.Sprintf("annals amend %s %s", l.ID, flag)})
	}
	for _, name := range c.Validation.Require {
		name = record.FieldName(name)
		switch {
		case name == "paths" && len(l.Paths) == 0:
			find("missing_field", "--path PATH", "it has no path")
		case name != "paths" && len(l.values(name)) == 0:
			find("missing_field", "--field "+name+"=VALUE", "its %s is not known", name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.Taxonomy)) {
		name, allowed := record.FieldName(key), c.Taxonomy[key]
		isAllowed := func(value string) bool {
			return slices.ContainsFunc(allowed, func(a string) bool { return strings.EqualFold(a, value) })
		}
		for _, value := range l.values(name) {
			if !isAllowed(value) && !isAllowed(l.Fields[name]) {
				find("outside_taxonomy", "--field "+name+"=VALUE", "%q is not among the values of %s: %s", value, name, strings.Join(allowed, ", "))
			}
		}
	}
	for _, p := range gone {
		if c.Validation.GonePaths == goneRefuse {
			find("gone_path", "--path PATH", "%s is gone", p)
		}
	}
	return findings
}

// values returns a field as a list.
func (l Lesson) values(name string) []string {
	switch name {
	case "tag", "tags":
		return l.Tags()
	case "symbol", "symbols":
		return l.declared()
	}
	return splitList(l.Fields[name])
}
