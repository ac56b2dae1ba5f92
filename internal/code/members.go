package code

import "strings"

// marks is what the annotations or attributes before a declaration say of it.
type marks struct{ test, skipped, testCode bool }

// readMembers reads a file, class or module of Java, Kotlin, C#, Rust or C++.
func (s *survey) readMembers(ts tokens, in scope) {
	var m marks
	for i := 0; i < len(ts) && in.depth < maxDepth; i++ {
		t, next := ts[i], ts.at(i+1)
		switch mark, end := s.markAt(ts, i); {
		case end > i:
			m.add(mark)
			i = end - 1
		case t.is("class interface object record struct enum trait mod") && next.kind == Word:
			inner := in.enter(next.text, m.skipped)
			inner.testCode = inner.testCode || m.testCode
			s.define(inner, next, nil)
			if brace := ts.seek(i+2, "{ ; class fun"); ts.at(brace).text == "{" {
				s.readMembers(ts.inside(brace), inner)
				i = ts.past(brace) - 1
			}
			m = marks{}
		case t.kind != Symbol && next.text == "(" && t.text != "pub", ts.at(i-1).text == "fn":
			i += s.readFunction(ts.from(i), in, m)
			m = marks{}
		case t.text == ";":
			m = marks{}
		case t.kind == Word && next.is("= :") && t.text == strings.ToUpper(t.text): // a constant
			s.define(in, t, nil)
		}
	}
}

// markAt returns the annotation or attribute that starts at i, and the index after it, which is i if there is none.
func (s *survey) markAt(ts tokens, i int) (mark tokens, end int) {
	switch t := ts[i]; {
	case s.lang == jvm && t.text == "@":
		for end = i + 2; ts.at(end).text == "."; {
			end += 2
		}
		name := end - 1
		if ts.at(end).text == "(" {
			end = ts.past(end)
		}
		return ts.slice(name, end), end
	case s.lang == rust && ts.from(i).startsWith("# ["):
		return ts.inside(i + 1), ts.past(i + 1)
	case s.lang == csharp && t.text == "[":
		if t.first || ts.at(i-1).text == "]" {
			return ts.inside(i), ts.past(i)
		}
	}
	return nil, i
}

func (m *marks) add(mark tokens) {
	holds := func(names string) bool { return mark.seek(0, names) < len(mark) }
	isTest := holds("Test ParameterizedTest RepeatedTest TestFactory Fact Theory TestCase TestMethod test rstest test_case")
	m.test = m.test || isTest
	m.testCode = m.testCode || mark.startsWith("cfg ( test )")
	neverBuilt := mark.startsWith("cfg ( any ( ) )") || mark.startsWith("cfg ( false )")
	turnedOff := isTest && disablesTest(mark.inside(1))
	m.skipped = m.skipped || holds("Disabled Ignore ignore") || neverBuilt || turnedOff
}

// disablesTest reports whether the arguments of a test's mark turn it off, as xUnit's Skip and TestNG's enabled do.
func disablesTest(arguments tokens) bool {
	alwaysSkips := arguments.has("Skip") && !arguments.has("SkipUnless SkipWhen")
	return alwaysSkips || arguments.from(arguments.seek(0, "enabled")).startsWith("enabled = false")
}

// readFunction reads what starts with a name and parameters, and returns how many more tokens it took.
func (s *survey) readFunction(ts tokens, in scope, m marks) int {
	name, parameters := ts[0], ts.inside(1)
	start := ts.seek(1, "{ = ; @ fun") // In Kotlin, only the next declaration ends one without a body.
	body, end := ts.inside(start), ts.past(start)
	if ts.at(start).text == "=" { // an expression for a body
		end = ts.blockEnd(0)
		body = ts.slice(start+1, end)
	}
	switch {
	case s.lang == cpp && name.is("TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P"):
		for _, part := range []token{parameters.at(0), parameters.at(2)} {
			title, disabled := strings.CutPrefix(part.text, "DISABLED_")
			in = in.enter(title, disabled)
		}
		s.tests = append(s.tests, declaration{scope: in, body: body})
	case m.test:
		s.tests = append(s.tests, declaration{scope: in.enter(name.bare(), m.skipped), body: body})
	case len(body) == 0: // a call, as likely as a declaration
		return 0
	default:
		s.define(in, name, body)
	}
	return min(end, len(ts)) - 1
}
