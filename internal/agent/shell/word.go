package shell

import "strings"

// wordKind says how much is known of what a word becomes.
type wordKind int

const (
	literal wordKind = iota // itself
	pattern                 // names of files
	unknown                 // anything, options included
)

// word is one argument of a command.
type word struct {
	text  string // without its quotes
	raw   string // as it was written
	start int
	kind  wordKind
}

func (w word) isFlag() bool { return len(w.text) > 1 && w.text[0] == '-' }

// path returns the word as a file's name, in which a backslash that escapes nothing is Windows' separator.
func (w word) path() string {
	if strings.ContainsAny(w.raw, `'" ()[]$&`) {
		return w.text
	}
	return w.raw
}

// word reads up to the next blank or operator that is not quoted.
func (p *parser) word() word {
	w := word{start: p.at}
	var text strings.Builder
	if p.sees("~") {
		w.kind = pattern
	}
	for quoted := false; ; {
		switch {
		case !p.more():
			p.failed = p.failed || quoted
			fallthrough
		case !quoted && p.seesAny(" \t\r\n;&|()<>") && !p.sees("<(") && !p.sees(">("):
			w.text, w.raw = text.String(), p.source[w.start:p.at]
			return w
		case p.take("\\\n") != "":
		case p.take(`\`) != "":
			if quoted && !p.seesAny("\"\\$`") {
				text.WriteByte('\\')
			}
			if p.more() {
				text.WriteByte(p.source[p.at])
				p.at++
			}
		case p.take(`"`) != "":
			quoted = !quoted
		case !quoted && p.take("'") != "":
			text.WriteString(p.until("'"))
		case p.expansion(quoted):
			w.kind = unknown
		default:
			if !quoted && p.seesAny("*?[{") {
				w.kind = max(w.kind, pattern)
			}
			text.WriteByte(p.source[p.at])
			p.at++
		}
	}
}

// expansion reads a substitution or the start of a variable, and reports whether one came next.
func (p *parser) expansion(quoted bool) bool {
	switch {
	case p.take("$(") != "", !quoted && p.take("<(", ">(") != "":
		p.depth++
		p.failed = p.failed || p.depth > maxDepth
		parts := p.list(true)
		p.substituted = append(p.substituted, parts...)
		p.depth--
	case p.take("`") != "":
		p.until("`")
		p.runsUnknown()
	case p.take("${") != "":
		if strings.ContainsAny(p.until("}"), "(`'\" \t\n") {
			p.runsUnknown()
		}
	case !quoted && p.take("$'") != "":
		// An escaped quote would put the rest of the line out of step.
		p.failed = strings.HasSuffix(p.until("'"), `\`) || p.failed
	case quoted && p.sees(`$"`):
		return false
	default:
		return p.take("$") != ""
	}
	return true
}

// until consumes the source up to and including end, and returns what came before it.
func (p *parser) until(end string) string {
	text, _, found := strings.Cut(p.source[p.at:], end)
	if !found {
		p.failed = true
		return ""
	}
	p.at += len(text) + len(end)
	return text
}
