package pdf

import (
	"math"
	"strings"
)

// matrix is an affine map, in PDF's order.
type matrix [6]float64

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

// then returns the map that applies m and then n.
func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// state is the part of the graphics state that places text.
type state struct {
	ctm                                          matrix
	font                                         *font
	size, leading, charSpace, wordSpace, stretch float64
}

// line is text on one baseline. Its size is that of its largest letters.
type line struct {
	text                 []byte
	page                 int
	left, right, y, size float64
}

// sheet collects lines in the order in which they are drawn, which in most files is that of reading.
type sheet struct {
	*file
	lines []line
	page  int
	// room is how many more bytes of text may be drawn.
	room int
	// known and unknown count the codes that have a meaning and those that have none.
	known, unknown int
}

// pages draws a node of the page tree, which may inherit its resources.
func (s *sheet) pages(node any, resources dict, seen map[ref]bool, depth int) {
	id, _ := node.(ref)
	d := s.dict(node)
	if d == nil || seen[id] || depth > maxNesting || s.spent() {
		return
	}
	seen[id] = true
	if own := s.dict(d["Resources"]); own != nil {
		resources = own
	}
	for _, kid := range s.array(d["Kids"]) {
		s.pages(kid, resources, seen, depth+1)
	}
	if d["Kids"] == nil {
		s.page++
		var content []byte
		for _, part := range s.each(d["Contents"]) {
			if len(content) < maxStream && !s.spent() {
				content = append(append(content, s.unpack(part)...), '\n')
			}
		}
		s.draw(content, resources, state{ctm: shift(0, 0), stretch: 1}, 0)
	}
}

func (s *sheet) matrix(operands []any) matrix {
	m := shift(0, 0)
	for i := range min(len(m), len(operands)) {
		m[i] = s.number(operands[i])
	}
	return m
}

// draw runs the content of a page, or of a form that lies within depth others.
func (s *sheet) draw(content []byte, resources dict, g state, depth int) {
	const deepestForm, deepestSave = 4, 256
	var saved []state
	var pen, lineStart matrix
	move := func(m matrix) { pen, lineStart = m, m }
	(&parser{data: content, budget: &s.budget}).operators(func(op keyword, operands []any) {
		var first, last any
		if len(operands) > 0 {
			first, last = operands[0], operands[len(operands)-1]
		}
		resource, _ := first.(name)
		switch op {
		case "q":
			saved = append(saved[:min(len(saved), deepestSave)], g)
		case "Q":
			if n := len(saved) - 1; n >= 0 {
				g, saved = saved[n], saved[:n]
			}
		case "cm":
			g.ctm = s.matrix(operands).then(g.ctm)
		case "BT", "Tm":
			move(s.matrix(operands))
		case "TD":
			g.leading = -s.number(last)
			fallthrough
		case "Td":
			move(shift(s.number(first), s.number(last)).then(lineStart))
		case "T*", "'", `"`:
			move(shift(0, -g.leading).then(lineStart))
			pen = s.show(last, g, pen)
		case "Tj", "TJ":
			for _, item := range s.each(last) {
				pen = s.show(item, g, shift(-s.number(item)/1000*g.size*g.stretch, 0).then(pen))
			}
		case "Tf":
			g.font = s.font(s.dict(resources["Font"])[resource])
			g.size = s.number(last)
		case "TL":
			g.leading = s.number(last)
		case "Tc":
			g.charSpace = s.number(last)
		case "Tw":
			g.wordSpace = s.number(last)
		case "Tz":
			g.stretch = s.number(last) / 100
		case "Do":
			form := s.dict(resources["XObject"])[resource]
			if d := s.dict(form); d["Subtype"] == name("Form") && depth < deepestForm {
				inner, own := g, s.dict(d["Resources"])
				inner.ctm = s.matrix(s.array(d["Matrix"])).then(g.ctm)
				if own == nil {
					own = resources
				}
				s.draw(s.unpack(form), own, inner, depth+1)
			}
		}
	})
}

// show draws a string, and returns where it leaves the pen.
func (s *sheet) show(object any, g state, pen matrix) matrix {
	codes, _ := object.(string)
	for ; g.font != nil && len(codes) >= g.font.bytes && s.room >= 0; codes = codes[g.font.bytes:] {
		s.work++
		code := codeOf(codes[:g.font.bytes])
		width, ok := g.font.widths[code]
		if !ok {
			width = g.font.usual
		}
		advance := width*g.size + g.charSpace
		if code == ' ' && g.font.bytes == 1 {
			advance += g.wordSpace
		}
		from := pen.then(g.ctm)
		pen = shift(advance*g.stretch, 0).then(pen)
		text, ok := g.font.text[code]
		if !ok {
			s.unknown++
			continue
		}
		s.known++
		// Slanted text is a watermark or a margin's stamp, and tiny text is not meant for people.
		if size := math.Abs(g.size * from[3]); size >= 2 && math.Abs(from[1]) < math.Abs(from[0])/8 {
			s.put(text, from[4], pen.then(g.ctm)[4], from[5], size)
		}
	}
	return pen
}

// put adds a glyph to the latest line or to a new one, with a space if there is a gap before it.
func (s *sheet) put(text string, left, right, y, size float64) {
	if strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }) == "" {
		text = " "
	}
	n := len(s.lines) - 1
	if n < 0 || s.lines[n].page != s.page || math.Abs(s.lines[n].y-y) > max(size, s.lines[n].size)*0.6 {
		if text == " " {
			return
		}
		s.lines = append(s.lines, line{page: s.page, left: left, right: left, y: y})
		s.held += 4
		n++
	}
	l := &s.lines[n]
	leavesGap := left-l.right > size*0.15
	jumpsBack := l.right-left > 3*size
	if leavesGap || jumpsBack {
		l.text = append(l.text, ' ')
	}
	if text != " " {
		l.size = max(l.size, size)
	}
	l.text = append(l.text, text...)
	l.right = right
	s.room -= len(text)
}
