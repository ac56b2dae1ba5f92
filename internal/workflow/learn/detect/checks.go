package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/testrun"
	"annals/internal/text"
)

// Purpose is what a check of the project is for.
type Purpose string

// The purposes.
const (
	Tests  Purpose = "test"
	Lints  Purpose = "lint" // type checkers too
	Builds Purpose = "build"
)

// linters are the programs and the usual tasks that lint or check types.
const linters = "lint typecheck type-check check-types clippy vet golangci-lint staticcheck eslint biome oxlint ruff flake8 pylint mypy pyright tsc " +
	"rubocop standardrb phpstan psalm credo swiftlint ktlint ktlintCheck detekt analyze shellcheck clang-tidy"

func purposeOf(c Command) Purpose {
	if c.ReadOnly || c.AsksForHelp() || text.Among(c.Words[0], "git gh docker") {
		return ""
	}
	if shell.RunsTests(strings.Join(c.Words, " ")) {
		return Tests
	}
	for _, word := range slices.Backward(c.Head()) {
		name := path.Base(word)
		task, _, _ := strings.Cut(name, ":")
		switch {
		case text.Among(task, "test tests"):
			return Tests
		case text.Among(task, linters):
			return Lints
		case text.Among(task, "build compile check"):
			return Builds
		}
	}
	return ""
}

// PurposeOf returns what the last command of a line is for, or "".
func PurposeOf(line string) Purpose {
	commands := Commands(line, "")
	if len(commands) == 0 {
		return ""
	}
	return purposeOf(commands[len(commands)-1])
}

// Check returns what a command is for if it checks the whole project, changes nothing, and would run in any clone. Otherwise it returns "".
func Check(c Command) Purpose {
	line := c.String()
	mends := mentions(line, "fix|--write|watch|--update")
	isPortable := machinePathIn(line) < 0 && !strings.ContainsAny(line, elided+"$") && !strings.HasPrefix(c.Words[0], "/") && !strings.HasPrefix(c.Dir, "..")
	needsSecret := strings.Contains(line, "[redacted:") || !slices.Equal(c.Env, c.WithoutSecrets().Env)
	if mends || needsSecret || !isPortable || harmful(c) || testrun.Selects(line) {
		return ""
	}
	for _, operand := range c.operands() {
		if !isWholeProject(operand) {
			return ""
		}
	}
	return purposeOf(c)
}

// isWholeProject reports whether an operand leaves nothing out of a check.
func isWholeProject(operand string) bool {
	name := strings.Trim(operand, "./")
	return name == "" || text.Among(name, "src test tests spec tests/unit test/unit warnings --")
}

// checksTypes reports whether a command is a type checker, which is no stand-in for a linter.
func checksTypes(c Command) bool {
	return slices.ContainsFunc(c.Head(), func(word string) bool { return hasPart(word, "type types typecheck tsc mypy pyright") })
}
