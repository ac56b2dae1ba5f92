package exchange

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// A jsonValue is the source text of a JSON value, never empty, and the line on
// which it starts.
//
// Walking the source keeps what decoding into a map would lose: lines, the order
// and repeats of keys, and numbers as written. It also lets rows share the
// file's memory. The methods are safe on any text, and right on valid JSON.
type jsonValue struct {
	text string
	line int
}

func (v jsonValue) isObject() bool { return v.text[0] == '{' }
func (v jsonValue) isList() bool   { return v.text[0] == '[' }

func (v jsonValue) isContainer() bool { return v.isObject() || v.isList() }

// elements yields the values of a list, or an object's keys and values in turn.
func (v jsonValue) elements() iter.Seq[jsonValue] {
	return func(yield func(jsonValue) bool) {
		if !v.isContainer() {
			return
		}
		c := cursor{v.text[1:], v.line}
		for c.skip(" \t\r\n,:"); c.rest != "" && c.rest[0] != '}' && c.rest[0] != ']'; c.skip(" \t\r\n,:") {
			line := c.line
			if !yield(jsonValue{c.take(valueLen(c.rest)), line}) {
				return
			}
		}
	}
}

// members yields the keys and values of an object, and nothing for other values.
func (v jsonValue) members() iter.Seq2[string, jsonValue] {
	return func(yield func(string, jsonValue) bool) {
		if !v.isObject() {
			return
		}
		key, keyed := "", false
		for e := range v.elements() {
			keyed = !keyed
			if keyed {
				key = e.String()
			} else if !yield(key, e) {
				return
			}
		}
	}
}

// member returns the value of the first key that is name, in any letter case.
func (v jsonValue) member(name string) (jsonValue, bool) {
	for key, value := range v.members() {
		if strings.EqualFold(key, name) {
			return value, true
		}
	}
	return jsonValue{}, false
}

// has reports whether v has a member with one of the names.
func (v jsonValue) has(names ...string) bool {
	for _, name := range names {
		if _, ok := v.member(name); ok {
			return true
		}
	}
	return false
}

// scalars returns the elements of a list as text, without the empty ones. It
// reports false unless v is a list with no list or object in it.
func (v jsonValue) scalars() ([]string, bool) {
	if !v.isList() {
		return nil, false
	}
	var list []string
	for e := range v.elements() {
		if e.isContainer() {
			return nil, false
		}
		if s := e.String(); s != "" {
			list = append(list, s)
		}
	}
	return list, true
}

// String returns v as a field's text: a string's content, a number or boolean as
// written, nothing for null, a list of those joined, and else compact JSON.
func (v jsonValue) String() string {
	switch v.text[0] {
	case 'n':
		return ""
	case '"':
		if len(v.text) > 1 && !strings.Contains(v.text, `\`) {
			return v.text[1 : len(v.text)-1]
		}
		var s string
		if json.Unmarshal([]byte(v.text), &s) == nil {
			return s
		}
	case '[', '{':
		if list, ok := v.scalars(); ok {
			return joinReadably(list)
		}
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(v.text)) == nil {
			return compact.String()
		}
	}
	return v.text
}

// joinReadably joins list with the lightest separator that no element holds.
func joinReadably(list []string) string {
	all := strings.Join(list, "")
	switch {
	case !strings.ContainsAny(all, ",\n"):
		return strings.Join(list, ", ")
	case !strings.ContainsAny(all, ";\n"):
		return strings.Join(list, "; ")
	}
	return strings.Join(list, "\n")
}

// valueLen returns the length of the value that starts s: at least 1, and all of
// s if the value is never closed.
func valueLen(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			for i++; i < len(s) && s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		default:
			if depth == 0 {
				return max(1, indexAnyOrLen(s, " \t\r\n,]}"))
			}
		}
		if depth <= 0 {
			return min(i+1, len(s))
		}
	}
	return len(s)
}
