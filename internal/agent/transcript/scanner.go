package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"annals/internal/agent/tools/loose"
	"annals/internal/text/charset"
)

// The limits that keep a record small, in bytes.
const (
	maxString = 2 << 20  // a longer string keeps only its two ends,
	stringEnd = 1 << 19  // each of about this length
	maxLists  = 8 << 20  // from here on, a record's arrays get no further elements
	maxRecord = 16 << 20 // a record that still grows to this is dropped
)

// cutMark stands where the middle of a string was left out.
const cutMark = "[… too long to keep …]"

// scanner splits a stream of JSON into records, and shrinks those that are huge as it reads them.
type scanner struct {
	file   io.ReaderAt
	in     *bufio.Reader
	offset int64 // of the next byte
	record []byte
}

func scannerAt(file io.ReaderAt, offset int64) *scanner {
	s := &scanner{file: file, in: bufio.NewReaderSize(nil, 64<<10)}
	s.seek(offset)
	return s
}

func (s *scanner) seek(offset int64) {
	s.offset = offset
	s.in.Reset(io.NewSectionReader(s.file, offset, math.MaxInt64-offset))
}

// line returns the object on the next line, or nil if it holds none. With the
// last line, which has no line feed and may be empty, it returns io.EOF.
// An object is good until the scanner's next use.
func (s *scanner) line() (loose.Object, error) {
	start := s.offset
	s.record = s.record[:0]
	for len(s.record) <= maxString {
		piece, err := s.in.ReadSlice('\n')
		s.record = append(s.record, piece...)
		s.offset += int64(len(piece))
		if !errors.Is(err, bufio.ErrBufferFull) {
			return s.object(), err
		}
	}
	// Only a line that may have to be shrunk is looked at byte by byte.
	s.seek(start)
	err := s.scan(func(c byte, _ int) bool { return c == '\n' })
	return s.object(), err
}

// opening reads a document up to the start of its list of messages and returns
// the members that came before. It returns nil if the stream is no such document.
func (s *scanner) opening() loose.Object {
	err := s.scan(func(c byte, depth int) bool {
		opensList, closesDocument := c == '[' && depth == 2, c == '}' && depth <= 0
		return opensList || closesDocument
	})
	if err != nil {
		return nil
	}
	s.record = append(s.record, "]}"...)
	if head := s.object(); head.Has("messages") {
		return head
	}
	return nil
}

// message returns the next element of the list that opening found, or io.EOF.
func (s *scanner) message() (loose.Object, error) {
	err := s.scan(func(c byte, depth int) bool {
		closesMessage, closesList := c == '}' && depth == 0, depth < 0
		return closesMessage || closesList
	})
	if err == nil && bytes.HasSuffix(s.record, []byte("]")) {
		err = io.EOF
	}
	return s.object(), err
}

// object returns the record, without the comma, byte order mark or padding before it.
func (s *scanner) object() loose.Object {
	return loose.Of(bytes.TrimLeft(s.record, charset.Mark+"\x00, \t\r\n")).Object()
}

// scan reads a record, up to and including the first bracket or line feed at
// which ends reports true. Depth counts the brackets that are open after c.
func (s *scanner) scan(ends func(c byte, depth int) bool) error {
	s.record = s.record[:0]
	var (
		depth             int
		arrays            uint64 // a bit for each open bracket, the innermost lowest: set for an array
		inString, escaped bool
		stringAt          int // where in the record the open string's text starts
		skipTo            int // if not 0, the depth of the array whose rest is being left out
		dropped           bool
	)
	for done := false; !done; {
		if _, err := s.in.Peek(1); err != nil {
			return err
		}
		window, _ := s.in.Peek(s.in.Buffered())
		from, i := 0, 0 // window[from:i] is yet to be added to the record
		for ; i < len(window) && !done; i++ {
			c := window[i]
			if inString && c != '\n' { // no string holds a line feed, so garbage ends with its line
				inString = escaped || c != '"'
				escaped = !escaped && c == '\\'
				continue
			}
			switch c {
			case '"':
				inString, stringAt = true, len(s.record)+i+1-from
			case ',':
				if skipTo == 0 && depth > 0 && arrays&1 == 1 && len(s.record) > maxLists {
					s.record, skipTo = append(s.record, window[from:i]...), depth
				}
			case '{':
				depth, arrays = depth+1, arrays<<1
			case '[':
				depth, arrays = depth+1, arrays<<1|1
				done = ends(c, depth)
			case '}', ']':
				if skipTo != 0 && skipTo == depth {
					from, skipTo = i, 0
				}
				depth, arrays = depth-1, arrays>>1
				done = ends(c, depth)
			case '\n':
				inString, escaped = false, false
				done = ends(c, depth)
			}
		}
		if skipTo == 0 && !dropped {
			s.record = append(s.record, window[from:i]...)
			if inString && len(s.record)-stringAt > maxString {
				s.cutString(stringAt)
			}
			dropped = len(s.record) > maxRecord
			if dropped {
				s.record = s.record[:0]
			}
		}
		_, _ = s.in.Discard(i) // they are buffered
		s.offset += int64(i)
	}
	return nil
}

// cutString takes the middle out of the open string, whose text starts at the given place in the record.
func (s *scanner) cutString(start int) {
	head := boundary(s.record, start, start+stringEnd)
	tail := boundary(s.record, head, len(s.record)-stringEnd)
	s.record = append(append(s.record[:head], cutMark...), s.record[tail:]...)
}

// boundary walks a string's text from i, and returns the first place from target on that splits no escape or character.
func boundary(text []byte, i, target int) int {
	splitsCharacter := func() bool { return i < target+utf8.UTFMax && !utf8.RuneStart(text[i]) }
	for i < target || splitsCharacter() {
		switch {
		case text[i] != '\\':
			i++
		case text[i+1] == 'u':
			i += len(`\u0000`)
		default:
			i += len(`\n`)
		}
	}
	return i
}
