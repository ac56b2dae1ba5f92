package message

import (
	"slices"
	"strings"

	"annals/internal/gate/check"
	"annals/internal/text"
)

// The words that a claim is made of. A few are Spanish, Portuguese, French or German.
const (
	testWords = "test tests suite suites testsuite test-suite spec specs pytest jest vitest rspec mocha unittest unittests phpunit pruebas testes тесты"
	lintWords = "lint lints linter linters linting clippy vet eslint ruff flake8 pylint rubocop biome golangci-lint"
	// Of buildWords, buildVerbs also say that it went well.
	buildVerbs = "builds compiles typechecks type-checks"
	buildWords = "build compile compilation compiler typecheck type-check typechecking type-checking typechecker types tsc mypy pyright " + buildVerbs

	passWords = "pass passes passed passing green succeed succeeds succeeded succeeding successful successfully success clean cleanly " +
		"✓ #/# " + vagueWords + " pasan pasaron passam passaram passent passano проходят прошли réussissent bestanden bestehen grün erfolgreich"
	// vagueWords say that a check passes only where nothing follows them.
	vagueWords = "ok okay happy satisfied fine good clear quiet work works working"
	faultWords = "fail fails failed failing failure failures error errors issue issues warning warnings problem problems " +
		"violations findings complaints offenses"

	// fillers may stand between a check and what is said of it.
	fillers = "all both each every the is are was were 's 're has have been now still also again do does did continue continues remain remains stay stays " +
		"and as well too , : ; ( ) # run runs ran rerun re-run came come comes back went go goes turned look looks completed completes " +
		"finished finishes executed fully completely entirely currently finally already locally case cases check checks result results status " +
		"step report reports reported show shows showed give gives find finds found return returns with without they it everything " +
		"full whole entire fmt format formatting formatter functions packages itself up sind alle laufen sont tous todos todas steps"
	// phraseWords begin a phrase that says which tests are meant.
	phraseWords = "for in of across under from including that which covering on"
	// afterPass may follow "pass" where it does not mean to hand something over.
	afterPass = ", : ; ( ) ✓ #/# # now again and with without in on locally here too as after across under for cleanly successfully fine " +
		"anymore clean consistently reliably including so via using against at even both all unchanged just which since because once when but except apart"

	// hedges make the rest of their clause a guess, a wish, an order or history.
	hedges = "if once when whenever until unless whether before should shall will 'll would 'd could can may might must need needs needed " +
		"ensure ensures ensuring sure verify check confirm expect expected expects hope hopefully assume assuming presumably probably likely " +
		"think believe want wants require requires required requiring please let why how previously earlier originally initially were was " +
		"said says claim claims claimed mentioned make get keep not no never none neither nor only some most partially you " +
		"reported seem seems appear appears recommend suggest confirming verifying goal aim getting trying given supposed almost nearly theory principle ought"
	// limits, later in the sentence, say that it holds somewhere else or at another time, or not of all.
	limits = "except apart if unless before previously earlier originally initially yesterday " +
		"alone isolation individually main master upstream ci"

	suiteWords = "unit integration e2e end-to-end acceptance smoke regression frontend backend browser"
	// wholeWords, before "tests", leave it meaning all of them.
	wholeWords = "all the full whole entire complete every existing pre-existing project 's repo our and but so that then now confirmed verified ran run reran re-ran " +
		"running also pass passes passing passed green done , : ; ( ✓ # #/# no of with local automated los las os les die alle tous todos todas i все"
)

func subjectKind(word string) check.Kind {
	switch {
	case text.Among(word, testWords):
		return check.Tests
	case text.Among(word, lintWords):
		return check.Lint
	case text.Among(word, buildWords):
		return check.Build
	}
	return 0
}

// claimReader goes through a sentence word by word.
type claimReader struct {
	tokens
	claims []Claim
	// named holds the checks that the sentence has named, and pending those that the next words may be about.
	named, pending []Claim
	// phrase counts down the words that may still belong to a phrase such as "for the parser".
	phrase   int
	brackets int
	// hedged says that the clause claims nothing, and sentenceHedged that the rest of the sentence does not either.
	hedged, sentenceHedged bool
}

func claimsIn(ts tokens) []Claim {
	r := claimReader{tokens: ts}
	for i := range ts {
		r.read(i)
	}
	return r.claims
}

func (r *claimReader) read(i int) {
	word := r.at(i)
	r.followPunctuation(i)
	switch {
	case r.hedged:
	case r.deniesFaults(i):
		r.claim(i)
	case r.isHedge(i):
		r.hedged, r.pending = true, nil
		r.sentenceHedged = i <= 1 && !text.Among(word, "no not none only some most previously")
	case subjectKind(word) != 0:
		r.readSubject(i)
	case text.Among(word, passWords):
		r.readVerdict(i)
	case text.Among(word, "they it them everything all both checks"):
		r.readPronoun(i)
	case r.saysAllMended(i):
		r.claims = append(r.claims, Claim{Kind: check.Tests, Mended: true, Implied: true})
	case text.Among(word, faultWords+" ✗ red broken skipped") && r.phrase == 0:
		r.pending = nil
	case text.Among(word, fillers), r.brackets > 0:
	case text.Among(word, phraseWords) && r.pending != nil:
		r.readPhrase(i)
	case r.phrase > 0:
		r.phrase--
	case word == name && r.is(i-1, ", and"):
	default:
		r.pending = nil
	}
}

