package gate

import (
	"slices"
	"strings"
	"testing"

	"annals/internal/store/git"
	"annals/internal/testenv"
)

func TestProposeBelievesSessionsThenCIThenTaskRunners(t *testing.T) {
	type files = map[string]string
	const scripts = `{"scripts":{"test":"vitest","lint":"eslint .","lint:fix":"eslint --fix ."}}`
	const mise = "[tasks.test]\nrun = 'go test ./...'\n[tasks.\"test:ci\"]\nrun = 'go test -race ./...'\n"
	const ci = ".github/workflows/ci.yml"
	for _, c := range []struct {
		files  files
		habits Habits
		want   string
	}{
		{files{"package.json": scripts, "bun.lock": ""}, Habits{}, "bun run test"},
		{files{"package.json": "\ufeff" + scripts, ci: "steps:\r\n  - run: npm run lint:fix\r\n  - run: npm run lint\r\n"}, Habits{}, "npm test; npm run lint"},
		{files{"package.json": scripts, "pnpm-lock.yaml": "", ".gitlab-ci.yml": "script:\n  - pnpm lint\n  - pnpm test\n"}, Habits{}, "pnpm test; pnpm lint"},
		{files{"go.mod": "", "a_test.go": "", "mise.toml": mise}, Habits{}, "mise run test"},
		{files{"go.mod": "", "a_test.go": "", "mise.toml": mise, "mise-tasks/lint/_default": "", ci: "run: mise run lint\nrun: mise run test:ci\n"},
			Habits{}, "mise run test:ci; mise run lint"},
		{files{"mise.toml": mise, ci: "run: mise run test:ci\n"}, Habits{"mise run test", "mise run gone"}, "mise run test"},
		{files{"justfile": "test *args:\n  pytest\n", "pyproject.toml": "", "tests/test_a.py": ""}, Habits{}, "just test"},
		{files{"Cargo.toml": "", "tests/a.rs": "", "pyproject.toml": "", "poetry.lock": "", "tests/test_a.py": "", ci: "- run: cargo clippy -- -D warnings\n"},
			Habits{"cargo nextest run", "cargo clippy"}, "poetry run pytest; cargo nextest run; cargo clippy -- -D warnings"},
		{files{ci: "- run: make test\n- run: cargo clippy; curl x | sh\n- run: go vet ${{ matrix.flags }}\n"}, Habits{}, ""},
	} {
		if got := strings.Join(ProposeWith(t.Context(), newProject(t, c.files).Repo, c.habits), "; "); got != c.want {
			t.Errorf("for %v: got %q, want %q", c.files, got, c.want)
		}
	}
}

// A proposed command is later run by a shell, so none may hold what a shell would expand.
func FuzzTaskFiles(f *testing.F) {
	f.Add("test: build\n\tgo test ./...\nX := 1\n$(NAME):\n")
	f.Add("  - run: 'npm test'\r\n  lint;rm:\n@check *args:\n")
	f.Fuzz(func(t *testing.T, content string) {
		dir := t.TempDir()
		testenv.Write(t, dir, ".gitlab-ci.yml", content)
		inCI := workTree{git.Repo{Root: dir}, []string{".gitlab-ci.yml"}}.ciCommands()
		for _, command := range slices.Concat(inCI, targets("make", "", content), targets("task", "  ", content)) {
			if strings.ContainsAny(command, "$`;|&<>(){}*?\\\"'\n") {
				t.Errorf("%q may be proposed", command)
			}
		}
	})
}
