package failure

import (
	"os"
	"strings"
	"testing"

	"annals/internal/store/item"
	"annals/internal/testrun"
)

func signaturesOf(output string) (all []Signature) {
	for _, f := range testrun.Parse(output, testrun.Options{}, true).Failures {
		all = append(all, SignatureOf(f))
	}
	return all
}

// likenessOf returns how like the closest of some recorded failures any failure in an output is.
func likenessOf(output string, recorded []Signature) (likeness float64) {
	for _, seen := range signaturesOf(output) {
		likeness = max(likeness, Closest(seen, recorded))
	}
	return likeness
}

func variant(first, text string) string {
	if !strings.HasPrefix(text, "s/") {
		return text
	}
	for line := range strings.Lines(text) {
		parts := strings.Split(line, "/")
		first = strings.ReplaceAll(first, parts[1], parts[2])
	}
	return first
}

func TestTheSameFailureIsRecalledAndAnotherIsNot(t *testing.T) {
	file, err := os.ReadFile("testdata/written.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range strings.Split(string(file), "\n== ")[1:] {
		name, c, _ := strings.Cut(c, "\n")
		first, c, _ := strings.Cut(c, "-- again\n")
		again, other, _ := strings.Cut(c, "-- other\n")
		t.Run(name, func(t *testing.T) {
			again, other, recorded := variant(first, again), variant(first, other), signaturesOf(first)
			if likeness := likenessOf(again, recorded); likeness < Partial {
				t.Errorf("likeness is %.2f between\n%q and\n%q", likeness, headlines(recorded), headlines(signaturesOf(again)))
			}
			if likeness := likenessOf(other, recorded); likeness > 0 {
				t.Errorf("likeness is %.2f between\n%q and another failure,\n%q", likeness, headlines(recorded), headlines(signaturesOf(other)))
			}
		})
	}
}

func headlines(signatures []Signature) (all []string) {
	for _, s := range signatures {
		all = append(all, s.Module+"|"+s.Operation+"|"+s.Class)
	}
	return all
}

func TestBoilerplateMatchesNothing(t *testing.T) {
	for _, output := range []string{
		"Failed examples:", "  1 failed", "npm error For a full report see:", "FAILURES!\nTests: 1, Assertions: 1, Failures: 1.",
		`ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 2`,
		"FAIL\nFAIL\tshop/cart\t0.1s\nFAIL", "make: *** [Makefile:2: test] Error 1", "[lint] ERROR task failed", "Error: Request timed out",
		"Segmentation fault (core dumped)", "Execution failed for task ':app:test'.", `error: script "test" exited with code 1`, "bun test v1.0.0 (0a1b2c3d)",
		"gh: Not Found (HTTP 404)\n{\n  \"message\": \"Not Found\",\n  \"status\": \"404\"\n}",
	} {
		if seen := signaturesOf(output); len(seen) != 1 || likenessOf(output, seen) > 0 {
			t.Errorf("%q matches itself, as %q", output, headlines(seen))
		}
	}
}

func TestSignaturesOfTheFirstRelease(t *testing.T) {
	const (
		rspec    = "Failures:\n\n  1) Cart applies coupons\n     Failure/Error: ENV.fetch(k)\n\n     KeyError:\n       key not found: \"COUPON_KEY\"\n\nFailed examples:\n"
		conflict = "CONFLICT (content): Merge conflict in cart.go\nAutomatic merge failed; fix conflicts and then commit the result.\n"
		dial     = "--- FAIL: TestServe (0.00s)\n    a_test.go:9: listen tcp 127.0.0.1:8080: address already in use\nFAIL\tshop\t0.1s\n"
		colour   = `FAILED test_a.py::test_a - assert '\x1b[31mhi' == 'hi'` + "\n1 failed in 0.1s\n"
	)
	picked := func(line string) Signature {
		return Signature{1, testrun.Coarsen(testrun.Normalize(line)), "", "", line}
	}
	serve := Signature{1, "listen tcp <host>:<port>: address already in use", "shop", "TestServe", "a_test.go:9: listen tcp 127.0.0.1:8080: address already in use"}
	for name, c := range map[string]struct {
		recorded      Signature
		title, output string
		want          string
	}{
		"a port that it dropped":   {serve, "", dial, "same"},
		"another port":             {serve, "", strings.Replace(dial, "8080", "3000", 1), "none"},
		"a code that it dropped":   {Signature{1, `assert '\x1b[<duration>' == 'hi'`, "test_a.py", "test_a", ""}, "", strings.Replace(colour, "31mhi", "31m", 1), "same"},
		"accents apart":            {Signature{1, "no cafe\u0301", "shop", "TestCafe\u0301", "no cafe\u0301"}, "", "--- FAIL: TestCafé (0.00s)\n    a_test.go:9: no café\nFAIL\tshop\t0.1s\n", "same"},
		"a line with a prefix":     {picked("[lint:go] a.go:1:2: func parseFee is unused (unused)"), "", "a.go:7:2: func parseFee is unused (unused)\n", "same"},
		"the first of two errors":  {picked("error: no such table: order_lines"), "", "error: no such table: order_lines\nerror: migration stopped\n", "same"},
		"boilerplate":              {picked("Failed examples:"), "totals are off", rspec, "none"},
		"boilerplate, and a name":  {picked("Failed examples:"), "COUPON_KEY is missing", rspec, "similar"},
		"boilerplate, and a title": {picked("Failed examples:"), "coupon is not applied", rspec, "similar"},
		"a stock sentence":         {picked("Automatic merge failed; fix conflicts and then commit the result."), "fee.go clashes", conflict, "none"},
		"a stock title":            {picked("Error: Unsupported block kind"), "", "Error: Unsupported block kind\n\nBlocks of type \"tags\" are not expected here.\n", "none"},
	} {
		record := item.Item{Title: c.title, Fields: map[string]string{"symptom": item.Unknown}, Detail: &Facts{Signatures: []Signature{c.recorded}}}
		got := "similar"
		switch Likeness(signaturesOf(c.output)[0], record) {
		case 0:
			got = "none"
		case Same:
			got = "same"
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
