package testrun

import "strings"

// Parser reads tool output as it is written.
type Parser struct{ last string }

// NewParser returns a parser that has read nothing.
func NewParser(Options) *Parser { return &Parser{} }

// Write reads more output. It never fails.
func (p *Parser) Write(b []byte) (int, error) {
	if s := strings.TrimSpace(string(b)); s != "" {
		p.last = s[strings.LastIndexByte(s, '\n')+1:]
	}
	return len(b), nil
}

// Report ends the output and returns what it held.
func (p *Parser) Report(failed bool) Report {
	if !failed || p.last == "" {
		return Report{}
	}
	return Report{Failures: []Failure{{Kind: KindOther, Class: Normalize(p.last), Excerpt: p.last}}}
}

// Parse reads a whole output.
func Parse(output string, o Options, failed bool) Report {
	p := NewParser(o)
	_, _ = p.Write([]byte(output))
	return p.Report(failed)
}

// Normalize removes from text what varies between two runs of one failure.
func Normalize(text string) string { return strings.Join(strings.Fields(text), " ") }
