package loose

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// split returns the first value in data, or nil if it has no whole one, and what follows it.
func split(data []byte) (Value, []byte) {
	data = skipSpace(data)
	n := length(data)
	if n == 0 {
		return nil, data
	}
	return data[:n:n], skipSpace(data[n:])
}

func skipSpace(data []byte) []byte {
	for len(data) > 0 && data[0] <= ' ' {
		data = data[1:]
	}
	return data
}

// length returns the length of the value that data starts with, or 0 if it is not whole.
func length(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
			if i < 0 {
				return 0
			}
			if depth == 0 {
				return i + 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
			if depth == 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return 0
}

// closingQuote returns the index of the quote that ends the string opened at i, or -1.
func closingQuote(data []byte, i int) int {
	for {
		n := bytes.IndexByte(data[i+1:], '"')
		if n < 0 {
			return -1
		}
		i += n + 1
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

// unescape returns the text between a string's quotes as valid UTF-8. It is
// several times as fast as encoding/json, and a bad escape costs only itself.
func unescape(s []byte) string {
	const escapes, meanings = "bfnrt", "\b\f\n\r\t"
	var b strings.Builder
	b.Grow(len(s))
	for {
		i := bytes.IndexByte(s, '\\')
		if i < 0 || i == len(s)-1 {
			b.Write(s)
			break
		}
		b.Write(s[:i])
		s = s[i:]
		if r, n := codePoint(s); n > 0 {
			b.WriteRune(r)
			s = s[n:]
			continue
		}
		c := s[1]
		if j := strings.IndexByte(escapes, c); j >= 0 {
			c = meanings[j]
		}
		b.WriteByte(c)
		s = s[2:]
	}
	if utf8.ValidString(b.String()) { // which is much quicker to tell than to mend
		return b.String()
	}
	return strings.ToValidUTF8(b.String(), string(utf8.RuneError))
}

// codePoint returns the character that s starts with as \uXXXX or as a pair of those, and its length there, or 0.
func codePoint(s []byte) (r rune, n int) {
	r, n = codeUnit(s)
	if utf16.IsSurrogate(r) {
		low, m := codeUnit(s[n:])
		r = utf16.DecodeRune(r, low)
		if r != utf8.RuneError {
			n += m
		}
	}
	return r, n
}

func codeUnit(s []byte) (r rune, n int) {
	const size = len(`\u0000`)
	if len(s) < size || s[0] != '\\' || s[1] != 'u' {
		return 0, 0
	}
	unit, err := strconv.ParseUint(string(s[2:size]), 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(unit), size
}
