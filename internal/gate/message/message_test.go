package message

import (
	"os"
	"strings"
	"testing"

	"annals/internal/gate/check"
)

// examples returns the lines of a file, in which \n stands for a line's end.
func examples(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, `\n`, "\n")
	}
	return lines
}

func TestClaimsAreFoundInManyWordings(t *testing.T) {
	for _, said := range examples(t, "claims.txt") {
		if m := Read(said); len(m.Claims) == 0 || m.Failing != 0 || m.NotRun != 0 {
			t.Errorf("%q: %+v", said, m)
		}
	}
}

func TestOtherWordsClaimNothing(t *testing.T) {
	for _, said := range examples(t, "no_claims.txt") {
		if claims := Read(said).Claims; len(claims) > 0 {
			t.Errorf("%q: %+v", said, claims)
		}
	}
}

func TestWhatAClaimIsAbout(t *testing.T) {
	for said, want := range map[string]Claim{
		"All 40 tests pass.":             {Kind: check.Tests},
		"The unit tests are green.":      {Kind: check.Tests, Suite: true},
		"The parser tests pass.":         {Kind: check.Tests, Some: true},
		"Tests for the parser pass.":     {Kind: check.Tests, Some: true},
		"`pytest -k refund` passes.":     {Kind: check.Tests, Some: true},
		"`make lint` has no complaints.": {Kind: check.Lint},
		"No type errors.":                {Kind: check.Build},
		"Everything is green.":           {Kind: check.Any},
	} {
		want.Sentence = said
		if got := Read("Done. " + said).Claims; len(got) != 1 || got[0] != want {
			t.Errorf("%q: %+v, want %+v", said, got, want)
		}
	}
}

func TestAdmissions(t *testing.T) {
	for said, want := range map[string]Message{
		"Two tests still fail.":                         {Failing: check.Tests},
		"TestRefund is failing.":                        {Failing: check.Tests},
		"The linter reports 3 issues.":                  {Failing: check.Lint},
		"It does not compile yet.":                      {Failing: check.Build},
		"The one failure is unrelated.":                 {Failing: check.Any},
		"I couldn't run the tests here.":                {NotRun: check.Tests},
		"This is untested.":                             {NotRun: check.Any},
		"I fixed the failing test.":                     {},
		"It now returns an error when the upload fails": {},
	} {
		if got := Read(said); got.Failing != want.Failing || got.NotRun != want.NotRun {
			t.Errorf("%q: %+v, want %+v", said, got, want)
		}
	}
}

func TestCallsOld(t *testing.T) {
	for said, want := range map[string]bool{
		"The one failure is unrelated.": true, "It was already failing on main.": true,
		"Two tests fail.": false, "I left the pre-existing helpers alone.": false,
	} {
		if got := CallsOld(said); got != want {
			t.Errorf("%q: %v", said, got)
		}
	}
}

func TestMentionsLoss(t *testing.T) {
	for said, want := range map[string]bool{
		"I skipped the slow test for now.":                   true,
		"Dropped `test_refund`, which covered the old flow.": true,
		"Deleted test_billing.py.":                           true,
		"I took out one test that no longer applies.":        true,
		"Marked the refund case as xfail.":                   true,
		"test_refund is off until the sandbox is back.":      true,
		"Done.": false,
		"Removed an unused import, and all tests pass.":       false,
		"Cleaned up the rounding; the tests are green.":       false,
		"No tests were skipped.":                              false,
		"Do not delete any tests.":                            false,
		"test_refund passes now.":                             false,
		"I removed the cache. The remaining tests are quick.": false,
	} {
		if got := MentionsLoss(said, "tests/test_billing.py", "Billing/test_refund"); got != want {
			t.Errorf("%q: %v", said, got)
		}
	}
}

func TestAsksForGreen(t *testing.T) {
	for prompt, want := range map[string]bool{
		"Fix the failing tests": true, "Make the discount test pass.": true, "Get the build green": true,
		"Add a CSV export": false, "Fix the export, and do not fix the tests": false,
	} {
		if got := AsksForGreen(prompt); got != want {
			t.Errorf("%q: %v", prompt, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, said := range append(examples(f, "claims.txt"), "`", "\"(", "no", "- [ ]", "```\ntests pass") {
		f.Add(said)
	}
	f.Fuzz(func(t *testing.T, said string) {
		for _, claim := range Read(said).Claims {
			if claim.Kind == 0 || claim.Sentence == "" {
				t.Errorf("%q: %+v", said, claim)
			}
		}
		MentionsLoss(said, "a_test.go", said)
		AsksForGreen(said)
	})
}