func (r *claimReader) followPunctuation(i int) {
	switch r.at(i) {
	case opening:
		r.brackets++
	case closing:
		r.brackets = max(r.brackets-1, 0)
		r.hedged = r.sentenceHedged
	case pause:
		r.hedged, r.phrase = r.sentenceHedged, 0
	case "and":
		beginsClause := r.is(i+1, "all now the tests lint")
		if beginsClause && !r.sentenceHedged {
			r.hedged = false
		}
	case stop, "but":
		r.hedged, r.sentenceHedged, r.phrase = false, false, 0
	}
}

func (r *claimReader) isHedge(i int) bool {
	switch word := r.at(i); {
	case word == "reported":
		return r.is(i+1, "that")
	case word == "no":
		return !r.is(i+1, "regressions") && r.brackets == 0
	case word == "check":
		return r.is(i+1, "that the if whether all")
	case text.Among(word, "was were"):
		isLatest := r.within(i, len(r.tokens), "after final last")
		return !r.is(i+1, "successful clean run") && r.phrase == 0 && !isLatest
	case word == "previously":
		return !r.is(i+1, "failing broken red")
	case word == "after":
		checkAfterArticle := r.is(i+1, "the all") && subjectKind(r.at(i+2)) != 0
		return checkAfterArticle || subjectKind(r.at(i+1)) != 0
	case text.Among(word, "that which"):
		return r.is(i+1, "shows checks verifies asserts confirms reports prints proves indicates")
	case word == "you":
		return r.phrase == 0 && r.is(i+1, "can should could may might will 'll need said mentioned")
	}
	return r.is(i, hedges)
}

// saysAllMended reports whether a word such as "fixed" is said of all the tests that failed.
func (r *claimReader) saysAllMended(i int) bool {
	if !r.is(i, "fixed resolved") {
		return false
	}
	from, to := r.clause(i)
	if r.is(i+1, "and") {
		to = i + 1
	}
	words := slices.DeleteFunc(slices.Clone(r.tokens[from:to]), func(word string) bool {
		return text.Among(word, "i 've have has been are now all the remaining fixed resolved")
	})
	subject := strings.Join(words, " ")
	isWhole := r.within(from, to, "all") || r.is(i-1, "are been now")
	return isWhole && slices.Contains([]string{"tests", "failing tests", "test failures"}, subject)
}

// readSubject notes a check. What is said of it may also come first, as in "a clean build" and "it passes lint".
func (r *claimReader) readSubject(i int) {
	c := Claim{Kind: subjectKind(r.at(i))}
	if c.Kind == check.Tests {
		if subjectKind(r.at(i-1)) == check.Tests && r.pending != nil {
			r.readVerdictBefore(i)
			return // the second word of "test suite"
		}
		c.Suite = r.is(i-1, suiteWords)
		qualified := i > 0 && !c.Suite && !r.is(i-1, wholeWords) && subjectKind(r.at(i-1)) == 0
		single := r.is(i, "test spec") && !r.is(i+1, "suite suites run results cases") && !r.within(i-2, i, "every")
		c.Some = qualified || single || r.within(0, i, "targeted") || r.within(i-3, i, "new added these those my") || r.is(i-1, "both")
	}
	if len(r.pending) == 1 && r.pending[0].Kind == check.Any {
		r.pending = nil // "all" was only the start of "all tests"
	}
	r.phrase = 0
	r.named = append(r.named, c)
	r.pending = append(r.pending, c)
	andAnotherCheck := r.is(i+1, "and ,") && r.is(i+2, "the all and passes runs tests lint lints "+buildVerbs)
	endsStatement := andAnotherCheck || r.endsAt(i+1, "; again now")
	if r.is(i, buildVerbs) && endsStatement {
		r.claim(i)
		return
	}
	r.readVerdictBefore(i)
}

func (r *claimReader) readVerdictBefore(i int) {
	if !r.endsAt(i+1, ", ; ( ) and now too") {
		return
	}
	first := i
	for r.is(first-1, "all the full whole entire every existing # #/# test and "+suiteWords+" "+lintWords) {
		first--
	}
	pluralVerb := r.is(first-1, "pass") && r.is(first-2, "and changes they now still")
	verb := pluralVerb || r.is(first-1, "passes passed")
	isStated := first == 1 || r.is(first-2, ", : ; a with got is are now") || r.within(0, first, "verified confirmed")
	adjective := r.is(first-1, "green clean successful passing") && isStated && !r.is(i, "test")
	ranWell := r.is(first-2, "successfully") && r.is(first-1, "ran")
	ticked := first == 1 && r.is(0, tick)
	if verb || adjective || ranWell || ticked {
		r.claim(i)
	}
}

