package pdf

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

// An object is nil, a float64, a string, an []any, or one of these.
type (
	name    string
	keyword string
	ref     int
	dict    map[name]any
	stream  struct {
		dict dict
		data []byte
	}
)

const maxNesting = 40

// parser reads objects from a file, a page's content or a character map. It skips what it cannot understand.
type parser struct {
	data []byte
	at   int
	*budget
}

func isSpace(c byte) bool     { return c <= ' ' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isDelimiter(c byte) bool { return isSpace(c) || strings.IndexByte("()<>[]{}/%", c) >= 0 }

// more moves to the next token, and reports whether there is one and the budget allows it.
func (p *parser) more() bool {
	for comment := false; p.at < len(p.data); p.at++ {
		c := p.data[p.at]
		switch c {
		case '%':
			comment = true
		case '\n', '\r':
			comment = false
		}
		if !comment && !isSpace(c) {
			return !p.spent()
		}
	}
	return false
}

func (p *parser) take(token string) bool {
	found := p.more() && bytes.HasPrefix(p.data[p.at:], []byte(token))
	if found {
		p.at += len(token)
	}
	return found
}

// through returns the data before the next mark, or all that is left, and moves past it.
func (p *parser) through(mark string) []byte {
	before, after, _ := bytes.Cut(p.data[p.at:], []byte(mark))
	p.at = len(p.data) - len(after)
	return before
}

func (p *parser) word() string {
	start := p.at
	for p.at++; p.at < len(p.data) && !isDelimiter(p.data[p.at]); {
		p.at++
	}
	return string(p.data[start:p.at])
}

// object reads the next object, which lies within depth others.
func (p *parser) object(depth int) any {
	if !p.more() {
		return nil
	}
	p.work++
	switch c := p.data[p.at]; {
	case c == '/':
		return name(p.word()[1:])
	case c == '(':
		return p.literal()
	case depth < maxNesting && p.take("<<"):
		d, items := dict{}, p.list(">>", depth)
		p.held += 8
		for i := 0; i+1 < len(items); i += 2 {
			if key, ok := items[i].(name); ok {
				d[key] = items[i+1]
			}
		}
		return d
	case depth < maxNesting && p.take("["):
		return p.list("]", depth)
	case c == '<':
		p.at++
		return string(unhex(p.through(">")))
	case isDigit(c) || c == '-' || c == '+' || c == '.':
		n, err := strconv.ParseFloat(p.word(), 32)
		if err != nil {
			return 0.0
		}
		return n
	}
	return keyword(p.word())
}

func (p *parser) list(closer string, depth int) []any {
	var items []any
	for p.more() && !p.take(closer) {
		item := p.object(depth + 1)
		if n := len(items); item == keyword("R") && n >= 2 {
			id, _ := items[n-2].(float64)
			items, item = items[:n-2], ref(id)
		}
		items = append(items, item)
		p.held++
	}
	return items
}

func (p *parser) literal() string {
	var out []byte
	depth := 1
	for p.at++; p.at < len(p.data); {
		c := p.data[p.at]
		p.at++
		switch {
		case c == '\\' && p.at < len(p.data):
			out = p.escape(out)
			continue
		case c == '(':
			depth++
		case c == ')':
			depth--
			if depth == 0 {
				return string(out)
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// escape appends what follows a backslash.
func (p *parser) escape(out []byte) []byte {
	var octal byte
	start := p.at
	for ; p.at < min(start+3, len(p.data)) && '0' <= p.data[p.at] && p.data[p.at] <= '7'; p.at++ {
		octal = octal<<3 | (p.data[p.at] - '0')
	}
	if p.at > start {
		return append(out, octal)
	}
	c := p.data[p.at]
	p.at++
	if i := strings.IndexByte("nrtbf", c); i >= 0 {
		return append(out, "\n\r\t\b\f"[i])
	}
	if c == '\n' || c == '\r' {
		return out
	}
	return append(out, c)
}

// unhex decodes hexadecimal as far as it is valid.
func unhex(digits []byte) []byte {
	digits = bytes.Map(func(r rune) rune {
		if r <= ' ' {
			return -1
		}
		return r
	}, digits)
	// A last digit on its own stands for its high half; an extra zero is otherwise dropped.
	out, _ := hex.AppendDecode(nil, append(digits, '0'))
	return out
}

// skipInlineImage moves past an image's bytes, which end at an EI with white space on both sides.
func (p *parser) skipInlineImage() {
	for p.through("EI"); p.at < len(p.data); p.through("EI") {
		if isSpace(p.data[p.at]) && isSpace(p.data[p.at-3]) {
			return
		}
	}
}

// operators calls do with each operator of a program and its operands.
func (p *parser) operators(do func(op keyword, operands []any)) {
	var operands []any
	for held := p.held; p.more(); {
		item := p.object(0)
		op, ok := item.(keyword)
		if !ok {
			operands = append(operands, item)
			p.held++
			continue
		}
		if op == "ID" {
			p.skipInlineImage()
		}
		p.held = held
		do(op, operands)
		operands = operands[:0]
		held = p.held
	}
}
