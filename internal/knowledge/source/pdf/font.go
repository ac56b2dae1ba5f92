package pdf

import (
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

// font says what the codes of a string mean, and how far each moves the pen.
type font struct {
	// bytes is the length of a code.
	bytes int
	text  map[int]string
	// widths are in ems, and usual is that of a code that has none.
	widths map[int]float64
	usual  float64
}

const maxCode = 0xFFFF

func (f *file) font(object any) *font {
	id, shared := object.(ref)
	if known := f.fonts[id]; shared && known != nil {
		return known
	}
	d := f.dict(object)
	face := &font{bytes: 1, text: map[int]string{}, widths: map[int]float64{}, usual: 0.5}
	if descendants := f.array(d["DescendantFonts"]); len(descendants) > 0 {
		f.composite(face, f.dict(descendants[0]))
	} else {
		f.simple(face, d)
	}
	f.toUnicode(face, f.unpack(d["ToUnicode"]))
	f.work += len(face.text)
	if shared {
		f.fonts[id] = face
		f.held += len(face.text) + len(face.widths)
	}
	return face
}

func (f *file) simple(face *font, d dict) {
	encoding := f.dict(d["Encoding"])
	base := charmap.Windows1252
	if f.resolve(d["Encoding"]) == name("MacRomanEncoding") || encoding["BaseEncoding"] == name("MacRomanEncoding") {
		base = charmap.Macintosh
	}
	for code := ' '; code < 256; code++ {
		face.text[int(code)] = string(base.DecodeByte(byte(code)))
	}
	code := 0
	for _, item := range f.array(encoding["Differences"]) {
		glyph, ok := item.(name)
		if !ok {
			code = int(f.number(item))
			continue
		}
		if text := glyphText(string(glyph)); text != "" {
			face.text[code&0xFF] = text
		}
		code++
	}
	scale := 0.001
	if m := f.array(d["FontMatrix"]); len(m) > 0 {
		scale = f.number(m[0])
	}
	for i, width := range f.array(d["Widths"]) {
		face.widths[(int(f.number(d["FirstChar"]))+i)&0xFF] = f.number(width) * scale
	}
}

// glyphText knows the names of the glyphs that fonts commonly move from their usual codes.
func glyphText(glyph string) string {
	switch glyph {
	case "ff", "fi", "fl", "ffi", "ffl", "f_f", "f_i", "f_l", "f_f_i", "f_f_l":
		return strings.ReplaceAll(glyph, "_", "")
	}
	const named = " quoteleft ‘ quoteright ’ quotedblleft “ quotedblright ” endash – emdash — bullet • minus - hyphen - period . comma , "
	if _, after, found := strings.Cut(named, " "+glyph+" "); found && len(glyph) > 3 {
		text, _, _ := strings.Cut(after, " ")
		return text
	}
	if digits, ok := strings.CutPrefix(glyph, "uni"); ok {
		return fromUTF16(string(unhex([]byte(digits))), 0)
	}
	if len(glyph) == 1 {
		return glyph
	}
	return ""
}

// composite reads widths given as "first [w w …]" or "first last w".
func (f *file) composite(face *font, d dict) {
	face.bytes, face.usual = 2, 1
	if d["DW"] != nil {
		face.usual = f.number(d["DW"]) / 1000
	}
	for w := f.array(d["W"]); len(w) >= 2 && !f.spent(); w = w[2:] {
		first := int(f.number(w[0])) & maxCode
		if list, ok := f.resolve(w[1]).([]any); ok {
			for i, width := range f.array(list) {
				face.widths[(first+i)&maxCode] = f.number(width) / 1000
			}
		} else if len(w) >= 3 {
			for code := first; code <= int(f.number(w[1]))&maxCode; code++ {
				face.widths[code] = f.number(w[2]) / 1000
				f.work += 4
			}
			w = w[1:]
		}
	}
}

func (f *file) toUnicode(face *font, cmap []byte) {
	set := func(code int, target any, plus int) {
		if s, ok := target.(string); ok && len(s) <= 64 {
			face.text[code&maxCode] = fromUTF16(s, plus)
		}
		f.work += 8
	}
	(&parser{data: cmap, budget: &f.budget}).operators(func(op keyword, operands []any) {
		for ; op == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			set(codeOf(operands[0]), operands[1], 0)
		}
		for ; op == "endbfrange" && len(operands) >= 3 && !f.spent(); operands = operands[3:] {
			first := codeOf(operands[0])
			list, listed := operands[2].([]any)
			for i, target := range list {
				set(first+i, target, 0)
			}
			for code := first; !listed && code <= codeOf(operands[1]); code++ {
				set(code, operands[2], code-first)
			}
		}
	})
}

func codeOf(object any) int {
	s, _ := object.(string)
	code := 0
	for i := range min(len(s), 2) {
		code = code<<8 | int(s[i])
	}
	return code
}

// fromUTF16 decodes big-endian text, with plus added to its last unit.
func fromUTF16(s string, plus int) string {
	var units []uint16
	for ; len(s) >= 2; s = s[2:] {
		units = append(units, uint16(s[0])<<8|uint16(s[1]))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(plus)
	}
	return string(utf16.Decode(units))
}
