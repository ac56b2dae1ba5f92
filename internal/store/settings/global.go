package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"annals/internal/problem"
	"annals/internal/text/charset"
)

// Global is the set-up that `annals init --global` makes. It has a file of its own, which exists only while it is on.
type Global struct {
	On bool `toml:"-"`
	// Exclude holds the folders in and below which no private memory is kept. Each is absolute or starts with ~.
	Exclude []string `toml:"exclude"`
	// Made holds the folders that setting up made.
	Made []string `toml:"made,omitempty,multiline" comment:"Folders that were made for this, and go with it if they are empty."`
}

const globalHeader = `# Written by "annals init --global", and removed by "annals uninstall --global".
# While it exists, every git repository has a private memory, except in and below these folders.
`

// GlobalPath returns the place of Global's file, or "" if the user has no home.
func GlobalPath() string {
	if Path() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(Path()), "global.toml")
}

// ReadGlobal returns the user's global set-up. After an error it is off, since the exclusions are not known.
func ReadGlobal() (Global, error) {
	path := GlobalPath()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Global{}, nil
	}
	g := Global{On: true}
	if err == nil {
		err = toml.NewDecoder(strings.NewReader(charset.Decode(data))).DisallowUnknownFields().Decode(&g)
	}
	relative := slices.IndexFunc(g.Exclude, func(dir string) bool { return !filepath.IsAbs(ExpandHome(dir)) })
	if err == nil && relative >= 0 {
		err = fmt.Errorf("the folder %q is not absolute", g.Exclude[relative])
	}
	if err != nil {
		return Global{}, problem.Invalid("bad_settings", "%s: %w", path, err).
			WithHint(`write it as in exclude = ['~/clients']; no private memory is kept until that is mended`)
	}
	return g, nil
}

// Encode returns the content of Global's file.
func (g Global) Encode() []byte {
	data, _ := toml.Marshal(g) // a list of strings always encodes
	return append([]byte(globalHeader), data...)
}

// Excludes reports whether a folder, whose path is free of symlinks, is in or below an excluded one.
func (g Global) Excludes(dir string) bool {
	return slices.ContainsFunc(g.Exclude, func(excluded string) bool {
		excluded = ExpandHome(excluded)
		if resolved, err := filepath.EvalSymlinks(excluded); err == nil {
			excluded = resolved
		}
		rel, err := filepath.Rel(excluded, dir)
		return err == nil && filepath.IsLocal(rel)
	})
}

// ExpandHome puts the user's home in the place of a leading ~.
func ExpandHome(path string) string {
	first, rest, _ := strings.Cut(filepath.ToSlash(path), "/")
	home, err := os.UserHomeDir()
	if first != "~" || err != nil {
		return path
	}
	return filepath.Join(home, rest)
}
