// Package frontmatter reads the keys and values at the top of a Markdown file.
//
// It is no YAML parser, because much front matter is not YAML: Akinator writes
// titles with bare colons and #, Cursor writes "globs: *.ts", and Hugo writes
// TOML. A value is all that follows the first colon or equals sign.
package frontmatter

import "strings"

// Entry is a key with its value. A list gives one entry with an empty value, and then one for each element.
type Entry struct {
	Key string
	// Spans holds the value: one span for its first line, and one for each line that it is wrapped onto.
	Spans []Span
}

// Span is lines[Line][From:To].
type Span struct{ Line, From, To int }

// Value returns the entry's value on one line, given the lines that it was read from.
func (e Entry) Value(lines []string) string {
	parts := make([]string, len(e.Spans))
	for i, s := range e.Spans {
		parts[i] = lines[s.Line][s.From:s.To]
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// Read returns the entries between two "---" or "+++" lines at the top, and the
// index of the line after them. That is 0 if there is no opening or no closing line.
func Read(lines []string) (entries []Entry, next int) {
	top := 0
	for top < len(lines) && strings.TrimSpace(lines[top]) == "" {
		top++
	}
	if top == len(lines) {
		return nil, 0
	}
	fence := strings.TrimSpace(lines[top])
	separator := map[string]string{"---": ":", "+++": "="}[fence]
	if separator == "" {
		return nil, 0
	}
	keyColumn := 0
	for i := top + 1; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		if text == fence || text == "..." {
			return entries, i + 1
		}
		column := strings.Index(lines[i], text)
		if len(entries) == 0 {
			keyColumn = column
		}
		ending := func(value string) Span {
			end := column + len(text)
			return Span{Line: i, From: end - len(strings.TrimSpace(value)), To: end}
		}
		element, isElement := strings.CutPrefix(text, "- ")
		key, value, hasKey := strings.Cut(text, separator)
		last := len(entries) - 1
		switch {
		case text == "", text[0] == '#' && column <= keyColumn:
		case hasKey && !isElement && column <= keyColumn:
			entries = append(entries, Entry{Key: strings.TrimSpace(key), Spans: []Span{ending(value)}})
		case last < 0:
		case isElement:
			entries = append(entries, Entry{Key: entries[last].Key, Spans: []Span{ending(element)}})
		default:
			entries[last].Spans = append(entries[last].Spans, ending(text))
		}
	}
	return entries, 0
}
