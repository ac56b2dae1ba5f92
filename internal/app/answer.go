package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"annals/internal/problem"
	"annals/internal/store/event"
)

// MaxTextBytes is the most that a caller may hand in as one text, such as a command's output.
const MaxTextBytes = 64 << 20

// Answer is the result of a call: an Output or an error, and any warnings.
type Answer struct {
	Output   Output
	Err      *problem.Error
	Warnings []string
}

// Failed returns the answer to a call that could not be made.
func Failed(err error) Answer { return Answer{Err: problem.From(err)} }

// Envelope holds the fields that may stand beside those of any output.
type Envelope struct {
	Error    *problem.Error `json:"error,omitempty"`
	Warnings []string       `json:"warnings,omitempty" jsonschema:"what was passed over, such as a damaged ledger file"`
}

// JSON returns the answer as the one object that every transport gives.
func (a Answer) JSON() []byte {
	var body any = a.Output
	if a.Err != nil {
		body = a.Err.Answer
	}
	object, err := event.Marshal(body)
	if err != nil {
		return Failed(err).JSON()
	}
	envelope, _ := event.Marshal(Envelope{a.Err, a.Warnings}) // strings always encode
	switch {
	case body == nil || string(object) == "{}":
		return envelope
	case string(envelope) == "{}":
		return object
	}
	return append(append(object[:len(object)-1], ','), envelope[1:]...)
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

// orEmpty returns a list that encodes as [] and never as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
