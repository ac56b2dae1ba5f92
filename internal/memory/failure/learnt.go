package failure

import (
	"slices"
	"strings"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/item"
)

// A learnt failure is one that Annals found in agents' sessions, with one occurrence for each
// session that met it. It is told in its own ways, and lapses when it stops being true.

// SourceSession is the source of an occurrence that a session's steps show. Its note cites the step.
const SourceSession = "session"

// The fields by which a learnt failure is known and looked up.
const (
	FieldLearnt  = "learnt"  // its kind
	FieldCommand = "command" // how the commands that fail begin
	FieldWith    = "with"    // an argument that they have
	FieldFiles   = "files"   // the extension of the files that a rule applies to
)

// The kinds of learnt failure.
const (
	LearntCommand = "command" // another form of the command works
	LearntSetup   = "setup"   // a step before the command cures it
	LearntRule    = "rule"    // a linter's or a type checker's rule is tripped
)

// StatusLapsed is the status of a learnt failure that has stopped being true. Another occurrence brings it back.
const StatusLapsed = "lapsed"

const (
	// StreakToRefuse is in how many sessions a command must have failed, without working since, to be refused.
	StreakToRefuse = 3
	// SessionsToClearAgain is in how many sessions a command must work before its failure lapses,
	// if that has come back after it worked before. The first time, one is enough.
	SessionsToClearAgain = 5
)

// OpCleared reports that a learnt failure did not happen.
const OpCleared event.Op = "failure.cleared"

// Cleared is the body of OpCleared.
type Cleared struct {
	At time.Time `json:"at"`
	// Session is the one in which the command worked. With none, many sessions have not met the failure.
	Session string `json:"session,omitempty"`
	Note    string `json:"note"`
}

// IsLearnt reports whether an item is a failure that was learnt from sessions.
func IsLearnt(it item.Item) bool { return it.Fields[FieldLearnt] != "" && FactsOf(it) != nil }

func (o Occurrence) time() time.Time {
	if !o.At.IsZero() {
		return o.At
	}
	day, _ := time.Parse(time.DateOnly, o.Date) // one with no date is the oldest
	return day
}

// Span returns the times of the first occurrence and the last.
func (f *Facts) Span() (first, last time.Time) {
	for i, o := range f.Occurrences {
		if i == 0 || o.time().Before(first) {
			first = o.time()
		}
		if o.time().After(last) {
			last = o.time()
		}
	}
	return first, last
}

// foldLearnt adds to the fold of a learnt failure.
func foldLearnt(it *item.Item, f *Facts, steps []item.Step) {
	amended := false
	for _, step := range steps {
		if cleared, ok := step.Body.(*Cleared); ok {
			f.Cleared = append(f.Cleared, *cleared)
		}
		if step.Op == item.OpAmended {
			amended = true
		}
		if step.Derived && !step.Private && step.Place == item.Unsaved {
			f.unsaved = true
		}
	}
	if !amended {
		it.Conflicts = nil // two clones quote different examples
	}
	slices.SortStableFunc(f.Occurrences, func(a, b Occurrence) int { return a.time().Compare(b.time()) })
	var lastWorked time.Time
	for _, c := range f.Cleared {
		if c.Session != "" && c.At.After(lastWorked) {
			lastWorked = c.At
		}
	}
	for _, o := range f.Occurrences {
		if o.time().After(lastWorked) {
			f.Streak++
		}
	}
	if f.hasLapsed() {
		it.Status = StatusLapsed
	}
}

func (f *Facts) hasLapsed() bool {
	_, last := f.Span()
	needed, workedIn := 1, map[string]bool{}
	for _, c := range f.Cleared {
		switch {
		case c.At.After(last) && c.Session == "":
			return true
		case c.At.After(last):
			workedIn[c.Session] = true
		case c.Session != "":
			needed = SessionsToClearAgain
		}
	}
	return len(workedIn) >= needed
}

// Learnt is the key of the learnt failures of a kind that still hold.
func Learnt(kind string) item.Key { return item.Key{Kind: "learnt", Value: kind} }

// EverLearnt is the key of every learnt failure.
func EverLearnt() item.Key { return item.Key{Kind: "learnt ever"} }

// LearntUnsaved is the key of the learnt failures that the ledger should gain events about.
func LearntUnsaved() item.Key { return item.Key{Kind: "learnt unsaved"} }

// LearntError is the key of the learnt failures, lapsed or not, whose class is an error's line.
func LearntError(class string) item.Key {
	return item.Key{Kind: "learnt error", Value: event.Digest(class)}
}

// LearntFor is the key of the learnt failures, lapsed or not, of a command with an argument.
func LearntFor(command string) item.Key { return item.Key{Kind: "learnt for", Value: command} }

// LearntStreak is LearntFor for those whose command is to be refused.
func LearntStreak(command string) item.Key { return item.Key{Kind: "learnt streak", Value: command} }

// LearntIn is the key of the rules that are still tripped in files with an extension.
func LearntIn(extension string) item.Key { return item.Key{Kind: "learnt in", Value: extension} }

// listLearnt completes the listing of a learnt failure. It ranks below any that someone wrote down, and is no lesson.
func listLearnt(it item.Item, f *Facts, l item.Listing) item.Listing {
	const highestRank = 75
	kind, holds := it.Fields[FieldLearnt], it.Status != StatusLapsed
	command := strings.TrimSpace(it.Fields[FieldCommand] + " " + it.Fields[FieldWith])
	l.Rank = min(len(f.Occurrences), highestRank)
	add := func(applies bool, key item.Key) {
		if applies {
			l.Keys = append(l.Keys, key)
		}
	}
	for _, s := range f.Signatures {
		add(true, WithFingerprint(s.Fingerprint()))
		add(kind != LearntRule, LearntError(s.Class))
	}
	worthSaving := holds || it.Place == item.Saved
	add(f.unsaved && worthSaving, LearntUnsaved())
	add(true, EverLearnt())
	add(holds, Learnt(kind))
	add(holds && f.Recurring, Recurring())
	add(Urgency(it) > 0 && kind != LearntRule, Undecided()) // a linter's rule is a rule already
	add(kind == LearntCommand, LearntFor(command))
	add(kind == LearntCommand && f.Streak >= StreakToRefuse, LearntStreak(command))
	add(kind == LearntRule && holds, LearntIn(it.Fields[FieldFiles]))
	return l
}
