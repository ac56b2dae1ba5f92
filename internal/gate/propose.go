package gate

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// Propose returns the commands that would run a repository's tests, going by
// the files at its root. It proposes none where there is no test to run.
func Propose(ctx context.Context, repo git.Repo) []string {
	files, _ := repo.Fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard") // without them, nothing is proposed
	read := func(name string) string {
		content, _ := project.ReadFile(filepath.Join(repo.Root, name), project.MaxSettingsBytes)
		return string(content)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(files, name) })
	}
	tested := func(extensions ...string) bool {
		return slices.ContainsFunc(files, func(f string) bool { return slices.Contains(extensions, path.Ext(f)) && code.IsTest(f) })
	}
	var commands []string
	add := func(when bool, command string) {
		if when {
			commands = append(commands, command)
		}
	}
	prefer := func(file, then, otherwise string) string {
		if has(file) {
			return then
		}
		return otherwise
	}

	var manifest struct{ Scripts struct{ Test string } }
	_ = json.Unmarshal([]byte(read("package.json")), &manifest) // one that cannot be read has no script
	add(has("go.mod") && tested(".go"), "go test ./...")
	add(has("Cargo.toml") && (tested(".rs") || repo.Value(ctx, "grep", "--untracked", "-lF", "#[test]", "--", "*.rs") != ""), "cargo test")
	add(manifest.Scripts.Test != "" && !strings.Contains(manifest.Scripts.Test, "no test specified"),
		prefer("pnpm-lock.yaml", "pnpm", prefer("yarn.lock", "yarn", "npm"))+" test")
	python := has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py", "tests/conftest.py") ||
		strings.Contains(read("requirements.txt")+read("requirements-dev.txt"), "pytest")
	add(python && tested(".py"), prefer("uv.lock", "uv run pytest", "pytest"))
	add(has("pom.xml") && tested(".java", ".kt"), prefer("mvnw", "./mvnw", "mvn")+" test")
	add(has("build.gradle", "build.gradle.kts") && tested(".java", ".kt"), prefer("gradlew", "./gradlew", "gradle")+" test")
	add(len(commands) == 0 && strings.Contains("\n"+read("Makefile"), "\ntest:"), "make test")
	return commands
}
