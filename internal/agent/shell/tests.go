package shell

import (
	"path"
	"slices"
	"strings"

	"annals/internal/text"
)

// RunsTests knows a test command by its words, for when its output does not tell.
func RunsTests(line string) bool {
	commands, valid := Commands(line)
	return valid && slices.ContainsFunc(commands, func(c Command) bool { return !c.Substituted && c.RunsTests() })
}

// RunsTests looks past the programs that launch others for a test runner, or a task named for tests.
func (c Command) RunsTests() bool {
	words := []string{c.Name}
	for _, w := range c.args.operands("-C -f -pl --prefix --filter --workspace --with --project") {
		if w.text != "" && !strings.Contains(w.text, "=") {
			words = append(words, w.text)
		}
	}
	if text.Among(c.Name, "node tsx") && c.args.index("--test") >= 0 {
		return true
	}
	for i, w := range words {
		name := strings.TrimSuffix(path.Base(w), path.Ext(w))
		switch {
		case text.Among(name, "pytest jest vitest mocha ava rspec unittest ctest phpunit tox nox nextest gotestsum bats"):
			return true
		case slices.ContainsFunc(strings.Split(name, ":"), func(task string) bool { // as in test:unit and :app:test
			return text.Among(task, "test tests run-tests run_tests runtests")
		}):
			return i > 0 || w != "test" // alone, test is the shell's
		case !text.Among(name, "go cargo npm pnpm yarn bun bunx deno npx run make just mvn mvnw gradle gradlew clean dotnet swift mix bazel "+
			"python python3 manage uv poetry pipenv bundle exec rake rails playwright sh bash"):
			return false
		}
	}
	return false
}
