package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/store/project"
	"annals/internal/testenv"
	"annals/internal/workspace"
)

const (
	wrapped     = "slim go test ./shop"
	unwrapped   = "go test ./shop"
	slimError   = "error: unrecognized subcommand 'go'"
	uncheckedGo = "pay.go:3:9: Error return value is not checked (errcheck)\n"
)

// learner returns a session with the advisers that learn and tell mistakes.
func (r repository) learner(id ...any) testAgent {
	return r.session(fmt.Sprint(id...), learning(), learntCommands(), learntFixes(), openingBrief(), learntRules())
}

// repeat plays the same thing in several sessions, in which nothing is refused.
func (r repository) repeat(name string, sessions int, play func(testAgent)) {
	for n := range sessions {
		a := r.session(fmt.Sprint(name, n), learning())
		play(a)
		a.stop("Done.")
	}
}

func wrapThenUnwrap(a testAgent) {
	a.run(wrapped, 2, slimError)
	a.run(unwrapped, 0, greenOutput)
}

func (r repository) onlyFailure() map[string]any {
	r.Helper()
	items := r.call("list", `{"type":"failure"}`)["items"].([]any)
	if len(items) != 1 {
		r.Fatalf("the failures are %v", items)
	}
	return items[0].(map[string]any)
}

func (r repository) configure(settings string) {
	config, err := os.ReadFile(filepath.Join(r.root, project.ConfigFile))
	r.check(err)
	r.commit("configure", map[string]string{project.ConfigFile: string(config) + "[learn]\n" + settings + "\n"})
}

func TestAMistakeIsToldMoreFirmlyAsItRecurs(t *testing.T) {
	r := newRepository(t)
	first := r.learner(1)
	r.silent(first.run(wrapped, 2, slimError))
	first.stop("That failed.")
	first.prompt("Leave slim out.")
	r.silent(first.run(unwrapped, 0, greenOutput))
	first.stop("Done.")

	second := r.learner(2)
	r.silent(second.start())
	r.says(second.run(wrapped, 2, slimError).Context, "`go test ./shop` worked. (1 session, step ")
	// It is killed before its stop.

	third := r.learner(3)
	r.says(third.start().Context, "`slim go` fails")
	if reply := third.run(wrapped, 2, slimError); reply.Deny != "" {
		t.Errorf("refused after two sessions: %s", reply.Deny)
	}
	third.stop("Done.")

	fourth := r.learner(4)
	r.silent(fourth.run("slim git status", 0, ""))
	r.silent(fourth.run(wrapped+" || "+unwrapped, 0, greenOutput))
	r.says(fourth.run("cd . && slim go vet ./... | tail", 0, "").Deny, "`go test ./shop` worked. (3 sessions")
	if reply := fourth.run(wrapped, 2, slimError); reply.Deny != "" {
		t.Errorf("refused twice: %s", reply.Deny)
	}
	if status := testenv.Git(t, r.root, "status", "--porcelain"); status != "" {
		t.Errorf("git status shows %s", status)
	}
}

func TestTheConfigSoftensARefusal(t *testing.T) {
	for before, wantNote := range map[string]bool{"note": true, "off": false} {
		r := newRepository(t)
		r.configure(fmt.Sprintf("before = %q", before))
		r.repeat("s", 3, wrapThenUnwrap)
		reply := r.learner("next").run(wrapped, 0, greenOutput)
		if reply.Deny != "" || strings.Contains(reply.Context, "worked") != wantNote {
			t.Errorf("with %s: %+v", before, reply)
		}
	}
}

func TestAMissingVariableIsRefusedOnlyWhereItFailed(t *testing.T) {
	r := newRepository(t)
	r.repeat("s", 3, func(a testAgent) {
		a.run("go test ./db", 1, "error: DB_URL is required")
		a.run("DB_URL=memory go test ./db", 0, greenOutput)
	})
	a := r.learner("next")
	r.silent(a.run("go test ./shop", 0, greenOutput))
	r.silent(a.run("DB_URL=other go test ./db", 0, greenOutput))
	a.stop("Done.")
	r.says(a.run("go test -v ./db", 0, "").Deny, "`DB_URL=memory go test ./db` worked")
}

