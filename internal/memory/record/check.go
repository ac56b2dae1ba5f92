package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"annals/internal/problem"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Size limits of a record.
const (
	MaxTitleBytes = 1000
	MaxTextBytes  = 256 << 10 // all its fields and paths together
)

// FieldName returns a field's name in snake case: "Root Cause" and "root-cause" are root_cause.
func FieldName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return unicode.IsSpace(r) || r == '-' || r == '_'
	}), "_")
}

// Tidy returns c as it is stored: a one-line title, snake-case names, trimmed
// values, and the unknown marker for the answer of a question that has none.
func Tidy(c item.Content) item.Content {
	c.Type = strings.ToLower(strings.TrimSpace(c.Type))
	c.Title = strings.Join(strings.Fields(c.Title), " ")
	fields := make(map[string]string, len(c.Fields))
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		// Two spellings of one name are one field, and neither value is lost.
		fields[FieldName(name)] = strings.TrimSpace(fields[FieldName(name)] + "\n" + strings.ReplaceAll(c.Fields[name], "\r\n", "\n"))
	}
	answer, given := fields["answer"]
	unanswered := !given || answer == item.Unknown
	if c.Type == Question && unanswered {
		fields["answer"] = item.Unknown
		if _, given := fields["answered_by"]; !given {
			fields["answered_by"] = item.Unknown
		}
	}
	c.Fields = fields
	return c
}

// Check returns an error that names every fault of a record, or nil.
func Check(c item.Content) error {
	faults := Faults(c)
	if len(faults) == 0 {
		return nil
	}
	err := problem.Invalid("invalid_record", "%s", strings.Join(faults, "; "))
	if Required(c.Type) == nil {
		return err.WithHint("see `annals add --help` for each type's fields")
	}
	return err.WithHint("a %s needs a title and the fields %s; where nobody knows one, its value is '%s'",
		c.Type, strings.Join(Required(c.Type), ", "), item.Unknown)
}

// Faults returns all that is wrong with a record.
func Faults(c item.Content) []string {
	var faults []string
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	if Required(c.Type) == nil {
		fault("type %q is not one of %s", text.Line(c.Type, 40), strings.Join(Types(), ", "))
	}
	switch {
	case c.Title == "":
		fault("title is missing")
	case isPlaceholder(c.Title):
		fault("title is a placeholder")
	case len(c.Title) > MaxTitleBytes:
		fault("title is longer than %d bytes", MaxTitleBytes)
	}
	for _, name := range Required(c.Type) {
		if _, given := c.Fields[name]; !given {
			fault("%s is missing", name)
		}
	}
	size := len(strings.Join(c.Paths, ""))
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		value := c.Fields[name]
		size += len(name) + len(value)
		switch {
		case name == "":
			fault("a field has no name")
		case name == item.TitleField || name == item.PathsField:
			fault("%s is not a field: give it by itself", name)
		case strings.TrimSpace(value) == "":
			fault("%s is blank", name)
		case isPlaceholder(value):
			fault("%s is the placeholder %q", name, value)
		case c.Type == Requirement && name == "status" && !slices.Contains(RequirementStatuses(), value):
			fault("status %q is not one of %s", text.Line(value, 60), strings.Join(RequirementStatuses(), ", "))
		}
	}
	if size > MaxTextBytes {
		fault("its text comes to %d KB, over the limit of %d KB: keep it in a file and record the path", size>>10, MaxTextBytes>>10)
	}
	return faults
}

func isPlaceholder(value string) bool {
	return strings.EqualFold(strings.Trim(value, "_*. \t\n"), "not recorded")
}
