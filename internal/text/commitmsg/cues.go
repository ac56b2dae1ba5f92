package commitmsg

import (
	"strings"
	"sync"
)

// A cue is a class of words that bear on whether a change is a fix. A word may
// be in several, and a set of cues is their union.
type cue uint32

const (
	mend     cue = 1 << iota // says outright that something was mended
	remedy                   // says so as a verb, but has other uses
	guard                    // opens a sentence about keeping something from happening
	harm                     // names a defect
	wrong                    // judges behaviour
	trouble                  // is as common around defects as around features
	denial                   // says that something does not happen
	symptom                  // says so as a report does, and not as an order
	duty                     // says that something ought to
	occasion                 // opens the circumstances
	effect                   // tells what a fault does
	feature                  // opens a sentence about something new
	upkeep                   // opens a sentence about tidying or updating
	better                   // names a gain that mends nothing
	cosmetic                 // is never about behaviour
	aside                    // is beside the product, when it ends a phrase: "tests", but not "test runner"
	trial                    // is a test, which is beside the product unless it is said to be mended
	form                     // is beside the product when nothing qualifies it: "formatting", but not "date formatting"
	link                     // ends a phrase
	joint                    // ends a clause
	filler                   // may come before the verb
	report                   // is a bug's number; it has no words
	citation                 // is a tracker's number; it has no words
)

// words lists each cue's words, without apostrophes. One that ends in "+" also
// stands for its regular forms in -s, -ed and -ing.
var words = [...]struct {
	cue  cue
	list string
}{
	{mend, `fix+ bugfix+ hotfix+ quickfix buildfix repair+ unbreak+ mend+`},
	{remedy, `correct+ correction+ resolve+ solve+ workaround+ rectify plug+ address+ remedy cure+ mitigate+`},
	{guard, `avoid+ prevent+ handle+ dont never stop+ ensure+ guard+ protect+ catch+ restore+ tolerate+ cope+ reject+
		check+ validate+ sanitize+ sanitise+ escape+ respect+ honor+ honour+ preserve+ ignore+ skip+ initialize+
		initialise+ reset+ free+ close+ clamp+ bail+ only always actually really properly correctly recover+
		propagate+ disallow+ account+ deal+ clear+ flush+ unlock+ keep return+`},
	{harm, `bug+ buggy crash+ segfault+ segv sigsegv sigbus coredump npe npes nullpointer aioobe ioobe cce oom leak+ memleak+
		deadlock+ livelock+ hang+ hung race+ racy overflow+ underflow+ overrun+ corrupt+ corruption regression+ panic+
		uninitialized uninitialised dereference+ deref vulnerability vulnerabilities cve xss oops broken broke breakage
		infinite endless glitch+ defect+ stuck uncaught unhandled thinko oob uaf dangling misbehave+ garbled
		freezes froze stackoverflow outofmemory malfunction+ clobber+`},
	{wrong, `wrong wrongly incorrect incorrectly erroneous erroneously improper improperly mistake+ mistakenly accidental
		accidentally bogus spurious faulty fail+ failure+ correctly properly inconsistent inconsistency mismatch+
		unexpected unexpectedly unable cannot cant forgot forgotten lost silently prematurely inadvertently
		unintended unintentionally malformed stale twice forever truncation
		collision+ clash+ messing messed unusable misleading miscalculate+ misinterpret+ mishandle+ misplaced unresponsive`},
	{trouble, `error+ exception+ issue+ problem+ missing missed invalid null nil nan undefined empty bad badly correct proper
		timeout negative zero bounds potential possible assert assertion unsafe illegal duplicate+ compile compilation
		conflict+ incompatible edge corner coverity valgrind fuzzer security right work+ fault too
		extraneous incomplete unknown abort+ mistyped`},
	{denial, `not doesnt didnt isnt arent wasnt wont couldnt no never dont`},
	{symptom, `doesnt didnt isnt arent wasnt werent wont couldnt`},
	{duty, `should shouldnt must sure`},
	{occasion, `when if after while during unless even before upon otherwise`},
	{effect, `cause+ throws thrown threw ignores ignored returns returned results resulted resulting leads breaks break
		loses produces generates gives leaves misses reported`},
	{feature, `add+ implement+ introduce+ support+ new create+ allow+ enable+ provide+ expose+ initial extend+ offer+ feature+ feat
		port ported option ability`},
	{upkeep, `refactor+ rename+ move+ clean+ cleanup+ tidy simplify simplified simplifies update+ upgrade+ bump+ release+ prepare+
		deprecate+ migrate+ extract+ split+ reorganize+ rework+ rewrite+ improve+ optimize+ optimise+ document+ clarify
		polish+ test+ reformat+ speed convert+ replace+ switch+ drop+ delete+ remove+`},
	{better, `unused unnecessary unneeded needless redundant obsolete deprecated deprecation cleanup+ refactor+ performance faster
		readability optimization improvement+ simplify duplication`},
	{cosmetic, `typo+ tyop spelling misspelling+ misspelled grammar wording lint+ linter eslint jshint jslint pylint flake8 pep8
		golint clippy rubocop checkstyle spotless prettier gofmt rustfmt codespell javadoc+ jsdoc docstring+ readme
		changelog copyright cosmetic+ nit+ gitignore travis`},
	{aside, `specs ci doc+ documentation manpage manual tutorial+ example+ license warning+ badge+`},
	{trial, `test tests testcase+ unittest+ testsuite fixture+`},
	{form, `comment+ formatting format style+ whitespace indentation indent imports link+ conflicts`},
	{link, `in on for of to from with without by at when if after while during that which as under via about`},
	{joint, `and also plus`},
	{filler, `a an the some minor small quick more another few several various just now we please do try attempt to
		code coding trailing merge dead`},
}

