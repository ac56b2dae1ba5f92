package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"annals/internal/text"
)

// maxDepth bounds shells within one another, and so the time.
const maxDepth = 8

// maxBytes is the longest line that is read.
const maxBytes = 1 << 20

// script is a command line as a list of parts.
type script struct {
	source string
	parts  []part
}

// part is a simple command, or a compound one such as a loop, which has a body and no words.
type part struct {
	words       []word
	body        []part
	substituted []part // the commands inside its $(...) and the like
	start, end  int    // its place in the source, without a final redirection that only joins or drops output
	then        string // the operator after it, with ";" for a new line and "" for none
	subshell    bool   // the body is in parentheses
	branches    bool   // the body may run in part, several times or never
	negated     bool   // it starts a pipeline that has a ! before it
	redirected  bool   // it has a redirection of any kind
	outputs     []word // the files that it redirects output to
	writes      bool   // it redirects output to a file
	document    bool   // it reads a here-document
}

// parse reports false for a line that is not whole and valid, and then gives the statements before the fault.
func parse(line string, depth int) (script, bool) {
	s := script{source: line}
	if depth > maxDepth || len(line) > maxBytes {
		return s, false
	}
	var statements []*syntax.Stmt
	valid := true
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err != nil {
			valid = false
		} else if valid {
			statements = append(statements, statement)
		}
	}
	s.parts = s.list(statements)
	return s, valid
}

// list returns the parts of statements that run one after another.
func (s script) list(statements []*syntax.Stmt) []part {
	var parts []part
	for i, statement := range statements {
		parts = s.appendParts(parts, statement)
		switch last := &parts[len(parts)-1]; {
		case statement.Background:
			last.then = "&"
		case i < len(statements)-1:
			last.then = ";"
		}
	}
	return parts
}

// appendParts adds at least one part.
func (s script) appendParts(parts []part, statement *syntax.Stmt) []part {
	first := len(parts)
	binary, isBinary := statement.Cmd.(*syntax.BinaryCmd)
	timed, isTimed := statement.Cmd.(*syntax.TimeClause)
	switch {
	case isBinary:
		parts = s.appendParts(parts, binary.X)
		left := &parts[len(parts)-1]
		left.then = binary.Op.String()
		if binary.Op == syntax.PipeAll {
			left.then, left.redirected = "|", true
		}
		parts = s.appendParts(parts, binary.Y)
	case isTimed && timed.Stmt != nil:
		parts = s.appendParts(parts, timed.Stmt)
		if p := &parts[first]; len(p.words) > 0 {
			p.words = append([]word{s.keyword("time", timed)}, p.words...)
		}
	default:
		parts = append(parts, s.part(statement))
	}
	parts[first].start = s.offset(statement.Pos())
	parts[first].negated = parts[first].negated || statement.Negated
	return parts
}

// part returns a statement that has no operator in it.
func (s script) part(statement *syntax.Stmt) part {
	p := part{start: s.offset(statement.Pos())}
	p.end = p.start
	if statement.Cmd != nil {
		p.end = s.offset(statement.Cmd.End())
	}
	switch c := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		p.words, p.substituted = s.words(c.Assigns, c.Args), s.substitutions(c)
	case *syntax.DeclClause:
		p.words = append([]word{s.keyword(c.Variant.Value, c)}, s.words(c.Args, nil)...)
		p.substituted = s.substitutions(c)
	case *syntax.TestClause:
		p.words, p.substituted = []word{s.keyword("[[", c)}, s.substitutions(c)
	case *syntax.Subshell:
		p.body, p.subshell = s.list(c.Stmts), true
	case *syntax.Block:
		p.body = s.list(c.Stmts)
	case *syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.FuncDecl:
		p.body, p.substituted, p.branches = s.list(statementsIn(c)), s.substitutions(c), true
	default: // arithmetic or a coprocess
		p.words, p.substituted = []word{{kind: unknown, start: p.start}}, s.substitutions(c)
	}
	for _, r := range statement.Redirs {
		s.redirect(&p, r)
	}
	return p
}

// redirect notes a redirection of p.
func (s script) redirect(p *part, r *syntax.Redirect) {
	p.redirected = true
	p.substituted = append(p.substituted, s.substitutions(r)...)
	target := s.word(r.Word).raw
	switch {
	case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
		p.document = true
	case !strings.Contains(r.Op.String(), ">"):
	case text.Among(target, "/dev/null /dev/stdout /dev/stderr $null"), r.Op == syntax.DplOut && text.Among(target, "1 2 -"):
		return
	default:
		p.writes, p.outputs = true, append(p.outputs, s.word(r.Word))
	}
	p.end = max(p.end, s.offset(r.Word.End()))
}

// statementsIn returns the conditions and bodies of a compound command.
func statementsIn(compound syntax.Node) (statements []*syntax.Stmt) {
	syntax.Walk(compound, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			statements = append(statements, node)
			return false
		case *syntax.Word:
			return false
		}
		return true
	})
	return statements
}

// substitutions returns the commands that are substituted in the words of a node, but not in its body.
func (s script) substitutions(in syntax.Node) (parts []part) {
	syntax.Walk(in, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			parts = append(parts, s.list(node.Stmts)...)
		case *syntax.ProcSubst:
			parts = append(parts, s.list(node.Stmts)...)
		case *syntax.Stmt:
			return false
		}
		return true
	})
	return parts
}

func (s script) offset(at syntax.Pos) int { return min(int(at.Offset()), len(s.source)) }

// simpleParts returns the simple commands among parts and in their bodies. The first in a body
// starts where the compound command does, and the last has the operator that follows it.
func simpleParts(parts []part) []part {
	var simple []part
	for _, p := range parts {
		if len(p.body) == 0 {
			simple = append(simple, p)
			continue
		}
		body := simpleParts(p.body)
		body[0].start, body[len(body)-1].then = p.start, p.then
		for i := range body {
			body[i].writes = body[i].writes || p.writes
			body[i].document = body[i].document || p.document
		}
		simple = append(simple, body...)
	}
	return simple
}
