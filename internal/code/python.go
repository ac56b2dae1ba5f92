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
		keyword, name := statement.at(0), statement.at(1)
		body := statement.from(statement.seek(0, ":") + 1)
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
		marksAll := line.startsWith("pytestmark =") && pythonSkips(line)
		if marksAll || line.startsWith("__test__ = False") || skips(line) {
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
		if marks.at(i-1).is(". @") && pythonMarkSkips(t.text, marks.inside(i+1)) {
			return true
		}
	}
	return false
}

// pythonMarkSkips reports whether one mark of pytest's or unittest's always skips.
func pythonMarkSkips(name string, arguments tokens) bool {
	switch name {
	case "skip", "expectedFailure":
		return true
	case "xfail":
		onlyOptions := arguments.at(1).text == "=" && !arguments.has("condition")
		return len(arguments) == 0 || onlyOptions || isTrue(arguments)
	case "skipif", "skipIf":
		return isTrue(arguments)
	case "skipUnless":
		return arguments.startsWith("False ,")
	}
	return false
}
