package exchange

import (
	"slices"
	"strings"
	"unicode"
)

// fieldPrefix marks a CSV header or JSON key as a field's, whatever follows it.
const fieldPrefix = "fields."

// A column is what a CSV header or a top-level JSON key stands for.
type column struct {
	name string
	part bool // name is one of Row's JSON keys, not a field's name
}

// The parts of a row in the order of an exported CSV file, whose fields stand
// between the two.
var (
	leadingParts  = [...]string{"id", "type", "title"}
	trailingParts = [...]string{
		"paths", "created_at", "aliases", "links", "output",
		"signatures", "discriminator", "occurrences", "flaky", "distilled",
	}
)

func parseColumn(header string) column {
	header = strings.TrimSpace(header)
	if n := len(fieldPrefix); len(header) > n && strings.EqualFold(header[:n], fieldPrefix) {
		return column{name: snakeCase(header[n:])}
	}
	name := snakeCase(header)
	if name == "path" {
		name = "paths"
	}
	part := name == "fields" || slices.Contains(leadingParts[:], name) || slices.Contains(trailingParts[:], name)
	return column{name, part}
}

// header returns the shortest header that [parseColumn] reads as c.
func (c column) header() string {
	if parseColumn(c.name) == c {
		return c.name
	}
	return fieldPrefix + c.name
}

// snakeCase gives root_cause for "Root Cause", "root-cause" and "rootCause". A
// name that is in snake case already is returned as it is.
func snakeCase(name string) string {
	words := name
	if strings.ContainsFunc(name, isSeparator) {
		words = strings.Join(strings.FieldsFunc(name, isSeparator), "_")
	} else if strings.ContainsFunc(name, unicode.IsUpper) {
		words = splitCamelCase(name)
	}
	return strings.ToLower(words)
}

func isSeparator(r rune) bool {
	return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

func splitCamelCase(name string) string {
	var (
		words strings.Builder
		last  rune
	)
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			words.WriteByte('_')
		}
		words.WriteRune(r)
		last = r
	}
	return words.String()
}
