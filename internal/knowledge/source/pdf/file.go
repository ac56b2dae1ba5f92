// Package pdf draws the text from a PDF file, in time and memory that are
// bounded whatever the file holds. It finds objects by reading the file through,
// so it trusts no offset, size or count.
package pdf

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"errors"
	"io"
	"strconv"
)

// The reasons why a file gives no text.
var (
	ErrBroken    = errors.New("it is cut short or is no PDF")
	ErrEncrypted = errors.New("it is encrypted")
	ErrTooLarge  = errors.New("it unpacks to more than a document would")
	ErrNoText    = errors.New("it has no text that can be drawn out, as with a scan")
)

// budget counts what a file has cost so far.
type budget struct {
	work    int // tokens and glyphs read
	held    int // objects in memory
	scanned int // bytes unpacked, and read again for each use
}

const (
	maxWork    = 30_000_000
	maxHeld    = 3_000_000
	maxScanned = 128 << 20
	maxStream  = 16 << 20
)

func (b *budget) spent() bool { return b.work > maxWork || b.held > maxHeld || b.scanned > maxScanned }

type file struct {
	budget
	objects   map[ref]any
	root      dict
	encrypted bool
	fonts     map[ref]*font
}

// Text returns a file's text, with a blank line between paragraphs and pages
// and number signs before headings. It stops with ErrTooLarge past limit bytes.
func Text(data []byte, limit int) (string, error) {
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) || !bytes.Contains(data[max(0, len(data)-4096):], []byte("%%EOF")) {
		return "", ErrBroken
	}
	f := &file{objects: map[ref]any{}, fonts: map[ref]*font{}}
	f.load(data)
	if f.encrypted {
		return "", ErrEncrypted
	}
	s := &sheet{file: f, room: limit}
	s.pages(f.root["Pages"], nil, map[ref]bool{}, 0)
	switch {
	case f.spent() || s.room < 0:
		return "", ErrTooLarge
	case s.page == 0:
		return "", ErrBroken
	case len(s.lines) == 0 || s.unknown > s.known:
		return "", ErrNoText
	}
	return compose(s.lines), nil
}

// load reads every object. One that comes later replaces an earlier one, as in a file that was saved again.
func (f *file) load(data []byte) {
	p := &parser{data: data, budget: &f.budget}
	var id, generation string
	for p.more() {
		f.work++
		switch word := p.word(); word {
		case "trailer":
			f.note(p.object(0))
		case "obj":
			object := p.object(0)
			if d, ok := object.(dict); ok && p.take("stream") {
				object = &stream{d, p.streamData(d)}
			}
			if n, err := strconv.Atoi(id); err == nil {
				f.objects[ref(n)] = object
				f.held++
				f.note(object)
			}
		default:
			id, generation = generation, word
		}
	}
}

func (p *parser) streamData(d dict) []byte {
	p.through("\n")
	if n, ok := d["Length"].(float64); ok && 0 <= n && n < float64(len(p.data)-p.at) {
		end := p.at + int(n)
		if data := p.data[p.at:end]; bytes.Contains(p.data[end:min(len(p.data), end+12)], []byte("endstream")) {
			p.at = end
			return data
		}
	}
	return p.through("endstream")
}

// note acts on the objects that say something of the whole file.
func (f *file) note(object any) {
	d := f.dict(object)
	f.encrypted = f.encrypted || d["Encrypt"] != nil
	switch d["Type"] {
	case name("Catalog"):
		f.root = d
	case name("ObjStm"):
		data := f.unpack(object)
		first := int(f.number(d["First"]))
		if first < 0 || first > len(data) {
			return
		}
		index := (&parser{data: data[:first], budget: &f.budget}).list("]", 0)
		for i := 0; i+1 < len(index) && !f.spent(); i += 2 {
			if at := first + int(f.number(index[i+1])); first <= at && at < len(data) {
				p := &parser{data: data, at: at, budget: &f.budget}
				member := p.object(0)
				f.scanned += p.at - at
				f.objects[ref(f.number(index[i]))] = member
				if d, ok := member.(dict); ok && d["Type"] == name("Catalog") {
					f.root = d
				}
			}
		}
	}
}

func (f *file) resolve(object any) any {
	if id, ok := object.(ref); ok {
		return f.objects[id]
	}
	return object
}

// dict returns an object as a dictionary. Like array and number, it returns the zero value for any other type.
func (f *file) dict(object any) dict {
	if s, ok := f.resolve(object).(*stream); ok {
		return s.dict
	}
	d, _ := f.resolve(object).(dict)
	return d
}

func (f *file) array(object any) []any {
	a, _ := f.resolve(object).([]any)
	f.work += len(a)
	return a
}

func (f *file) number(object any) float64 {
	n, _ := f.resolve(object).(float64)
	return n
}

// each returns the items of an array, or an object that is no array on its own.
func (f *file) each(object any) []any {
	if a := f.array(object); a != nil || object == nil {
		return a
	}
	return []any{object}
}

// unpack returns as much of a stream as can be decoded.
func (f *file) unpack(object any) []byte {
	s, ok := f.resolve(object).(*stream)
	if !ok {
		return nil
	}
	data := s.data
	f.scanned += len(data)
	for _, filter := range f.each(s.dict["Filter"]) {
		if f.spent() {
			return nil
		}
		var r io.Reader
		switch f.resolve(filter) {
		case name("FlateDecode"):
			z, err := zlib.NewReader(bytes.NewReader(data))
			if err != nil {
				return nil
			}
			r = z
		case name("ASCII85Decode"):
			data, _, _ = bytes.Cut(data, []byte("~>"))
			r = ascii85.NewDecoder(bytes.NewReader(data))
		default:
			return nil
		}
		// Writers often get the checksum wrong, and what came before it is good.
		data, _ = io.ReadAll(io.LimitReader(r, maxStream))
		f.scanned += len(data) + 4096
		if len(data) == maxStream {
			f.scanned += maxScanned
		}
	}
	return data
}
