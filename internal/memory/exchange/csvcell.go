package exchange

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// A csvScanner splits text into records of cells.
//
// It stands in for encoding/csv, which turns CRLF inside a cell into LF and does
// not say whether a cell was quoted. Here a quoted cell is verbatim, so that an
// export comes back exactly, and a bare cell is trimmed, as people type it.
type csvScanner struct {
	cursor
	separator string
}

var errQuote = errors.New(`a quoted cell is not closed before its end: close it, and double each " inside it`)

// record reads the next record into cells[:0]. After an error, the scanner is on
// the line after the one on which the broken cell began, or the record grew too large.
func (s *csvScanner) record(cells []string) ([]string, error) {
	cells = cells[:0]
	for start := len(s.rest); ; {
		cell, ok := s.cell()
		var err error
		switch {
		case !ok:
			err = errQuote
		case start-len(s.rest) > maxRowBytes:
			err = errLongRow
		case len(cells) == maxColumns:
			err = errWideRow
		}
		if err != nil {
			s.takeLine()
			return cells, err
		}
		cells = append(cells, unguard(cell))
		if !strings.HasPrefix(s.rest, s.separator) {
			break
		}
		s.take(len(s.separator))
	}
	if strings.HasPrefix(s.rest, "\r") {
		// We end records with LF. Whatever put CR here put it in the cells too.
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(strings.ReplaceAll(cell, "\r\n", "\n"), "\r", "\n")
		}
	}
	s.takeLine()
	return cells, nil
}

// cell reads up to the next separator or line end. It does not move if the cell
// is broken.
func (s *csvScanner) cell() (string, bool) {
	ends := s.separator + "\r\n"
	quoted, ok := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`)
	if !ok {
		return strings.TrimSpace(s.take(indexAnyOrLen(s.rest, ends))), true
	}
	n := closingQuote(quoted)
	if n < 0 {
		return "", false
	}
	after := strings.TrimLeft(quoted[n+1:], " ")
	if indexAnyOrLen(after, ends) != 0 {
		return "", false
	}
	s.take(len(s.rest) - len(after))
	return strings.ReplaceAll(quoted[:n], `""`, `"`), true
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] != '"' {
			continue
		}
		if !strings.HasPrefix(s[i+1:], `"`) {
			return i
		}
		i++
	}
	return -1
}

// encodeCell returns text as a cell that a csvScanner reads back exactly, and
// that no spreadsheet takes for a formula or splits at another separator.
func encodeCell(text string) string {
	if needsGuard(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;\t\r\n") || text != strings.TrimSpace(text) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// needsGuard reports whether text starts as a formula does. Text that only looks
// guarded needs a guard too, or reading it would drop an apostrophe of its own.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	if strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r") {
		return true
	}
	// Some spreadsheets trim a cell first, and some take the full-width signs for the plain ones.
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

func unguard(cell string) string {
	if needsGuard(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}
