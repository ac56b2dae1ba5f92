package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/text"
)

// MaxTextBytes is the most that a caller may hand in as one text, such as a command's output.
const MaxTextBytes = 64 << 20

// Answer is the result of a call: an Output or an error, and any warnings.
type Answer struct {
	Output   Output
	Err      *problem.Error
	Warnings []string
	// Folder is where the caller is, relative to the repository's root.
	Folder string
	// Unshared says that the call wrote to a ledger which is hidden from git.
	Unshared bool
	// Private says that it wrote to a private memory.
	Private bool
}

// Failed returns the answer to a call that could not be made.
func Failed(err error) Answer { return Answer{Err: problem.From(err)} }

// Envelope holds the fields that may stand beside those of any output.
type Envelope struct {
	Error    *problem.Error `json:"error,omitempty"`
	Warnings []string       `json:"warnings,omitempty" jsonschema:"what was passed over, such as a damaged ledger file"`
	Private  bool           `json:"private_memory,omitempty" jsonschema:"what was written stays in this clone, until annals init shares it"`
}

// JSON returns the answer as the one object that every transport gives.
// Whatever could steer a terminal is escaped, so it is safe to print.
func (a Answer) JSON() []byte { return EscapeUnsafe(a.object()) }

func (a Answer) object() []byte {
	var body any = a.Output
	if a.Err != nil {
		body = a.Err.Answer
	}
	object, err := event.Marshal(body)
	if err != nil {
		return Failed(err).object()
	}
	envelope, _ := event.Marshal(Envelope{a.Err, a.Warnings, a.Private}) // strings always encode
	switch {
	case body == nil || string(object) == "{}":
		return envelope
	case string(envelope) == "{}":
		return object
	}
	return append(append(object[:len(object)-1], ','), envelope[1:]...)
}

// EscapeUnsafe escapes the characters that JSON allows in a string and a
// terminal acts on, such as the 8-bit control codes and bidirectional overrides.
func EscapeUnsafe(object []byte) []byte {
	escaped := make([]byte, 0, len(object))
	for _, r := range string(object) {
		if r <= '~' || text.Safe(string(r)) == string(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// decodeStrictly reads one JSON value, and refuses keys that v lacks: a
// misspelt one would otherwise be dropped with the text that it held.
func decodeStrictly(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the first value")
	}
	return nil
}

// OrEmpty returns a list that encodes as [] and never as null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
