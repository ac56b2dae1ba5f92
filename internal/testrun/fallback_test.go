package testrun

import (
	"strings"
	"testing"
)

func TestFallbackPicksTheMostTellingLine(t *testing.T) {
	for _, c := range []struct {
		output  string
		telling int  // the line's index
		clear   bool // it is a failure whatever the exit code
	}{
		{"fatal: not a git repository (or any parent): .git", 0, true},
		{"fetching\ncurl: (22) The requested URL returned error: 404\nmake: *** [Makefile:2: get] Error 22", 1, true},
		{"bash: line 3: deploy: command not found\n##[error]Process completed with exit code 127.", 0, true},
		{"make: *** No rule to make target 'x'.  Stop.", 0, true},
		{"error: no such table: users\nerror: migration stopped\nhint: run init", 0, true},
		{"KeyError: 'card'", 0, true},
		{"Error: connect ECONNREFUSED 127.0.0.1:5432", 0, true},
		{"panic: no config in /home/ann/shop/conf/app.toml", 0, true},
		{"ok  \tshop\t0.1s\nfatal: no upstream branch", 1, true},
		{"error: only a log\nok  \tshop\t0.1s\ncannot upload coverage", 2, false},
		{"npm error Missing script: \"x\"\nnpm error\nnpm error A complete log of this run can be found in: /tmp/a.log", 0, false},
		{"starting\ncp: cannot stat 'a': gone\ncleaning up", 1, false},
		{"starting\nquota used up\nexit status 1", 1, false},
		{"FAIL", 0, false},
		{"1) first (a)\nsecond", 1, false},
	} {
		t.Run(c.output, func(t *testing.T) {
			want := []string{" |  | " + Normalize(strings.Split(c.output, "\n")[c.telling])}
			wantTriples(t, Parse(c.output, Options{}, true), want...)
			if !c.clear {
				want = nil
			}
			wantTriples(t, Parse(c.output, Options{}, false), want...)
		})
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
