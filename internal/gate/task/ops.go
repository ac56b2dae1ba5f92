package task

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// OpPrefix begins the name of every operation on a task.
const OpPrefix = "task."

// The operations on a task.
const (
	OpAdded     event.Op = OpPrefix + "added"
	OpStarted   event.Op = OpPrefix + "started"
	OpPaused    event.Op = OpPrefix + "paused"
	OpAttempted event.Op = OpPrefix + "attempted"
	OpEvidenced event.Op = OpPrefix + "evidenced"
	OpWaived    event.Op = OpPrefix + "waived"
	OpCancelled event.Op = OpPrefix + "cancelled"
	OpStopped   event.Op = OpPrefix + "stopped" // an agent was sent back at the end of a turn
	OpRefused   event.Op = OpPrefix + "refused"
	OpFinished  event.Op = OpPrefix + "finished"
)

// Completed is the one outcome that accepts a task.
const Completed = "completed"

// The other outcomes, which return it to ready.
const (
	Partial        = "partial"
	OutcomeBlocked = "blocked"
	NoMatch        = "no_match"
	Failed         = "failed"
)

// Outcomes lists the outcomes, from the highest to the lowest.
func Outcomes() []string { return []string{Completed, Partial, OutcomeBlocked, NoMatch, Failed} }

// Added is the body of OpAdded.
type Added struct{ item.Content }

// Check refuses a malformed task.
func (a *Added) Check() error { return Check(a.Content) }

// Check returns an error that names every fault of a task, or nil. Only the title is required.
func Check(c item.Content) error {
	var faults []string
	if strings.TrimSpace(c.Title) == "" {
		faults = append(faults, "title is missing")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		switch {
		case name == "status":
			faults = append(faults, "a task has no status to set: it follows from what happens to it")
		case name == "" || name == item.TitleField || name == item.PathsField:
			faults = append(faults, fmt.Sprintf("%q cannot be a field's name", name))
		case strings.TrimSpace(c.Fields[name]) == "":
			faults = append(faults, name+" is blank")
		case name == FieldVerify && strings.Contains(c.Fields[name], "[redacted:"):
			faults = append(faults, "a verify command holds a secret, and cannot be stored: have it read the environment")
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return problem.Invalid("invalid_task", "%s", strings.Join(faults, "; ")).WithHint("see `annals task add --help`")
}

// Dated is the time of something that was imported. Otherwise the event's own time is when it happened.
type Dated struct {
	At time.Time `json:"at,omitzero"`
}

// When returns when it happened, given its event's time.
func (d Dated) When(written time.Time) time.Time { return cmp.Or(d.At, written) }

// Settings is the [gate] section of the config.
type Settings struct {
	Verify  []string `toml:"verify" json:"verify,omitempty"`
	Quick   string   `toml:"quick" json:"quick,omitempty"`
	Timeout string   `toml:"timeout" json:"timeout,omitempty"`
	Stop    string   `toml:"stop" json:"stop,omitempty"`
	// AcceptOldFailures lets work be accepted when all that fails had failed before it began.
	AcceptOldFailures bool `toml:"accept_old_failures" json:"accept_old_failures,omitempty"`
}

// Rule is a check that must pass when a task touches its paths.
type Rule struct {
	ID      event.ItemID `json:"id"`
	Title   string       `json:"title"`
	Command string       `json:"command"`
	Paths   []string     `json:"paths"`
	// Against names the failure that it is to prevent.
	Against string `json:"against,omitempty"`
}

// Started is the body of OpStarted: all that the task will be judged by.
type Started struct {
	Dated
	Terms    Terms    `json:"terms"`
	Settings Settings `json:"settings"`
	Rules    []Rule   `json:"rules,omitempty"`
}

// Reason is the body of OpPaused and OpCancelled.
type Reason struct {
	Why string `json:"why,omitempty"`
}

// Attempted is the body of OpAttempted.
type Attempted struct {
	Session string `json:"session"`
	Agent   string `json:"agent"`
}

// Evidenced is the body of OpEvidenced: a command that passed, or a file that was hashed.
type Evidenced struct {
	Token    string `json:"token"`
	Command  string `json:"command,omitempty"`
	Artifact string `json:"artifact,omitempty"`
	// Covers is the digest of the work tree that the command passed on, or the artifact's SHA-256.
	Covers string `json:"covers"`
}

// Waived is the body of OpWaived.
type Waived struct {
	Doctrine string `json:"doctrine"`
	Why      string `json:"why"`
}

// Judged is the body of OpRefused, OpFinished and OpStopped.
type Judged struct {
	Dated
	Outcome string `json:"outcome,omitempty"`
	Note    string `json:"note,omitempty"`
	// Results maps each doctrine to pass, fail or skipped.
	Results map[string]string `json:"results"`
	// Digests holds one digest for each input that a doctrine reads.
	Digests map[string]string `json:"digests,omitempty"`
	// Causes is the start of what each refusing doctrine found.
	Causes []string `json:"causes,omitempty"`
	// Retried holds the commands that were run again because only known flakes failed.
	Retried []string `json:"retried,omitempty"`
	// OnlyFlakes says that nothing refused it but known flakes.
	OnlyFlakes bool `json:"only_flakes,omitempty"`
	// Old names the failures from before the work that were left, under gate.accept_old_failures.
	Old []string `json:"old_failures,omitempty"`
	// Unchanged says that it was accepted with no file changed.
	Unchanged bool `json:"unchanged,omitempty"`
	// Ran and Mended are the checks that were run during the work, and the tests that they saw go from red to green.
	Ran    []Ran    `json:"ran,omitempty"`
	Mended []string `json:"mended,omitempty"`
}

// Ran is a command that was run, and how it last ended.
type Ran struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
}

// WithRun returns commands with a later run at their end, in place of any earlier run of that command.
func WithRun(commands []Ran, later Ran) []Ran {
	return append(slices.DeleteFunc(commands, func(r Ran) bool { return r.Command == later.Command }), later)
}

// Refusing returns the doctrines that failed, sorted.
func (j Judged) Refusing() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(j.Results)), func(name string) bool { return j.Results[name] != Fail })
	return append([]string{}, names...)
}
