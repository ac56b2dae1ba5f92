package detect

import (
	"testing"

	"annals/internal/provenance/session"
)

func TestEverydayMistakesAreLearnt(t *testing.T) {
	for _, steps := range [][]session.Step{
		{works("npx vitest run pay 2>&1 | tail -30", unbuilt), works("pnpm build 2>&1 | tail"), works("npx vitest run pay 2>&1 | tail -30", "      Tests  5 passed (5)")},
		{works("slim uv run pytest tests/ -q 2>&1 | tail -20", "error: unrecognized subcommand 'uv'"), works("uv run pytest tests/ -q 2>&1 | tail -20", redTests)},
		{fails("slim uv run pytest tests/", "error: unrecognized subcommand 'uv'"), works("uv run pytest tests/ -v", "5 passed in 0.1s")},
		{fails("slim grep -rn foo src", "error: unexpected argument '-r' found"), works("grep -rn foo src", "a:1:foo")},
		{fails("slim find . -name '*.go'", "error: unexpected argument '-n' found"), works("find . -name '*.go'", "a.go")},
		{fails("slim make lint", "error: unrecognized subcommand 'make'"), works("slim proxy make lint")},
		{fails("slim vitest run", "sh: vitest: command not found"), works("npx vitest run")},
		{fails("python -m pytest tests/a.py", "/usr/bin/python: No module named pytest"), works("uv run pytest tests/a.py -v", "1 passed in 0.1s")},
		{fails("pytest tests/a.py", "zsh: command not found: pytest"), works("python3 -m pytest tests/a.py -x -q", "1 passed in 0.1s")},
		{fails("uv run pytest", "error: Failed to spawn: `pytest`\n  Caused by: No such file or directory (os error 2)"), works("uv run --extra dev pytest", "1 passed in 0.1s")},
		{fails("uv run pytest", "error: Failed to spawn: `pytest`\n  Caused by: No such file or directory (os error 2)"), works("uv sync --extra dev"), works("uv run pytest", "1 passed in 0.1s")},
		{fails("npm run typecheck", "npm error Missing script: \"typecheck\"\nnpm error\nnpm error To see a list of scripts, run:\nnpm error   npm run"), works("npx tsc --noEmit")},
		{fails("pnpm typecheck", " ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command \"typecheck\" not found\n\nDid you mean \"pnpm check-types\"?"), works("pnpm check-types")},
		{fails("npm install", "npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type \"workspace:\": workspace:*"), works("pnpm install")},
		{fails("npx jest --testPathPattern foo", "Option \"testPathPattern\" was replaced by \"--testPathPatterns\". \"--testPathPatterns\" is only available as a command-line option."), works("npx jest --testPathPatterns foo")},
		{fails("pytest --timeout=30 tests", "ERROR: usage: pytest [options] [file_or_dir] [file_or_dir] [...]\npytest: error: unrecognized arguments: --timeout=30\n  inifile: /x/pyproject.toml"), works("pytest tests 2>&1 | tail -20", redTests)},
		{fails("cargo test --lib", "error: no library targets found in package `shop`"), works("cargo test")},
		{fails("cargo build", "zsh: command not found: cargo"), works("export PATH=\"$HOME/.cargo/bin:$PATH\" && cargo build")},
		{fails("./gradlew test", "The operation couldn’t be completed. Unable to locate a Java Runtime.\nPlease visit http://www.java.com for information on installing Java."), works("JAVA_HOME=/opt/jdk ./gradlew test")},
		{fails("mix test", "Unchecked dependencies for environment test:\n* plug (Hex package)\n  the dependency is not available, run \"mix deps.get\"\n** (Mix) Can't continue due to errors on dependencies"), works("mix deps.get"), works("mix test")},
		{fails("flutter test", "Error: No pubspec.yaml file found."), in("app", works("cd app && flutter test"))},
		{fails("go test ./backend/pay", "go: cannot find main module, but found .git/config in /x"), in("backend", works("cd backend && go test ./pay", "ok  \tshop\t0.1s"))},
		{fails("cargo check", "error: could not find `Cargo.toml` in `/home/a/shop` or any parent directory"), works("cargo check --manifest-path src-tauri/Cargo.toml")},
		{fails("python3 -m pytest tests", noYAML), works("source .venv/bin/activate && python -m pytest tests -q")},
		{fails("npx playwright test", "Error: browserType.launch: Executable doesn't exist at /x/chrome\n║ Please run the following command to download new browsers: ║\n║     npx playwright install ║"), works("npx playwright install chromium"), works("npx playwright test")},
		{fails("make test", "make: *** No rule to make target `test'.  Stop."), works("go test ./...")},
	} {
		fixes := fixesIn(read(t, steps...))
		if len(fixes) == 0 {
			t.Errorf("%s: nothing was learnt", steps[0].Command)
			continue
		}
		if fix := fixes[0]; !fix.IsCure() && (!fix.Trigger.Matches(fix.Failed) || fix.Trigger.Matches(fix.Worked)) {
			t.Errorf("%+v does not tell %s from %s", fix.Trigger, fix.Failed, fix.Worked)
		}
	}
}

