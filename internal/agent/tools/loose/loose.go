// Package loose reads JSON whose shape nobody promises. Whatever is missing or
// has another type than the one asked for reads as the zero value, so one odd
// field never costs its neighbours. Only what is asked for is decoded, and
// values share the memory of the text that they came from.
package loose

import (
	"bytes"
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
	return unescape(v[1 : len(v)-1])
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
			item, rest = split(rest)
			if item == nil || !yield(item) {
				return
			}
			rest, ok = bytes.CutPrefix(rest, []byte(","))
		}
	}
}
