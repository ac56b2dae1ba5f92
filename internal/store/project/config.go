package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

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
	for _, path := range []string{p.Path(ConfigFile), p.fallbackConfig()} {
		switch data, err := ReadFile(path, MaxSettingsBytes); {
		case err == nil:
			return data, nil
		case !errors.Is(err, fs.ErrNotExist):
			return nil, BadConfig("%w", err)
		}
	}
	return nil, nil
}

func (p *Project) fallbackConfig() string {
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
		err = fmt.Errorf("line %d: %s", line, describeTOMLError(syntax, text))
	}
	if err != nil {
		return nil, BadConfig("%w", err)
	}
	return nil, nil
}

// describeTOMLError words a fault in text for someone who knows neither Go's types nor UTF-8's bytes.
func describeTOMLError(fault *toml.DecodeError, text string) string {
	message := strings.TrimPrefix(fault.Error(), "toml: ")
	if _, goType, ok := strings.Cut(message, " of type "); ok && len(fault.Key()) > 0 {
		wants := map[string]string{"int": "a whole number", "bool": "true or false", "string": "text in quotes", "[]string": `a list, such as ["a", "b"]`}
		if want := wants[goType]; want != "" {
			return strings.Join(fault.Key(), ".") + " must be " + want
		}
	}
	// The library names only the first byte of a character that a word processor put in.
	line, column := fault.Position()
	if lines := strings.Split(text, "\n"); line >= 1 && line <= len(lines) && column >= 1 && column <= len(lines[line-1]) {
		if r, size := utf8.DecodeRuneInString(lines[line-1][column-1:]); size > 1 {
			return fmt.Sprintf("%#U may not stand here: type plain spaces and straight quotes", r)
		}
	}
	return message
}

// Check refuses a config of a version that this program does not know.
func (id Identity) Check() error {
	if id.Schema == "" {
		return BadConfig("it has no schema").WithHint("begin it with the line schema = %q", Schema)
	}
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
