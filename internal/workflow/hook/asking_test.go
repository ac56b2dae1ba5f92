package hook

import (
	"fmt"
	"strings"
	"testing"

	"annals/internal/agent"
)

func TestAPatternIsAskedAboutOnce(t *testing.T) {
	r := newRepository(t)
	id := r.recordFailure(redOutput)
	meet := func(session string) string {
		a := r.session(session, knownFailures(), patternQuestion(), openingBrief(), fileRecords())
		return a.start().Context + a.read("price.py").Context + a.run("go test ./shop", 1, redOutput).Context
	}
	r.call("occurred", `{"id":"`+id+`","note":"again"}`)
	if asked := strings.Count(meet("first"), "Rule, skill or neither?"); asked != 1 {
		t.Errorf("the first session was asked %d times", asked)
	}
	if told := meet("second"); strings.Contains(told, "Rule, skill") {
		t.Errorf("the second session was asked too: %s", told)
	}
}

func TestOnlyAHardWonFixIsAskedAbout(t *testing.T) {
	for tries, asked := range map[int]bool{1: false, hardWonTries - 1: false, hardWonTries: true} {
		r := newRepository(t)
		a := r.session("s", knownFailures(), hardWonFix())
		for try := range tries {
			a.run("go test ./shop", 1, redOutput)
			a.run("go test ./shop", 1, redOutput) // on the same content, so it is no further try
			a.write("price.py", fmt.Sprintf("def price(cents):\n    return cents - %d\n", try))
		}
		reply := a.run("go test ./shop", 0, greenOutput)
		if asked {
			r.says(reply.Context, "annals accept")
		} else {
			r.silent(reply)
		}
		r.silent(a.run("go test ./shop", 0, greenOutput))
	}
}

func TestAPromptDrawsOnlyARecordThatItIsPlainlyAbout(t *testing.T) {
	r := newRepository(t)
	r.recordFailure(redOutput)
	r.silent(r.session("other", promptMatches()).prompt("Add a refund button to the order page"))
	r.silent(r.session("scattered", promptMatches()).prompt("The refund page is slow. It loses focus too. Show each cent in grey."))
	a := r.session("named", promptMatches())
	r.says(a.prompt("Why do refunds sometimes lose a cent?").Context, "give one share the remainder")
	r.silent(a.prompt("So why does a refund lose that cent?"))
	r.says(r.session("pasted", promptMatches()).prompt("CI says this:\n"+redOutput).Context, "give one share the remainder")
}

func TestAPromptDrawsAnEarlierSessionUnlessItIsAHabit(t *testing.T) {
	const problem = "The webhook signature check rejects rotated secrets in staging"
	r := newRepository(t)
	work := func(session, prompt string) agent.Reply {
		a := r.session(session, promptMatches())
		reply := a.prompt(prompt)
		a.write("price.py", "# "+session+"\n")
		a.stop("Both the old and the new secret are tried now.")
		return reply
	}
	r.silent(work("first", problem))
	r.silent(work("unrelated", "Make the signature field on the invoice larger"))
	r.says(work("again", "webhook signature check rejects our rotated secrets again").Context, "Both the old and the new secret")
	work("third", problem)
	r.silent(work("habit", problem))

	found := r.call("search", `{"query":"invoice price.py","type":"session"}`)["items"].([]any)
	r.says(fmt.Sprint(found[0]), "Make the signature field")
	r.call("session.forget", `{"id":"unrelated"}`)
	if left := r.call("search", `{"query":"invoice"}`)["total"]; left != 0.0 {
		t.Errorf("a forgotten session is still found %v times", left)
	}
}
