package failure

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"annals/internal/testrun"
	"annals/internal/text"
)

// How alike two failures are, from 0 to 1. Anything between 0 and Partial is a resemblance.
const (
	// Same says that they are one failure.
	Same = 1.0
	// Partial says that one shows only part of what the other does, as when output is cut, and that the part agrees.
	Partial = 0.9
)

// Compare says how much a failure that was just seen is like a recorded one. It is 0 unless they
// share something that is particular to them and differ in nothing that is: a wrong fix is worse than none.
func Compare(seen, recorded Signature) float64 {
	recorded = recorded.composed()
	if seen.IsVague() {
		return 0
	}
	ours, theirs := seen.Cause(), recorded.Cause()
	switch {
	case ours.Name != "" && theirs.Name != "":
		if ours == theirs {
			return Same
		}
		if seen.Class != recorded.Class || ours.Kind == testrun.CauseService {
			return 0
		}
		return resemblance(seen, recorded)
	case seen.Fingerprint() == recorded.Fingerprint():
		return Same
	case ours.Kind != "" && ours == theirs && endAlike(seen.Class, recorded.Class): // One client found a service down, and does not say which.
		return 0.6
	case recorded.Version < SignatureVersion && seen.Coarse().Fingerprint() == recorded.Fingerprint():
		if !showsNumbersOf(recorded.Excerpt, seen.Class) {
			return 0
		}
		return Same
	}
	if likeness := compareViews(seen, recorded); likeness > 0 {
		return likeness
	}
	if seen.Operation == "" || recorded.Operation == "" {
		return compareStatements(seen, recorded)
	}
	return resemblance(seen, recorded)
}

// endAlike reports whether two messages have the same error at their end, however each wraps it.
func endAlike(a, b string) bool {
	const enough = 25 // bytes
	return strings.HasSuffix(a, b[max(0, len(b)-enough):])
}

// composed returns a signature with its accents written as they now always are.
func (s Signature) composed() Signature {
	if s.Version < SignatureVersion {
		s.Class, s.Module, s.Operation = norm.NFC.String(s.Class), norm.NFC.String(s.Module), norm.NFC.String(s.Operation)
	}
	return s
}

// showsNumbersOf reports whether an old excerpt, if there is one, has the ports and codes that its class lost.
func showsNumbersOf(excerpt, class string) bool {
	shown := numbersIn(excerpt)
	return excerpt == "" || isSubset(numbersIn(class), shown)
}

func numbersIn(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func isSubset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(s string) bool { return !slices.Contains(whole, s) })
}

func overlap(a, b []string) (n int) {
	for _, s := range a {
		if slices.Contains(b, s) {
			n++
		}
	}
	return n
}

// compareViews compares two failures as views of one run. Through head or tail, or from
// another folder, a run can lose a failure's module, its test's name or its message.
func compareViews(a, b Signature) float64 {
	if !testrun.MayBeSameModule(a.Module, b.Module) {
		return 0
	}
	if a.Operation == "" || b.Operation == "" {
		return compareUnnamed(a, b)
	}
	isTest := testrun.IsTestName(a.Operation)
	isSubtest := strings.HasPrefix(a.Operation, b.Operation+"/") || strings.HasPrefix(b.Operation, a.Operation+"/")
	if isSubtest && a.Class == b.Class && a.Class != testrun.NoMessage {
		return Partial
	}
	if !endsWith(a.Operation, b.Operation, " > ") {
		return 0
	}
	oneLacksModule := (a.Module == "") != (b.Module == "")
	if !isTest && oneLacksModule {
		return 0
	}
	short, long := a.Class, b.Class
	if len(short) > len(long) {
		short, long = long, short
	}
	visible, abbreviated := strings.CutSuffix(short, "...")
	visible = strings.TrimRight(visible, ".")
	switch {
	case a.Class == b.Class && a.Class != testrun.NoMessage:
		return Same
	case strings.HasSuffix(long, ": "+short) && hasValue(short): // A list of failures leaves out the error's type.
		return Same
	case !isTest && testrun.WithoutNumbers(a.Class) == testrun.WithoutNumbers(b.Class): // such as a version
		return Partial
	case !isTest:
		return 0
	case abbreviated && strings.HasPrefix(long, visible) && hasValue(visible):
		return Same
	case abbreviated && strings.HasPrefix(long, visible), strings.Contains(" "+long+" ", " "+short+" "):
		return Partial
	case a.Class == testrun.NoMessage || b.Class == testrun.NoMessage:
		return Partial
	}
	return 0
}

