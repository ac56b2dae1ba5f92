package hook

import (
	"strconv"
	"testing"

	"annals/internal/testenv"
)

const (
	redOutput   = "--- FAIL: TestSplit (0.00s)\n    split_test.go:6: got 100, want 101\nFAIL\nFAIL\tshop\t0.004s\n"
	otherOutput = "--- FAIL: TestLogin (0.00s)\n    login_test.go:9: no cookie was set\nFAIL\nFAIL\tauth\t0.004s\n"
	greenOutput = "ok  \tshop\t0.004s\n"
)

func (r repository) decide(path string) (id string) {
	r.Helper()
	return r.call("add", `{"type":"decision","title":"Prices are whole cents","paths":["`+path+`"],
		"fields":{"what":"use integers","alternatives":"floats","why":"rounding"}}`)["id"].(string)
}

func (r repository) recordFailure(output string) (id string) {
	r.Helper()
	return r.call("add", `{"type":"failure","title":"A refund loses a cent","output":`+strconv.Quote(output)+`,
		"fields":{"symptom":"a cent is lost","trigger":"odd amounts","root_cause":"rounding","fix":"give one share the remainder"}}`)["id"].(string)
}

func TestOpeningBrief(t *testing.T) {
	r := newRepository(t)
	r.decide("price.py")
	a := r.session("s", openingBrief())
	r.says(a.start().Context, "whole cents")
	r.silent(a.prompt("go on"))
	r.silent(a.compact())
	r.silent(a.within("child").read("price.py"))
	r.says(a.prompt("and on").Context, "whole cents")
}

func TestFileRecords(t *testing.T) {
	r := newRepository(t)
	r.commit("more", map[string]string{"other.py": "pass\n"})
	r.decide("price.py")
	a := r.session("s", fileRecords())
	r.silent(a.read("other.py"))
	r.says(a.read("price.py").Context, "whole cents")
	r.silent(a.read("price.py"))
}

func TestKnownFailures(t *testing.T) {
	r := newRepository(t)
	r.recordFailure(redOutput)
	a := r.session("s", knownFailures())
	r.silent(a.run("go test ./auth", 1, otherOutput))
	r.says(a.run("go test ./shop", 1, redOutput).Context, "give one share the remainder")
	r.silent(a.run("go test ./shop", 1, redOutput))
	r.says(a.within("child").run("go test ./shop", 1, redOutput).Context, "give one share the remainder")
}

func TestForbiddenCommands(t *testing.T) {
	r := newRepository(t)
	made := r.call("distil", `{"id":"`+r.recordFailure(redOutput)+`","as":"rule","why":"it lost work","forbid":"git push .*--force"}`)
	a := r.session("s", forbiddenCommands())
	r.silent(a.run("git push --force", 0, "")) // not proven yet
	r.call("rule.prove", `{"id":"`+made["id"].(string)+`","matches":"git push --force","allows":"git push"}`)
	for range 2 {
		r.says(a.run("git push --force", 0, "").Deny, "it lost work")
	}
	r.silent(a.run("git push", 0, ""))
}

const (
	firstPrice   = "def price(cents):\n    return cents - 10\n"
	floatedPrice = "def price(cents):\n    discount = round(cents * 0.1, 2)\n    return float(cents) - discount\n"
)

func TestRevertedCommitsAndRejectedEdits(t *testing.T) {
	r := newRepository(t)
	r.commit("Discount by a tenth", map[string]string{"price.py": floatedPrice})
	testenv.Git(t, r.root, "revert", "--no-edit", "HEAD")

	r.silent(r.session("unaware", rejectedEdits()).write("price.py", floatedPrice))
	testenv.Git(t, r.root, "checkout", ".")
	a := r.session("s", revertedCommits(), rejectedEdits())
	r.silent(a.start())
	r.silent(a.write("price.py", firstPrice+"\n\ndef tax(cents):\n    return cents // 5\n"))
	testenv.Git(t, r.root, "checkout", ".")
	reply := a.write("price.py", floatedPrice)
	r.says(reply.Context+reply.Deny, "was tried before and rejected")
	testenv.Git(t, r.root, "checkout", ".")
	r.silent(a.write("price.py", floatedPrice))
}

func TestReworkedFiles(t *testing.T) {
	for rework, want := range map[bool]float64{false: 0, true: 1} {
		r := newRepository(t)
		a := r.session("s", reworkedFiles())
		a.prompt("Discount by a tenth")
		a.write("price.py", floatedPrice)
		a.run("go test ./shop", 1, redOutput)
		if rework {
			a.write("price.py", "def price(cents):\n    return cents * 9 // 10\n")
			a.run("go test ./shop", 0, greenOutput)
		}
		r.silent(a.stop("Done."))
		if got := r.call("list", `{"type":"rejected"}`)["total"]; got != want {
			t.Errorf("with rework %v, %v rejected paths were noted", rework, got)
		}
	}
}

func TestTaskAttempts(t *testing.T) {
	r := newRepository(t)
	a := r.session("s", taskAttempts())
	r.silent(a.prompt("no task yet"))
	id := r.call("task.start", `{"title":"Keep every cent"}`)["id"].(string)
	r.session("reader", taskAttempts()).read("price.py")
	r.silent(a.prompt("go"))
	if attempts := r.call("show", `{"id":"`+id+`"}`)["attempts"].([]any); len(attempts) != 1 {
		t.Errorf("the attempts are %v", attempts)
	}
}

func TestLastTestRunAndTaskForecast(t *testing.T) {
	r := newRepository(t)
	r.call("task.start", `{"title":"Keep every cent"}`)
	a := r.session("s", checkRuns(), stopCheck())
	r.silent(a.stop("Nothing was changed."))
	a.write("price.py", floatedPrice)
	a.run("go test ./shop", 0, greenOutput)
	r.silent(a.stop("Done."))
	a.write("price.py", floatedPrice+"\n")
	a.run("go test ./shop", 1, redOutput)
	r.says(a.stop("Done again.").Block, "TestSplit")
}
