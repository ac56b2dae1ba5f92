// Package loose reads JSON whose shape nobody promises. Whatever is missing or
// has another type than the one asked for reads as the zero value, so one odd
// field never costs its neighbours. Only what is asked for is decoded, and
// values share the memory of the text that they came from.
package loose

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
)

// Value is the text of one JSON value, with no space around it. It is nil where there is none.
type Value []byte

// Of returns the value that data holds.
func Of(data []byte) Value { return bytes.TrimSpace(data) }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) >= 2 && v[0] == '"' }

// Text returns the string that v is.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return strings.ToValidUTF8(string(v[1:len(v)-1]), "\uFFFD")
	}
	var s string
	_ = json.Unmarshal(v, &s) // a bad escape leaves it empty
	return s
}

// Optional is like Text, but returns nil if v is not a string.
func (v Value) Optional() *string {
	if !v.IsString() {
		return nil
	}
	return new(v.Text())
}

// Prose returns the text of a message's content: a string, a block with a
// "text", or a list of these, which are put on a line each.
func (v Value) Prose() string {
	var parts []string
	for item := range v.Items() {
		if part := item.block(); part != "" {
			parts = append(parts, part)
		}
	}
	return v.block() + strings.Join(parts, "\n")
}

func (v Value) block() string { return v.Text() + v.Object().Text("text") }

// Int returns the whole number that v is or, as models also write them, spells.
func (v Value) Int() (int64, bool) {
	n, err := strconv.ParseInt(string(bytes.Trim(v, `"`)), 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// Items yields the elements of the array that v is.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		rest, ok := bytes.CutPrefix(v, []byte("["))
		for ok {
			var item Value
			if item, rest = split(rest); item == nil || !yield(item) {
				return
			}
			rest, ok = bytes.CutPrefix(rest, []byte(","))
		}
	}
}

// split returns the first value in data, or nil if it has no whole one, and what follows it.
func split(data []byte) (Value, []byte) {
	data = skipSpace(data)
	n := length(data)
	if n == 0 {
		return nil, data
	}
	return data[:n:n], skipSpace(data[n:])
}

func skipSpace(data []byte) []byte {
	for len(data) > 0 && data[0] <= ' ' {
		data = data[1:]
	}
	return data
}

// length returns the length of the value that data starts with, or 0 if it is not whole.
func length(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			if i = closingQuote(data, i); i < 0 {
				return 0
			}
			if depth == 0 {
				return i + 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			if depth--; depth == 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return 0
}

// closingQuote returns the index of the quote that ends the string opened at i, or -1.
func closingQuote(data []byte, i int) int {
	for {
		n := bytes.IndexByte(data[i+1:], '"')
		if n < 0 {
			return -1
		}
		i += n + 1
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}
