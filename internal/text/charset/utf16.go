package charset

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// sampleBytes is how much of an unmarked text is searched for signs of UTF-16.
const sampleBytes = 4096

// guessUTF16 returns the byte order of b if b is UTF-16 without a mark.
func guessUTF16(b []byte, validUTF8 bool) (binary.ByteOrder, bool) {
	sample := b[:min(len(b), sampleBytes)]
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var alphabetic, lineFeeds int
		for i := 0; i+1 < len(sample); i += 2 {
			unit := order.Uint16(sample[i:])
			if unit == '\n' {
				lineFeeds++
			}
			// From Latin to Arabic the high byte is a control character that
			// one-byte text has no use for. A run of NULs proves nothing.
			if unit != 0 && unit>>8 < '\b' {
				alphabetic++
			}
		}
		if 2*alphabetic > len(sample)/2 {
			return order, true
		}
		// Ideographs look like noise, but their line ends give them away.
		if !validUTF8 && 2*lineFeeds > bytes.Count(sample, []byte("\n")) {
			return order, true
		}
	}
	return nil, false
}

// decodeUTF16 gives U+FFFD for half a surrogate pair or half a code unit.
func decodeUTF16(b []byte, order binary.ByteOrder) string {
	var text strings.Builder
	text.Grow(len(b) / 2)
	for len(b) >= 2 {
		r := rune(order.Uint16(b))
		b = b[2:]
		if utf16.IsSurrogate(r) && len(b) >= 2 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(b))); pair != utf8.RuneError {
				r, b = pair, b[2:]
			}
		}
		text.WriteRune(r)
	}
	if len(b) > 0 {
		text.WriteRune(utf8.RuneError)
	}
	return text.String()
}
