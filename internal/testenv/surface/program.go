package surface

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"annals/internal/testenv"
)

// AddCommands adds each command below root, with its flags. A command for which
// declared is true gets no flags, since the caller knows more about them.
func (s *Surface) AddCommands(root *cobra.Command, declared func(command string) bool) {
	var add func(cmd *cobra.Command)
	add = func(cmd *cobra.Command) {
		words := strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), root.Name()))
		if cmd != root {
			s.Add("command", words)
		}
		if declared == nil || !declared(words) {
			cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
				typ := flagType(f.Value.Type())
				s.AddInput("command "+words, f.Annotations[cobra.BashCompOneRequiredFlag] != nil, "flag", words, "--"+f.Name, typ)
				if f.Shorthand != "" {
					s.AddInput("", false, "flag", words, "-"+f.Shorthand, typ)
				}
			})
		}
		for _, sub := range cmd.Commands() {
			add(sub)
		}
	}
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	add(root)
}

// flagType gives pflag's name for a type as TypeName would.
func flagType(name string) string {
	return strings.NewReplacer("bool", "boolean", "int64", "integer", "int", "integer", "float64", "number", "Array", "[]", "Slice", "[]").Replace(name)
}

// AddVariables adds the environment variables that the source below some folders of the module names.
func (s *Surface) AddVariables(tb testing.TB, folders ...string) {
	tb.Helper()
	for _, name := range InSource(tb, `"(ANNALS_[A-Z_]*[A-Z]|NO_COLOR)"`, folders...) {
		if !strings.HasPrefix(name, "ANNALS_TEST_") {
			s.Add("variable", name)
		}
	}
}

// InSource returns the first group of each match in the Go files, other than tests, below
// some folders of the module. It finds the names that a running program cannot list.
func InSource(tb testing.TB, pattern string, folders ...string) (found []string) {
	tb.Helper()
	re, module := regexp.MustCompile(pattern), os.DirFS(testenv.Module())
	for _, folder := range folders {
		err := fs.WalkDir(module, folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(module, path)
			for _, m := range re.FindAllStringSubmatch(string(source), -1) {
				found = append(found, m[1])
			}
			return err
		})
		if err != nil {
			tb.Fatal(err)
		}
	}
	return found
}
