package main

import (
	"regexp/syntax"
	"strings"
	"unicode"
)

// The pieces from which gitleaks builds most of its patterns.
const (
	namePrefix = `[\w.-]{0,50}?`
	operator   = `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)`
	terminator = `(?:[\x60'"\s;]|\\[nr]|$)`
)

// adapt fits a pattern written for source files to windows of prose and logs.
// The window already starts at the name, and a secret may be followed by any
// punctuation, as at the end of a sentence.
var adapt = strings.NewReplacer(namePrefix, "", terminator, `(?:[^\w-]|$)`).Replace

// scope names the window in which r is matched.
func (r rule) scope() string {
	switch {
	case r.Scope != "":
		return r.Scope
	case strings.Contains(r.Regex, operator):
		return "inAssignment"
	}
	return "inWord"
}

// A run is length characters in a row, all from one set of ASCII characters.
type run struct {
	set    [2]uint64
	length int
}

// requiredRun returns a run that every ASCII match of re holds, preferring
// a long one. Its length is zero if none is known.
func requiredRun(re *syntax.Regexp) run {
	var r run
	switch re.Op {
	case syntax.OpCharClass:
		r.length = 1
		for i := 0; i < len(re.Rune); i += 2 {
			for c := re.Rune[i]; c <= min(re.Rune[i+1], unicode.MaxASCII); c++ {
				r.set[c/64] |= 1 << (c % 64)
			}
		}
	case syntax.OpCapture, syntax.OpPlus:
		r = requiredRun(re.Sub[0])
	case syntax.OpRepeat:
		if re.Sub[0].Op == syntax.OpCharClass {
			r = requiredRun(re.Sub[0])
			r.length = re.Min
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if s := requiredRun(sub); s.length > r.length {
				r = s
			}
		}
	case syntax.OpAlternate:
		r = requiredRun(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			s := requiredRun(sub)
			r = run{[2]uint64{r.set[0] | s.set[0], r.set[1] | s.set[1]}, min(r.length, s.length)}
		}
	}
	return r
}
