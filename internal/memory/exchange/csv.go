package exchange

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxTitleRows is how many records may stand above the header.
const maxTitleRows = 50

// A table is a CSV text whose header has been read.
type table struct {
	csvScanner // at the first record after the header
	headerLine int
	header     []string
	columns    []column
}

func (b *Batch) readCSV(text string) {
	t, ok := findHeader(text)
	if !ok {
		if strings.TrimSpace(text) != "" {
			b.fault(1, errors.New("no header: begin with a row that names the columns, type and title among them"))
		}
		return
	}
	if err := t.checkHeader(); err != nil {
		b.fault(t.headerLine, err)
	}
	var cells []string
	for t.rest != "" && !b.full {
		line := t.line
		var err error
		cells, err = t.record(cells)
		switch {
		case err != nil:
			b.fault(line, err)
		case filled(cells) == 0, slices.Equal(cells, t.header):
			// An empty row, or the header of a second file joined to the first.
		default:
			row, err := t.row(cells)
			b.add(line, row, err)
		}
	}
}

// findHeader finds the first record that names both type and title, and with it
// the separator.
func findHeader(text string) (table, bool) {
	start := cursor{text, 1}
	separators := []string{",", ";", "\t", "|"}
	opening := cursor{text[:min(len(text), 32)], 1}
	if named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(opening.peekLine(), `"`)), "sep="); ok && named != "" {
		separators = slices.Insert(separators, 0, string([]rune(named)[0]))
	}
	for _, separator := range separators {
		t := table{csvScanner: csvScanner{start, separator}}
		for n := 0; n <= maxTitleRows && t.rest != ""; n++ {
			if t.readHeader() {
				return t, true
			}
		}
	}
	return table{}, false
}

// readHeader reads the next record, and reports whether it is the header.
func (t *table) readHeader() bool {
	t.headerLine = t.line
	var err error
	t.header, err = t.record(t.header)
	t.columns = t.columns[:0]
	if err != nil {
		return false
	}
	for _, cell := range t.header {
		t.columns = append(t.columns, parseColumn(cell))
	}
	return slices.Contains(t.columns, column{"type", true}) && slices.Contains(t.columns, column{"title", true})
}

// checkHeader names the columns that repeat an earlier one, and drops them, so
// that the rows are not blamed for it as well.
func (t *table) checkHeader() error {
	var errs []error
	first := make(map[column]int)
	for i, col := range t.columns {
		if j, ok := first[col]; ok && col.name != "" {
			errs = append(errs, fmt.Errorf("columns %d and %d are both %s: remove or rename one", j+1, i+1, col.header()))
			t.columns[i] = droppedColumn
			continue
		}
		first[col] = i
	}
	return errors.Join(errs...)
}

// droppedColumn is a column that no header parses to.
var droppedColumn = column{part: true}

func (t *table) row(cells []string) (Row, error) {
	// Even an empty cell too many is refused: it is what a stray separator
	// leaves when it pushes the values after it into the wrong columns.
	if len(cells) > len(t.header) {
		return Row{}, fmt.Errorf("%d cells where the header has %d: put quotes around a cell that holds %q, or remove the extra cells",
			len(cells), len(t.header), t.separator)
	}
	if len(cells) < filled(t.header) {
		return Row{}, fmt.Errorf("%d cells where the header has %d: add the missing cells, even if empty, or remove the row",
			len(cells), filled(t.header))
	}
	var (
		row  Row
		errs []error
	)
	for i, cell := range cells {
		if t.columns[i] == droppedColumn {
			continue
		}
		if err := row.setCell(t.columns[i], cell); err != nil {
			errs = append(errs, fmt.Errorf("column %d: %w", i+1, err))
		}
	}
	return row, errors.Join(errs...)
}

// filled returns the number of cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}
