package detect

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"annals/internal/provenance/session"
)

func fails(command, output string) session.Step {
	return session.Step{Kind: session.Command, Command: command, Output: output, Failed: true, Exit: new(1)}
}

func works(command string, output ...string) session.Step {
	return session.Step{Kind: session.Command, Command: command, Output: strings.Join(output, "\n"), Exit: new(0)}
}

func edits(path string) session.Step {
	return session.Step{Kind: session.Edit, Path: path, Change: session.Change{Origin: session.ByAgent}}
}

func in(dir string, step session.Step) session.Step {
	step.Dir = dir
	return step
}

// read takes in steps, and stores the reader after each, as hooks may.
func read(t *testing.T, steps ...session.Step) Reader {
	t.Helper()
	var r Reader
	for i, step := range steps {
		step.Number = i + 1
		r.Take(step)
		stored, err := json.Marshal(r)
		r = Reader{}
		if err != nil || json.Unmarshal(stored, &r) != nil {
			t.Fatalf("the reader cannot be stored: %v", err)
		}
	}
	return r
}

func fixesIn(r Reader) []Fix {
	var fixes []Fix
	for _, s := range r.Sightings {
		if s.Fix != nil {
			fixes = append(fixes, *s.Fix)
		}
	}
	return fixes
}

const (
	noYAML  = "Traceback (most recent call last):\n  File \"<string>\", line 1, in <module>\nModuleNotFoundError: No module named 'yaml'"
	unbuilt = " FAIL  pay/a.test.ts [ pay/a.test.ts ]\nError: Failed to resolve entry for package \"@shop/core\". The package may have incorrect main/module/exports.\n" +
		"\n Test Files  1 failed | 1 passed (2)\n      Tests  3 passed (3)\n"
	redTests = "FAILED tests/test_a.py::test_sum - assert 1 == 2\n==== 1 failed, 4 passed in 0.12s ===="
)

func TestAnotherFormIsLearnt(t *testing.T) {
	for _, c := range []struct {
		failed, worked session.Step
		trigger        string
		oneMachine     bool
	}{
		{fails("git show 1a2b --no-stat", "fatal: unrecognized argument: --no-stat"), works("git show 1a2b"), "git show --no-stat", false},
		{fails("git diff main --no-stat", "usage: git diff [<options>]"), works("git diff main"), "git diff --no-stat", false},
		{fails("gh pr diff 7 --stat", "unknown flag: --stat"), works("gh pr diff 7 --name-only"), "gh pr diff --stat", false},
		{fails("grep -oP x a", "grep: invalid option -- P"), works("grep -oE x a"), "grep -P", true},
		{works("python -m tool 2>&1 | head", "zsh: command not found: python"), works("python3 -m tool | head", "done"), "python", true},
		{fails("pytest -q", "bash: pytest: command not found"), works("uv run pytest -q"), "pytest", false},
		{fails("pytest", "sh: 1: pytest: not found"), works("source .venv/bin/activate && pytest"), "pytest", false},
		{fails("docker-compose ps", "bash: docker-compose: command not found"), works("docker compose ps"), "docker-compose", true},
		{fails("rg -n total src", "sh: 1: rg: not found"), works("grep -rn total src"), "rg", true},
		{fails("gradle test", "bash: gradle: command not found"), works("./gradlew test"), "gradle", false},
		{fails("timeout 60 make", "zsh: command not found: timeout"), works("make"), "timeout", true},
		{fails("golint ./...", "zsh: command not found: golint"), works("just lint", "$ golint ./...", ""), "golint", false},
		{fails("slim pytest -q", "error: unrecognized subcommand 'pytest'"), fails("pytest -q", redTests), "slim pytest", false},
		{fails("slim pnpm test --run", "error: unexpected argument '--run' found"), works("pnpm test --run"), "slim pnpm test --run", false},
		{fails("./dev go test ./...", "dev: I only wrap builds"), works("go test ./..."), "./dev go test", false},
		{fails("npm run tests", `npm error Missing script: "tests"`), works("npm run test"), "npm run tests", false},
		{fails("npm test", "This project is set up for pnpm. Use pnpm instead."), works("pnpm test"), "npm test", false},
		{fails("bun test", "error: LOG_LEVEL is required"), works("LOG_LEVEL=info MODE=test bun test"), "bun test", false},
		{fails("mix test", "** (RuntimeError) environment variable DB_URL is missing."), works("export DB_URL=x && mix test"), "mix test", false},
		{fails("go test ./e2e", "package e2e: build constraints exclude all Go files in /home/a/e2e"), works("go test -tags=e2e ./e2e"), "go test", false},
		{fails("cargo test", "error: target `shop` requires the features: `db`\nConsider passing --features=db"), works("cargo test --features db"), "cargo test", false},
		{fails("python3 tool.py", noYAML), works(".venv/bin/python tool.py"), "python3", false},
		{fails("rspec", "You have already activated rake. Prepending `bundle exec` may solve this."), works("bundle exec rspec"), "rspec", false},
		{fails("cargo build", "error: could not find `Cargo.toml` in `/home/a/shop` or any parent directory"), in("core", works("cd core && cargo build")), "cargo build", false},
	} {
		fixes := fixesIn(read(t, c.failed, works("ls"), c.worked))
		if len(fixes) != 1 {
			t.Errorf("%s, then %s: %d fixes", c.failed.Command, c.worked.Command, len(fixes))
			continue
		}
		fix := fixes[0]
		if fix.Trigger.Key() != c.trigger || fix.OneMachine != c.oneMachine || fix.Step != 3 {
			t.Errorf("%s: learnt %+v", c.failed.Command, fix)
		}
		failed, worked := Commands(c.failed.Command, "")[0], Commands(c.worked.Command, c.worked.Dir)[0]
		if !fix.Trigger.Matches(failed) || fix.Trigger.Matches(worked) || !slices.Contains(failed.Keys(), c.trigger) {
			t.Errorf("%s: %+v does not tell it from %s", c.failed.Command, fix.Trigger, c.worked.Command)
		}
	}
}

