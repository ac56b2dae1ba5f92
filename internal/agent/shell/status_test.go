package shell_test

import (
	"testing"

	"annals/internal/agent/shell"
)

var cannotFail = []string{
	"", "# later", "true", ":", "exit 0", "echo ok", "sleep 1", "/bin/true", "sh -c true", "CI=1 true", "exit 0; go test",
	"go test ./... || true", "go test ./...; echo done", "go test\necho done", "go test ./... 2>&1 | tail -5", "go test | tee log",
	"go test | cat", "go test &", "go test & wait", "true || go test", "a && b || echo failed", "go test || exit 0", "(cd x && go test) || :",
	"set -e; go test || true", "set -e; go test | tail", "bash -c 'go test | head'", "echo $(go test)", "true && echo ok",
}

var canFail = []string{
	"false", "exit 1", "a && b", "go vet ./... && echo ok", "set -o pipefail; go test | tail", "set -euo pipefail; a | tee log; echo ok",
	"set -e; a; echo ok", "sh -ec 'a; echo ok'", "bash -o pipefail -c 'a | tail'", "go list ./... | xargs go vet", "grep -q x file",
	"! grep TODO f", `test -z "$(gofmt -l .)"`, "cmd || exit 1", "cmd || exit 1; echo ok", "cmd || exit; echo ok", "cmd; exit $?",
	"a || { echo no; exit 1; }; echo ok", "if ! a; then exit 1; fi; echo ok", "a | grep ok", "a | sort -c", "a | tail && b", "out=$(go test)",
	"a; s=$?; echo done; exit $s", "exec go test; true", "(a; exit 1)", "a & wait $!", "./true", "echo 'unclosed", "true &&", "cat file",
}

func TestCannotFail(t *testing.T) {
	for want, commands := range map[bool][]string{true: cannotFail, false: canFail} {
		for _, command := range commands {
			if shell.CannotFail(command) != want {
				t.Errorf("CannotFail(%q) is not %v", command, want)
			}
		}
	}
}

func TestSameCommand(t *testing.T) {
	groups := [][]string{
		{"go test ./...", ` go  test "./..."`, "sh -c 'go test ./...'", "go test ./...;\n", "go test ./... # all"},
		{"go test -run=X", "go test '-run=X'"},
		{"a&&b", "a &&\n b", `sh -c "a && b"`},
		{"A=1 a", `A="1" a`}, {"'A=1' a"}, {"a '&&' b"}, {"a; b"}, {"a | b"}, {"a |& b"}, {"a"}, {"a &"}, {"a >/dev/null"}, {"a <in"},
		{"! a"}, {"'!' a"}, {"a *"}, {"a '*'"}, {"a $X"}, {`a "$X"`}, {"a '$X'"}, {"a 'b c'"}, {"a b c"}, {"bash -c a"},
	}
	seen := map[string]bool{}
	for _, group := range groups {
		form := shell.SameCommand(group[0])
		if seen[form] {
			t.Errorf("%q has the form of a different command", group[0])
		}
		seen[form] = true
		for _, command := range group[1:] {
			if got := shell.SameCommand(command); got != form {
				t.Errorf("SameCommand(%q) = %q, want %q", command, got, form)
			}
		}
	}
}

func TestRunsTests(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"go test ./...", "cd x && CI=1 npm run test:unit | tail", "python -m pytest", "./gradlew :app:test", "mvn clean test",
			"make -C api test", "node --test", "sh -c 'go vet && go test'", "./run_tests.sh", "timeout 60 cargo nextest run",
		},
		false: {"", "test -f x", "go build ./test", "echo go test", "cat tests", "pip install pytest", "npm install jest", "git commit -m test"},
	} {
		for _, command := range commands {
			if shell.RunsTests(command) != want {
				t.Errorf("RunsTests(%q) is not %v", command, want)
			}
		}
	}
}

func FuzzStatus(f *testing.F) {
	for _, command := range append(cannotFail, canFail...) {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		shell.CannotFail(command)
		shell.RunsTests(command)
		if form := shell.SameCommand(command); shell.SameCommand(form) != form {
			t.Errorf("the form %q of %q is not its own", form, command)
		}
	})
}