// lexicon maps each word to its cues.
var lexicon = sync.OnceValue(func() map[string]cue {
	cues := make(map[string]cue, 2048)
	for _, class := range words {
		for word := range strings.FieldsSeq(class.list) {
			word, inflects := strings.CutSuffix(word, "+")
			cues[word] |= class.cue
			if !inflects {
				continue
			}
			stem := strings.TrimSuffix(word, "e")
			if word == "stop" || word == "skip" || word == "drop" || word == "plug" {
				stem += word[len(word)-1:]
			}
			for _, form := range [...]string{word + "s", stem + "es", stem + "ed", stem + "ing"} {
				cues[form] |= class.cue
			}
		}
	}
	return cues
})

// phrase returns the cues of two words that mean something else together, or else those of the second, c.
func phrase(first, second []byte, c cue) cue {
	is := func(word string) bool { return string(first) == word }
	switch string(second) {
	case "around":
		if is("work") || is("works") || is("worked") {
			return remedy
		}
	case "not":
		if is("does") || is("is") || is("are") || is("did") || is("was") || is("were") || is("will") || is("could") || is("can") {
			return denial | symptom
		}
	case "page", "pages":
		if is("man") {
			return aside
		}
	case "sure":
		return guard | duty
	case "missing":
		if is("add") || is("added") || is("adds") {
			return wrong | trouble | effect
		}
	case "out":
		if is("times") || is("timed") {
			return wrong
		}
	case "free", "one", "zero", "bounds":
		outOfBounds := is("of") && string(second) == "bounds"
		if is("after") || is("double") || is("by") || outOfBounds {
			return harm
		}
	case "pointer":
		if is("null") || is("nil") {
			return harm
		}
	case "work", "working", "compile", "build", "compatible":
		if is("not") || is("doesnt") || is("didnt") || is("dont") {
			return harm
		}
	case "handling", "message", "messages", "reporting", "code", "codes":
		if is("error") || is("exception") {
			return better
		}
	}
	return c
}
