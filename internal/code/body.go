package code

import (
	"strings"
	"unicode"

	"annals/internal/text"
)

// checks reports whether a body holds an assertion that could fail.
func checks(body tokens) bool {
	for i := range body {
		if isCheck(body, i) {
			return true
		}
	}
	return false
}

func isCheck(body tokens, i int) bool {
	t, next := body[i], body.at(i+1)
	if t.kind != Word {
		return false
	}
	rest := body.from(i + 1)
	cannotFail := rest.startsWith("( true )") || rest.startsWith("( True )") || next.text == "True"
	if cannotFail {
		return false
	}
	name := strings.ToLower(t.text)
	switch {
	case hasPrefix(name, "assert refute should must"), text.Among(name, "raise throw"):
		return true
	case name == "t":
		return next.is(", )") // a Go test hands itself to a helper
	}
	return next.is("( ! . { <") && hasPrefix(name, "expect require verify check raises fail fatal error panic")
}

// givesUp reports whether a body skips or returns, whatever the machine, before it checks anything.
func givesUp(body tokens) bool {
	for i := 0; i < len(body); {
		end := body.lineEnd(i)
		end = min(end, body.slice(0, end).seek(i, ";")+1)
		statement := body.slice(i, end)
		if body[i].text == "if" {
			end = max(end, body.blockEnd(i))
			statement = certainBranch(body.slice(i, end))
		}
		if body[i].indent <= body[0].indent {
			returnsEarly := returns(statement) && end < len(body)
			if returnsEarly || skips(statement) {
				return true
			}
		}
		if checks(body.slice(i, end)) {
			return false
		}
		i = end
	}
	return false
}

// certainBranch returns the first statement under an if whose condition is constantly true, or nil.
func certainBranch(ts tokens) tokens {
	condition, branch := ts.inside(1), ts.past(1)
	if ts.at(1).text != "(" || ts.at(branch).is("& | and or = !") {
		branch = ts.seek(1, "{ :")
		condition = ts.slice(1, branch)
	}
	switch {
	case !isTrue(condition):
		return nil
	case ts.at(branch).text == "{":
		ts = ts.inside(branch)
	case ts.at(branch).text == ":":
		ts = ts.from(branch + 1)
	default:
		ts = ts.from(branch)
	}
	return ts.slice(0, ts.lineEnd(0))
}

// isTrue reports whether a condition, which a comma may end, holds whatever the machine.
func isTrue(condition tokens) bool {
	condition = condition.slice(0, condition.seek(0, ","))
	if condition.startsWith("condition =") {
		condition = condition.from(2)
	}
	switch {
	case condition.at(0).is("true True 1"):
		return len(condition) == 1 || condition.at(1).is("| or")
	case condition.startsWith("! false"):
		return len(condition) == 2
	case condition.startsWith("1 = = 1"):
		return len(condition) == 4
	}
	return false
}

func returns(statement tokens) bool {
	if statement.at(0).text != "return" {
		return false
	}
	return len(statement) == 1 || statement[1].text == ";"
}

// skips reports whether a statement is a call that skips its test on no condition.
func skips(statement tokens) bool {
	i := 0
	if statement.at(0).is("return raise") {
		i++
	}
	receiver := statement.at(i)
	if statement.from(i + 1).startsWith(". T ( )") { // a testify suite
		i += 4
	}
	if statement.at(i+1).text == "." {
		i += 2
	}
	call, arguments := statement.at(i), statement.inside(i+1)
	switch {
	case statement.has("if unless") || statement.at(i+1).is("= : ."):
		return false
	case call.is("assumeTrue assume"):
		return len(arguments) > 0 && arguments[0].text == "false" && !arguments.at(1).is("| =")
	case call.is("skip todo fixme") && receiver.text != "pytest":
		// Playwright's and Vitest's take a condition, and a reader's passes over bytes.
		unconditional := len(arguments) == 0 || arguments[0].isString() || isTrue(arguments)
		return unconditional && receiver.is("skip t this test ctx context")
	case call.is("Skip Skipf SkipNow"):
		return receiver.is("t tt tb f c") || statement.at(2).text == "T"
	case call.is("skip xfail"):
		return receiver.text == "pytest"
	case call.is("Ignore Inconclusive"):
		return receiver.text == "Assert"
	}
	return call.is("skipTest SkipTest GTEST_SKIP")
}

// uses returns the names that a body calls or that start with a capital, less the commonplace.
func uses(body tokens, isHelper map[string]bool) []string {
	var names []string
	for i, t := range body {
		if t.kind != Word || len(t.text) > maxName {
			continue
		}
		named := body.at(i+1).text == "(" || unicode.IsUpper(rune(t.text[0]))
		mayBeTested := named && !isCommonplace(t.text) && !body.at(i-2).is("t assert require fmt strings errors reflect slices")
		if mayBeTested || isHelper[t.text] {
			names = append(names, t.text)
		}
	}
	return distinct(names)
}

// isCommonplace reports whether a name is a language's or a test framework's, and so says nothing of what is tested.
func isCommonplace(name string) bool {
	return hasPrefix(name, "assert Assert ASSERT_ EXPECT_ toBe toEqual toStrict toHave toThrow toMatch toContain") ||
		text.Among(name, "if for while switch catch return in not and or func function async await len make append string int str print log "+
			"T True False None Some Ok Err String Equal AreEqual expect raises equal eq to unwrap Errorf Fatalf Fatal Error")
}
