package code

import "strings"

// readRuby reads RSpec and Minitest, trusting indentation to show where a block ends.
func (s *survey) readRuby(ts tokens, in scope) {
	for i := 0; i < len(ts) && in.depth < maxDepth; i = ts.blockEnd(i) {
		line, body := ts.slice(i, ts.lineEnd(i)), ts.slice(ts.lineEnd(i), ts.blockEnd(i))
		if line.startsWith("RSpec .") {
			line = line.from(2)
		}
		keyword, name := line.at(0), line.at(1)
		if name.text == "(" {
			name = line.at(2)
		} else if line.startsWith("def self .") {
			name = line.at(3)
		}
		if len(body) == 0 {
			body = line.inside(line.seek(0, "{"))
		}
		inner := in.enter(name.bare(), strings.HasPrefix(keyword.text, "x") || hasRubySkipOption(line))
		isExample := keyword.is("it xit specify test scenario") && name.isString()
		isTestMethod := keyword.text == "def" && strings.HasPrefix(name.text, "test_")
		isTest := isExample || isTestMethod
		switch {
		case in.testCode && isTest:
			s.tests = append(s.tests, declaration{scope: inner, body: body})
		case keyword.text == "def":
			s.define(in, name, body)
		case keyword.is("class module"):
			s.define(in, name, nil)
			s.readRuby(body, inner)
		case keyword.is("describe xdescribe context xcontext feature shared_examples"):
			s.readRuby(body, inner)
		}
	}
}

// hasRubySkipOption reports whether a line has :skip, skip: "reason" or skip: true.
func hasRubySkipOption(line tokens) bool {
	option := line.from(line.seek(1, "skip"))
	if len(option) == 0 {
		return false
	}
	return option.at(1).text != ":" || option.at(2).isString() || option.at(2).text == "true"
}
