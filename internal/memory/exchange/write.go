package exchange

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// A Writer writes rows as JSON Lines or CSV, in UTF-8 with LF line ends. A row
// that [Reader.Read] gave reads back the same, but for File, Line and Settles.
type Writer struct {
	out     *bufio.Writer
	columns []column        // nil for JSON Lines
	fields  map[string]bool // those that have a column
}

// NewWriter returns a Writer of JSONL, which the empty Format also means, or of
// CSV. For CSV, fieldNames must name every field of every row; their columns
// come in that order. Nothing is sure to reach w before Close.
func NewWriter(w io.Writer, f Format, fieldNames []string) (*Writer, error) {
	writer := &Writer{out: bufio.NewWriter(w)}
	switch f {
	case "", JSONL:
		return writer, nil
	case CSV:
		return writer, writer.writeHeader(fieldNames)
	}
	return nil, fmt.Errorf("cannot export as %s: use jsonl or csv", f)
}

// Write writes one row. A row that cannot be encoded leaves nothing behind.
func (w *Writer) Write(r Row) error {
	encode := w.encodeCSV
	if w.columns == nil {
		encode = encodeJSONL
	}
	line, err := encode(r)
	if err != nil {
		return fmt.Errorf("export %q: %w", r.Title, err)
	}
	return w.writeLine(line)
}

// Close flushes the rows. It does not close the underlying writer.
func (w *Writer) Close() error { return w.out.Flush() }

func (w *Writer) writeLine(line string) error {
	_, err := w.out.WriteString(line + "\n")
	return err
}

func (w *Writer) writeHeader(fieldNames []string) error {
	var header []string
	add := func(col column) {
		w.columns = append(w.columns, col)
		header = append(header, encodeCell(col.header()))
	}
	for _, name := range leadingParts {
		add(column{name, true})
	}
	w.fields = make(map[string]bool)
	for _, name := range fieldNames {
		if !w.fields[name] {
			w.fields[name] = true
			add(column{name: name})
		}
	}
	for _, name := range trailingParts {
		add(column{name, true})
	}
	return w.writeLine(strings.Join(header, ","))
}

func encodeJSONL(r Row) (string, error) {
	// Scripts can count on an object and a list, never null.
	if r.Fields == nil {
		r.Fields = map[string]string{}
	}
	if r.Paths == nil {
		r.Paths = []string{}
	}
	return encodeJSON(r)
}

func (w *Writer) encodeCSV(r Row) (string, error) {
	for name := range r.Fields {
		if !w.fields[name] {
			return "", fmt.Errorf("field %s has no column", name)
		}
	}
	cells := make([]string, len(w.columns))
	for i, col := range w.columns {
		text, err := r.cell(col)
		if err != nil {
			return "", err
		}
		cells[i] = encodeCell(text)
	}
	return strings.Join(cells, ","), nil
}

// cell is the inverse of [Row.setCell].
func (r *Row) cell(col column) (string, error) {
	if !col.part {
		return r.Fields[col.name], nil
	}
	switch name := col.name; {
	case name == "id":
		return r.ID, nil
	case name == "type":
		return r.Type, nil
	case name == "title":
		return r.Title, nil
	case name == "output":
		return r.Output, nil
	case name == "created_at" && !r.CreatedAt.IsZero():
		return r.CreatedAt.Format(time.RFC3339Nano), nil
	case name == "flaky" && r.Flaky:
		return "true", nil
	case name == "paths":
		return encodeTypedList(r.Paths)
	case name == "aliases":
		return encodeTypedList(r.Aliases)
	case name == "links":
		return encodeList(r.Links)
	case name == "signatures":
		return encodeList(r.Signatures)
	case name == "discriminator":
		return encodeList(r.Discriminator)
	case name == "occurrences":
		return encodeList(r.Occurrences)
	case name == "distilled" && r.Distilled != nil:
		return encodeJSON(r.Distilled)
	}
	return "", nil
}

// encodeTypedList writes list as a person would, unless only JSON gives it back.
func encodeTypedList(list []string) (string, error) {
	typed := strings.Join(list, "; ")
	if slices.Equal(splitList(typed), list) && !startsStructure(typed) {
		return typed, nil
	}
	return encodeList(list)
}

func encodeList[T any](list []T) (string, error) {
	if len(list) == 0 {
		return "", nil
	}
	return encodeJSON(list)
}

// encodeJSON returns v on one line, with < > and & left readable.
func encodeJSON(v any) (string, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return strings.TrimSuffix(buf.String(), "\n"), err
}
