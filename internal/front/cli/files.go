package cli

import (
	"io"
	"os"
	"path/filepath"
	"reflect"

	"annals/internal/app"
	"annals/internal/problem"
	"annals/internal/text/charset"
)

// readFiles replaces each file name in input by the file's text.
func (p *program) readFiles(params []app.Param, input any) error {
	for _, param := range params {
		field := reflect.Indirect(param.In(input))
		if !field.IsValid() {
			continue
		}
		isPiped := param.Words && field.String() == "-"
		if !param.File && !isPiped {
			continue
		}
		name := field.String()
		if name == "" {
			if isTerminal(p.stdin) {
				return problem.Invalid("usage", "there is nothing to read").WithHint("name a file, or pipe a command's output in")
			}
			name = "-"
		}
		content, err := p.readText(name)
		if err != nil {
			return err
		}
		field.SetString(content)
	}
	return nil
}

// readText returns the text of a file, or of standard input for "-", in whatever encoding it was saved.
func (p *program) readText(name string) (string, error) {
	tooLarge := problem.Invalid("too_large", "%s is larger than the limit of %d MB", name, app.MaxTextBytes>>20).
		WithHint("give only its end, as with `tail -n 5000`; `annals run` takes output of any size")
	source := p.stdin
	if name != "-" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.dir(), name)
		}
		f, err := os.Open(name)
		if err != nil {
			return "", unreadable(err)
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Size() > app.MaxTextBytes {
			return "", tooLarge
		}
		source = f
	}
	data, err := io.ReadAll(io.LimitReader(source, app.MaxTextBytes+1))
	switch {
	case err != nil:
		return "", unreadable(err)
	case len(data) > app.MaxTextBytes:
		return "", tooLarge
	}
	decoded, err := charset.Read(data, p.encoding)
	if name == "-" {
		name = "the input"
	}
	if warning := decoded.Warning(name); warning != "" {
		p.warnings = append(p.warnings, warning)
	}
	return decoded.Text, err
}

func unreadable(err error) error {
	return problem.Invalid("unreadable_file", "%w", err).WithHint("name a readable file, or - for standard input")
}
