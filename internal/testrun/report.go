// Package testrun finds the failures, passes and skips in the raw output of
// test runners, compilers and linters.
//
// A failure's Class, Module and Operation are the same wherever and however
// the tool was run, so that a caller may hash them into a lasting fingerprint.
// This is what they hold for each tool, as class; module; operation:
//
//   - go test: the panic, or the first logged message that reads like an assertion, or else the last; package; TestA/sub
//   - pytest: the last exception's first line; test file; TestA::test_b[x]
//   - unittest: the same; package.Class; method, with a subtest's parameters
//   - Jest, Mocha, Playwright, bun, node:test: the message, with expected and received values; test file; suite > test
//   - Vitest: the message's first line; test file; suite > test
//   - TAP: the diagnostics under the result; test file, if named; the test's name
//   - RSpec: the message; spec file; full description
//   - cargo test: the panic's message or the returned error; module, without the crate; function
//   - PHPUnit, dotnet test: the message; class; method, with its data
//   - JUnit, "--- Class::test" traces, Surefire, Gradle: exception, message and root cause; class; method
//   - compilers, type checkers, go vet, Clippy: code and message; source file; build
//   - a test file that cannot be loaded: the exception; test file; build
//   - linkers: the missing or doubled symbol; none; build
//   - Terraform: title, block and detail; source file; build
//   - linters: rule and message; source file; lint
//   - installers: the code, and the lines that name the package; none; none
//   - docker build: those of the failure in what the step printed, or else why it could not solve
package testrun

// Kind says what sort of check failed.
type Kind string

// The kinds of failure.
const (
	KindTest  Kind = "test"
	KindBuild Kind = "build" // a compile, type, link or collection error
	KindLint  Kind = "lint"
	KindOther Kind = "other" // a crash, a package manager's failure, or one of a tool that has no reader
)

// NoMessage is the class of a failure whose message the output does not show.
const NoMessage = "failed"

// Failure is one thing that went wrong.
type Failure struct {
	// Tool is "go", "pytest", "jest" and so on, or "" for a tool that has no reader.
	Tool string
	Kind Kind
	// Class is the error's type and message after [Normalize].
	Class string
	// Module is a Go package, test file, Java class or source file, and never
	// an absolute path. It is "" when the output does not name one.
	Module string
	// Operation is the test's name, "build" or "lint", or "" for [KindOther].
	Operation string
	// Excerpt is the lines that show the failure, without colour or CI
	// prefixes: valid UTF-8, at most 20 lines and 1,500 bytes.
	Excerpt string
	// Files is up to five of the project's source files that the failure
	// names, slash-separated, and relative to [Options.Root] when under it.
	Files []string
	// Rule is the name or code of the check that a linter's or a compiler's finding is of, or "".
	Rule string `json:",omitempty"`
	// Cause is what the machine lacks, if that is why it failed. See [CauseOf].
	Cause Cause `json:",omitzero"`
	// Vague says that the output shows nothing particular to it. See [IsVague].
	Vague bool `json:",omitempty"`
}

// Result is how a test ended.
type Result string

// The results of a test.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Skipped Result = "skipped"
)

// Test is a test that the output names. Module and Name equal the Module and
// Operation of the same test's [Failure], with two exceptions for tests that did
// not fail: node:test prints no Module, and JUnit 5's tree omits its package.
type Test struct {
	Tool, Module, Name string
	Result             Result
}

// Report is all that was found in one output.
type Report struct {
	// Failures is in output order, with no two alike in Class, Module and
	// Operation, and at most 200 long.
	Failures []Failure
	// Tests is at most 50,000 long. Most tools name passes only when verbose.
	Tests []Test
	// PassedModules is the modules reported as passing whole.
	PassedModules []string
	// Passed, Failed and Skipped count tests: from a tool's summary where it
	// printed one, and otherwise from the tests that it named.
	Passed, Failed, Skipped int
	// NoTests says that a test runner reported that it found no test or skipped
	// them all, and that nothing in the output shows a test that ran or a failure.
	NoTests bool
	// Tools is the tools recognised, in a green run too.
	Tools []string
	// Truncated says that failures, tests or modules were left out, at a bound
	// or because an XML element was cut short.
	Truncated bool
}

// Options is what a parser may know besides the output.
type Options struct {
	// Root is the repository's absolute path, or "".
	Root string
	// Redact, if set, removes secrets from text and keeps its line count. No
	// text reaches a [Report] without passing through it.
	Redact func(string) string
	// HidePaths, if set, is applied last to classes and names, so that they are as they will be stored.
	HidePaths func(string) string
}
