// Package scan is the honesty check on self-report. It finds the signs of
// failures in git's history and in CI's logs, says which record each belongs
// to, and tells a new occurrence from another view of one that is counted.
package scan

import (
	"slices"
	"strings"
	"time"

	"annals/internal/code"
	"annals/internal/memory/failure"
	"annals/internal/store/event"
	"annals/internal/text/commitmsg"
)

// Kind says what sort of sign a signal is.
type Kind string

// The kinds of signal.
const (
	Fix    Kind = "fix"
	Revert Kind = "revert"
	Churn  Kind = "churn"
	CI     Kind = "ci"
)

// The sources of the occurrences that signals give.
const (
	SourceGit = "git"
	SourceCI  = "ci"
)

// Basis says why a signal is taken to be about a record.
type Basis string

// The bases, from the surest to the least sure.
const (
	ByFingerprint Basis = "fingerprint" // the log shows the record's fingerprint, or the commit's message cites its id
	ByCommit      Basis = "commit"      // the record names the commit, or the one that it reverts
	BySegment     Basis = "segment"     // the commit carries the record's ledger segment
	ByWords       Basis = "paths_and_words"
	ByOrder       Basis = "next_fix" // the fix to the record's paths that came next to a report
)

// Signal is one sign that something broke.
type Signal struct {
	ID        event.ItemID `json:"id" jsonschema:"the same in every clone, and after a rebase or a cherry-pick; accept and dismiss take it"`
	Kind      Kind         `json:"kind" jsonschema:"fix, revert, churn or ci"`
	Commit    string       `json:"commit" jsonschema:"for ci, the commit that was checked out when the log was given"`
	Reported  bool         `json:"reported" jsonschema:"a failure record covers it"`
	Subject   string       `json:"subject"`
	Date      time.Time    `json:"date" jsonschema:"when it happened"`
	Paths     []string     `json:"paths" jsonschema:"at most 20"`
	Reverts   *Reverted    `json:"reverts,omitempty"`
	Log       string       `json:"log,omitempty" jsonschema:"the file that showed a ci failure"`
	Record    event.ItemID `json:"record,omitempty"`
	Basis     Basis        `json:"basis,omitempty" jsonschema:"fingerprint, commit, segment, paths_and_words or next_fix"`
	Recurred  bool         `json:"recurred,omitempty" jsonschema:"it is an occurrence of its own, and not the incident that was reported"`
	Candidate event.ItemID `json:"candidate,omitempty" jsonschema:"set while it is an open candidate"`
	Dismissed bool         `json:"dismissed,omitempty"`

	Fingerprint string             `json:"fingerprint,omitempty" jsonschema:"of a ci failure"`
	Failure     *failure.Signature `json:"failure,omitempty" jsonschema:"what a ci log showed"`
}

// Reverted is what a revert took back, as its message gives it.
type Reverted struct {
	Commits []string `json:"commits"`
	Subject string   `json:"subject"`
}

// Mends reports whether s is a commit that put something right.
func (s *Signal) Mends() bool { return s.Kind == Fix || s.Kind == Revert }

// Occurrence returns s as an occurrence. Every clone derives the same one.
func (s *Signal) Occurrence() failure.Occurrence {
	o := failure.Occurrence{Date: s.Date.Format(time.DateOnly), Key: string(s.ID), At: s.Date}
	if s.Kind == CI {
		o.Source, o.Note, o.Excerpt = SourceCI, s.Log+": "+s.Subject, s.Failure.Excerpt
	} else {
		o.Source, o.Note = SourceGit, short(s.Commit)+" "+s.Subject
	}
	return o
}

func (s *Signal) belongsTo(record event.ItemID, basis Basis) {
	s.Reported, s.Record, s.Basis = true, record, basis
}

// shortLength is how many digits stand for the id of a commit or an event.
const shortLength = 12

func short(id string) string { return id[:min(len(id), shortLength)] }

// IsWorthARecord reports whether a person might accept a mend as a failure: it is a change to a few of
// the product's files, and is a revert or says what was wrong. One that only hints at a fix must bring a test.
func (s *Signal) IsWorthARecord() bool {
	if len(s.Paths) >= sweep || !slices.ContainsFunc(s.Paths, commitmsg.IsProduct) {
		return false
	}
	if s.Kind == Revert {
		return true
	}
	hintedAndTested := commitmsg.IsBehaviourFix(s.Subject) && slices.ContainsFunc(s.Paths, code.IsTest)
	isFix := hintedAndTested || commitmsg.SaysFix(s.Subject)
	return isFix && commitmsg.NamesDefect(s.Subject)
}

// Repeats reports whether s adds nothing to a later mend, which is its twin or reverts it.
func (s *Signal) Repeats(later *Signal) bool {
	if later.Subject == s.Subject && slices.Equal(later.Paths, s.Paths) {
		return true
	}
	if later.Reverts == nil {
		return false
	}
	names := func(commit string) bool { return strings.HasPrefix(s.Commit, commit) }
	return later.Reverts.Subject == s.Subject || slices.ContainsFunc(later.Reverts.Commits, names)
}
