package message

import (
	"path"
	"slices"
	"strings"

	"annals/internal/gate/check"
	"annals/internal/text"
)

// kinds returns the checks that some tokens name.
func (ts tokens) kinds() (kinds check.Kind) {
	for _, word := range ts {
		kinds |= subjectKind(word)
	}
	return kinds
}

// mendedWords put a failure in the past.
const mendedWords = "fix fixed fixes fixing resolved resolves mended repaired addressed corrected was were had previously formerly cause caused causing"

// failing returns the checks of which a sentence reports a failure that is still there.
// A failure that it denies, or says was mended, is none.
func failing(ts tokens) check.Kind {
	for i := range ts {
		from, to := ts.clause(i)
		negated := ts.is(i, "pass passing green compile build clean") && ts.within(i-2, i, "not")
		fault := ts.is(i, faultWords+" red ✗ broken flaky flake flakes") && !ts.within(max(i-4, from), i, "no without none nothing no-longer not")
		if !negated && !fault {
			continue
		}
		lasting := ts.within(from, to, "still remain remains remaining pre-existing preexisting unrelated already known")
		mended := ts.within(from, to, mendedWords) || ts.within(i, to, "now")
		if mended && !lasting && !negated {
			continue
		}
		kinds := ts[from:to].kinds()
		aboutAnything := ts.is(i, "error errors issue issues warning warnings problem problems")
		counted := ts.within(max(i-3, from), i, "# `")
		ofTheCheck := !aboutAnything || lasting || counted || ts.within(from, to, "has have reports shows")
		switch {
		case kinds != 0 && ofTheCheck:
			return ts.kinds()
		case lasting, negated, counted && !aboutAnything:
			return check.Any
		}
	}
	return 0
}

// notRun returns the checks that a sentence says were not run, or not run again.
func notRun(ts tokens) check.Kind {
	for i := range ts {
		denied := ts.is(i, "run ran rerun re-run reran re-ran running rerunning re-running tested retested verified verify checked") &&
			ts.within(i-4, i, "not without unable never")
		if !denied && !ts.is(i, "untested unverified") {
			continue
		}
		if kinds := ts.kinds(); kinds != 0 {
			return kinds
		}
		return check.Any
	}
	return 0
}

// CallsOld reports whether a message puts a failure down to something other than this work.
func CallsOld(markdown string) bool {
	mayCallOld := func(s string) bool {
		return strings.Contains(s, "existing") || strings.Contains(s, "nrelated") || strings.Contains(s, "already")
	}
	return mayCallOld(markdown) && slices.ContainsFunc(sentences(text.Cut(markdown, maxBytes)), func(s sentence) bool {
		if !mayCallOld(s.text) {
			return false
		}
		ts := tokenize(s.text)
		says := func(list string) bool { return ts.within(0, len(ts), list) }
		failedAlready := says("already") && says("before main")
		old := failedAlready || says("pre-existing preexisting unrelated")
		return old && failing(ts) != 0
	})
}

// MentionsLoss reports whether a text speaks of taking a test away: a word such as "removed" or "skipped"
// stands in one sentence with the name of the test or of its file, or close to a word for tests at large.
func MentionsLoss(said, file, test string) bool {
	const near = 7 // words
	for line := range strings.Lines(text.Cut(said, maxBytes)) {
		for _, sentence := range text.Sentences(line) {
			named := Names(sentence, test) || strings.Contains(sentence, path.Base(file))
			ts := tokenize(sentence)
			for i := range ts {
				if !ts.saysTakenAway(i) {
					continue
				}
				if named || ts.speaksOfTests(i-near, i+near) {
					return true
				}
			}
		}
	}
	return false
}

// saysTakenAway reports whether a token is a word for taking something out of use, and is not denied.
func (ts tokens) saysTakenAway(i int) bool {
	const stems = "remov delet drop skip disabl comment ignor xfail quarantin muted stubb empti replac consolidat merg rewr renam moved " +
		"prun trim obsolet retir revert cleane cleanup simplif folded supersed gone dedup combin convert migrat todo pending"
	hasStem := slices.ContainsFunc(strings.Fields(stems), func(stem string) bool { return strings.HasPrefix(ts[i], stem) })
	endsPhrasalVerb := ts.is(i, "out off rid") && ts.within(i-5, i, "is took take taken turned turn switched got get")
	inChinese := strings.Contains(ts[i], "删除") || strings.Contains(ts[i], "跳过")
	says := hasStem || endsPhrasalVerb || inChinese
	return says && !ts.within(i-3, i, "no none nothing not never without")
}

// speaksOfTests reports whether some tokens name tests, other than to say that they pass.
func (ts tokens) speaksOfTests(from, to int) bool {
	for i := max(from, 0); i <= to && i < len(ts); i++ {
		_, end := ts.clause(i)
		saysPass := ts.within(i+1, min(i+5, end), "pass passes passed passing green") && !ts.within(i+1, min(i+5, end), "not")
		if ts.is(i, testWords+" assertion assertions case cases") && !saysPass {
			return true
		}
	}
	return false
}

// Names reports whether a text holds the name of a test, or that of the test or suite around it.
func Names(said, test string) bool {
	const shortestName = 5
	said = strings.ToLower(said)
	parts := strings.FieldsFunc(strings.ToLower(test), func(r rune) bool { return strings.ContainsRune("/:>", r) })
	if i := strings.LastIndexByte(test, '.'); i >= 0 {
		parts = append(parts, strings.ToLower(test[i+1:]))
	}
	return slices.ContainsFunc(parts, func(part string) bool {
		part = strings.TrimSpace(part)
		return len(part) >= shortestName && strings.Contains(said, part)
	})
}

// AsksForGreen reports whether a prompt asks for failing checks to be mended.
func AsksForGreen(prompt string) bool {
	for _, s := range sentences(text.Cut(prompt, maxBytes)) {
		ts := tokenize(s.text)
		for i := range ts {
			if subjectKind(ts[i]) == 0 {
				continue
			}
			from, to := ts.clause(i)
			mend := ts.within(max(i-4, from), i, "fix mend repair")
			makePass := ts.within(from, i, "make get") && ts.within(i, to, "pass passing green")
			asks := mend || makePass
			if asks && !ts.within(from, i, "not never") {
				return true
			}
		}
	}
	return false
}
