package exchange

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// MaxBytes is the most that one import may hold, in one file or in all the files
// of a folder.
const MaxBytes = 256 << 20

// Two bytes of input can be a row, a cell or a fault, so MaxBytes alone does not bound memory.
const (
	maxRows     = 200_000
	maxValues   = 2_000_000 // fields, paths, occurrences and the like, in all rows together
	maxFaults   = 1000
	maxRowBytes = 8 << 20
	maxColumns  = 16_384   // as in a spreadsheet
	maxRecoded  = 64 << 20 // bytes in another encoding, which may be three times as many in UTF-8
)

// ErrTooLarge reports an input of more than [MaxBytes].
var ErrTooLarge = errors.New("over the limit of 256 MB: split it and import each part")

var (
	errLongRow  = fmt.Errorf("the row is over %d MB: shorten it, or remove it", maxRowBytes>>20)
	errWideRow  = fmt.Errorf("the row has over %d cells: remove those that are not needed", maxColumns)
	errManyRows = fmt.Errorf("an import holds at most %d rows and %d values: split it before this line and import each part", maxRows, maxValues)
)

// CheckSize refuses the content of a file that is too large to import.
func CheckSize(data []byte) error {
	switch {
	case len(data) > MaxBytes:
		return ErrTooLarge
	case len(data) > maxRecoded && !utf8.Valid(data):
		return fmt.Errorf("over %d MB and not UTF-8: save it as UTF-8, or split it", maxRecoded>>20)
	}
	return nil
}

// keep adds a row, unless that is more than a batch may hold.
func (b *Batch) keep(r Row) {
	b.values += len(r.Fields) + len(r.Paths) + len(r.Aliases) + len(r.Links) + len(r.Occurrences) + len(r.Signatures) + len(r.Discriminator)
	switch {
	case b.full:
	case len(b.Rows) == maxRows || b.values > maxValues:
		b.Faults = append(b.Faults, Fault{r.File, r.Line, errManyRows.Error()})
		b.full = true
	default:
		b.Rows = append(b.Rows, r)
	}
}

// note adds a fault. The one after the last that a batch may hold says so.
func (b *Batch) note(f Fault) {
	if b.full {
		return
	}
	b.full = len(b.Faults) == maxFaults
	if b.full {
		f.Message = fmt.Sprintf("reading stopped here, after %d faults", maxFaults)
	}
	b.Faults = append(b.Faults, f)
}
