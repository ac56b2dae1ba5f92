package detect

import (
	"path"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/testrun"
)

// Purpose is what a check of the project is for.
type Purpose string

// The purposes.
const (
	Tests  Purpose = "test"
	Lints  Purpose = "lint" // type checkers too
	Builds Purpose = "build"
)

func purposeOf(c Command) Purpose {
	if c.ReadOnly || among(c.Words[0], "git gh docker") {
		return ""
	}
	if shell.RunsTests(strings.Join(c.Words, " ")) {
		return Tests
	}
	for _, word := range slices.Backward(c.Head()) {
		name := path.Base(word)
		task, _, _ := strings.Cut(name, ":")
		switch {
		case among(task, "test tests"):
			return Tests
		case among(task, "lint typecheck type-check clippy vet golangci-lint eslint biome oxlint ruff flake8 pylint mypy pyright tsc rubocop phpstan"):
			return Lints
		case among(task, "build compile check"):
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
	if mends || !isPortable || harmful(c) || testrun.Selects(line) {
		return ""
	}
	for _, operand := range c.operands() {
		isWhole := among(strings.Trim(operand, "./"), "src test tests spec tests/unit test/unit warnings --") || strings.Trim(operand, "./") == ""
		if !isWhole {
			return ""
		}
	}
	return purposeOf(c)
}
