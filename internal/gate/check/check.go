// Package check tells which commands check a project (its tests, its lint or
// its build), which files they look at, and how a run of one ended.
package check

import (
	"path"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/text"
)

// Kind is a set of the things that a command can check.
type Kind uint8

// The kinds of check.
const (
	Tests Kind = 1 << iota
	Lint
	Build // compiling, and checking types

	Any = Tests | Lint | Build
)

// Has reports whether two sets share a kind.
func (k Kind) Has(other Kind) bool { return k&other != 0 }

// String names a single kind, as in "a run of the tests".
func (k Kind) String() string {
	switch k {
	case Tests:
		return "the tests"
	case Lint:
		return "the linter"
	case Build:
		return "the build"
	}
	return "any check"
}

// Command is what a command line's words say that it checks.
type Command struct {
	// Kinds is what it is known to check.
	Kinds Kind
	// MayCheck is what it may check besides, through a script or a task whose name does not tell.
	MayCheck Kind
	// DoesMore says that it also runs something that is no check, and that may fail.
	DoesMore bool
	// Formats says that it runs a formatter, whose edits change no behaviour.
	Formats bool
	// OtherCode says that it puts other code in place first, as `git stash && make test` does.
	OtherCode bool
	// Partial says that it selects tests by name or by path.
	Partial bool

	switched   bool     // git has checked something out
	dir        string   // where it runs, if that is below where it began
	extensions []string // of the files that its tools read; nil if that is not known
	targets    []string // the paths that it names
}

// Read works out what a command line checks. It accepts any text.
func Read(line string) Command {
	var c Command
	anyLanguage := false
	simple, _ := shell.Commands(line)
	for _, s := range simple {
		all := append([]string{s.Program}, s.Args...)
		words := withoutLaunchers(all)
		asksOnly := slices.Contains(words, "--version") || slices.Contains(words, "--help")
		onlyReads := s.ReadOnly && s.Name != "gh" // gh may show CI's checks
		if len(words) == 0 || asksOnly || onlyReads {
			continue
		}
		kinds := c.readWords(words)
		if kinds == 0 && s.RunsTests() {
			kinds = Tests
		}
		if kinds == 0 {
			c.DoesMore = c.DoesMore || !text.Among(programName(words[0]), fileTools)
			continue
		}
		c.Kinds |= kinds
		c.dir = s.Dir
		extensions := extensionsReadBy(all)
		anyLanguage = anyLanguage || extensions == nil
		c.extensions = append(c.extensions, extensions...)
		c.readSelection(words[1:])
	}
	if anyLanguage {
		c.extensions = nil
	}
	return c
}

// In returns the command as it is when it runs in a folder of the repository.
func (c Command) In(dir string) Command {
	if dir != "" {
		c.dir = dir
	}
	return c
}

// withoutLaunchers drops the words before the program that does the work, as in `timeout 60 uv run pytest`.
func withoutLaunchers(words []string) []string {
	for len(words) > 0 {
		name, next := programName(words[0]), ""
		if len(words) > 1 {
			next = words[1]
		}
		switch {
		case text.Among(name+":"+next, twoWordLaunchers):
			words = words[2:]
		case text.Among(name, launchers), name == "php" && next == "artisan":
			words = words[1:]
		case strings.HasPrefix(name, "-"), strings.Contains(words[0], "="), strings.Trim(name, "0123456789sm") == "":
			words = words[1:] // a launcher's option, setting or time limit
		default:
			return words
		}
	}
	return nil
}

func programName(word string) string {
	name := strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
	if strings.HasPrefix(name, "python") {
		return "python"
	}
	return name
}

// readWords reads one program with its arguments, and returns what it is known to check.
func (c *Command) readWords(words []string) Kind {
	name := programName(words[0])
	var operands []string
	for i, word := range words[1:] {
		isFolder := words[i] == "-C"
		if !strings.HasPrefix(word, "-") && !isFolder {
			operands = append(operands, word)
		}
	}
	first := append(operands, "")[0]
	switch {
	case name == "git":
		c.readGit(first, operands)
	case name == "gh", name == "glab":
		if first == "run" || first == "ci" || slices.Contains(operands, "checks") {
			c.MayCheck = Any
		}
	case name == "annals":
		if first == "finish" || slices.Contains(operands, "evidence") {
			c.MayCheck = Any
		}
	case isFormatter(name, first):
		c.Formats = true
		c.MayCheck |= Lint
	case text.Among(name, testRunners), text.Among(name, "node tsx") && slices.Contains(words, "--test"):
		return Tests
	case text.Among(name, linters):
		return Lint
	case text.Among(name, compilers):
		return Build
	case text.Among(name, toolchains):
		return c.readTasks(operands[:min(len(operands), 1)], first == "run" || first == "make")
	case text.Among(name, packageManagers):
		if text.Among(first, "install i ci add remove update view info ls list why audit outdated init pm") {
			return 0
		}
		return c.readTasks(operands, true)
	case name == "zig" && len(operands) > 1: // zig build TASK
		return c.readTasks(operands[1:], true)
	case text.Among(name, taskRunners):
		return c.readTasks(operands, true)
	case text.Among(name, "sh bash zsh pwsh"):
		c.MayCheck = Any
		return c.readScript(first)
	case text.Among(name, "python node ruby php tsx"):
		return c.readScript(first)
	case strings.Contains(words[0], "/"), text.Among(name, "docker podman nix act ssh pre-commit lefthook"):
		c.MayCheck = Any
		return c.readScript(words[0])
	}
	return 0
}

