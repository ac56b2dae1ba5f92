package trail

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"time"

	"annals/internal/provenance/mark"
)

// A question about one file may decode a thousand trails, so the index keeps them as plain numbers, after a checksum.

var errDamaged = errors.New("a trail in the index is damaged")

func (t Trail) encode() []byte {
	var c codec
	c.trail(&t)
	return append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(c.body)), c.body...)
}

func decode(body []byte) (t Trail, err error) {
	if len(body) < crc32.Size || binary.BigEndian.Uint32(body) != crc32.ChecksumIEEE(body[crc32.Size:]) {
		return t, errDamaged
	}
	c := codec{body: body[crc32.Size:], reading: true}
	c.trail(&t)
	return t, nil
}

// codec either writes values to its body or reads them from it, so that one account of the layout serves both.
type codec struct {
	body    []byte
	reading bool
}

func (c *codec) trail(t *Trail) {
	codeText(c, &t.Session)
	codeText(c, &t.Agent)
	codeText(c, &t.AgentSession, &t.Path)
	codeList(c, &t.Edits, c.edit)
}

func (c *codec) edit(e *Edit) {
	codeNumber(c, &e.Step)
	codeText(c, &e.Origin)
	c.time(&e.Time)
	codeText(c, &e.Base, &e.Before, &e.After, &e.Blob)
	codeList(c, &e.Changes, func(change *mark.Change) {
		c.span(&change.Old)
		c.span(&change.New)
	})
	codeList(c, &e.Hunks, c.hunk)
	codeList(c, &e.Cuts, func(s *Seam) { codeNumber(c, s) })
	c.marks(&e.Lost)
	c.flag(&e.Mends)
	c.flag(&e.Fixing)
}

func (c *codec) hunk(h *Hunk) {
	c.marks(&h.Lines)
	codeList(c, &h.Own, c.span)
	codeNumber(c, &h.At)
	c.marks(&h.Common)
	c.marks(&h.Carried)
	c.marks(&h.Replaced)
	c.marks(&h.Bare)
}

func (c *codec) marks(ms *mark.Marks) { codeList(c, ms, func(m *mark.Mark) { codeNumber(c, m) }) }

func (c *codec) span(s *mark.Span) {
	codeNumber(c, &s.Start)
	codeNumber(c, &s.End)
}

func (c *codec) time(t *time.Time) {
	millis := t.UnixMilli()
	codeNumber(c, &millis)
	if c.reading {
		*t = time.UnixMilli(millis).UTC()
	}
}

func (c *codec) flag(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	codeNumber(c, &n)
	*b = n == 1
}

func codeNumber[N int | int64 | mark.Mark | Seam](c *codec, n *N) {
	if !c.reading {
		c.body = binary.AppendUvarint(c.body, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.body)
	*n, c.body = N(value), c.body[size:]
}

func codeText[S ~string](c *codec, texts ...*S) {
	for _, s := range texts {
		n := len(*s)
		codeNumber(c, &n)
		if c.reading {
			*s, c.body = S(c.body[:n]), c.body[n:]
		} else {
			c.body = append(c.body, *s...)
		}
	}
}

func codeList[L ~[]E, E any](c *codec, list *L, each func(*E)) {
	n := len(*list)
	codeNumber(c, &n)
	if c.reading && n > 0 {
		*list = make(L, n)
	}
	for i := range *list {
		each(&(*list)[i])
	}
}
