// Package item folds the events about one thing into its present state. The
// fold is pure: no clock, disk or network, so every clone that holds the same
// events gets the same item. What all items share (title, fields, paths, links,
// corrections, removal) is done here; a Part adds what is special to its own.
package item

import (
	"time"

	"annals/internal/store/event"
)

// Place says where an event or item is kept, as seen from one checkout.
type Place string

// The places.
const (
	Saved    Place = "saved"    // in this checkout's ledger
	Unsaved  Place = "unsaved"  // written in this checkout, on this branch, and absent from its ledger
	Unmerged Place = "unmerged" // written on another branch or in another checkout
)

// StatusRetracted is the status of an item that has been removed.
const StatusRetracted = "retracted"

// Unknown is the honest value for a field that nobody can fill in yet.
const Unknown = "_Unknown - ask the owner and record the answer._"

// Item is the present state of one thing.
type Item struct {
	ID        event.ItemID      `json:"id"`
	Type      string            `json:"type"`
	Title     string            `json:"title"`
	Status    string            `json:"status"`
	Place     Place             `json:"place" jsonschema:"saved, unsaved or unmerged"`
	Branch    string            `json:"branch,omitempty" jsonschema:"where an unmerged item was written"`
	Fields    map[string]string `json:"fields"`
	Paths     []string          `json:"paths"`
	CreatedAt time.Time         `json:"created_at"`
	UpdatedAt time.Time         `json:"updated_at"`
	Aliases   []string          `json:"aliases,omitempty" jsonschema:"other ids that name this item"`
	Conflicts []Conflict        `json:"conflicts,omitempty" jsonschema:"fields that were set in two ways at once"`

	Links  []Link `json:"-"`
	Detail any    `json:"-"` // the Part's own
}

// Link refers from one item to another, which this checkout may lack.
type Link struct {
	Type string       `json:"type"`
	To   event.ItemID `json:"to"`
}

// Conflict reports values that were written without knowledge of each other.
// The first is the one in force. Amending the field settles it.
type Conflict struct {
	Field  string   `json:"field"`
	Values []string `json:"values"`
}

// Stored is an event and where it is kept.
type Stored struct {
	event.Event
	Place Place
}

// Step is an event that counts, with its body decoded into its Op's type.
type Step struct {
	Stored
	Body any
}

// Removed reports whether the item was retracted or purged.
func (it Item) Removed() bool { return it.Status == StatusRetracted }
