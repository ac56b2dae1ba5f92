// Package mark stands a small hash in for a line of a file, so that lines can
// be followed through formatters and history without keeping their text.
package mark

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"annals/internal/text/charset"
)

// A Mark stands for a line, less what formatters change: white space, commas,
// semicolons and the kind of quote. Its top 15 bits count the bytes that are
// left, the next says that one is a letter or digit, and the rest are a
// polynomial hash of them, so that marks can be joined.
// Marks are stored in ledgers, so none of this may change.
type Mark uint64

// Blank is the mark of an empty line.
const Blank Mark = 0

const (
	hashBits = 48
	hashMask = 1<<hashBits - 1
	wordBit  = 1 << hashBits
	lenShift = hashBits + 1
	maxLen   = 1<<15 - 1
	radix    = 0x9E3779B97F4B
)

// Of returns a line's mark.
func Of(line string) Mark {
	var hash uint64
	var word Mark
	n := 0
	for _, b := range []byte(strings.TrimPrefix(line, charset.Mark)) {
		switch b {
		case ' ', '\t', '\r', '\n', '\f', ',', ';':
			continue
		case '\'':
			b = '"'
		}
		if b >= 0x80 || b-'0' < 10 || (b|0x20)-'a' < 26 {
			word = wordBit
		}
		hash, n = hash*radix+uint64(b), n+1
	}
	return pack(hash, n) | word
}

func pack(hash uint64, n int) Mark { return Mark(uint64(min(n, maxLen))<<lenShift | hash&hashMask) }

// Len returns how many bytes of the line count.
func (m Mark) Len() int { return int(m >> lenShift) }

// Trivial reports whether a line says too little to be told from others, as a blank line or a lone brace does.
func (m Mark) Trivial() bool { return m&wordBit == 0 }

// Join returns the mark that two lines would have as one.
func (m Mark) Join(next Mark) Mark {
	hash, power := uint64(m), uint64(radix)
	for n := next.Len(); n > 0; n, power = n>>1, power*power {
		if n&1 == 1 {
			hash *= power
		}
	}
	return pack(hash+uint64(next), m.Len()+next.Len()) | (m|next)&wordBit
}

// Marks stand for lines in a row. As text they are 8 bytes each, big-endian, in base64.
type Marks []Mark

// Lines returns the mark of each line of a file.
func Lines(content string) Marks {
	marks := make(Marks, 0, strings.Count(content, "\n")+1)
	for line := range strings.Lines(content) {
		marks = append(marks, Of(line))
	}
	return marks
}

// Len returns how many bytes of the lines count.
func (ms Marks) Len() (n int) {
	for _, m := range ms {
		n += m.Len()
	}
	return n
}

// Joined returns the mark that the lines would have as one.
func (ms Marks) Joined() (joined Mark) {
	for _, m := range ms {
		joined = joined.Join(m)
	}
	return joined
}

// Significant returns those that are not trivial.
func (ms Marks) Significant() Marks { return slices.DeleteFunc(slices.Clone(ms), Mark.Trivial) }

// Counts returns how often each mark occurs.
func (ms Marks) Counts() map[Mark]int {
	counts := make(map[Mark]int, len(ms))
	for _, m := range ms {
		counts[m]++
	}
	return counts
}

// Share returns how much of the lines, by length and from 0 to 1, is among others.
func (ms Marks) Share(others map[Mark]int) float64 {
	found := slices.DeleteFunc(slices.Clone(ms), func(m Mark) bool { return others[m] == 0 })
	return float64(found.Len()) / float64(max(ms.Len(), 1))
}

// MarshalText implements encoding.TextMarshaler.
func (ms Marks) MarshalText() ([]byte, error) {
	raw := make([]byte, 0, 8*len(ms))
	for _, m := range ms {
		raw = binary.BigEndian.AppendUint64(raw, uint64(m))
	}
	return base64.RawStdEncoding.AppendEncode(nil, raw), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (ms *Marks) UnmarshalText(text []byte) error {
	raw, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil || len(raw)%8 != 0 {
		return errors.New("line marks are not 8 bytes each in base64")
	}
	*ms = make(Marks, len(raw)/8)
	for i := range *ms {
		(*ms)[i] = Mark(binary.BigEndian.Uint64(raw[8*i:]))
	}
	return nil
}