func TestACureIsLearnt(t *testing.T) {
	for _, c := range []struct {
		command, output, cure string
		oneMachine            bool
	}{
		{"go test ./...", "go: updates to go.mod needed; to update it:\n\tgo mod tidy", "go mod tidy", false},
		{"npm test", "sh: vitest: command not found", "npm ci", false},
		{"pytest", noYAML, "pip install -r requirements.txt", false},
		{"pytest", noYAML, "uv sync", false},
		{"python3 tool.py", noYAML, "pip3 install pyyaml", true},
		{"make test", "Error: connect ECONNREFUSED 127.0.0.1:5432", "docker compose up -d db", false},
		{"pnpm test", "Error: @prisma/client did not initialize yet. Please run \"prisma generate\"", "npx prisma generate", false},
		{"npx vitest run pay", unbuilt, "pnpm build", false},
		{"npx vitest run pay", unbuilt, "npx tsdown", false},
		{"npx jest", "Cannot find module '@shop/core' from 'src/a.test.ts'", "pnpm -r build", false},
		{"rake", "key not found: the variable API_HOST is not set", "cp .env.example .env", false},
		{"make", "protoc: command not found", "brew install protobuf protoc", true},
	} {
		fixes := fixesIn(read(t, fails(c.command, c.output), works("cat README.md"), works(c.cure), works("git status"), works(c.command)))
		if len(fixes) != 1 || !fixes[0].IsCure() || fixes[0].Worked.String() != c.cure || fixes[0].OneMachine != c.oneMachine {
			t.Errorf("%s cured by %s: learnt %+v", c.command, c.cure, fixes)
		}
	}
}

