package testrun

import "strings"

// maxLine is how much of one line is read, in bytes.
const maxLine = 8 << 10

// A reader knows the output of one tool.
type reader interface {
	// read takes the next clean line and reports whether it was the tool's own.
	// A line that one reader claims is shown to no other.
	read(line string) bool
}

// A holder is a reader that may hold findings back until a later line names
// their module.
type holder interface {
	// release hands over what is held, as well named as it can be.
	release()
}

// Parser reads tool output as it is written, in memory that does not grow with
// the output's size. It is not safe for concurrent use.
type Parser struct {
	scan     *scan
	readers  []reader
	xml      *xmlReader
	opening  []byte // the first bytes, held until they show how lines end
	ending   ending
	line     []byte // the current line, up to maxLine
	returned bool   // a carriage return was the last byte: more text overwrites line
	inPEM    bool
	tasks    taskLines
}

// NewParser returns a parser that has read nothing.
func NewParser(o Options) *Parser {
	s := newScan(o)
	xml := &xmlReader{scan: s}
	node := &nodeReader{scan: s}
	return &Parser{scan: s, xml: xml, readers: []reader{
		xml,
		&idleReader{scan: s},
		&goReader{scan: s},
		&pytestReader{scan: s},
		&unittestReader{scan: s},
		&playwrightReader{scan: s},
		&vitestReader{scan: s},
		&jestReader{scan: s},
		&bunReader{scan: s},
		&tapReader{scan: s, node: node},
		node,
		&numberedReader{scan: s},
		&mochaReader{scan: s},
		&rspecReader{scan: s},
		&phpunitReader{scan: s},
		&dotnetReader{scan: s},
		&cargoReader{scan: s},
		&junitReader{scan: s},
		&mavenReader{scan: s},
		&gradleReader{scan: s},
		&installReader{scan: s},
		&dockerReader{scan: s},
		&terraformReader{scan: s},
		&pyrightReader{scan: s},
		&biomeReader{scan: s},
		&lintReader{scan: s},
		&compilerReader{scan: s},
		&generalReader{scan: s},
	}}
}

// Parse reads a whole output. See [Parser.Report] for failed.
func Parse(output string, o Options, failed bool) Report {
	p := NewParser(o)
	_, _ = p.Write([]byte(output)) // Write never fails.
	return p.Report(failed)
}

// Report ends the output and returns what it held.
//
// Pass failed when the command is known to have failed. If no tool's failure
// was recognised, the report then has one from the general reader, unless
// the output was blank. Otherwise such a failure needs clear evidence, such as
// a traceback or an "error:" line, that no tool's green summary follows.
func (p *Parser) Report(failed bool) Report {
	p.begin()
	p.endLine()
	p.tasks.release(p.read)
	p.scan.closeBlock()
	for _, r := range p.readers {
		if h, ok := r.(holder); ok {
			h.release()
		}
	}
	return p.scan.report(failed)
}

func (p *Parser) endLine() {
	line := cleanLine(string(p.line))
	p.line, p.returned = p.line[:0], false
	if p.scan.replaying {
		line = dockerClock.replace(line, "")
	}
	task, rest := p.tasks.cut(line)
	if task != "" {
		if !p.tasks.hold(task, cleanLine(rest)) {
			p.tasks.release(p.read)
		}
		return
	}
	if line != "" || p.tasks.count == 0 {
		p.tasks.release(p.read)
		p.read(line)
	}
}

// read shows a clean line to the open block, or else to each reader until one claims it.
func (p *Parser) read(line string) {
	if strings.HasPrefix(line, "annals:") || p.isKeyMaterial(line) {
		return
	}
	line = unwrapGoBuild(line)
	if line != "" && line != boundary {
		p.scan.last = line
	}
	if p.scan.extendBlock(line) {
		return
	}
	for _, r := range p.readers {
		if r.read(line) {
			return
		}
	}
}

// isKeyMaterial reports whether line is in the body of a PEM block. Readers may
// quote one line alone, and alone it could not be recognised for redaction.
func (p *Parser) isKeyMaterial(line string) bool {
	inBody := p.inPEM && !strings.Contains(unindent(line), " ")
	opensBlock := strings.Contains(line, "-----BEGIN ") && !strings.Contains(line, "-----END ")
	p.inPEM = inBody || opensBlock
	return inBody
}
