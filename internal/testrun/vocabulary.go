package testrun

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"annals/internal/text"
)

// summaryWords are those with which any tool says that something failed, or how much of it.
const summaryWords = `a an the and or of in on at to for from with by due because during after before while out was were is are has have had been be
	be there this that these those it its some all any one more other not no did does do could can t s ms sec secs second seconds min
	fail fails failed failing failure failures error errors errored err fatal ko nok ok pass passed passing passes success successful successfully
	succeeded unsuccessful skip skipped skipping pending todo ignored excluded cancelled canceled warning warnings problem problems issue issues
	offense offenses violation violations information informations flaky xfailed deselected
	test tests testing suite suites spec specs example examples case cases scenario scenarios step steps feature features doctest doctests
	assertion assertions run runs running ran check checks checked checking inspected file files build builds compile compilation compiling
	lint linting task tasks job jobs target targets command commands script scripts process stage execution executed
	finished finish done complete completed stop stopped stopping terminated abort aborted aborting exit exited exiting code status
	total time duration elapsed took memory result results summary report details output log logs stdout stderr
	found detected occurred encountered generated previous following above below see please fix again try start started
	something went wrong what oops sorry unexpected unknown traceback most recent call last stack trace backtrace stacktrace
	seed randomized random options n id`

// commonWords are those of errors that any code can raise. With the summary words, they tell no failure from another.
const commonWords = `exception panic runtime invalid illegal internal unhandled uncaught caused thrown raised
	assert asserting assertionerror comparison junit framework org opentest4j java lang
	expect expects expected actual received got want wanted should must equal equality equals identical same match matches matching
	deep deeply strict strictly object left right difference differ diff compared using as but
	true false null nil none undefined nan cannot unable couldn doesn isn value values type argument attribute key name index array
	reference syntax state pointer dereference address range bounds length read reading property properties function method defined
	called unwrap option line column tmp path host port dir version variable required missing such directory exist exists module
	timeout timed exceeded deadline context request response server client network connect connection refused reset closed peer socket hang up
	dial tcp econnrefused econnreset etimedout enoent errno fetch permission denied operation permitted access
	segmentation fault core dumped killed signal interrupted broken pipe eof bad http message`

func wordSet(lists ...string) map[string]bool {
	set := map[string]bool{}
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
	}
	return set
}

var (
	isSummaryWord = sync.OnceValue(func() map[string]bool { return wordSet(summaryWords) })
	isCommonWord  = sync.OnceValue(func() map[string]bool { return wordSet(summaryWords, commonWords) })
)

// splitWords returns the words of s in lower case, with identifiers in their parts. Amounts such as 12 and 30ms are left out.
func splitWords(s string) (words []string) {
	for _, word := range text.Words(s, "") {
		if unit := strings.TrimLeftFunc(word, isDigit); len(unit) < len(word) && len(unit) <= 2 {
			continue
		}
		start := 0
		for i := 1; i < len(word); i++ {
			if isLower(word[i-1]) && isUpper(word[i]) {
				words, start = append(words, strings.ToLower(word[start:i])), i
			}
		}
		words = append(words, strings.ToLower(word[start:]))
	}
	return words
}

// onlySummarises reports whether s has no word but those of a summary.
func onlySummarises(s string) bool {
	return !slices.ContainsFunc(splitWords(s), func(word string) bool { return !isSummaryWord()[word] })
}

// Telling returns the distinct words of s that not every failure has.
func Telling(s string) []string {
	words := slices.DeleteFunc(splitWords(s), func(word string) bool { return isCommonWord()[word] })
	slices.Sort(words)
	return slices.Compact(words)
}

// quotations returns what s has between quotation marks. An apostrophe within a word opens none.
func quotations(s string) (all []string) {
	const longest = 120
	for i := 0; i < len(s); i++ {
		closers := s[i : i+1]
		if s[i] == '`' { // Ruby and make close a backtick with an apostrophe.
			closers = "`'"
		}
		inWord := i > 0 && isAlphanumeric(s[i-1])
		if inWord || !strings.ContainsAny(closers, `'"`) {
			continue
		}
		if n := strings.IndexAny(s[i+1:], closers); n >= 0 && n <= longest {
			all = append(all, s[i+1:i+1+n])
			i += n + 1
		}
	}
	return all
}

var pinnedPackage = pattern{expr: `(?:^|\s)([a-z][\w.-]+)(?:[=>~]=|@)[\d<]`}

// Names returns the distinct things that s names: what it quotes, and words that can only be
// identifiers, files, packages, hosts or error codes. TypeError and the like name nothing.
func Names(s string) (names []string) {
	for _, quoted := range quotations(s) {
		if hasPrefix(quoted, "<") { // a placeholder
			continue
		}
		mayBeStock := contains(quoted, " ") || strings.Trim(quoted, "0123456789") == "" || strings.Contains(s, `"`+quoted+`":`)
		if !mayBeStock || len(Telling(quoted)) > 0 {
			names = append(names, quoted)
		}
	}
	if contains(s, "==", ">=", "~=", "@") {
		for _, m := range pinnedPackage.regexp().FindAllStringSubmatch(s, -1) {
			names = append(names, m[1])
		}
	}
	for _, word := range text.Words(s, "_-./@\\") {
		word = strings.Trim(word, "-./@\\")
		if looksLikeName(word) && len(Telling(word)) > 0 {
			names = append(names, word)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func looksLikeName(word string) bool {
	_, member := cutLast(word, ".")
	isMatcher := len(member) > 2 && hasPrefix(member, "to") && isUpper(member[2]) // such as toHaveBeenCalled
	if len(word) < 4 || isMatcher || !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	hasHump := strings.ContainsFunc(word[1:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
	return hasHump || strings.ContainsAny(word, "_-./\\0123456789")
}

// IsVague reports whether a failure's identity holds nothing that is particular to it, as when all that
// a run showed was "1 failed" or "Request timed out". No two such failures can be told to be the same.
func IsVague(f Failure) bool {
	switch {
	case IsTestName(f.Operation):
		return false
	case f.Module != "":
		return onlySummarises(f.Class)
	}
	said := f.Class
	program, rest, found := strings.Cut(said, ": ")
	if found && len(program) <= len("curl") && program == strings.ToLower(program) { // Its name says little.
		said = rest
	}
	if len(Telling(said)) > 0 || len(Names(said)) > 0 {
		return false
	}
	// These statuses do not say what was asked for.
	hasCode := statusCode.matches(said) && !contains(said, "400", "404", "422", "500")
	return !hasCode && CauseOf(f).Kind == ""
}

var statusCode = pattern{expr: `(?i)\b(?:http|error|status|errno)\W{1,3}(?:code )?\d{3,}`}

// IsTestName reports whether a failure's operation is the name of a test.
func IsTestName(operation string) bool {
	return operation != "" && operation != opBuild && operation != opLint
}

// IsAssertion reports whether a message compares what was expected with what came.
func IsAssertion(message string) bool {
	return slices.ContainsFunc(splitWords(message), func(word string) bool {
		switch word {
		case "assert", "assertion", "asserting", "expect", "expected", "want", "actual", "got", "received":
			return true
		}
		return false
	})
}
