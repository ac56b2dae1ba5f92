package app

import (
	"time"

	"annals/internal/problem"
)

// IDInput names one item.
type IDInput struct {
	ID string `json:"id" cli:"-" jsonschema:"an id, or any unique prefix of it"`
}

// ParseDate reads a date or a time as a user gives it.
func ParseDate(given string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, given); err == nil {
			return t, nil
		}
	}
	return time.Time{}, problem.Invalid("usage", "%q is not a date", given).WithHint("write it as YYYY-MM-DD")
}

// NoInput is the input of a capability that takes none.
type NoInput struct{}

// ReasonInput names an item, and the reason for what is done to it.
type ReasonInput struct {
	IDInput
	Why string `json:"why" cli:",W" jsonschema:"the reason"`
}
