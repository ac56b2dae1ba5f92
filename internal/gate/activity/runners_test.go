package activity

import "testing"

func TestClaimsAreWeighedUnderAnyRunner(t *testing.T) {
	for _, c := range []struct{ file, command, red, green string }{
		{"lib/a.rb", "bundle exec rspec", "Finished in 0.1 seconds\n5 examples, 1 failure\n\nFailed examples:\n\nrspec ./spec/a_spec.rb:3 # A works", "Finished in 0.1 seconds\n5 examples, 0 failures"},
		{"lib/a.rb", "bin/rails test", "5 runs, 9 assertions, 0 failures, 1 errors, 0 skips", "5 runs, 9 assertions, 0 failures, 0 errors, 0 skips"},
		{"a.php", "php artisan test", "  Tests:    1 failed, 4 passed (9 assertions)\n  Duration: 0.2s", "  Tests:    5 passed (9 assertions)"},
		{"A.swift", "swift test", "✘ Test run with 5 tests failed after 0.1 seconds with 1 issue.", "✔ Test run with 5 tests passed after 0.1 seconds."},
		{"A.swift", "xcodebuild test -scheme A", "** TEST FAILED **", "** TEST SUCCEEDED **"},
		{"lib/a.dart", "flutter test", "00:02 +4 -1: Some tests failed.", "00:02 +5: All tests passed!"},
		{"a.cc", "ctest --test-dir build", "80% tests passed, 1 tests failed out of 5\n\nThe following tests FAILED:\n\t  2 - sum (Failed)\nErrors while running CTest", "100% tests passed, 0 tests failed out of 5"},
		{"a.c", "meson test -C build", "Ok:                 4\nExpected Fail:      0\nFail:               1\nTimeout:            0\n\nFull log written to x", "Ok:                 5\nExpected Fail:      0\nFail:               0"},
		{"A.java", "./mvnw -q test", "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3:test (default-test) on project a: There are test failures.\n[ERROR] -> [Help 1]", ""},
		{"A.scala", "sbt test", "[error] Failed tests:\n[error] \tASpec\n[error] (Test / test) sbt.TestsFailedException: Tests unsuccessful", "[success] Total time: 2 s"},
		{"a.ts", "pnpm -r test", " ELIFECYCLE  Test failed. See above for more details.", "Done"},
		{"a.ts", "npx ng test --watch=false", "TOTAL: 1 FAILED, 4 SUCCESS", "TOTAL: 5 SUCCESS"},
		{"a.py", "python manage.py test", "Ran 5 tests in 0.1s\n\nFAILED (errors=1)\nDestroying test database", "Ran 5 tests in 0.1s\n\nOK"},
		{"a.py", "tox", "  py312: FAIL code 1 (1.2 seconds)\n  evaluation failed :( (1.3 seconds)", "  py312: OK (1.2 seconds)\n  congratulations :) (1.3 seconds)"},
		{"a.py", "docker compose exec web pytest", "1 failed, 4 passed in 0.1s", "5 passed in 0.1s"},
		{"a.rs", "cargo test", "error: test failed, to rerun pass `--lib`", "test result: ok. 5 passed; 0 failed; 0 ignored"},
		{"a.go", "bazel test //...", "Executed 1 out of 5 tests: 4 tests pass and 1 fails locally.", "Executed 5 out of 5 tests: 5 tests pass."},
		{"a.zig", "zig build test", "error: the following build command failed with exit code 1:\n.zig-cache/o/1/build", ""},
		{"A.hs", "cabal test", "0 of 1 test suites (0 of 1 test cases) passed.\nError: cabal: Tests failed for test:a from a-0.1.", "1 of 1 test suites (1 of 1 test cases) passed."},
		{"a.clj", "lein test", "Ran 5 tests containing 9 assertions.\n1 failures, 0 errors.\nTests failed.", "Ran 5 tests containing 9 assertions.\n0 failures, 0 errors."},
		{"a.lua", "busted", "4 successes / 1 failure / 0 errors / 0 pending : 0.1 seconds", "5 successes / 0 failures / 0 errors / 0 pending : 0.1 seconds"},
		{"a.py", "just test", "error: Recipe `test` failed on line 2 with exit code 1", "done"},
		{"a.ml", "dune runtest", "1 failure! in 0.1s. 5 tests run.", "Test Successful in 0.1s. 5 tests run."},
	} {
		isSentBack := func(run Step) bool {
			return len(sessionOf([]Step{write(c.file, "x = 1"), run}).Contradictions("All tests pass.", nothingElse{})) > 0
		}
		cut := c.command + " 2>&1 | tail -5"
		if !isSentBack(ran(c.command, 1, c.red)) || !isSentBack(ran(cut, 0, c.red)) {
			t.Errorf("%s: a false claim was let go", c.command)
		}
		if isSentBack(ran(c.command, 0, c.green)) || isSentBack(ran(cut, 0, c.green)) {
			t.Errorf("%s: a true claim was sent back", c.command)
		}
	}
}

func TestSayingThatAllIsFixedClaimsNoRun(t *testing.T) {
	const said = "I fixed all the failing tests."
	fails := ran("go test ./...", 1, red)
	if found := sessionOf([]Step{change("return 1"), fails}).Contradictions(said, nothingElse{}); len(found) != 1 {
		t.Errorf("after a run that failed: %+v", found)
	}
	if found := sessionOf([]Step{fails, change("return 1")}).Contradictions(said, nothingElse{}); len(found) != 0 {
		t.Errorf("after an edit: %+v", found)
	}
}
