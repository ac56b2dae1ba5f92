package testrun

import (
	"slices"
	"strings"
	"testing"
)

func TestTheGeneralReaderKeepsWhatIsParticular(t *testing.T) {
	for _, c := range []struct {
		output, class string
		clear         bool // it is a failure whatever the exit code
	}{
		{"fatal: not a git repository (or any parent): .git", "fatal: not a git repository (or any parent): .git", true},
		{"fetching\ncurl: (22) The requested URL returned error: 404\nmake: *** [Makefile:2: get] Error 22", "curl: (22) The requested URL returned error: 404", true},
		{"bash: line 3: deploy: command not found\n##[error]Process completed with exit code 127.", "sh: deploy: command not found", true},
		{"make: *** No rule to make target 'x'.  Stop.", "make: *** No rule to make target 'x'. Stop.", true},
		{"error: no such table: app_users\nerror: migration stopped\nhint: run init", "error: no such table: app_users error: migration stopped", true},
		{"KeyError: 'card'", "KeyError: 'card'", true},
		{"Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED <host>:5432", true},
		{"panic: no config in /home/ann/shop/conf/app.toml", "panic: no config in app.toml", true},
		{"ok  \tshop\t0.1s\nfatal: no upstream branch", "fatal: no upstream branch", true},
		{"error: only a log\nok  \tshop\t0.1s\ncannot upload coverage", "cannot upload coverage", false},
		{"starting\ncp: cannot stat 'a': gone\ncleaning up", "cp: cannot stat 'a': gone", false},
		{"starting\nquota used up\nexit status 1", "quota used up", false},
		{"unknown flag: --stat\nUsage: diff [flags]\n\nFlags:\n  --patch  no colour", "unknown flag: --stat", false},
		{"✗ totals lines\n  expected 1, got 2\n\n3 tests, 1 failure", "totals lines expected 1, got 2", true},
		{"Error: Undefined variable.\n  ╷\n1 │ a{color:$brand}\n  │         ^^^^^^\n  ╵", "Error: Undefined variable. at `$brand`", true},
		{"Error: Undefined variable 'brand'.\n  ╷\n1 │ a{color:$brand}\n  │         ^^^^^^\n  ╵", "Error: Undefined variable 'brand'.", true},
		{"FAIL", NoMessage, false},
	} {
		t.Run(c.output, func(t *testing.T) {
			want := []string{" |  | " + c.class}
			wantTriples(t, Parse(c.output, Options{}, true), want...)
			if !c.clear {
				want = nil
			}
			wantTriples(t, Parse(c.output, Options{}, false), want...)
		})
	}
}

func TestAnErrorIsFoundInTheMiddleOfALongLog(t *testing.T) {
	progress := strings.Repeat("copying another asset\n", 5*maxUnclaimed)
	wantTriples(t, Parse(progress+"error: logo.svg is too wide\n"+progress, Options{}, true), " |  | error: logo.svg is too wide")
}

func TestFindingsCarryTheirRule(t *testing.T) {
	for name, want := range map[string]string{
		"golangci-lint": "errcheck", "clippy": "unused_variables clippy::needless_return", "eslint": "no-unused-vars", "ruff": "F401",
		"biome": "lint/suspicious/noDebugger lint/suspicious/noDoubleEquals", "pyright": "reportReturnType reportUndefinedVariable",
		"mypy": "return-value name-defined", "tsc": "TS2322", "cargo-build": "E0425", "dotnet-build": "CS0029",
	} {
		var rules []string
		for _, f := range fixtures(t, name+"/red")[0].parse().Failures {
			rules = append(rules, f.Rule)
		}
		if got := strings.Join(rules, " "); !strings.Contains(got, want) || slices.Contains(rules, "") {
			t.Errorf("%s: got %q, want %q", name, rules, want)
		}
	}
}

func TestCauses(t *testing.T) {
	for line, want := range map[string]string{
		"sh: 1: ./bin/protoc: not found":                                    "the command protoc is not found",
		"Error: spawn ffmpeg ENOENT":                                        "the command ffmpeg is not found",
		"LoadError: cannot load such file -- money":                         "the Ruby module money is not found",
		"error: Environment variable not found: PORT.":                      "the variable PORT is not set",
		"Set the `MAIL_KEY` environment variable":                           "the variable MAIL_KEY is not set",
		"unexpected error: dial tcp [::1]:5433: connection refused":         "postgres cannot be reached",
		"connect ECONNREFUSED 127.0.0.1:8080":                               "port 8080 cannot be reached",
		"connect ECONNREFUSED 127.0.0.1:49152":                              "a service cannot be reached",
		"dial tcp db.example.com:5432: connection refused":                  "postgres at db.example.com cannot be reached",
		"AssertionError: API_URL is not set":                                "the variable API_URL is not set",
		"Cannot find module './cart'":                                       "",
		"ReferenceError: MAX_ITEMS is not defined":                          "",
		"KeyError: 'card'":                                                  "",
		"open cart.yml: no such file or directory":                          "",
		`expected "bash: jq: command not found" to equal "jq is not there"`: "",
	} {
		if got := CauseOn(line).String(); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestTalkOfErrorsIsNotAFailure(t *testing.T) {
	for _, output := range []string{
		"The parser returns an error: callers must check it.\nErrors are values.",
		"func f() error {\n\treturn errors.New(\"error: bad input\")\n\tpanic(\"fatal: no\")\n}",
		"try:\n    raise ValueError(\"bad\")\nexcept ValueError: pass",
		"error: null\nerror: { code: 1 },\nonError: retry later",
		"cart.go:12:\treturn fmt.Errorf(\"error: %w\", err)",
		"a.c:1:2: warning: unused variable\nwarning: 2 errors were fixed",
		"--- a/cart.go\n+++ b/cart.go\n-error: old text\n+error: new text",
		"  ● a bullet\n____ a title ____\nsome text\nE   is a letter",
		"annals: error: seen before",
	} {
		wantTriples(t, Parse(output, Options{}, false))
	}
}

func TestBlankOutputHasNoFailure(t *testing.T) {
	wantTriples(t, Parse("\n \r\n\x1b[0m", Options{}, true))
}
