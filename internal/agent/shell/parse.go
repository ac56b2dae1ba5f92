package shell

import "strings"

// maxDepth bounds substitutions and shells within one another, and so the stack and the time.
const maxDepth = 8

// maxBytes is how much of a line is read.
const maxBytes = 1 << 20

// script is a command line, cut into parts. Control flow is not kept: any part may run.
type script struct {
	source      string
	parts       []part
	substituted []part // those inside $(...) and its kin
}

// part is a simple command, or a parenthesis, which has no words.
type part struct {
	words      []word
	start, end int    // its place in the source, without a final redirection that only joins or drops output
	then       string // the operator after it, with ";" for a new line
	writes     bool   // it redirects output to a file
	document   bool   // it reads a here-document
	closes     bool   // it is a closing parenthesis
}

// document is a here-document whose body is still to come.
type document struct {
	delimiter string
	expands   bool
}

type parser struct {
	script
	at        int
	depth     int
	documents []document
	failed    bool
}

// parse reports false for a line that is unfinished, or beyond this parser.
func parse(line string, depth int) (script, bool) {
	p := parser{script: script{source: line[:min(len(line), maxBytes)]}, depth: depth, failed: depth > maxDepth}
	p.parts = p.list(false)
	return p.script, !p.failed && len(line) <= maxBytes
}

// list reads parts up to the end of the source or, in a substitution, up to its closing parenthesis.
func (p *parser) list(substitution bool) []part {
	var parts []part
	open := 0
	for p.skipBlanks(); p.more(); p.skipBlanks() {
		start := p.at
		switch op := p.take("&&", "||", "|&", "|", ";", "\n", "(", ")"); {
		case op == ")" && open == 0:
			p.failed = p.failed || !substitution
			return parts
		case op == "(":
			open++
			parts = append(parts, part{start: start, end: p.at, then: op})
		case op == ")":
			open--
			parts = append(parts, part{start: start, end: p.at, closes: true})
		case op != "":
			p.connect(parts, op)
		case !p.sees("&>") && p.take("&") != "":
			p.connect(parts, "&")
		default:
			// A redirection that changes nothing, as after a parenthesis, is no part.
			if s := p.simple(); s.end > s.start {
				parts = append(parts, s)
			}
		}
	}
	p.failed = p.failed || substitution || open > 0
	return parts
}

// connect notes the operator that follows the last of parts.
func (p *parser) connect(parts []part, op string) {
	switch op {
	case "\n":
		p.skipDocuments()
		op = ";"
	case "|&":
		op = "|"
	}
	if n := len(parts); n > 0 && parts[n-1].then == "" {
		parts[n-1].then = op
	}
}

// simple reads words and redirections up to the next operator.
func (p *parser) simple() part {
	s := part{start: p.at, end: p.at}
	for ; p.more() && (p.sees("&>") || !p.seesAny(";&|()\n")); p.skipBlanks() {
		if op := p.redirection(); op != "" {
			p.redirect(&s, op)
			continue
		}
		s.words = append(s.words, p.word())
		s.end = p.at
	}
	return s
}

// redirection takes a redirection's operator, and the descriptor before it, if one comes next.
func (p *parser) redirection() string {
	start := p.at
	if p.seesAny("0123456789") {
		p.at++
	}
	if !p.sees("<(") && !p.sees(">(") {
		if op := p.take("&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">"); op != "" {
			return op
		}
	}
	p.at = start
	return ""
}

// redirect reads the target of a redirection in s.
func (p *parser) redirect(s *part, op string) {
	p.skipBlanks()
	target := p.word()
	switch {
	case target.raw == "":
		p.failed = true
	case op == "<<" || op == "<<-":
		p.documents = append(p.documents, document{target.text, target.text == target.raw})
		s.document = true
	case !strings.Contains(op, ">"):
	case among(target.raw, "/dev/null /dev/stdout /dev/stderr $null"), op == ">&" && among(target.raw, "1 2 -"):
		return
	default:
		s.writes = true
	}
	s.end = p.at
}

// skipDocuments passes over the bodies of the here-documents that the last line opened.
func (p *parser) skipDocuments() {
	for _, d := range p.documents {
		for line := range strings.Lines(p.source[p.at:]) {
			p.at += len(line)
			if strings.TrimSpace(line) == d.delimiter {
				break
			}
			if d.expands && (strings.Contains(line, "$(") || strings.Contains(line, "`")) {
				p.runsUnknown()
			}
		}
	}
	p.documents = nil
}

// runsUnknown notes that the line runs something that was not read.
func (p *parser) runsUnknown() {
	p.substituted = append(p.substituted, part{words: []word{{kind: unknown}}})
}

// skipBlanks passes over spaces, joined lines and a comment.
func (p *parser) skipBlanks() {
	for p.seesAny(" \t\r") || p.sees("\\\n") {
		p.take(" ", "\t", "\r", "\\\n")
	}
	if p.sees("#") {
		for p.more() && !p.sees("\n") {
			p.at++
		}
	}
}

func (p *parser) more() bool { return !p.failed && p.at < len(p.source) }

func (p *parser) sees(text string) bool { return strings.HasPrefix(p.source[p.at:], text) }

func (p *parser) seesAny(chars string) bool {
	return p.at < len(p.source) && strings.IndexByte(chars, p.source[p.at]) >= 0
}

// take consumes and returns the first of texts that comes next, or "".
func (p *parser) take(texts ...string) string {
	for _, text := range texts {
		if p.sees(text) {
			p.at += len(text)
			return text
		}
	}
	return ""
}
