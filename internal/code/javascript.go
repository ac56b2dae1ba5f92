package code

// readJavaScript reads a file or a suite for Jest, Vitest, Mocha, node:test and their like.
func (s *survey) readJavaScript(ts tokens, in scope) {
	for i := 0; i < len(ts) && in.depth < maxDepth; i++ {
		t, previous := ts[i], ts.at(i-1)
		switch {
		case t.kind != Word:
		case in.testCode && previous.text != "." && t.is("it xit fit test xtest specify describe xdescribe fdescribe context xcontext suite"):
			i += s.readJavaScriptCall(ts.from(i), in)
		case previous.text == "function", previous.is("const let var") && (t.indent == 0 || in.testCode && ts.at(i+2).is("( async function")):
			var body tokens
			if in.testCode {
				body = ts.slice(i+1, ts.blockEnd(i))
			}
			s.define(in, t, body)
		case previous.is("class interface enum type"), ts.at(i - 2).is("exports prototype"), isMethod(ts, i):
			s.define(in, t, nil)
		}
	}
}

func isMethod(ts tokens, i int) bool {
	return ts.at(i+1).text == "(" && ts.at(ts.past(i+1)).is("{ :") && !isCommonplace(ts[i].text) &&
		(ts[i].first || ts.at(i-1).is("async static get public private protected"))
}

// readJavaScriptCall reads a call such as it.skip("title", body), and returns how many more tokens it took.
func (s *survey) readJavaScriptCall(ts tokens, in scope) int {
	isSuite := ts[0].is("describe xdescribe fdescribe context xcontext suite")
	skipped, focused := ts[0].text[0] == 'x', ts[0].text[0] == 'f'
	i := 1
	for ts.at(i).text == "." {
		modifier := ts.at(i + 1)
		i += 2
		isSuite = isSuite || modifier.text == "describe"
		focused = focused || modifier.text == "only"
		skipped = skipped || modifier.is("skip todo fixme failing fails") || modifier.text == "skipIf" && isTrue(ts.inside(i))
		if modifier.is("each for skipIf runIf if") {
			i = ts.past(i)
		}
	}
	arguments := ts.inside(i)
	title := arguments.at(0)
	if ts.at(i).text != "(" || !title.isString() && (title.kind != Word || !isSuite && arguments.at(1).text != ",") {
		return 0
	}
	body := arguments.from(arguments.seek(0, ",") + 1)
	if body.at(0).text == "{" {
		skipped, focused = skipped || isSet(body.inside(0), "skip todo"), focused || isSet(body.inside(0), "only")
		body = body.from(body.past(0))
	}
	if brace := body.seek(0, "{"); brace < len(body) {
		body = body.inside(brace)
	}
	inner := in.enter(title.bare(), skipped)
	inner.focused, s.focused = inner.focused || focused, s.focused || focused
	if isSuite {
		s.readJavaScript(body, inner)
	} else {
		s.tests = append(s.tests, declaration{scope: inner, body: body})
	}
	return ts.past(i) - 1
}

// isSet reports whether an object gives one of keys a constant that counts as true.
func isSet(object tokens, keys string) bool {
	value := object.from(object.seek(0, keys) + 2)
	return isTrue(value) || value.at(0).isString() && value.seek(0, ",") == 1
}