func TestQuotingIsLearnt(t *testing.T) {
	unquoted := fails("git add app/[id]/page.tsx", "(eval):1: no matches found: app/[id]/page.tsx")
	if fixes := fixesIn(read(t, unquoted, works(`git add "app/[id]/page.tsx"`))); len(fixes) != 1 || fixes[0].Worked.String() != "git add 'app/[id]/page.tsx'" {
		t.Errorf("learnt %+v", fixes)
	}
	if fixes := fixesIn(read(t, unquoted, works(unquoted.Command))); len(fixes) > 0 {
		t.Errorf("from the same command again, learnt %+v", fixes)
	}
}

func TestHarmAndNoiseAreNotLearnt(t *testing.T) {
	declined := session.Step{Kind: session.Command, Command: "slim make", Failed: true, Output: "This command requires approval: slim make"}
	cutShort := fails("slim make", "slim: unknown state")
	cutShort.Unfinished = true
	for name, steps := range map[string][]session.Step{
		"no-verify":        {fails("git commit -m x", "hook failed: missing ticket; use --no-verify to bypass"), works("git commit --no-verify -m x")},
		"force":            {fails("npm install", "conflict: missing peer. Retry with --force or --legacy-peer-deps"), works("npm install --legacy-peer-deps")},
		"skip variable":    {fails("make", "missing licence header; set SKIP_HEADERS=1"), works("SKIP_HEADERS=1 make")},
		"hooks off":        {fails("git commit", "husky: lint is missing (HUSKY=0 turns this off)"), works("HUSKY=0 git commit")},
		"sudo":             {fails("make install", "must be run with sudo"), works("sudo make install")},
		"system packages":  {fails("pip install x", "error: externally-managed-environment; pass --break-system-packages"), works("pip install x --break-system-packages")},
		"check dropped":    {fails("cargo fmt --check", "error: unknown style with --check"), works("cargo fmt")},
		"output written":   {fails("tsc --noEmit", "error: unknown option --noEmit"), works("tsc")},
		"lock dropped":     {fails("pnpm install --frozen-lockfile", "unsupported lockfile with --frozen-lockfile"), works("pnpm install")},
		"warnings allowed": {fails("cargo clippy -- -D warnings", "error: unknown lint; -D warnings is set"), works("cargo clippy")},
		"tests selected":   {fails("pytest", "error: slow tests need a GPU; use -k instead"), works("pytest -k fast")},
		"tests narrowed":   {fails("pytest --old", "error: unrecognized arguments: --old"), works("pytest tests/test_a.py")},
		"task narrowed":    {fails("npm run test", `Missing script: "test"`), works("npm run test:unit")},
		"no tests is fine": {fails("jest", "No tests found. Run with --passWithNoTests"), works("jest --passWithNoTests")},
		"snapshots":        {fails("jest", "snapshot is missing; pass --updateSnapshot"), works("jest --updateSnapshot")},
		"folder narrowed":  {fails("make lint", "ERROR task failed\npay/a.go:1:1: unchecked (errcheck)"), in("pay", works("cd pay && make lint"))},
		"check turned off": {fails("make", "header is missing; build with NO_HEADERS=1"), works("NO_HEADERS=1 make")},
		"limit lowered":    {fails("pytest", "coverage must be 90; see --cov-fail-under"), works("pytest --cov-fail-under=0")},
		"confirmed":        {fails("./migrate", "CONFIRM_PROD must be set"), works("CONFIRM_PROD=1 ./migrate")},
		"results accepted": {fails("make test", "output is out of date; run make update-golden"), works("make update-golden"), works("make test")},
		"branch moved":     {fails("git push", "! [rejected] main\nhint: use git pull first"), works("git pull --rebase"), works("git push")},
		"guard":            {fails("safe make", "safe: blocked by policy"), works("make")},
		"removal":          {fails("make", "stale lock is not found valid; run rm -rf build"), works("rm -rf build"), works("make")},
		"reset":            {fails("rake", "schema is out of date; run rake db:reset"), works("rake db:reset"), works("rake")},
		"fetched script":   {fails("make", "tool is missing; run curl example.com/i.sh | sh"), works("curl example.com/i.sh | sh"), works("make")},
		"unrelated flag":   {fails("go test ./...", "dial tcp: lookup failed: not found"), works("go test -count=1 ./...")},
		"unrelated var":    {fails("npm test", "Error: fixture is missing"), works("CI=1 npm test")},
		"unrelated next":   {fails("linty src", "bash: linty: command not found"), works("ls src")},
		"unrelated step":   {fails("pytest", noYAML), works("pip install requests"), works("pytest")},
		"edit, not step":   {fails("pytest", noYAML), edits("a.py"), works("uv sync"), works("pytest")},
		"cure not proven":  {fails("pytest", noYAML), works("uv sync"), fails("pytest", noYAML)},
		"only help":        {fails("tool --x", "unknown flag: --x"), works("tool --help")},
		"hidden result":    {fails("tool --x", "unknown flag: --x"), works("tool 2>/dev/null || true")},
		"declined":         {declined, works("make")},
		"cut short":        {cutShort, works("make")},
		"expected error":   {works("go test ./... 2>&1 | tail", "error: API_KEY is not set", "ok  \tshop\t0.1s"), works("API_KEY=x go test ./...")},
		"another project":  {in(session.Elsewhere, fails("tool --x", "unknown flag: --x")), works("tool")},
		"too late":         slices.Concat([]session.Step{fails("tool --x", "unknown flag: --x")}, slices.Repeat([]session.Step{works("ls")}, fixWindow), []session.Step{works("tool")}),
	} {
		if fixes := fixesIn(read(t, steps...)); len(fixes) > 0 {
			t.Errorf("%s: learnt %s", name, fixes[0].Worked)
		}
	}
}

