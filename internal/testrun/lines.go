package testrun

import "bytes"

// An ending is what a carriage return does to a line.
type ending int

const (
	undecided  ending = iota
	overwrites        // as in a progress bar
	ends              // as in a log that has no line feeds
)

// maxOpening is how many bytes without a line feed show that a log has none.
const maxOpening = 2 * maxLine

// Write reads more output. It never fails, and where the output is divided
// between writes makes no difference to the report.
func (p *Parser) Write(b []byte) (int, error) {
	rest := b
	if p.ending == undecided {
		n := min(len(b), maxOpening-len(p.opening))
		p.opening, rest = append(p.opening, b[:n]...), b[n:]
		if len(p.opening) == maxOpening {
			p.begin()
		}
	}
	p.split(rest)
	return len(b), nil
}

// begin decides how lines end, and reads what was held until then. A last line feed alone may have been added by whatever saved the log.
func (p *Parser) begin() {
	if p.ending != undecided {
		return
	}
	p.ending = ends
	if bytes.Contains(bytes.TrimSuffix(p.opening, []byte("\n")), []byte("\n")) {
		p.ending = overwrites
	}
	p.split(p.opening)
	p.opening = nil
}

func (p *Parser) split(b []byte) {
	for line := range bytes.Lines(b) {
		text, ended := bytes.CutSuffix(line, []byte("\n"))
		for more := true; more; {
			var part []byte
			part, text, more = bytes.Cut(text, []byte("\r"))
			goesOn := more || len(part) > 0 // so the last carriage return was not the one before a line feed
			if p.returned && p.ending == ends && goesOn {
				p.endLine()
			}
			p.extend(part)
			p.returned = p.returned || more
		}
		if ended {
			p.endLine()
			p.ending = overwrites
		}
	}
}

// extend adds text to the current line as a terminal would show it.
func (p *Parser) extend(text []byte) {
	if p.returned && len(text) > 0 {
		p.line, p.returned = p.line[:0], false
	}
	// An XML report may be one long line, so it alone is read past maxLine.
	for len(p.line)+len(text) > maxLine {
		room := maxLine - len(p.line)
		p.line, text = append(p.line, text[:room]...), text[room:]
		if !p.xml.feed(string(p.line)) {
			return
		}
		p.line = p.line[:0]
	}
	p.line = append(p.line, text...)
}
