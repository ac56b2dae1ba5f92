package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"annals/internal/text/charset"
)

// ErrUnknownFormat reports an input that is in none of the formats.
var ErrUnknownFormat = errors.New("unknown format")

// A Reader reads files of records. Its zero value tells the format and the encoding from the content.
type Reader struct {
	Format Format
	// Encoding is a name that [charset.Read] knows.
	Encoding string
}

// Read reads the rows of one file's content. Bad rows are the batch's Faults; an error means that
// data as a whole is too large or in no known format. Blank data is an empty
// batch. The rows share no memory with data.
func (r Reader) Read(data []byte) (Batch, error) {
	if err := CheckSize(data); err != nil {
		return Batch{}, err
	}
	decoded, err := charset.ReadToKeep(data, r.Encoding)
	if err != nil {
		return Batch{}, err
	}
	b, err := readText(Unfence(decoded.Text), r.Format)
	b.Guess = decoded.Guess
	return b, err
}

// ReadPath is like [Reader.Read] for a file or a folder. A folder must be, or lead to,
// an Akinator or AKMS ledger; inside it, only regular files are read and no
// symbolic link is followed. The size is checked before reading.
func (r Reader) ReadPath(path string) (Batch, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Batch{}, err
	}
	var b Batch
	switch {
	case info.IsDir():
		b, err = r.readFolder(path)
	case info.Size() > MaxBytes:
		err = ErrTooLarge
	default:
		b, err = r.readFile(path)
	}
	if err != nil {
		return Batch{}, fmt.Errorf("read %s: %w", path, err)
	}
	return b, nil
}

func (r Reader) readFile(path string) (Batch, error) {
	// A pipe has no size to check beforehand, so the limit is enforced here too.
	data, err := readAtMost(path, MaxBytes+1)
	if err != nil {
		return Batch{}, err
	}
	return r.Read(data)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// Sized at once, since growing it would hold the file in memory twice.
	buf := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	_, err = buf.ReadFrom(io.LimitReader(file, limit))
	return buf.Bytes(), err
}

func readText(text string, f Format) (Batch, error) {
	if f == "" {
		f = detect(text)
		if f == "" {
			return Batch{}, fmt.Errorf("%w: expected JSON Lines, CSV with a header that names "+
				"type and title (save a workbook as CSV first), an Akinator record or AKMS lessons", ErrUnknownFormat)
		}
	}
	b := Batch{Format: f}
	switch f {
	case JSONL:
		b.readJSON(text, b.addRows)
	case CSV:
		b.readCSV(text)
	case Akinator:
		if len(text) > maxRowBytes {
			b.fault(1, errLongRow)
		} else {
			b.readAkinator(text)
		}
	case AKMS:
		b.readJSON(text, b.addLessons)
	default:
		return Batch{}, unknownFormat(string(f))
	}
	return b, nil
}

// detect returns the format of text, which may be only the start of a file, or
// the empty Format.
func detect(text string) Format {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return JSONL
	case isAkinator(text):
		return Akinator
	case isAKMS(text):
		return AKMS
	case startsJSON(text):
		return JSONL
	}
	if _, ok := findHeader(text); ok {
		return CSV
	}
	// JSON Lines whose first line is the bad one.
	if strings.Contains(text, "\n{\"") {
		return JSONL
	}
	return ""
}

// startsJSON reports whether text opens an object or a list of objects, unlike a
// CSV file titled "[Draft] decisions".
func startsJSON(text string) bool {
	rest := strings.TrimSpace(strings.TrimPrefix(text, "["))
	return strings.HasPrefix(rest, "{") || rest == "]"
}
