package code

// readJavaScript reads a file or a suite for Jest, Vitest, Mocha, node:test and their like.
func (s *survey) readJavaScript(ts tokens, in scope) {
	for i := 0; i < len(ts) && in.depth < maxDepth; i++ {
		t, previous := ts[i], ts.at(i-1)
		switch {
		case t.kind != Word:
		case in.testCode && previous.text != "." && t.is("it xit fit test xtest specify describe xdescribe fdescribe context xcontext suite"):
			i += s.readJavaScriptCall(ts.from(i), in)
		case previous.text == "function", isOutlinedVariable(ts, i, in):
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

// isOutlinedVariable reports whether the name at i declares a variable of the whole file, or a function in test code.
func isOutlinedVariable(ts tokens, i int, in scope) bool {
	if !ts.at(i - 1).is("const let var") {
		return false
	}
	isHelper := in.testCode && ts.at(i+2).is("( async function")
	return ts[i].indent == 0 || isHelper
}

func isMethod(ts tokens, i int) bool {
	hasSignature := ts.at(i+1).text == "(" && ts.at(ts.past(i+1)).is("{ :")
	if !hasSignature || isCommonplace(ts[i].text) {
		return false
	}
	return ts[i].first || ts.at(i-1).is("async static get public private protected")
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
		skipsIfTrue := modifier.text == "skipIf" && isTrue(ts.inside(i))
		skipped = skipped || skipsIfTrue || modifier.is("skip todo fixme failing fails")
		if modifier.is("each for skipIf runIf if") {
			i = ts.past(i)
		}
	}
	arguments := ts.inside(i)
	title := arguments.at(0)
	mayBeVariable := isSuite || arguments.at(1).text == ","
	titleIsVariable := title.kind == Word && mayBeVariable
	hasTitle := title.isString() || titleIsVariable
	if ts.at(i).text != "(" || !hasTitle {
		return 0
	}
	body := arguments.from(arguments.seek(0, ",") + 1)
	if body.at(0).text == "{" {
		options := body.inside(0)
		skipped = skipped || isSet(options, "skip todo")
		focused = focused || isSet(options, "only")
		body = body.from(body.past(0))
	}
	if brace := body.seek(0, "{"); brace < len(body) {
		body = body.inside(brace)
	}
	inner := in.enter(title.bare(), skipped)
	if focused {
		inner.focused, s.focused = true, true
	}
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
	isLoneString := value.at(0).isString() && value.seek(0, ",") == 1
	return isLoneString || isTrue(value)
}