func TestAskingForHelpIsNeitherRefusedNorProofThatACommandWorks(t *testing.T) {
	r := newRepository(t)
	r.repeat("s", 3, func(a testAgent) {
		a.run("pytest", 1, "error: DB_URL is required")
		a.run("DB_URL=memory pytest", 0, "1 passed in 0.1s")
	})
	a := r.learner("next")
	r.silent(a.run("pytest --version", 0, "pytest 9.0.0"))
	a.stop("Done.")
	r.says(r.learner("later").run("pytest", 0, "").Deny, "`DB_URL=memory pytest` worked")
}

func TestANoteIsNotBlamedForTheFailureThatDrewIt(t *testing.T) {
	r := newRepository(t)
	r.repeat("s", 2, wrapThenUnwrap)
	a := r.learner("next")
	a.start()
	a.run(wrapped, 2, slimError)
	for _, entry := range r.call("told", `{}`)["items"].([]any) {
		told := entry.(map[string]any)
		if blamed := told["outcome"] == "mistake_made"; blamed != (told["about"] == "brief") {
			t.Errorf("the outcome of the %v is %v", told["about"], told["outcome"])
		}
	}
}

func TestAMistakeLapsesWhenItsCommandWorks(t *testing.T) {
	r := newRepository(t)
	works := func(a testAgent) { a.run(wrapped, 0, greenOutput) }
	expect := func(status string) {
		t.Helper()
		if got := r.onlyFailure()["status"]; got != status {
			t.Errorf("it is %s, want %s", got, status)
		}
	}
	r.repeat("fails", 3, wrapThenUnwrap)
	r.repeat("works", 1, works)
	expect("lapsed")
	r.silent(r.learner("a").start())
	r.silent(r.session("b", learntCommands()).run(wrapped, 0, greenOutput))

	r.repeat("back", 1, wrapThenUnwrap)
	r.silent(r.session("c", learntCommands()).run(wrapped, 0, greenOutput))
	r.repeat("now and then", 4, works)
	expect("recurring")
	r.repeat("for good", 1, works)
	expect("lapsed")
}

func TestASetUpFailureIsNeverRefused(t *testing.T) {
	const missing = "sh: 1: vitest: not found"
	r := newRepository(t)
	r.repeat("s", 3, func(a testAgent) {
		a.run("npm test", 127, missing)
		a.run("npm ci", 0, "")
		a.run("npm test", 0, "")
	})
	a := r.learner("next")
	r.says(a.start().Context, "It worked after `npm ci`.")
	r.silent(a.run("npm test", 0, ""))
	r.says(a.run("npm run watch", 127, "bash: vitest: command not found").Context, "It worked after `npm ci`.")
}

func TestRulesComeWithTheFirstEditUntilTheyLapse(t *testing.T) {
	r := newRepository(t)
	r.repeat("trips", 3, func(a testAgent) {
		a.write("pay.go", "package pay // "+a.id)
		a.run("make lint", 1, uncheckedGo)
	})
	a := r.learner("next")
	r.says(a.start().Context, "errcheck")
	r.silent(a.read("pay.go"))
	r.silent(a.write("price.py", "pass\n"))
	r.says(a.write("tax.go", "package pay").Context, `errcheck (3 sessions): "Error return value is not checked"`)
	r.silent(a.write("pay.go", "package pay"))
	r.says(a.within("child").write("fee.go", "package pay").Context, "errcheck")

	r.repeat("elsewhere", 2, func(a testAgent) { a.write("price.py", "# "+a.id) })
	clean := func(a testAgent) {
		a.write("pay.go", "package pay // "+a.id)
		a.run("make lint", 0, "")
	}
	r.repeat("clean", 19, clean)
	r.says(r.session("still", learntRules()).write("a.go", "package pay").Context, "errcheck")
	r.repeat("last", 1, clean)
	r.silent(r.session("after", learntRules()).write("b.go", "package pay"))
}

