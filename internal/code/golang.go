package code

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"annals/internal/text"
)

// goIgnores reports whether no build includes a file. A tag such as integration is a real condition.
func goIgnores(file, source string) bool {
	for line := range strings.Lines(source) {
		if constraint, ok := strings.CutPrefix(line, "//go:build "); ok && !strings.Contains(constraint, "||") {
			for tag := range strings.FieldsSeq(constraint) {
				if text.Among(tag, "ignore never false skip disabled") {
					return true
				}
			}
		}
		if strings.HasPrefix(line, "package ") {
			break
		}
	}
	return hasPrefix(path.Base(file), "_ .")
}

func (s *survey) readGo(ts tokens, file scope) {
	for i := 0; i < len(ts); i = ts.lineEnd(i) {
		switch line := ts.slice(i, ts.lineEnd(i)); ts[i].text {
		case "func":
			s.readGoFunc(line, file)
		case "type", "var", "const":
			s.readGoNames(line, file)
		}
	}
}

// readGoNames notes what a type, var or const declares. The names of a group, and fields, start their lines.
func (s *survey) readGoNames(ts tokens, file scope) {
	s.define(file, ts.at(1), nil)
	isType, isGroup := ts[0].text == "type", ts.at(1).text == "("
	for _, t := range ts.from(2) {
		isMember := isGroup && t.indent <= 1
		mayBeName := isType || isMember
		if t.first && mayBeName {
			s.define(file, t, nil)
		}
	}
}

func (s *survey) readGoFunc(ts tokens, file scope) {
	at := 1
	if ts.at(at).text == "(" { // a receiver
		at = ts.past(at)
	}
	name, body := ts.at(at), ts.inside(ts.seek(at, "{"))
	if file.testCode && isGoTest(name.text) {
		s.readGoTest(body, file.enter(name.text, false))
	} else {
		s.define(file, name, body)
	}
}

func isGoTest(name string) bool {
	if !hasPrefix(name, "Test Fuzz") || name == "TestMain" {
		return false
	}
	next, _ := utf8.DecodeRuneInString(name[len("Test"):])
	return !unicode.IsLower(next)
}

// readGoTest notes a test, and then its subtests that have literal names.
func (s *survey) readGoTest(body tokens, test scope) {
	test.skipped = test.skipped || givesUp(body)
	self := len(s.tests)
	s.tests = append(s.tests, declaration{scope: test, body: body})
	for i := 0; i < len(body) && test.depth < maxDepth; i++ {
		if !body.from(i).startsWith(". Run (") {
			continue
		}
		if arguments := body.inside(i + 2); arguments.at(0).isString() && arguments.from(1).startsWith(", func") {
			s.readGoTest(arguments.inside(arguments.seek(0, "{")), test.enter(arguments[0].bare(), false))
			s.tests[self].nested += len(arguments)
			i += len(arguments)
		}
	}
}
