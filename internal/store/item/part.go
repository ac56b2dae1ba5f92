package item

import (
	"maps"
	"slices"
	"time"

	"annals/internal/problem"
	"annals/internal/store/event"
)

// Role says how an operation bears on its item.
type Role int

// The roles.
const (
	Changes Role = iota // alters the item, so it is ignored while unmerged
	Creates             // begins the item; its body embeds Content
	Sights              // only reports the item as seen, so it counts even while unmerged
)

// Op declares an operation.
type Op struct {
	Name event.Op
	Role Role
	// Private keeps the item, and all later events about it, in the local store, where every checkout sees it alike.
	Private bool
	// Derived events can be made again from their sources. Every checkout sees them, and they are saved
	// only when asked for, or along with an event about their item or about one that links to it.
	Derived bool
	// New returns a pointer to an empty body. If that has a method
	// Check() error, the writer calls it and stores nothing that fails.
	New func() any
}

// OpOf declares an operation whose body is a B.
func OpOf[B any](name event.Op, role Role) Op {
	return Op{Name: name, Role: role, New: func() any { return new(B) }}
}

// DerivedOp is OpOf for an operation that is Derived.
func DerivedOp[B any](name event.Op, role Role) Op {
	op := OpOf[B](name, role)
	op.Derived = true
	return op
}

// Part is what one part of the product supplies for its items. Its functions are pure.
type Part struct {
	Ops []Op
	// Fold sets the item's Status and Detail. The shared state is already folded.
	Fold func(*Item, []Step)
	// List says how the item is to be found.
	List func(Item) Listing
	// FirstSeen names fields whose first value stands without conflict.
	FirstSeen []string
}

// Listing is what the index needs to find an item, beyond its type, paths, links and aliases.
type Listing struct {
	Rank  int            // 0 to MaxRank; higher comes first
	Keys  []Key          // exact look-ups
	Terms map[string]int // full text: how often each term counts
}

// MaxRank is the highest rank.
const MaxRank = 1<<19 - 1

// Key is one way to look an item up.
type Key struct{ Kind, Value string }

// The operations that every item has.
const (
	OpAmended   event.Op = "item.amended"
	OpLinked    event.Op = "item.linked"
	OpRetracted event.Op = "item.retracted"
	OpPurged    event.Op = "item.purged"
)

// Content is the shared part of the body of an event that creates an item.
type Content struct {
	Type    string            `json:"type"`
	Title   string            `json:"title"`
	Fields  map[string]string `json:"fields,omitempty"`
	Paths   []string          `json:"paths,omitempty"`
	Aliases []string          `json:"aliases,omitempty"`
	Links   []Link            `json:"links,omitempty"`
	// CreatedAt dates an imported item. Otherwise the event's time does.
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// content lets the fold reach the Content of any body that embeds one.
func (c *Content) content() *Content { return c }

// Amendment is the body of OpAmended: only what changed. An empty field value removes the field.
type Amendment struct {
	Title  string            `json:"title,omitempty"`
	Fields map[string]string `json:"fields,omitempty"`
	Paths  []string          `json:"paths,omitzero"` // nil leaves them; empty removes them all
}

// Check refuses a field that would be taken for the title or the paths.
func (a *Amendment) Check() error {
	for _, name := range slices.Sorted(maps.Keys(a.Fields)) {
		if name == "" || name == TitleField || name == PathsField {
			return problem.Invalid("invalid_record", "%q cannot be the name of a field", name).WithHint("give the title and the paths by themselves")
		}
	}
	return nil
}

// Check refuses a link that could lead nowhere.
func (l *Link) Check() error {
	if l.Type == "" || !event.IsItemID(string(l.To)) {
		return problem.Invalid("invalid_link", "a link needs a type and an item's whole id").WithHint("`annals list` shows ids")
	}
	return nil
}

// Removal is the body of OpRetracted and OpPurged.
type Removal struct {
	Type string `json:"type"`
	Why  string `json:"why"`
}

// Catalog knows every operation that this version can fold.
type Catalog struct {
	ops map[event.Op]declared
}

type declared struct {
	Op
	part *Part // nil for the shared operations
}

// NewCatalog returns the catalog of the shared operations and those of parts.
func NewCatalog(parts ...Part) *Catalog {
	c := &Catalog{ops: map[event.Op]declared{}}
	for _, op := range []Op{
		OpOf[Amendment](OpAmended, Changes),
		OpOf[Link](OpLinked, Changes),
		OpOf[Removal](OpRetracted, Changes),
		OpOf[Removal](OpPurged, Changes),
		OpOf[Undoing](OpUndone, Changes),
	} {
		c.ops[op.Name] = declared{Op: op}
	}
	for _, part := range parts {
		for _, op := range part.Ops {
			c.ops[op.Name] = declared{op, &part}
		}
	}
	return c
}

// Rederives reports whether every checkout makes an event like e for itself, from sources that they all have.
// One that is marked derived though its operation is not comes from what only its clone has, such as sessions.
func (c *Catalog) Rederives(e event.Event) bool {
	op, known := c.ops[e.Op]
	return e.Derived && (op.Derived || !known)
}

// Ops returns the name of every operation, sorted.
func (c *Catalog) Ops() []event.Op { return slices.Sorted(maps.Keys(c.ops)) }

// Op returns the declaration of an operation.
func (c *Catalog) Op(name event.Op) (Op, bool) {
	d, ok := c.ops[name]
	return d.Op, ok
}
