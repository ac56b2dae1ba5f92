package redact

import "strings"

// A scope says how much text around a keyword a rule is matched against.
type scope uint8

const (
	inWord       scope = iota // up to a space, a quote or an escape
	inAssignment              // a name, an operator and a value
	inLine                    // the line, with those that a backslash continues it on
)

// maxName is how far a name may reach on either side of its keyword.
const maxName = 48

// window returns the bounds of the text that r reads for a keyword at s[at],
// and false if it is already clear that no secret is there.
func (r *rule) window(s string, at int) (start, end int, ok bool) {
	switch r.scope {
	case inAssignment:
		return r.assignmentWindow(s, at)
	case inLine:
		return strings.LastIndexByte(s[:at], '\n') + 1, commandEnd(s, at), true
	}
	start = wordChar.skipBack(s, at, 0)
	if start < at && byteAt(s, start-1) == '\\' && oneOf(s[start], "nrt") {
		start++
	}
	return start, wordChar.skip(s, at), true
}

// assignmentWindow reads by hand the loose assignments that gitleaks' patterns
// accept, and turns down those whose value is a word, an id or the like.
func (r *rule) assignmentWindow(s string, at int) (start, end int, ok bool) {
	nameEnd := (nameChar | blank).skip(upTo(s, at+maxName), at)
	operator := quote.skip(upTo(s, nameEnd+3), nameEnd)
	if !oneOf(byteAt(s, operator), "=>:|?,") {
		return at, at, false
	}
	from := operator + 1
	for from < min(len(s), operator+8) && oneOf(s[from], "=>:|\"'` \t\r\n") {
		from++
	}
	if s[operator] == ',' && !quote.has(s[from-1]) { // a comma in prose, not between arguments
		return at, at, false
	}
	end = tokenChar.skip(s, from)
	for r.id != ruleGeneric && oneOf(byteAt(s, end), ":%") {
		end = tokenChar.skip(s, end+1)
	}
	start = nameChar.skipBack(s, at, at-maxName)
	name, value := s[start:nameEnd], strings.TrimRight(s[from:end], ".")
	switch {
	case r.id == ruleGeneric:
		ok = isRandom(value) && !namesPublicValue(name) && !oneOf(byteAt(s, end), "([")
	case isID(value):
		last, _ := lastWord(name)
		ok = credentialWords.has(last)
	default:
		ok = classesOf(value)&digit != 0 && !isSlug(value)
	}
	if !ok && end-from < maxReread {
		end = from // the value may be the next name
	}
	return start, end, ok
}

// commandEnd returns the end of the shell command that s[at] is in.
func commandEnd(s string, at int) int {
	for line := range strings.Lines(s[at:]) {
		at += len(line)
		if !strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) {
			break
		}
	}
	return at
}