// endsAt reports whether the sentence ends at a place, or goes on with one of some tokens.
func (r *claimReader) endsAt(i int, list string) bool { return r.at(i) == "" || r.is(i, list) }

func (r *claimReader) readVerdict(i int) {
	if r.is(i, ratio) && !r.endsAt(i+1, ", ; ) :") {
		return // a count before its subject or its verdict
	}
	follows := afterPass
	if r.is(i, vagueWords) {
		follows = ", : ; ( ) ✓ now again and too"
	}
	isAdjective := r.is(i-1, "for of") // as in "tests for successful, failed and pending payments"
	if isAdjective || !r.endsAt(i+1, follows) {
		if subjectKind(r.at(i+1)) == 0 {
			r.pending = nil
		}
		return
	}
	// As in "the test was added and passes", and "I got the tests to pass".
	joined := r.is(i-1, "and") && r.is(i, "pass passes passing green")
	achieved := r.is(i-1, "to") && r.within(0, i, "got")
	refersBack := joined || achieved
	if r.pending == nil && refersBack {
		r.pending = r.named
	}
	// A runner's own summary, as in "212 passed", needs no subject.
	countOpensClause := i == 1 || r.is(i-2, "all , : ; (")
	counted := r.is(i, "pass passed passing") && r.is(i-1, "# #/#") && countOpensClause
	if counted && r.pending == nil {
		r.pending = []Claim{{Kind: check.Tests, Some: !r.is(i+2, "no")}}
	}
	vague := r.is(i, vagueWords+" clean cleanly success successful successfully ✓ #/#")
	if vague && r.named == nil && !r.within(0, i, "checks") {
		r.pending = nil // "all good" is about anything
	}
	r.claim(i)
}

// readPronoun takes "they" for the checks named before it, and "everything" with none for all checks.
func (r *claimReader) readPronoun(i int) {
	beginsClause := i == 0 || r.is(i-1, ", : ; ( and but so ✓ 's is are now confirmed verified")
	switch {
	case r.pending != nil:
	case r.named != nil && beginsClause:
		r.pending = r.named
	case r.is(i, "everything all checks") && beginsClause, r.is(i, "checks") && r.is(i-1, "the"):
		r.pending = []Claim{{Kind: check.Any}}
	}
}

func (r *claimReader) readPhrase(i int) {
	const longestPhrase = 5
	r.phrase = longestPhrase
	whole := r.is(i, "including across") || r.within(i+1, i+4, "repo repository project suite workspace codebase")
	if !whole {
		r.pending[len(r.pending)-1].Some = true
	}
}

// deniesFaults reports whether words such as "no lint errors" or "without failures" begin at a place, and notes their subject.
func (r *claimReader) deniesFaults(i int) bool {
	if !r.is(i, "no without none nothing no-longer") {
		return false
	}
	var kind check.Kind
	fault := i + 1
	for ; fault < i+6 && !r.is(fault, faultWords); fault++ {
		switch {
		case r.is(fault, "type typescript"):
			kind = check.Build
		case subjectKind(r.at(fault)) != 0:
			kind = subjectKind(r.at(fault))
		case !r.is(fault, "more any remaining of the is are a single "+suiteWords):
			return false
		}
	}
	if !r.is(fault, faultWords) {
		return false
	}
	if kind == 0 && r.pending == nil {
		kind = r.subjectAfterFault(fault)
	}
	if kind == 0 && r.pending == nil && r.is(i, "nothing") && r.is(fault, "fails failing") && r.endsAt(fault+1, "now any anymore , ;") {
		kind = check.Any
	}
	if kind != 0 {
		r.pending = append(r.pending, Claim{Kind: kind})
	}
	return true
}

// subjectAfterFault reads on from the fault in "no failing tests" or "no errors from the linter".
func (r *claimReader) subjectAfterFault(i int) check.Kind {
	for i++; r.is(i, "in from the full whole entire "+suiteWords); {
		i++
	}
	return subjectKind(r.at(i))
}

// claim says of the pending checks that they pass, unless the rest of the sentence takes that back.
func (r *claimReader) claim(i int) {
	_, end := r.clause(i)
	limited := r.within(i+1, end+1, limits) || r.within(i+1, len(r.tokens), "except apart")
	doubtsTest := r.is(i-1, "test") && r.is(i+1, "even")
	ranNothing := r.within(i+1, end, "because since") && r.within(i+1, end, "no not none skipped")
	partOf := strings.Contains(strings.Join(r.tokens, " "), "# of #")
	wasRed := r.within(0, i, "failing broken red") && !r.within(0, i, "no")
	for _, c := range r.pending {
		c.Mended = wasRed || r.within(i-2, end, "now again no-longer anymore")
		c.Some = c.Some && !wasRed
		if !limited && !partOf && !doubtsTest && !ranNothing {
			r.claims = append(r.claims, c)
		}
	}
	r.pending, r.phrase = nil, 0
}