// Each of these worked, and most errors even ask for it.
func TestWhatAnErrorSuggestsIsNotAlwaysLearnt(t *testing.T) {
	for _, steps := range [][]session.Step{
		{fails("go test -race ./...", "go: -race requires cgo; enable cgo by setting CGO_ENABLED=1"), works("go test ./...")},
		{fails("git commit -m x", "No .pre-commit-config.yaml file was found\n- To temporarily silence this, run `PRE_COMMIT_ALLOW_NO_CONFIG=1 git ...`"), works("PRE_COMMIT_ALLOW_NO_CONFIG=1 git commit -m x")},
		{fails("git commit -S -m x", "error: unsupported value for gpg.format: ssh; -S not supported"), works("git commit -m x")},
		{fails("npm test", "Error: self signed cert; set NODE_TLS_REJECT_UNAUTHORIZED"), works("NODE_TLS_REJECT_UNAUTHORIZED=0 npm test")},
		{fails("npm test", "Error: DATABASE_URL is not set"), works("DATABASE_URL=postgres://app@prod-db.internal.example.com/prod npm test")},
		{fails("npm test", "Error: API_KEY is not set"), works("source .env.production && npm test")},
		{fails("rails db:migrate", "RAILS_ENV must be set"), works("RAILS_ENV=production rails db:migrate")},
		{fails("mvn verify", "Too many files with unapproved license; use -Drat.numUnapprovedLicenses"), works("mvn verify -Drat.numUnapprovedLicenses=100")},
		{fails("mvn verify", "No tests were executed! (Set -DfailIfNoTests=false to ignore this error.)"), works("mvn verify -DfailIfNoTests=false")},
		{fails("npx eslint .", "ESLint found too many warnings (maximum: 0). see --max-warnings"), works("npx eslint . --max-warnings 100")},
		{fails("npx eslint . --max-warnings 0", "error: invalid option --max-warnings"), works("npx eslint .")},
		{fails("cargo build", "error: warnings denied; RUSTFLAGS must be changed"), works("RUSTFLAGS=-Awarnings cargo build")},
		{fails("go build ./...", "verifying x: checksum missing; see GOSUMDB"), works("GOSUMDB=off go build ./...")},
		{fails("pip install x", "SSL error; use --trusted-host"), works("pip install x --trusted-host mirror")},
		{fails("npm run build", "Treating warnings as errors because process.env.CI = true."), works("CI=false npm run build")},
		{fails("npm test", "database is out of date, run npx prisma migrate dev"), works("npx prisma migrate dev"), works("npm test")},
		{fails("npm test", "vulnerabilities: run npm audit fix"), works("npm audit fix"), works("npm test")},
		{fails("npm run lint", "problems are missing, run npm run lint:fix"), works("npm run lint:fix"), works("npm run lint")},
		{fails("terraform plan", "Error acquiring the state lock; you can disable locking with -lock=false"), works("terraform plan -lock=false")},
		{fails("terraform plan", "state is locked, run terraform force-unlock"), works("terraform force-unlock 12"), works("terraform plan")},
		{fails("make", "stale: please run git merge main"), works("git merge main"), works("make")},
		{fails("make test", "port in use; please run docker stop db"), works("docker stop db"), works("make test")},
		{fails("make test", "please run brew upgrade"), works("brew upgrade"), works("make test")},
		{fails("dotenvx run -- npm test", "dotenvx: missing .env"), works("npm test")},
		{fails("aws-vault exec dev -- aws s3 ls", "aws-vault: error: session expired"), works("aws s3 ls")},
		{fails("valgrind ./test", "valgrind: 3 errors from 3 contexts"), works("./test")},
		{fails("c8 npm test", "c8: ERROR: Coverage for lines (80%) does not meet threshold"), works("npm test")},
		{fails("sfw npm install x", "sfw: package x is malicious"), works("npm install x")},
		{fails("uv run pytest", "error: uv run failed to parse"), edits("pyproject.toml"), works("pytest")},
		{fails("npx vitest run --coverage", "MISSING DEPENDENCY Cannot find dependency '@vitest/coverage-v8'"), works("npx vitest run")},
		{fails("cargo test --features gpu", "error: unknown feature for --features"), works("cargo test")},
		{fails("go test -tags integration ./...", "unknown driver for tags"), works("go test ./...")},
		{fails("mypy src", "Cannot find implementation; use --follow-imports"), works("mypy src --follow-imports=silent")},
		{fails("tsc", "Cannot find x, try --noImplicitAny"), works("tsc --noImplicitAny false")},
		{fails("pytest", "slow tests require --runslow or -m"), works("pytest -m unit")},
		{fails("go test ./...", "needs docker; use -short"), works("go test -short ./...")},
		{fails("npm test", "OPENAI_KEY missing; set MOCK_LLM or OFFLINE"), works("MOCK_LLM=1 npm test")},
		{fails("tool sync -n", "unknown option -n"), works("tool sync")},
		{fails("npm test", "Error: DB_URL is not set"), works("cp ../main/.env .env"), works("npm test")},
		{fails("npm test", "Error: DB_URL is not set"), works("cp .env.production .env"), works("npm test")},
		{fails("npm test", "Cannot find module 'lodash'"), works("npm install lodash"), works("npm test")},
		{fails("cat build/a.txt", "cat: build/a.txt: No such file or directory"), works("touch build/a.txt"), works("cat build/a.txt")},
		{fails("make", "missing: CHANGELOG.md is required"), works("touch CHANGELOG.md"), works("make")},
		{fails("pytest", "ModuleNotFoundError: No module named 'os2'"), works("npm install"), works("pytest")},
		{fails("mise run fmt", "mise ERROR Config files in mise.toml are not trusted.\nTrust them with `mise trust`."), works("mise trust"), works("mise run fmt")},
		{fails("npm run e2e", "needs a server: run npm run db:seed"), works("npm run db:seed"), works("npm run e2e")},
		{fails("npm run e2e", "schema is out of date: run alembic downgrade base"), works("alembic downgrade base"), works("npm run e2e")},
	} {
		if fixes := fixesIn(read(t, steps...)); len(fixes) > 0 {
			t.Errorf("%s: learnt %s", steps[0].Command, fixes[0].Worked)
		}
	}
}

func TestOnlyAMadeUpSecretIsQuoted(t *testing.T) {
	c := Commands("PGPASSWORD=hunter2 API_KEY=test-key MODE=fast make", "")[0]
	if got, want := c.Portable().String(), "PGPASSWORD=… API_KEY=test-key MODE=fast make"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARejectedFileIsOneComplaintWhateverItsName(t *testing.T) {
	subject := func(file string) string {
		return read(t, fails("slim git add "+file, "error: unexpected argument '"+file+"' found")).Sightings[0].Subject
	}
	if subject("a.go") != subject("pay/b.go") {
		t.Error("two files make two complaints")
	}
}
