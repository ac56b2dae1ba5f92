// Package problem defines the error that reaches a user: a stable code for
// programs, a message that names the cause, and a hint that names the way out.
package problem

import (
	"errors"
	"fmt"
)

// Kind says whose fault an error is. Front ends map it to an exit code or a status.
type Kind int

// The kinds of error.
const (
	KindUnavailable Kind = iota // the command could not run
	KindInvalid                 // bad usage or input
	KindNotFound                // the input names something that does not exist
	KindForbidden               // this caller may not do that
	KindRefused                 // the input was judged, and the answer is no
)

// Error is an error written for the person or agent who must act on it.
type Error struct {
	Kind    Kind   `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`

	// Answer, if set, is a partial answer whose fields stand beside "error" in JSON.
	Answer any `json:"-"`

	cause error
}

// Unavailable reports that a command could not run. The format may use %w.
func Unavailable(code, format string, args ...any) *Error {
	return newError(KindUnavailable, code, format, args)
}

// Invalid reports bad usage or input. The format may use %w.
func Invalid(code, format string, args ...any) *Error {
	return newError(KindInvalid, code, format, args)
}

// NotFound reports input that names something absent. The format may use %w.
func NotFound(code, format string, args ...any) *Error {
	return newError(KindNotFound, code, format, args)
}

// Forbidden reports a request that its caller may not make. The format may use %w.
func Forbidden(code, format string, args ...any) *Error {
	return newError(KindForbidden, code, format, args)
}

// Refused reports that what was offered did not stand up. The format may use %w.
func Refused(code, format string, args ...any) *Error {
	return newError(KindRefused, code, format, args)
}

func newError(kind Kind, code, format string, args []any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// WithHint sets the way out and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// From describes any error as an Error, keeping the context that wraps it.
// An error that nobody classified is one that could not run.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		whole := *e
		whole.Message = err.Error()
		return &whole
	}
	return Unavailable("failed", "%w", err).WithHint("`annals doctor` checks the repository and its stores")
}
