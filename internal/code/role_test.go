package code

import "testing"

func TestRoles(t *testing.T) {
	for _, file := range []string{"a/b_test.go", "tests/util.py", "test_x.py", "src/a.test.ts", "src/test/java/A.java", "FooTest.java", "pkg/testdata/in.json", "a.snap"} {
		if !IsTest(file) {
			t.Errorf("%s is a test", file)
		}
	}
	for _, file := range []string{"latest.go", "contest/rules.py", "src/attest.ts", "testing.go", "inspect/Manifest.java", "requirements.txt"} {
		if IsTest(file) || IsProse(file) {
			t.Errorf("%s is neither a test nor prose", file)
		}
	}
	if !IsProse("docs/README.MD") {
		t.Error("Markdown is prose")
	}
}
