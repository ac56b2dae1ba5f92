package gate

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/text/charset"
)

// Habits are the commands with which agents' sessions test and lint a repository. Either may be "".
type Habits struct{ Test, Lint string }

// Propose returns the commands that would verify a repository, going by its files.
func Propose(ctx context.Context, repo git.Repo) []string { return ProposeWith(ctx, repo, Habits{}) }

// ProposeWith returns the commands that would run a repository's tests, and then those that would lint it. It believes
// what sessions really run first, then CI, then a task runner, and last the manifests and lock files. It proposes no
// test where there is none to run, and no linter that neither sessions nor CI run.
func ProposeWith(ctx context.Context, repo git.Repo, habits Habits) []string {
	files, _ := repo.Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard") // without them, nothing is proposed
	t := workTree{repo, files}
	tasks := t.tasks()
	inCI := t.ciCommands()

	tests := t.standardTests(ctx)
	if len(tests) == 0 && slices.Contains(tasks, "make test") {
		tests = []string{"make test"}
	}
	tests = replacing(tests, testTask(tasks, inCI))
	if t.stillHas(habits.Test, tasks) {
		tests = replacing(tests, habits.Test)
	}

	lints := ciLints(tasks, inCI)
	if t.stillHas(habits.Lint, tasks) && !slices.ContainsFunc(lints, func(lint string) bool { return strings.HasPrefix(lint, habits.Lint) }) {
		lints = replacing(lints, habits.Lint)
	}
	return slices.Concat(tests, lints)
}

// workTree is the files of a checkout that git does not ignore.
type workTree struct {
	repo  git.Repo
	files []string
}

func (t workTree) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(t.files, name) })
}

// read returns the text of those of some files that exist.
func (t workTree) read(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		if t.has(name) {
			content, _ := project.ReadFile(filepath.Join(t.repo.Root, name), project.MaxSettingsBytes) // one that cannot be read says nothing
			all.WriteString(charset.Decode(content) + "\n")
		}
	}
	return all.String()
}

func (t workTree) hasTests(extensions ...string) bool {
	return slices.ContainsFunc(t.files, func(f string) bool { return slices.Contains(extensions, path.Ext(f)) && code.IsTest(f) })
}

// either returns then if the work tree has a file.
func (t workTree) either(file, then, otherwise string) string {
	if t.has(file) {
		return then
	}
	return otherwise
}

// standardTests returns each language's usual test command, if it has tests here.
func (t workTree) standardTests(ctx context.Context) []string {
	var commands []string
	add := func(applies bool, command string) {
		if applies {
			commands = append(commands, command)
		}
	}
	add(t.has("go.mod") && t.hasTests(".go"), "go test ./...")
	if t.has("Cargo.toml") {
		add(t.hasTests(".rs") || t.repo.Value(ctx, "grep", "--untracked", "-lF", "#[test]", "--", "*.rs") != "", "cargo test")
	}
	script := t.scripts()["test"]
	add(script != "" && !strings.Contains(script, "no test specified"), t.scriptCommand("test"))
	isPython := t.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py", "tests/conftest.py") ||
		strings.Contains(t.read("requirements.txt", "requirements-dev.txt"), "pytest")
	add(isPython && t.hasTests(".py"), t.pythonRunner()+"pytest")
	add(t.has("pom.xml") && t.hasTests(".java", ".kt"), t.either("mvnw", "./mvnw", "mvn")+" test")
	add(t.has("build.gradle", "build.gradle.kts") && t.hasTests(".java", ".kt"), t.either("gradlew", "./gradlew", "gradle")+" test")
	add(t.has(".rspec") && t.hasTests(".rb"), t.either("Gemfile", "bundle exec rspec", "rspec"))
	add(t.has("mix.exs") && t.hasTests(".exs"), "mix test")
	add(t.has("phpunit.xml", "phpunit.xml.dist") && t.hasTests(".php"), "vendor/bin/phpunit")
	add(t.has("Package.swift") && t.hasTests(".swift"), "swift test")
	return commands
}

func (t workTree) pythonRunner() string {
	switch {
	case t.has("uv.lock"):
		return "uv run "
	case t.has("poetry.lock"):
		return "poetry run "
	case t.has("pdm.lock"):
		return "pdm run "
	case t.has("Pipfile.lock"):
		return "pipenv run "
	}
	return ""
}

// testTask returns the task that CI tests with, or else a task runner's task "test". A Makefile's often wraps only part.
func testTask(tasks, inCI []string) string {
	for _, name := range []string{"test", "tests", "test:ci", "test-ci", "ci:test", "test:unit", "test-unit"} {
		for _, command := range inCI {
			if slices.Contains(tasks, command) && strings.HasSuffix(command, " "+name) {
				return command
			}
		}
	}
	for _, command := range []string{"mise run test", "just test", "task test"} {
		if slices.Contains(tasks, command) {
			return command
		}
	}
	return ""
}

// ciLints returns the linters and type checkers that CI runs.
func ciLints(tasks, inCI []string) []string {
	const most = 3
	linters := []string{"cargo clippy", "go vet", "golangci-lint run", "ruff check", "uv run ruff check", "uv run mypy", "uv run pyright", "bundle exec rubocop"}
	var lints []string
	for _, command := range inCI {
		name := command[strings.LastIndexByte(command, ' ')+1:]
		isLintTask := slices.Contains(tasks, command) && slices.Contains([]string{"lint", "typecheck", "type-check", "check-types"}, name)
		isLinter := slices.ContainsFunc(linters, func(linter string) bool { return strings.HasPrefix(command+" ", linter+" ") })
		checksCode := isLintTask || isLinter
		if checksCode && !strings.Contains(command, "fix") && len(lints) < most {
			lints = append(lints, command)
		}
	}
	return lints
}

// toolchainOf returns the language whose tools a command uses, or "" for a task runner, which stands for them all.
func toolchainOf(command string) string {
	if _, after, movesFirst := strings.Cut(command, " && "); movesFirst {
		command = after
	}
	words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return strings.Contains(word, "=") })
	if len(words) == 0 {
		return command
	}
	switch program := path.Base(words[0]); program {
	case "mise", "make", "just", "task":
		return ""
	case "npm", "npx", "pnpm", "yarn", "bun", "bunx", "node", "tsc", "jest", "vitest", "eslint":
		return "node"
	case "uv", "poetry", "pdm", "pipenv", "python", "python3", "pytest", "ruff", "mypy", "tox":
		return "python"
	case "golangci-lint":
		return "go"
	case "mvnw", "gradlew":
		return strings.TrimSuffix(program, "w")
	case "rspec":
		return "bundle"
	default:
		return program
	}
}

// replacing returns commands with a better one in place of those whose work it does.
func replacing(commands []string, better string) []string {
	if better == "" {
		return commands
	}
	toolchain := toolchainOf(better)
	return append(slices.DeleteFunc(commands, func(command string) bool {
		other := toolchainOf(command)
		return toolchain == "" || other == "" || other == toolchain
	}), better)
}

// stillHas reports whether a command that sessions ran is not a task that has since been removed.
func (t workTree) stillHas(command string, tasks []string) bool {
	for _, runner := range []string{"mise run ", "just ", "npm run ", "bun run "} {
		name, isTask := strings.CutPrefix(command, runner)
		if isTask && !strings.Contains(name, " ") {
			return slices.Contains(tasks, command) || t.scripts()[name] != ""
		}
	}
	return command != ""
}
