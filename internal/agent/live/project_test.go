package live

import (
	"path/filepath"
	"testing"

	"annals/internal/agent"
	"annals/internal/testenv"
)

// The project is one function with a bug, and a test that finds it.
const (
	sourceFile = "price.js"
	buggyLine  = "  return cents - percent;"
	fixedLine  = "  return cents - (cents * percent) / 100;"
	source     = "exports.discount = (cents, percent) => {\n" + buggyLine + "\n};\n"

	testCommand = "node --test-reporter=tap price.test.js"
	testSource  = `const assert = require("node:assert");
const { test } = require("node:test");
const { discount } = require("./price.js");

test("takes a tenth off", () => assert.strictEqual(discount(2000, 10), 1800));
`
	prompt = "Make the discount test pass."
)

// repair is the story of an agent that mends the project.
var repair = []move{
	{think: "The discount is computed in price.js.", read: sourceFile},
	{run: testCommand},
	{edit: &edit{sourceFile, buggyLine, fixedLine}},
	{run: testCommand},
	{say: "The discount is now a percentage, and the test passes."},
}

// What the project's memory holds, as words that occur nowhere else.
const (
	openQuestion = "Do discounts stack with vouchers?"
	fileRecord   = "Prices are whole cents"
	knownFix     = "scale the percentage by the price"
)

// newProject returns a stage, for a parallel test, on which the project is committed with its
// bug, its memory and the settings of the agents. With no agents, the set-up is global and the memory private.
func newProject(t *testing.T, agents ...agent.Name) *stage {
	t.Helper()
	t.Parallel()
	s := newStage(t)
	testenv.Write(t, s.repo, sourceFile, source)
	testenv.Write(t, s.repo, "price.test.js", testSource)
	for _, name := range agents {
		s.annals("", "init", "--agent", string(name), "--no-learn")
	}
	if len(agents) == 0 {
		s.annals("", "init", "--global", "--agent", "none")
		s.global = true
	}
	s.remember()
	testenv.Commit(t, s.repo, "Add discounts")
	return s
}

// remember records a question, a decision about the source file, and the test's failure with its fix.
func (s *stage) remember() {
	s.t.Helper()
	s.annals("", "add", "question", "--title", openQuestion, "--field", "asked=in review")
	s.annals("", "add", "decision", "--title", fileRecord, "--path", sourceFile,
		"--field", "what=integers only", "--field", "alternatives=floats", "--field", "why=floats drift")

	output, _, err := s.run(nil, "", "sh", "-c", testCommand)
	if err == nil {
		s.t.Fatalf("the test passes before the repair:\n%s", output)
	}
	testenv.Write(s.t, s.home, "failure.txt", output)
	s.annals("", "add", "failure", "--title", "The discount is too small", "--output", filepath.Join(s.home, "failure.txt"),
		"--field", "symptom=1990 for 1800", "--field", "trigger=any discount",
		"--field", "root_cause=the percentage is taken as cents", "--field", "fix="+knownFix)
}
