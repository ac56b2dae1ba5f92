package regress

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"annals/internal/knowledge/atom"
	"annals/internal/problem"
	"annals/internal/text/charset"
)

//go:embed cases/*.toml
var builtIn embed.FS

// Case is a document, and what should and should not be drawn from it.
type Case struct {
	Name string `toml:"-"`
	// Path is the name that the document is read under, which gives its format.
	Path   string  `toml:"path"`
	Text   string  `toml:"text"`
	Expect []Label `toml:"expect"`
	Reject []Label `toml:"reject"`
	// Partial says that only the atoms which are labelled count. Otherwise each that is not expected is wrong.
	Partial bool `toml:"partial"`
}

// Label names an atom by part of its quote, and by its kind and status where those are given.
type Label struct {
	Quote  string    `toml:"quote"`
	Kind   atom.Kind `toml:"kind"`
	Status string    `toml:"status"`
}

func (l Label) names(d atom.Draft) bool {
	want, got := atom.Canonical(l.Quote), atom.Canonical(d.Quote.Snippet)
	kindFits := l.Kind == "" || l.Kind == d.Kind
	statusFits := l.Status == "" || l.Status == d.Status
	quoteFits := strings.Contains(got, want) || strings.Contains(want, got)
	return kindFits && statusFits && quoteFits
}

// BuiltIn returns the cases that every project has.
func BuiltIn() ([]Case, error) { return Load(builtIn, "cases", "built in: ") }

// Load reads the cases in a folder, which need not exist.
func Load(files fs.FS, dir, prefix string) (cases []Case, err error) {
	names, err := fs.Glob(files, dir+"/*.toml")
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		c := Case{Name: prefix + strings.TrimSuffix(path.Base(name), ".toml"), Path: "document.md"}
		if err := Decode(name, data, &c); err != nil {
			return nil, err
		}
		if c.Text == "" || slices.ContainsFunc(slices.Concat(c.Expect, c.Reject), func(l Label) bool {
			return atom.Canonical(l.Quote) == "" || !strings.Contains(atom.Canonical(c.Text), atom.Canonical(l.Quote))
		}) {
			return nil, problem.Invalid("invalid_case", "%s has no text, or a quote that is not in it", name).WithHint("copy each quote from the case's text")
		}
		for _, l := range slices.Concat(c.Expect, c.Reject) {
			if l.Kind != "" && !slices.Contains(atom.Kinds(), l.Kind) {
				return nil, problem.Invalid("invalid_case", "%s has the kind %q, which no atom has", name, l.Kind).WithHint("they are %v", atom.Kinds())
			}
		}
		cases = append(cases, c)
	}
	return cases, err
}

// Decode reads a case or a candidate from TOML. A key that is not known is an error, or a misspelt rule would be tested as none.
func Decode(name string, data []byte, into any) error {
	decoder := toml.NewDecoder(strings.NewReader(charset.Decode(data)))
	err := decoder.DisallowUnknownFields().Decode(into)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		err = fmt.Errorf("the key %s is not known", strings.Join(strict.Errors[0].Key(), "."))
	}
	if err != nil {
		return problem.Invalid("invalid_toml", "read %s: %w", name, err).WithHint("`annals regress run --help` gives its form")
	}
	return nil
}
