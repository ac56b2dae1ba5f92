// Package charset reads text in the encodings that people's tools save it in.
package charset

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Decode returns b as valid UTF-8, without its byte-order mark and with its
// line ends as they were. It reads UTF-8 and UTF-16 of either byte order, marked
// or not, and takes anything else for Windows-1252. Text that is UTF-8 but for a
// few broken bytes stays UTF-8, with U+FFFD for each run of them.
//
// The result shares no memory with b, and b may be cut off anywhere.
func Decode(b []byte) string {
	if rest, ok := bytes.CutPrefix(b, []byte("\xff\xfe")); ok {
		return decodeUTF16(rest, binary.LittleEndian)
	}
	if rest, ok := bytes.CutPrefix(b, []byte("\xfe\xff")); ok {
		return decodeUTF16(rest, binary.BigEndian)
	}
	if rest, ok := bytes.CutPrefix(b, []byte("\ufeff")); ok {
		return decodeUTF8(rest)
	}
	valid := utf8.Valid(b)
	if order, ok := guessUTF16(b, valid); ok {
		return decodeUTF16(b, order)
	}
	switch {
	case valid:
		return string(b)
	case mostlyUTF8(b):
		return decodeUTF8(b)
	}
	return decodeWindows1252(b)
}

// mostlyUTF8 reports whether most of the bytes outside ASCII form UTF-8
// sequences, which in Windows-1252 they almost never do by chance.
func mostlyUTF8(b []byte) bool {
	var sound, broken int
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if size > 1 {
			sound += size
		} else if r == utf8.RuneError {
			broken++
		}
		b = b[size:]
	}
	return sound > broken
}

func decodeUTF8(b []byte) string {
	return strings.ToValidUTF8(string(b), string(utf8.RuneError))
}

func decodeWindows1252(b []byte) string {
	var text strings.Builder
	text.Grow(len(b))
	for _, c := range b {
		text.WriteRune(charmap.Windows1252.DecodeByte(c))
	}
	return text.String()
}
