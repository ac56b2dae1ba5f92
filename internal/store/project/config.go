package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"annals/internal/problem"
)

// Schema names the version of the config file that this program reads.
const Schema = "annals-project/v1"

// Identity is the part of the config that belongs to no part of the product.
type Identity struct {
	Schema       string `toml:"schema"`
	RepositoryID string `toml:"repository_id"`
	// Namespace begins the name of each node of a published graph.
	Namespace string `toml:"namespace"`
}

// ReadConfig returns the bytes of the checkout's config. A checkout whose
// branch has none uses the copy that `annals init` left in the clone.
// With neither, it returns nil.
func (p *Project) ReadConfig() ([]byte, error) {
	for _, path := range []string{filepath.Join(p.Root, ConfigFile), p.spareConfig()} {
		if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return nil, nil
}

func (p *Project) spareConfig() string {
	return filepath.Join(CommonState(p.Repo), filepath.Base(ConfigFile))
}

// DecodeConfig reads TOML into the struct that config points to, and returns
// the keys that the struct has no place for.
func DecodeConfig(text string, config any) (unknown []string, err error) {
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(config)
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range missing.Errors {
			unknown = append(unknown, strings.Join(e.Key(), "."))
		}
		return unknown, nil
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	if err != nil {
		return nil, BadConfig("%w", err)
	}
	return nil, nil
}

// Check refuses a config of a version that this program does not know.
func (id Identity) Check() error {
	if id.Schema != Schema {
		return BadConfig("schema is %q, and this version reads %q", id.Schema, Schema).
			WithHint("correct the schema line, or upgrade annals if a teammate has a newer one")
	}
	return nil
}

// BadConfig reports a fault in the config file.
func BadConfig(format string, args ...any) *problem.Error {
	return problem.Invalid("bad_config", ConfigFile+": "+format, args...).WithHint("correct the file")
}