// compareUnnamed compares two failures of which one shows a message, but not whose it is.
func compareUnnamed(a, b Signature) float64 {
	switch {
	case a.Operation == b.Operation || a.Class != b.Class || !hasValue(a.Class):
		return 0
	case a.Module != "" && b.Module != "" && testrun.Explains(a.Class):
		return Same
	}
	return Partial
}

// hasValue reports whether a message holds anything that another failure's need not.
func hasValue(message string) bool {
	return len(testrun.Telling(message))+len(testrun.Names(message))+len(numbersIn(message)) > 0
}

// endsWith reports whether two names are equal, or one is the end of the other after a separator.
func endsWith(a, b, separator string) bool {
	return a == b || strings.HasSuffix(a, separator+b) || strings.HasSuffix(b, separator+a)
}

// compareStatements compares failures by what their excerpts say, when no reader gave one of them a name.
// One may say more than the other. If each says something that the other does not, they are different.
func compareStatements(seen, recorded Signature) float64 {
	ours, theirs := seen.statements(), recorded.statements()
	if len(ours) == 0 || len(theirs) == 0 {
		return 0
	}
	isOld := recorded.Version < SignatureVersion
	if !testrun.MayBeSameModule(seen.Module, recorded.Module) {
		if !slices.Equal(ours, theirs) {
			return 0
		}
		isParticular := testrun.Explains(seen.Class) && len(testrun.Telling(seen.Class)) >= 2
		if isParticular || isOfTheMachine(seen.Class) {
			return 0.6 // One error, raised in another place.
		}
		return 0
	}
	switch {
	case isOld && slices.Equal(ours, theirs):
		return Same
	case isOld && recorded.Operation == "" && areAmong(theirs, ours):
		return comparePicked(seen, ours, theirs)
	case recorded.Operation == "" && identifies(theirs, ours, seen), seen.Operation == "" && identifies(ours, theirs, recorded):
		return Partial
	}
	return 0
}

