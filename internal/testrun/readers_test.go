package testrun

import "testing"

// These outputs are composed, not recorded, for forms that the fixtures do not reach.
func TestOtherForms(t *testing.T) {
	for name, c := range map[string]struct {
		output string
		want   []string
	}{
		"go parent with a fault of its own": {
			"--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\n        a_test.go:1: boom\n    a_test.go:2: want 1\nFAIL\tshop\t0.1s",
			[]string{"shop | TestA | want 1", "shop | TestA/b | boom"},
		},
		"go -v cut by tail": {
			"    a_test.go:2: got 3 want 4\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL    shop    0.1s",
			[]string{"shop | TestA | got 3 want 4"},
		},
		"go exit in TestMain": {
			"2026/01/02 03:04:05 no database\nexit status 1\nFAIL\tshop\t0.1s",
			[]string{"shop |  | no database"},
		},
		"go panic in a goroutine": {
			"=== RUN   TestA\npanic: boom\n\ngoroutine 7 [running]:\nshop.TestA.func1()\n\t/x/a_test.go:3 +0x1\nFAIL\tshop\t0.1s",
			[]string{"shop | TestA | panic: boom"},
		},
		"go panic that was survived": {
			"=== RUN   TestA\npanic: logged only\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s", nil,
		},
		"go missing package": {
			"a.go:3:8: no required module provides package x; to add it:\n\tgo get x\nFAIL\tshop [setup failed]",
			[]string{"a.go | build | no required module provides package x; to add it:"},
		},
		"pytest syntax error": {
			"___ ERROR collecting test_a.py ___\nE     File \"/x/test_a.py\", line 1\nE       def f(:\nE             ^\nE   SyntaxError: invalid syntax\nERROR test_a.py",
			[]string{"test_a.py | build | SyntaxError: invalid syntax"},
		},
		"pytest abbreviation": {
			"FAILED test_a.py::test_a - AssertionError: assert 'abcdefghijkl...nopqrstuvwxyz' == 'a'\n" +
				"1 failed in 0.1s\nFAILED test_a.py::test_a - assert 'abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz' == 'a'",
			[]string{"test_a.py | test_a | assert 'abcdefghijk... == 'a'"},
		},
		"unittest before Python 3.11": {
			"FAIL: test_a (shop.A)\n--------\nTraceback (most recent call last):\n  File \"a.py\", line 1, in test_a\nAssertionError: no",
			[]string{"shop.A | test_a | AssertionError: no"},
		},
		"vitest tests that share an error": {
			" FAIL  a.test.ts > one\n FAIL  a.test.ts > two\nError: no db\n ❯ a.test.ts:1:1",
			[]string{"a.test.ts | one | Error: no db", "a.test.ts | two | Error: no db"},
		},
		"old Rust panic": {
			"---- a::b stdout ----\nthread 'a::b' panicked at 'boom', src/lib.rs:1:2\nnote: run with `RUST_BACKTRACE=1`",
			[]string{"a | b | boom"},
		},
		"Surefire 2": {
			"total(shop.A)  Time elapsed: 0.01 sec  <<< FAILURE!\njava.lang.AssertionError: no\n\tat shop.A.total(A.java:1)",
			[]string{"shop.A | total | java.lang.AssertionError: no"},
		},
		"Maven goal": {
			"[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal on project shop: Could not resolve dependencies -> [Help 1]",
			[]string{"shop | build | Could not resolve dependencies"},
		},
		"tasks that run at once": {
			"a:test: FAIL a.test.js\nb:test: FAIL b.test.js\na:test:   ● one\nb:test:   ● two\na:test:     no cart\nb:test:     no card",
			[]string{"a.test.js | one | no cart", "b.test.js | two | no card"},
		},
		"bun timeout": {
			"a.test.ts:\n(fail) waits [5001.2ms]\n  ^ this test timed out after 5000ms.\n\n1 tests failed:\n(fail) waits [5001.2ms]\n\n 1 fail",
			[]string{"a.test.ts | waits | this test timed out after <duration>."},
		},
		"XML in any order": {
			`<testsuite><!-- <testcase name="no"> --><testcase` + "\n" + `name="a>b" classname='A'><system-out><![CDATA[</testcase><failure message="no"/>]]></system-out>` +
				`<failure message="&#27;[31mHTTP 404"/><rerunFailure message="m"><system-out>o</system-out></rerunFailure></testcase></testsuite>`,
			[]string{"A | a>b | HTTP 404"},
		},
		"Gradle script": {
			"FAILURE: Build failed with an exception.\n\n* What went wrong:\nTask 'x' not found.\n\n* Try:\n> Run gradle tasks",
			[]string{" | build | Task 'x' not found."},
		},
	} {
		t.Run(name, func(t *testing.T) { wantTriples(t, Parse(c.output, Options{}, false), c.want...) })
	}
}
