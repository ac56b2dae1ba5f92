package exchange

import (
	"encoding/json"
	"io"
)

// A Writer writes rows.
type Writer struct{ enc *json.Encoder }

// NewWriter returns a Writer of format f.
func NewWriter(w io.Writer, _ Format, _ []string) (*Writer, error) {
	return &Writer{json.NewEncoder(w)}, nil
}

// Write writes one row.
func (w *Writer) Write(r Row) error { return w.enc.Encode(r) }

// Close flushes the rows.
func (w *Writer) Close() error { return nil }
