package code

import "strings"

// readPython reads a module or a class for pytest and unittest.
func (s *survey) readPython(ts tokens, in scope) {
	in.skipped = in.skipped || pythonSkipsAll(ts)
	marked := false
	var cases tokens
	for i := 0; i < len(ts) && in.depth < maxDepth; i = ts.blockEnd(i) {
		statement := ts.slice(i, ts.blockEnd(i))
		if statement[0].text == "async" {
			statement = statement.from(1)
		}
		keyword, name, body := statement.at(0), statement.at(1), statement.from(statement.seek(0, ":")+1)
		switch {
		case keyword.text == "@":
			marked = marked || pythonSkips(statement)
			if statement.has("parametrize") {
				cases = append(cases, statement...)
			}
			continue
		case keyword.text == "def" && in.testCode && strings.HasPrefix(name.text, "test"):
			s.tests = append(s.tests, declaration{scope: in.enter(name.text, marked), body: body, cases: cases})
		case keyword.text == "def":
			s.define(in, name, body)
		case keyword.text == "class":
			s.define(in, name, nil)
			s.readPython(body, in.enter(name.text, marked))
		case keyword.is("if else try with"):
			inner := in
			inner.depth++
			s.readPython(body, inner)
		case name.is("= :"):
			s.define(in, keyword, nil)
		}
		marked, cases = false, nil
	}
}

// pythonSkipsAll reports whether a module or a class turns off all of its tests.
func pythonSkipsAll(ts tokens) bool {
	for i := 0; i < len(ts); i = ts.blockEnd(i) {
		line := ts.slice(i, ts.lineEnd(i))
		if line.startsWith("pytestmark =") && pythonSkips(line) || line.startsWith("__test__ = False") || skips(line) {
			return true
		}
	}
	return false
}

// pythonSkips reports whether a decorator, or a list of marks, holds one that always skips.
func pythonSkips(marks tokens) bool {
	if marks.has("parametrize if") { // a mark on one case, or on a condition
		return false
	}
	for i, t := range marks {
		arguments := marks.inside(i + 1)
		unconditional := len(arguments) == 0 || arguments.at(1).text == "=" && !arguments.has("condition")
		if marks.at(i-1).is(". @") && (t.is("skip expectedFailure") || t.text == "xfail" && unconditional ||
			t.is("skipif skipIf xfail") && isTrue(arguments) || t.text == "skipUnless" && arguments.startsWith("False ,")) {
			return true
		}
	}
	return false
}
