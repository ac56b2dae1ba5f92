package task

// The results of a doctrine.
const (
	Pass    = "pass"
	Fail    = "fail"
	Skipped = "skipped"
)

// The doctrines: the checks that finish makes.
const (
	Verification = "verification"
	Scope        = "scope"
	HasEvidence  = "evidence"
	Dependencies = "dependencies"
	Blockers     = "blockers"
	State        = "state"
	TestsIntact  = "tests-intact"
	GateIntact   = "gate-intact"
	Rules        = "rules"
	Note         = "note"
)

// Doctrines lists the doctrines, in the order that they are reported.
func Doctrines() []string {
	return []string{Verification, Scope, HasEvidence, Dependencies, Blockers, State, TestsIntact, GateIntact, Rules, Note}
}

// The inputs that doctrines read. Each refusal and finish stores a digest of each.
const (
	InContent      = "content"      // the work tree, without the ledger
	InNote         = "note"         // the note given to finish
	InCommands     = "commands"     // the verify commands, with the rest of the terms and settings
	InEvidence     = "evidence"     // the evidence recorded, and whether it is stale
	InQuestions    = "questions"    // the open questions on the task
	InDependencies = "dependencies" // the tasks that it still waits on
	InBranch       = "branch"       // the branch, and any conflict or merge under way
	InLedger       = "ledger"       // the events that are gone from the ledger
)

// InputsOf returns the inputs that a doctrine reads. One that this version does not know is taken to read the content.
func InputsOf(doctrine string) []string {
	switch doctrine {
	case Verification, Scope, Rules:
		return []string{InContent, InCommands}
	case HasEvidence:
		return []string{InEvidence}
	case Dependencies:
		return []string{InDependencies}
	case Blockers:
		return []string{InQuestions}
	case State:
		return []string{InBranch}
	case GateIntact:
		return []string{InCommands, InLedger}
	case Note:
		return []string{InNote}
	}
	return []string{InContent}
}
