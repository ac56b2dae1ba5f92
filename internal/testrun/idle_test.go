package testrun

import "testing"

func TestNoTests(t *testing.T) {
	const (
		noFiles   = "?   \tshop/cmd\t[no test files]\n"
		noneMatch = "ok  \tshop/cart\t0.002s [no tests to run]\n"
		goSkip    = "=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\nok  \tshop/a\t0.002s\n"
		cargoNone = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.00s\n"
		mavenNone = "[INFO] No tests to run.\n"
	)
	for want, outputs := range map[bool][]string{
		true: {
			noFiles, noFiles + noneMatch, goSkip, cargoNone + cargoNone, mavenNone + "[INFO] BUILD SUCCESS\n",
			"testing: warning: no tests to run\nPASS\nok  \tshop\t0.003s\n",
			"==== no tests ran in 0.01s ====\n", "3 deselected in 0.01s\n", "==== 2 skipped in 0.01s ====\n", "Ran 0 tests in 0.000s\n\nOK\n",
			"No tests found, exiting with code 0\n", "No test files found, exiting with code 0\n", "Tests:       2 skipped, 2 total\n",
			"# tests 0\n# pass 0\n# fail 0\n", "[INFO] Tests are skipped.\n", "[INFO] Tests run: 0, Failures: 0, Errors: 0, Skipped: 0\n",
		},
		false: {
			"", "all good\n", "0 issues.\n", "[INFO] BUILD SUCCESS\n", "    Finished `dev` profile in 0.1s\n",
			noFiles + "ok  \tshop/cart\t(cached)\n", goSkip + "ok  \tshop/b\t0.1s\n", noFiles + "FAIL\tshop/cart [build failed]\n",
			cargoNone + "test result: ok. 1 passed; 0 failed; 0 ignored\n", "# tests 1\n# pass 1\n# fail 0\n", "1 passed, 2 skipped in 0.01s\n",
			mavenNone + "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0\n", "CartTest > adds() SKIPPED\nBUILD SUCCESSFUL in 1s\n",
		},
	} {
		for _, output := range outputs {
			if Parse(output, Options{}, false).NoTests != want {
				t.Errorf("NoTests is not %v for\n%s", want, output)
			}
		}
	}
	if r := Parse(noneMatch, Options{}, false); r.PassedModules != nil {
		t.Errorf("%v passed without a test", r.PassedModules)
	}
}

func TestRecordedRunsRanTests(t *testing.T) {
	for _, f := range fixtures(t, "*/*") {
		if f.parse().NoTests {
			t.Errorf("%s is said to have run no test", f.name)
		}
	}
}
