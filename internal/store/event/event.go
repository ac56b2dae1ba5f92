// Package event defines the ledger's unit: one immutable, self-checking line of JSON.
// docs/format.md describes the same bytes for readers without this program.
package event

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Version is the format version that this program writes and folds.
const Version = 1

// MaxBodyBytes is the largest body that is written.
const MaxBodyBytes = 1 << 20

// ID identifies an event: the SHA-256 of its head as stored, in hexadecimal.
type ID string

// ItemID identifies an item: 16 hexadecimal digits.
type ItemID string

const (
	itemIDLength = 16
	hexDigits    = "0123456789abcdef"
)

// Op names what an event does, as "subject.verb".
type Op string

// Actor says who caused an event.
type Actor struct {
	Kind    string `json:"kind"` // Person or Agent
	Name    string `json:"name,omitempty"`
	Session string `json:"session,omitempty"`
}

func (a Actor) String() string {
	if a.Name == "" {
		return "an unnamed " + a.Kind
	}
	return a.Name
}

// The kinds of Actor.
const (
	Person = "person"
	Agent  = "agent"
)

// Head is the part of an event that survives a purge. It holds no user's text but names.
type Head struct {
	Version  int       `json:"v"`
	Op       Op        `json:"op"`
	Item     ItemID    `json:"item"`
	Follows  []ID      `json:"follows,omitempty"`
	Time     time.Time `json:"time"`
	Actor    Actor     `json:"actor"`
	Checkout string    `json:"checkout"`
	Branch   string    `json:"branch,omitempty"`
	Commit   string    `json:"commit,omitempty"`
	Private  bool      `json:"private,omitempty"` // it stays in the local store
	Derived  bool      `json:"derived,omitempty"` // it can be made again, and is saved only when needed
	Key      string    `json:"key"`
	BodyHash string    `json:"body"`
}

// Event is a line whose hashes have been checked.
type Event struct {
	ID ID
	Head
	Body json.RawMessage // nil once purged

	// Line is the event as stored, without a line end. It is what gets copied
	// between stores, so that fields unknown to this version are kept.
	Line []byte
	// Newer reports that the head holds fields unknown to this version.
	Newer bool
	// Fetched reports that this copy came from a hub. It is no part of the line, so no head can claim to be this checkout's own.
	Fetched bool
}

// envelope is the shape of a line.
type envelope struct {
	ID   ID              `json:"id"`
	Head json.RawMessage `json:"head"`
	Body json.RawMessage `json:"body"`
}

// Seal makes an event from a head and a body in JSON. It reads back what it
// encoded, because a bad event stays in a ledger for good.
func Seal(head Head, body []byte) (Event, error) {
	if len(body) == 0 || bytes.ContainsRune(body, '\n') {
		return Event{}, errors.New("encode event: its body is not one line")
	}
	head.Version, head.BodyHash = Version, sum(body)
	raw, err := Marshal(head)
	if err != nil {
		return Event{}, fmt.Errorf("encode event: %w", err)
	}
	return Parse(envelope{ID(sum(raw)), raw, body}.line())
}

func (e envelope) line() []byte {
	if e.Body == nil {
		return fmt.Appendf(nil, `{"id":"%s","head":%s}`, e.ID, e.Head)
	}
	return fmt.Appendf(nil, `{"id":"%s","head":%s,"body":%s}`, e.ID, e.Head, e.Body)
}

// open takes apart a line that is spaced and ordered as this program writes them,
// at a third of the cost of decoding it. It reports false for any other line.
func open(line []byte) (envelope, bool) {
	rest, begins := bytes.CutPrefix(line, []byte(`{"id":"`))
	rest, ends := bytes.CutSuffix(rest, []byte("}"))
	id, rest, _ := bytes.Cut(rest, []byte(`","head":`))
	at := bytes.Index(rest, []byte(`"},"body":`)) + len(`"}`)
	if !begins || !ends || at < len(`"}`) || len(bytes.Trim(id, hexDigits)) > 0 {
		return envelope{}, false
	}
	env := envelope{ID(id), slices.Clip(rest[:at]), slices.Clip(rest[at+len(`,"body":`):])}
	if !isObject(env.Head) || !isObject(env.Body) {
		return envelope{}, false
	}
	return env, true
}

func isObject(raw []byte) bool {
	return json.Valid(raw) && raw[0] == '{' && raw[len(raw)-1] == '}'
}

// Parse checks and decodes one line, which the event keeps. The error says
// what is wrong in words that suit a user.
func Parse(line []byte) (Event, error) {
	env, ok := open(line)
	if !ok {
		if err := json.Unmarshal(line, &env); err != nil || env.Head == nil {
			return Event{}, errors.New("not a whole event")
		}
	}
	if sum(env.Head) != string(env.ID) {
		return Event{}, errors.New("edited: its id is not the hash of its head")
	}
	e := Event{ID: env.ID, Body: env.Body, Line: line}
	var err error
	if e.Newer, err = Decode(env.Head, &e.Head); err != nil {
		return Event{}, fmt.Errorf("unreadable head: %w", err)
	}
	switch {
	case e.Op == "" || !IsItemID(string(e.Item)):
		return Event{}, errors.New("its head names no operation or no item")
	case e.Body != nil && sum(e.Body) != e.BodyHash:
		return Event{}, errors.New("edited: its body does not match its hash")
	}
	return e, nil
}

// WithoutBody returns e as it is stored after a purge. Its id stays valid.
func (e Event) WithoutBody() Event {
	var env envelope
	_ = json.Unmarshal(e.Line, &env) // Parse has read this line
	env.Body = nil
	e.Body, e.Line = nil, env.line()
	return e
}

// Decode reads JSON into v, and reports whether it held fields that v has no place for.
func Decode(data []byte, v any) (unknownFields bool, err error) {
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if strict.Decode(v) == nil {
		return false, nil
	}
	return true, json.Unmarshal(data, v)
}

// Marshal encodes v as one line of JSON, leaving <, > and & readable.
func Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// Digest derives 16 hexadecimal digits from parts. Keys, fingerprints and item
// ids are made with it, so that every clone derives the same ones.
func Digest(parts ...string) string {
	return sum([]byte(strings.Join(parts, "\x00")))[:itemIDLength]
}

// IsItemID reports whether s has the form of an item's whole id.
func IsItemID(s string) bool {
	return len(s) == itemIDLength && strings.Trim(s, hexDigits) == ""
}

func sum(b []byte) string {
	h := sha256.Sum256(b)
	return hex.EncodeToString(h[:])
}