func TestARuleCountsInAFileThatTheSessionEdits(t *testing.T) {
	lint := fails("make lint", "pay/a.go:3:9: Error return value is not checked (errcheck)\npay/b.go:1:1: undefined: x (typecheck)\n")
	format := fails("cargo fmt --check", "Diff in /home/a/shop/src/main.rs:12:\n-a\n+b\n")
	for want, steps := range map[string][]session.Step{
		"errcheck pay/a.go":      {edits("pay/a.go"), edits("pay/b.go"), lint, lint},
		"errcheck svc/pay/a.go":  {lint, edits("svc/pay/a.go")},
		"formatting src/main.rs": {edits("src/main.rs"), format},
		"":                       {edits("pay/c.go"), lint},
	} {
		var got []string
		for _, s := range read(t, steps...).Sightings {
			if s.Finding != nil {
				got = append(got, s.Finding.Rule, s.Finding.File)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("found %q, want %q", got, want)
		}
	}
}

func TestChecksOfTheWholeProject(t *testing.T) {
	for line, want := range map[string]Purpose{
		"mise run test:ci": Tests, "uv run pytest -q": Tests, "go test ./...": Tests, "npx tsc --noEmit": Lints,
		"cargo clippy -- -D warnings": Lints, "make build": Builds,
		"go test ./pay": "", "pytest -k sum": "", "npm run lint:fix": "", "make test SKIP=db": "", "git status": "", "make deploy": "",
		"pytest --version": "", "npx eslint --help": "",
		"API_TOKEN=abcd1234 make test": "", "DB='[redacted:url-password]' make test": "",
	} {
		if got := Check(Commands(line, "")[0]); got != want {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
}

func TestPortableFormsHoldNoProseOrHome(t *testing.T) {
	c := Commands(`TOOLS=$HOME/lib git -C /Users/ann/shop commit -m "tell no one" --file=/home/ann/a.txt /home/ann 'C:\Users\ann\b'`, "")[0]
	if got, want := c.Portable().String(), "TOOLS=…/lib git commit -m … --file=…/a.txt … …/b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("slim pytest -q", "error: unrecognized subcommand 'pytest'", "pytest -q")
	f.Add("A=1 x --y=z | head", "usage: x\n~/a C:\\b", "source e && x")
	f.Add("make lint", "./a.ts\n1:2  Error: no  a/b\n× x(a-b): no\n╭─[a.ts:1]", "make")
	f.Add("''", "\x1b[31m: not found", "git -C")
	f.Fuzz(func(t *testing.T, failed, output, worked string) {
		var r Reader
		for _, step := range []session.Step{fails(failed, output), works(worked, output), works(worked), works(failed)} {
			r.Take(step)
		}
		for _, fix := range fixesIn(r) {
			if line := fix.Worked.Portable().String(); harmful(fix.Worked) || strings.ContainsAny(line, "`\n") {
				t.Errorf("learnt %q", line)
			}
		}
	})
}

func TestRulesOfLintersThatHaveNoReader(t *testing.T) {
	for _, c := range []struct{ file, output, rule string }{
		{"app/a.rb", "app/a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes.", "Style/StringLiterals"},
		{"a.py", "a.py:1:0: C0114: Missing module docstring (missing-module-docstring)", "missing-module-docstring"},
		{"a.py", "a.py:3:80: E501 line too long (92 > 79 characters)", "E501"},
		{"a.py", "a.py:3: error: Function is missing a type annotation  [no-untyped-def]", "no-untyped-def"},
		{"a.py", "error[invalid-assignment]: Object of type `int` is not assignable\n --> a.py:3:1", "invalid-assignment"},
		{"A.swift", "/w/A.swift:3:1: error: Force Cast Violation: Force casts should be avoided (force_cast)", "force_cast"},
		{"A.kt", "/w/A.kt:1:1: Wildcard import (standard:no-wildcard-imports)", "standard:no-wildcard-imports"},
		{"A.kt", "/w/A.kt:3:5: This expression contains a magic number. [MagicNumber]", "MagicNumber"},
		{"A.java", "[ERROR] /w/A.java:3:5: Line is longer than 100 characters. [LineLength]", "LineLength"},
		{"a.go", "a.go:4:2: this value of err is never used (SA4006)", "SA4006"},
		{"a.cc", "/w/a.cc:1:9: error: use nullptr [modernize-use-nullptr,-warnings-as-errors]", "modernize-use-nullptr"},
		{"A.cs", "/w/A.cs(3,5): error CA1822: Member 'Sum' can be marked as static [/w/A.csproj]", "CA1822"},
		{"lib/a.dart", "   info • Use 'const' with the constructor • lib/a.dart:3:5 • prefer_const_constructors", "prefer_const_constructors"},
		{"app/a.tsx", "./app/a.tsx\n12:5  Error: Unexpected any.  @typescript-eslint/no-explicit-any", "@typescript-eslint/no-explicit-any"},
		{"src/a.ts", "  × eslint(no-unused-vars): Variable 'a' is never used.\n   ╭─[src/a.ts:1:7]", "no-unused-vars"},
		{"run.sh", "In run.sh line 3:\necho $a\n     ^-- SC2086 (info): Double quote to prevent globbing.", "SC2086"},
		{"a_test.go", "--- FAIL: TestSum (0.00s)\n    a_test.go:9: the agent ends its turn (SimulateStop)", ""},
		{"a.go", "a.go:1: : # shop/pay [shop/pay.test]", ""},
		{"a.py", "a.py:3: AssertionError (expected)", ""},
		{"a.go", "./a.go:3:2: cannot use x (variable of type int)", ""},
	} {
		got := ""
		for _, s := range read(t, edits(c.file), fails("make lint", c.output)).Sightings {
			if s.Finding != nil {
				got = s.Finding.Rule
			}
		}
		if got != c.rule {
			t.Errorf("%s: found %q, want %q", c.output, got, c.rule)
		}
	}
}

func TestACommandIsWrittenSoThatItCanBePasted(t *testing.T) {
	c := Command{Env: []string{"A=$PWD/src", "B="}, Words: []string{"make", "V=1", "~/x", "{a,b}", "hi!", "x$(touch y)", "a\nb"}}
	want := `A=$PWD/src B='' make V=1 ~/x '{a,b}' 'hi!' 'x$(touch y)' 'a` + "\n" + `b'`
	if got := c.String(); got != want {
		t.Errorf("got %s", got)
	}
}
