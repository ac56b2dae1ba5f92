// Package knowledge answers "what do our documents promise, and where do they
// disagree?". It reads a project's sources into atoms, each with a quote that
// can be checked, and keeps them true to the work tree as that changes.
package knowledge

import (
	"context"
	"sync"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/regress"
	"annals/internal/knowledge/source"
	"annals/internal/knowledge/view"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/local"
)

// Parts returns the folds of the items that knowledge owns.
func Parts() []item.Part {
	return []item.Part{atom.Part(), entity.Part(), contradiction.Part(), ingestion.Part(), view.Part(), regress.Part()}
}

// Records is how knowledge meets the decisions and requirements that people have written down.
type Records struct {
	Types []string
	// Statement returns what a record asserts, or "" if it is none of Types or not in force.
	Statement func(context.Context, item.Item) (string, error)
}

// Knowledge is the knowledge of one checkout, for one goroutine and one command:
// it remembers each source as it first saw it.
type Knowledge struct {
	store   *store.Store
	records Records
	format  func() git.Format
	seen    sight
}

// New returns the knowledge kept in s.
func New(s *store.Store, records Records) *Knowledge {
	return &Knowledge{store: s, records: records, format: sync.OnceValue(s.Project.Format)}
}

// sourceState is what one extractor last made of one source in one checkout.
type sourceState struct {
	// Seen changes with the file, and costs no read. Blob is the id of the bytes that were read.
	Seen    string `json:"seen,omitempty"`
	Blob    string `json:"blob,omitempty"`
	Version string `json:"version"`

	Skip     *source.Skip `json:"skip,omitempty"`
	Evidence []string     `json:"evidence,omitempty"` // the keys of all that it gave
	// Pending and Answered hold chunks' ids, for an extractor that reads chunk by chunk.
	Pending  []string `json:"pending,omitempty"`
	Answered []string `json:"answered,omitempty"`
	Outside  bool     `json:"outside,omitempty"`
	Named    bool     `json:"named,omitempty"`

	// A document has these too. Tokens is about what an agent spends on reading it.
	Role    source.Role `json:"role,omitempty"`
	Foreign bool        `json:"foreign,omitempty"`
	Tokens  int         `json:"tokens,omitempty"`
}

// describe notes what sort of document a source is.
func (s *sourceState) describe(d *source.Document) {
	if d.Format != source.Code && d.Format != source.Manifest {
		s.Role = d.Role
		s.Foreign = !d.IsEnglish()
		s.Tokens = extract.TokensToRead(d)
	}
}

func (k *Knowledge) states() local.Table[sourceState] {
	return local.NewTable[sourceState](k.store.Local, "source")
}

// stateKey returns the key of a source's state, which for no path begins those of all.
func (k *Knowledge) stateKey(extractor, path string) string {
	return k.store.Checkout + " " + extractor + " " + path
}

// piped holds the redacted text of sources that came on standard input, by path, since they cannot be read again.
func (k *Knowledge) piped() local.Table[string] {
	return local.NewTable[string](k.store.Local, "piped source")
}

// Private returns the names of the tables that quote sources, for a purge to empty.
func Private() []string {
	return []string{"piped source", answersTable, outdatedTable, explanationsTable}
}

func (k *Knowledge) item(ctx context.Context, id event.ItemID) (item.Item, error) {
	h, err := k.store.Index.History(ctx, id)
	return h.Item, err
}