func TestAFindingThatStandsIsNoMistake(t *testing.T) {
	r := newRepository(t)
	r.repeat("meets", 3, func(a testAgent) { a.run("make lint", 1, uncheckedGo) })
	r.silent(r.learner("next").start())
	r.repeat("finds another", 1, func(a testAgent) { a.run("make lint", 1, strings.Replace(uncheckedGo, "pay", "tax", 1)) })
	r.says(r.learner("then").start().Context, "errcheck")
}

func TestADismissedMistakeStaysSilent(t *testing.T) {
	r := newRepository(t)
	r.repeat("s", 3, wrapThenUnwrap)
	r.call("dismiss", fmt.Sprintf(`{"id":%q,"why":"slim is gone"}`, r.onlyFailure()["id"]))
	r.repeat("more", 3, wrapThenUnwrap)
	a := r.learner("next")
	r.silent(a.start())
	r.silent(a.run(wrapped, 2, slimError))
	if saved := r.call("save", `{}`)["saved"]; saved != 0.0 {
		t.Errorf("%v events were saved", saved)
	}
}

func TestSavedMistakesCountTogetherInEveryClone(t *testing.T) {
	r := newRepository(t)
	r.repeat("ours", 2, func(a testAgent) {
		a.prompt("Our secret plan")
		a.run("slim go test /home/ann/shop -args 'our secret plan'", 2, slimError+" in /home/ann/slim.toml")
		a.run("go test /home/ann/shop -args 'our secret plan'", 0, greenOutput)
		a.run("python a.py", 127, "zsh: command not found: python")
		a.run("python3 a.py", 0, "")
	})
	r.says(r.learner("next").start().Context, "`python` fails on this machine")
	r.decide("price.py")
	ledger := func(r repository) string {
		return testenv.Git(t, r.root, "grep", "--untracked", "-h", "", "--", project.LedgerDir)
	}
	if strings.Contains(ledger(r), "slim") {
		t.Error("another write took the mistake along")
	}
	if unsaved := r.call("status", `{}`)["unsaved_mistakes"]; unsaved != 1.0 {
		t.Errorf("status has %v unsaved mistakes", unsaved)
	}
	r.call("save", `{}`)
	r.says(ledger(r), "slim go")
	for _, private := range []string{"secret", "/ann", "python"} {
		if strings.Contains(ledger(r), private) {
			t.Errorf("the ledger holds %q:\n%s", private, ledger(r))
		}
	}
	r.configure("save_at_stop = true")

	theirs := repository{t, testenv.Dir(t)}
	testenv.Git(t, r.root, "clone", "--quiet", r.root, theirs.root)
	theirs.repeat("theirs", 1, func(a testAgent) { a.run(wrapped, 2, slimError+" in ./slim.toml") })
	theirs.says(theirs.learner("next").run(wrapped, 0, "").Deny, "(3 sessions")
	theirs.says(ledger(theirs), "failure.seen")
}

func TestFinishGivesWhatWorkedForAVerifyCommandThatFails(t *testing.T) {
	r := newRepository(t)
	const unset = "Error: DATABASE_URL is not set"
	config, err := os.ReadFile(filepath.Join(r.root, project.ConfigFile))
	r.check(err)
	verifying := strings.Replace(string(config), string(workspace.VerifyLine(nil)), string(workspace.VerifyLine([]string{"sh test.sh"})), 1)
	r.commit("verify", map[string]string{project.ConfigFile: verifying, "test.sh": "echo '" + unset + "'; exit 1\n"})
	testenv.Write(t, r.root, "price.py", "price = 1\n")
	if refusal := fmt.Sprint(r.call("finish", `{"check":true}`)); !strings.Contains(refusal, unset) || strings.Contains(refusal, "earlier sessions") {
		t.Errorf("with nothing learnt: %s", refusal)
	}

	r.repeat("s", 2, func(a testAgent) {
		a.run("sh test.sh", 1, unset)
		a.run("DATABASE_URL=postgres:///test sh test.sh", 0, "ok")
	})
	r.says(fmt.Sprint(r.call("finish", `{"check":true}`)), "`DATABASE_URL=postgres:///test sh test.sh` worked. (2 sessions")
}
