package check

import (
	"testing"

	"annals/internal/testrun"
)

func TestReadTellsWhatACommandChecks(t *testing.T) {
	type kinds struct{ known, may Kind }
	for line, want := range map[string]kinds{
		"go test ./... 2>&1 | tail -20":        {known: Tests},
		"cd web && timeout 60 npx vitest run":  {known: Tests},
		"uv run python -m pytest -q":           {known: Tests},
		"bun --env-file=.env test tests/smoke": {known: Tests},
		"mise run lint && mise run test:ci":    {Lint | Tests, Any},
		"cargo clippy -- -D warnings":          {known: Lint},
		"cargo check":                          {known: Build},
		"pnpm run type-check":                  {known: Build},
		"sh scripts/run_tests.sh":              {Tests, Any},
		"make check":                           {may: Any},
		"./ci/all":                             {may: Any},
		"gh pr checks 12":                      {may: Any},
		"gofmt -l .":                           {may: Lint},
		"python3 -c 'print(1)'":                {},
		"npm install":                          {},
		"go mod tidy":                          {},
		"pytest --version":                     {},
		"grep -rn pytest . && rm -r test":      {},
		"git commit -m 'go test passes'":       {},
	} {
		if c := Read(line); (kinds{c.Kinds, c.MayCheck}) != want {
			t.Errorf("%s: checks %03b and may check %03b, want %03b", line, c.Kinds, c.MayCheck, want)
		}
	}
	for line, want := range map[string]bool{
		"git stash && go test ./...; git stash pop": true, "git checkout main && make test && git checkout -": true,
		"git stash pop && go test ./...": false, "git checkout -b fix && make test": false, "go test ./... && git stash": false,
	} {
		if got := Read(line).OtherCode; got != want {
			t.Errorf("%s: on other code is %v", line, got)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		line, file string
		want       bool
	}{
		{"go test ./...", "billing/sum.go", true},
		{"go test ./billing/...", "billing/tax/rate.go", true},
		{"go test ./billing", "mail/send.go", false},
		{"go test ./...", "web/app.ts", false},
		{"make test", "web/app.ts", true},
		{"make test", "README.md", false},
		{"make test", "ci.yaml", false},
		{"pytest tests/test_sum.py", "billing/sum.py", true},
		{"pytest tests/test_sum.py", "tests/test_mail.py", false},
		{"pytest tests", "billing/sum.py", true},
		{"cd web && npm test", "web/app.ts", true},
		{"cd web && npm test", "server/app.ts", false},
	} {
		if got := Read(c.line).Covers(c.file); got != c.want {
			t.Errorf("%s covers %s: %v", c.line, c.file, got)
		}
	}
}

func TestFailingSummary(t *testing.T) {
	for output, failing := range map[string]bool{
		"FAILED (failures=1)": true, "1 failed, 2 passed in 0.1s": true, " 9 pass\n 3 fail\nRan 12 tests": true,
		"Found 2 errors.": true, "exit status 1": true, "make: *** [test] Error 1": true,
		"OK": false, " 9 pass\n 0 fail": false, "0 issues.": false, "Tests run: 3, Failures: 0": false, "3 passed, 1 xfailed": false, "": false,
	} {
		if got := FailingSummary(output); (got != "") != failing {
			t.Errorf("%q: %q", output, got)
		}
	}
}

func TestAFailureThatPassedOnARetryDoesNotCount(t *testing.T) {
	failure := []testrun.Failure{{Kind: testrun.KindTest, Module: "shop", Operation: "totals"}}
	for name, c := range map[string]struct {
		report     testrun.Report
		exitFailed bool
		want       int
	}{
		"the runner counts none":   {testrun.Report{Failures: failure, Passed: 2}, false, 0},
		"it exits with an error":   {testrun.Report{Failures: failure, Passed: 2}, true, 1},
		"a wrapper hides the exit": {testrun.Report{Failures: failure, Passed: 2, Failed: 1}, false, 1},
	} {
		if got := Failures(c.report, c.exitFailed); len(got) != c.want {
			t.Errorf("%s: %d failures", name, len(got))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, line := range []string{"go test ./... | tail", "uv run", "python -m", "sh", "npm run 'a", "git stash && make", "env -i"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if c := Read(line); c.Kinds > Any || c.Covers("README.md") {
			t.Errorf("%q: %+v", line, c)
		}
		FailingSummary(line)
	})
}