// isOfTheMachine reports whether an error is about the machine, whichever code met it.
func isOfTheMachine(message string) bool {
	message = strings.ToLower(message)
	phrases := []string{"already in use", "no space left", "too many open files", "certificate", "outofmemory", "out of memory"}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// comparePicked says how far the line that the first release picked from an output shows a failure that has it.
func comparePicked(seen Signature, ours, picked []string) float64 {
	words := testrun.Telling(strings.Join(picked, " "))
	isMostOfIt := len(words) >= 2 && 2*len(words) > len(testrun.Telling(seen.Class))
	explains := slices.ContainsFunc(picked, testrun.Explains)
	standsForIt := picked[0] == ours[0] || isMostOfIt
	switch {
	case strings.HasSuffix(picked[len(picked)-1], ":"): // What mattered came after it.
		return 0
	case explains && standsForIt:
		return Same
	case explains || isMostOfIt:
		return Partial
	}
	return 0
}

func (s Signature) statements() []string {
	if s.Excerpt == "" {
		return testrun.Statements(s.Class)
	}
	return testrun.Statements(s.Excerpt)
}

// areAmong reports whether some statements are all among others, but for counts and positions.
func areAmong(part, whole []string) bool {
	all := " " + strings.Join(whole, " ") + " "
	return !slices.ContainsFunc(part, func(s string) bool {
		loose := testrun.WithoutNumbers(s)
		return !strings.Contains(all, " "+s+" ") && !slices.ContainsFunc(whole, func(other string) bool { return testrun.WithoutNumbers(other) == loose })
	})
}

// identifies reports whether some statements are all among those of a failure, and are enough to know it by.
func identifies(part, whole []string, of Signature) bool {
	if !areAmong(part, whole) {
		return false
	}
	if areAmong(whole, part) {
		return true
	}
	said, all := strings.Join(part, " "), strings.Join(whole, " ")
	if testrun.IsTestName(of.Operation) {
		return strings.Contains(said, leafOf(of.Operation)) || overlap(testrun.Names(said), testrun.Names(of.Class)) > 0
	}
	// Without a name they may be what a tool says of every failure, and the name is in the rest.
	const enough = 2 // words
	if !slices.ContainsFunc(part, testrun.Explains) {
		if len(testrun.Names(all)) > 0 || len(testrun.Telling(said)) < enough {
			return false
		}
	}
	// So may a line that names only a file or a code. They must hold the headline, or half of what is particular.
	isTelling := len(testrun.Telling(whole[0])) > enough || strings.ContainsAny(whole[0], "'\"`")
	isHeadline := part[0] == whole[0] && !strings.HasSuffix(whole[0], ":") && isTelling
	return isHeadline || 2*len(testrun.Telling(said)) >= len(testrun.Telling(all))
}

// leafOf returns a test's name without its suites.
func leafOf(test string) string {
	if i := strings.LastIndex(test, " > "); i >= 0 {
		return test[i+len(" > "):]
	}
	return test
}

// resemblance compares two failures that are not one, but whose fix may be.
func resemblance(seen, recorded Signature) float64 {
	const (
		sameKindOfError = 0.4
		sameMessage     = 0.8
	)
	whole := text.SetOf(seen.Class).Likeness(text.SetOf(recorded.Class))
	ours, theirs := testrun.Telling(seen.Class), testrun.Telling(recorded.Class)
	ourNames, theirNames := testrun.Names(seen.Class), testrun.Names(recorded.Class)
	ourNumbers, theirNumbers := numbersIn(seen.Class), numbersIn(recorded.Class)
	namesDiffer := !isSubset(ourNames, theirNames) && !isSubset(theirNames, ourNames)
	sameModule := seen.Module != "" && seen.Module == recorded.Module
	sameTest := testrun.IsTestName(seen.Operation) && seen.Operation == recorded.Operation
	// Libraries word assertions and timeouts alike for every test.
	isStock := testrun.IsAssertion(seen.Class) || strings.Contains(strings.ToLower(seen.Class), "timeout")

	if sameTest && sameModule {
		sharesValue := overlap(ourNames, theirNames)+overlap(ourNumbers, theirNumbers)+overlap(ours, theirs) > 0
		if !isStock {
			onlyCommonWords := len(ours)+len(theirs) == 0
			mayAgree := sharesValue || onlyCommonWords
			sharesValue = mayAgree && !namesDiffer
		}
		failsAlike := whole >= sameKindOfError && sharesValue
		if recorded.Excerpt == "" || failsAlike {
			return 0.7 + 0.15*whole
		}
		return 0
	}
	if sameTest && seen.Class == recorded.Class && len(ours)+len(testrun.Telling(seen.Operation)) >= 2 { // the test moved
		return 0.7
	}
	shared := overlap(ours, theirs)
	ourWords, theirWords := text.LowerWords(seen.Class, "_"), text.LowerWords(recorded.Class, "_")
	switch {
	case namesDiffer, !slices.Equal(ourNumbers, theirNumbers), isStock && overlap(ourNames, theirNames) == 0:
		return 0
	case !isSubset(ourWords, theirWords) && !isSubset(theirWords, ourWords), float64(2*shared) < sameMessage*float64(len(ours)+len(theirs)):
		return 0
	case shared >= 3, sameModule && shared >= 2:
		return 0.7 * whole
	}
	return 0
}
