package project

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/problem"
)

// What becomes of generated files.
const (
	Committed  = "committed"
	Disposable = "disposable" // they tell git to ignore them
)

// Paths is the [paths] section of the config: what is a source, and where views of it go.
type Paths struct {
	// Canonical names sources of truth beyond the ledger and the config. Nothing is generated in them.
	Canonical []string `toml:"canonical"`
	Generated string   `toml:"generated"`
	Policy    string   `toml:"policy"`
}

// DefaultPaths returns the paths of a config that names none.
func DefaultPaths() Paths { return Paths{Generated: Dir + "/generated", Policy: Committed} }

// Check refuses a section that makes no sense in any checkout. Whether its paths are safe in this one, ViewDir says.
func (c Paths) Check() error {
	if c.Policy != Committed && c.Policy != Disposable {
		return BadConfig("paths.policy is %q, and must be %q or %q", c.Policy, Committed, Disposable)
	}
	return nil
}

// ViewDir returns the repository-relative folder of a view. It is an error if
// that lies outside the work tree or overlaps a canonical path, through any symlink.
func (p *Project) ViewDir(c Paths, view string) (string, error) {
	for _, given := range append([]string{c.Generated}, c.Canonical...) {
		if path.IsAbs(given) || filepath.VolumeName(given) != "" || strings.Contains(given, `\`) {
			return "", outside(given)
		}
	}
	dir := path.Join(c.Generated, view)
	place, err := p.Contain(dir)
	if err != nil {
		return "", err
	}
	for _, canonical := range append([]string{LedgerDir, ConfigFile, sandboxDir}, c.Canonical...) {
		source, err := p.Contain(canonical)
		if err != nil {
			return "", err
		}
		const sep = string(filepath.Separator)
		if strings.HasPrefix(place+sep, source+sep) || strings.HasPrefix(source, place+sep) {
			return "", BadConfig("paths.generated puts files in %s, which overlaps the canonical path %s", dir, canonical)
		}
	}
	return dir, nil
}

// Pins is the [pins] section of the config: the versions that the project expects.
type Pins struct {
	Annals string         `toml:"annals"`
	Tools  map[string]Pin `toml:"tools"`
}

// Pin names a command that prints a tool's version, and the version that it must print.
type Pin struct {
	Command string `toml:"command"`
	Version string `toml:"version"`
}

// Check refuses a pin that could never be tested.
func (c Pins) Check() error {
	for _, name := range slices.Sorted(maps.Keys(c.Tools)) {
		if pin := c.Tools[name]; strings.TrimSpace(pin.Command) == "" || pin.Version == "" {
			return BadConfig("pins.tools.%s needs a command and a version", name)
		}
	}
	return nil
}

// HoldsVersion reports whether output names exactly the pinned version, or with a
// pin such as "1.4.*" any that begins so. "1.4" is in neither "11.4" nor "1.4.2".
func HoldsVersion(output, pinned string) bool {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	version, open := strings.CutSuffix(pinned, "*")
	for at := range len(output) {
		after, found := strings.CutPrefix(output[at:], version)
		before := strings.TrimSuffix(output[:at], ".")
		if !found || strings.TrimRight(before, digits) != before {
			continue
		}
		if strings.HasPrefix(after, ".") || strings.HasPrefix(after, "-") {
			after = after[1:]
		}
		if open || strings.TrimLeft(after, digits+letters) == after {
			return true
		}
	}
	return false
}

// PinBroken reports a tool that is not as the config pins it.
func PinBroken(name, pinned, found string) *problem.Error {
	return problem.Refused("pin_mismatch", "%s is pinned to %s, and %s", name, pinned, found).
		WithHint("install that version, or change [pins] in %s", ConfigFile)
}
