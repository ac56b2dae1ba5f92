// Package exchange turns the files of "annals import" into rows, and rows into
// the files of "annals export".
//
// It knows formats and nothing of ledgers: checking required fields, redacting,
// deriving ids and dropping duplicates are left to the caller.
package exchange

import (
	"fmt"
	"strings"
)

// A Format names a file format. Readers take the empty Format as a request to
// detect it.
type Format string

// The formats. All can be read; JSONL and CSV can also be written.
const (
	JSONL    Format = "jsonl"
	CSV      Format = "csv"
	Akinator Format = "akinator"
	AKMS     Format = "akms"
)

// ParseFormat returns the format that name stands for, in any letter case. An
// empty name gives the empty Format.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimSpace(name))); f {
	case "", JSONL, CSV, Akinator, AKMS:
		return f, nil
	case "json", "ndjson":
		return JSONL, nil
	}
	return "", unknownFormat(name)
}

func unknownFormat(name string) error {
	return fmt.Errorf("%w %q: use jsonl, csv, akinator or akms", ErrUnknownFormat, name)
}
