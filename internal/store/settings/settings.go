// Package settings reads the user's own settings file. What names a server or
// holds a secret is kept there and never in a repository, which anyone may have written.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"annals/internal/text/charset"
)

// Path returns the file's place, or "" if the user has no home. A relative one
// counts as none, since it would resolve inside whichever repository is current.
func Path() string {
	dir, err := os.UserConfigDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "annals", "settings.toml")
}

// Read decodes the file, if there is one, into the struct that file points to.
// An unknown key is an error only within section. No error quotes a value.
func Read(section string, file any) error {
	path := Path()
	data, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	err = toml.NewDecoder(strings.NewReader(charset.Decode(data))).DisallowUnknownFields().Decode(file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			if key := e.Key(); len(key) > 1 && key[0] == section {
				return fmt.Errorf("[%s] has no setting %q", section, key[1])
			}
		}
		return nil
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d is not valid TOML, or its value has the wrong type", line)
	}
	if err != nil {
		return errors.New("the file is not valid TOML")
	}
	return nil
}
