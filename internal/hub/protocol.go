// Package hub is the wire protocol of the optional hub, and its client. It needs
// net/http alone: the database and the server are in packages that `annals` never links.
// docs/hub.md describes the same routes for other clients.
package hub

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/event"
)

// The routes.
const (
	RoutePrefix = "/hub/v1/"
	// EventsRoute takes events by POST and gives them by GET, one ledger line each.
	EventsRoute = RoutePrefix + "events"
)

// The headers.
const (
	// RepositoryHeader gives the repository_id of the checkout that a request is for.
	RepositoryHeader = "Annals-Repository"
	// CursorHeader gives the cursor after a page of events.
	CursorHeader = "Annals-Cursor"
	// MoreHeader is "true" if more events follow the page.
	MoreHeader = "Annals-More"
	// WriteHeader is "true" if the token that asked for the page may also send.
	WriteHeader = "Annals-Write"
)

// LinesType is the media type of events.
const LinesType = "application/jsonl"

// The limits of one request or page.
const (
	MaxBatchBytes  = 8 << 20
	MaxBatchEvents = 2000
	// MaxLineBytes leaves room for a head beside the largest body.
	MaxLineBytes = 2 * event.MaxBodyBytes
)

// The codes of errors that a client acts on.
const (
	// CodeLogChanged says that a cursor is not in the log, so the hub may have lost what it acknowledged.
	CodeLogChanged = "log_changed"
	// CodeWrongRepository says that the token's project is bound to another repository.
	CodeWrongRepository = "wrong_repository"
	// CodeReadOnly says that the token may not write.
	CodeReadOnly = "read_only_token"
)

// Cursor is a point in a project's log. The zero value is its start.
type Cursor struct {
	Seq int64
	// Stamp is random for each transaction. A log that was restored from a backup
	// gives out the same numbers again, but never with the same stamps.
	Stamp int64
}

func (c Cursor) String() string {
	if c == (Cursor{}) {
		return ""
	}
	return fmt.Sprintf("%d-%x", c.Seq, c.Stamp)
}

// MarshalText returns what String does.
func (c Cursor) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what String returned.
func (c *Cursor) UnmarshalText(text []byte) error {
	*c = (Cursor{})
	if len(text) == 0 {
		return nil
	}
	before, after, _ := strings.Cut(string(text), "-")
	seq, badSeq := strconv.ParseInt(before, 10, 64)
	stamp, badStamp := strconv.ParseInt(after, 16, 64)
	if badSeq != nil || badStamp != nil {
		return problem.Invalid("bad_cursor", "%.40q is not a cursor", text).WithHint("give one that the hub returned, or none")
	}
	*c = Cursor{seq, stamp}
	return nil
}

// Page is some events, in the order of the log.
type Page struct {
	Lines [][]byte
	End   Cursor
	More  bool
}

// Receipt answers a push. Every event that it does not refuse is committed at or before Cursor.
type Receipt struct {
	Cursor Cursor `json:"cursor"`
	// Stored counts the events that the hub lacked.
	Stored  int       `json:"stored"`
	Refused []Refusal `json:"refused,omitempty"`
}

// Refusal says why a line was not taken.
type Refusal struct {
	Line   int    `json:"line"` // from 1
	Reason string `json:"reason"`
}

// ProjectID numbers a project in the hub's database.
type ProjectID int32

// Access is what a token grants.
type Access struct {
	Token   string // its id, which is no secret
	Project ProjectID
	Name    string // the project's
	// Repository is the repository_id that the project is bound to, or "" before its first push.
	Repository string
	Write      bool
}

// CheckWrite refuses a token that may only read.
func (a Access) CheckWrite() error {
	if a.Write {
		return nil
	}
	return problem.Forbidden(CodeReadOnly, "this token may only read").WithHint("ask for one made with `annals-hub token add --write`")
}

type accessKey struct{}

// WithAccess returns the context of a request that has shown its token.
func WithAccess(ctx context.Context, a Access) context.Context {
	return context.WithValue(ctx, accessKey{}, a)
}

// AccessOf returns what a request's token grants. The zero value names no project.
func AccessOf(ctx context.Context) Access {
	a, _ := ctx.Value(accessKey{}).(Access)
	return a
}
