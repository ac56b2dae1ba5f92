package exchange

import "time"

// A Row is one record on its way into or out of a ledger. Its JSON encoding is
// a line of the JSON Lines format.
type Row struct {
	// File and Line say where the row was read. File is relative to the imported
	// folder, with forward slashes, and is empty for a single file. Line is the
	// 1-based physical line on which the row starts.
	File string `json:"-"`
	Line int    `json:"-"`

	// ID is our own exported id or the other tool's, verbatim.
	ID string `json:"id,omitempty"`
	// Type is trimmed and in lower case.
	Type  string `json:"type"`
	Title string `json:"title"`
	// Fields has snake_case names. Like every map and slice of a row that was
	// read, it is nil when empty.
	Fields    map[string]string `json:"fields"`
	Paths     []string          `json:"paths"`
	CreatedAt time.Time         `json:"created_at,omitzero"`
	Aliases   []string          `json:"aliases,omitempty"`
	Links     []Link            `json:"links,omitempty"`

	// Output is a failure's raw output.
	Output        string       `json:"output,omitempty"`
	Signatures    []Signature  `json:"signatures,omitempty"`
	Discriminator []string     `json:"discriminator,omitempty"`
	Occurrences   []Occurrence `json:"occurrences,omitempty"`
	Flaky         bool         `json:"flaky,omitempty"`
	Distilled     *Distilled   `json:"distilled,omitempty"`

	// Settles is set only on an Akinator decision named distil-<id>.
	Settles *Settles `json:"-"`
}

// A Link points at the row whose ID is To, which need not be in the same batch.
type Link struct {
	Type string `json:"type"`
	To   string `json:"to"`
}

// A Signature holds the inputs of one of a failure's fingerprints.
type Signature struct {
	Version   int    `json:"version"`
	Class     string `json:"error_class"`
	Module    string `json:"module"`
	Operation string `json:"operation"`
	Excerpt   string `json:"excerpt,omitempty"`
}

// An Occurrence is one sighting of a failure.
type Occurrence struct {
	Date     string `json:"date"` // YYYY-MM-DD
	Source   string `json:"source"`
	Note     string `json:"note"`
	Checkout string `json:"checkout,omitempty"`
	Key      string `json:"key,omitempty"`
}

// Distilled says what a recurring failure became.
type Distilled struct {
	As       string `json:"as"` // rule, skill or neither
	Why      string `json:"why"`
	Decision string `json:"decision,omitempty"` // the deciding row's ID
}

// Settles says which failure a decision distils, and into what.
type Settles struct {
	Failure string // the failure's ID
	As      string // rule, skill or neither
}

// A Fault is a row that could not be read. Its message names the cause and the
// way out; File and Line are as in [Row].
type Fault struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Batch is all that one input holds, in the order read. Each row of the input
// is in Rows or is named in Faults, unless the last fault says that a limit ended the reading.
type Batch struct {
	Format Format
	Rows   []Row
	Faults []Fault
	// Guess is the encoding that had to be assumed, if any.
	Guess string

	values int  // in Rows
	full   bool // it takes nothing more
}

// add files r under Rows or, if reading it gave an error, under Faults.
func (b *Batch) add(line int, r Row, err error) {
	if err != nil {
		b.fault(line, err)
		return
	}
	r.Line = line
	b.keep(r)
}

// fault files err under Faults, and joined errors one by one.
func (b *Batch) fault(line int, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			b.fault(line, err)
		}
		return
	}
	b.note(Fault{Line: line, Message: err.Error()})
}