// readGit notes whether git puts other code in place for a check. What is set aside before a check is put back after it.
func (c *Command) readGit(subcommand string, operands []string) {
	beforeCheck := c.Kinds == 0
	stashes := subcommand == "stash" && !slices.Contains(operands, "pop") && !slices.Contains(operands, "list")
	setsAside := stashes || text.Among(subcommand, "worktree bisect")
	switches := text.Among(subcommand, "checkout switch")
	switch {
	case beforeCheck && setsAside:
		c.OtherCode = true
	case beforeCheck && switches:
		c.switched = true
	case c.switched && switches: // back again, after the check
		c.OtherCode = true
	}
}

// isFormatter goes by a program's name, which mostly says so, or by its subcommand.
func isFormatter(name, subcommand string) bool {
	isNamed := strings.HasSuffix(name, "fmt") || strings.HasSuffix(name, "format") || strings.HasSuffix(name, "formatter")
	isToldTo := text.Among(name, "ruff biome terraform tofu") && text.Among(subcommand, "format fmt")
	return isNamed || isToldTo || text.Among(name, shell.Formatters)
}

// readScript goes by the name of a script. One that is named for a check runs it, and may run others.
func (c *Command) readScript(name string) Kind {
	if strings.ContainsAny(name, " \n(") { // it is a program's text
		return 0
	}
	kinds := kindsNamed(path.Base(name))
	if kinds != 0 || text.AnyAmong(text.LowerWords(name, ""), anyCheck) {
		c.MayCheck = Any
	}
	return kinds
}

// readTasks goes by the names of the tasks that a runner is given.
func (c *Command) readTasks(tasks []string, scripted bool) (kinds Kind) {
	for _, task := range tasks {
		if strings.Contains(task, "/") {
			continue
		}
		kinds |= kindsNamed(task)
		for _, word := range text.LowerWords(task, "") {
			switch {
			case text.Among(word, "fmt format fix"):
				c.Formats = true
				c.MayCheck |= Lint
			case word == "check" && !scripted:
				kinds |= Build // as `cargo check`
			case scripted && text.Among(word, anyCheck+" package install") && !strings.Contains(task, "type"):
				c.MayCheck = Any
			}
		}
	}
	if scripted && kinds == 0 && !c.Formats {
		c.MayCheck = Any
	}
	return kinds
}

// kindsNamed reads a name such as test:unit, run_tests.sh or type-check.
func kindsNamed(name string) (kinds Kind) {
	for _, word := range text.LowerWords(strings.ReplaceAll(name, "type-check", "typecheck"), "") {
		switch {
		case text.Among(word, "test tests spec specs e2e runtest runtests "+testRunners):
			kinds |= Tests
		case text.Among(word, "lint vet clippy "+linters):
			kinds |= Lint
		case text.Among(word, "build compile typecheck "+compilers):
			kinds |= Build
		}
	}
	return kinds
}

// readSelection notes the paths and test names that arguments select.
func (c *Command) readSelection(arguments []string) {
	for _, argument := range arguments {
		option, _, _ := strings.Cut(argument, "=")
		target, _, _ := strings.Cut(argument, "::")
		target = path.Clean(strings.TrimSuffix(target, "..."))
		switch {
		case text.Among(option, "-run -k -t --testNamePattern --test-name-pattern --grep --filter --tests -Dtest"):
			c.Partial = true
		case strings.HasPrefix(argument, "-"), target == ".", strings.ContainsAny(target, "= "):
		case strings.ContainsAny(argument, "/."):
			c.Partial = true
			c.targets = append(c.targets, target)
		}
	}
}

const (
	// anyCheck is the words of a task or a script that may run every kind.
	anyCheck        = "ci all check checks verify validate precommit"
	testRunners     = "pytest py.test unittest jest vitest mocha ava rspec ctest phpunit pest gotestsum bats playwright cypress karma nextest busted prove behave cucumber"
	linters         = "golangci-lint staticcheck revive eslint biome oxlint stylelint ruff flake8 pylint rubocop shellcheck phpcs ktlint swiftlint clang-tidy"
	compilers       = "tsc vue-tsc tsgo mypy pyright basedpyright javac rustc gcc g++ clang clang++ py_compile compileall phpstan"
	toolchains      = "go cargo dotnet swift"
	packageManagers = "npm pnpm yarn bun deno composer"
	taskRunners     = "make just task mise turbo nx rake rails mix mvn mvnw gradle gradlew sbt bazel cmake ninja tox nox hatch flutter dart " +
		"zig xcodebuild fastlane meson ng artisan lein dune cabal stack rebar3 gleam mill bazelisk buck2 pants"
	// Launchers run the program that follows them.
	launchers        = "env time timeout nice command exec sudo xargs npx bunx uvx dotenv cross-env xvfb-run"
	twoWordLaunchers = "uv:run poetry:run pipenv:run pdm:run bundle:exec pnpm:exec pnpm:dlx npm:exec bun:x go:tool mise:exec mise:x annals:run python:-m"
	// fileTools are the everyday programs that check nothing.
	fileTools = "cat ls cd pwd echo printf grep egrep rg find fd head tail wc sort uniq cut tr sed awk jq diff tee true false : [ test sleep date which " +
		"export set rm mv cp mkdir rmdir touch chmod ln tree stat du file basename dirname curl wget kill ps lsof pip pip3 patch perl"
)
