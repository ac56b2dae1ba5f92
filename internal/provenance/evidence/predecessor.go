package evidence

import (
	"cmp"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/provenance/mark"
)

// token is a piece of a line. Names are folded, so that exporting or hiding one does not change it.
type token struct {
	text string
	kind code.Kind
}

func (t token) isLiteral() bool { return t.kind == code.Number || t.kind == code.String }

// isLogic reports whether a token decides or computes something, so that no tidying adds or drops it.
func (t token) isLogic() bool {
	return slices.Contains([]string{"not", "and", "or", "is", "in", "!", "&", "+", "%", "/", "true", "false"}, t.text)
}

func foldName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// tokensOf returns a line's tokens, less what formatters change.
func tokensOf(file, text string) (tokens []token) {
	syntax := cmp.Or(code.SyntaxOf(file), &code.Syntax{})
	for lexeme := range syntax.Lex(text) {
		word := text[lexeme.From:lexeme.To]
		switch {
		case lexeme.Kind == code.Comment || lexeme.Kind == code.Docstring:
			for part := range strings.FieldsSeq(text[lexeme.TextFrom:lexeme.TextTo]) {
				if len(tokens) == 0 || tokens[0].kind == code.Comment { // beside code, a comment is no part of it
					tokens = append(tokens, token{part, code.Comment})
				}
			}
		case lexeme.Kind == code.String:
			tokens = append(tokens, token{strings.Trim(word, "\"'`"), code.String})
		case lexeme.Kind == code.Word:
			tokens = append(tokens, token{foldName(word), code.Word})
		case strings.Trim(word, ",;()#") != "":
			tokens = append(tokens, token{word, lexeme.Kind})
		}
	}
	return tokens
}

// line is a line whose earlier version is looked for.
type line struct {
	file, text string
	tokens     []token
	// upkeep says that the commit calls itself a refactoring or the like.
	upkeep bool
}

func newLine(file, text string, upkeep bool) line {
	return line{file, text, tokensOf(file, text), upkeep}
}

// predecessor is a line that a commit replaced by another. The zero predecessor is none.
type predecessor struct {
	path, text string
	line       int
	likeness   float64
	mechanical bool
}

const (
	// minDistinct is the fewest tokens by which a line is known away from its place.
	minDistinct = 4
	// alike is the likeness of an earlier version in the same place, and muchAlike that of one elsewhere.
	alike, muchAlike = 0.4, 0.75
	maxCompared      = 5000 // lines
)

// bestIn returns the likeliest earlier version of l among the lines that a file lost. At is where l stands in it now, or -1.
func (l line) bestIn(file fileChange, at int) (best predecessor) {
	if was, kept := mark.Back(file.changes, at); kept && at >= 0 {
		return predecessor{file.path, file.before[was], was, 1, true} // only its spaces or quotes have changed
	}
	rank := func(p predecessor, inPlace bool) float64 {
		switch {
		case p.mechanical && inPlace:
			return 2 + p.likeness
		case p.mechanical:
			return 1 + p.likeness
		}
		return p.likeness
	}
	top, compared := 0.0, 0
	for _, change := range file.changes {
		inPlace := change.New.Has(at)
		if !inPlace && (len(l.tokens) < minDistinct || compared > maxCompared) {
			continue
		}
		removed := make([][]token, change.Old.Len())
		for i := range removed {
			removed[i] = tokensOf(l.file, file.before[change.Old.Start+i])
		}
		compared += len(removed)
		for i := range removed {
			p := l.against(removed[i:], inPlace, file)
			p.path, p.line = file.path, change.Old.Start+i
			p.text = file.before[p.line]
			if p.likeness > 0 && rank(p, inPlace) > top {
				best, top = p, rank(p, inPlace)
			}
		}
	}
	return best
}

// against compares l with the first of some removed lines, which the rest may continue.
func (l line) against(removed [][]token, inPlace bool, file fileChange) predecessor {
	const maxWrapped = 8 // lines
	old := removed[0]
	if len(old) == 0 || len(l.tokens) == 0 {
		return predecessor{}
	}
	if slices.Equal(old, l.tokens) {
		return predecessor{likeness: 1, mechanical: true}
	}
	if inPlace && len(l.tokens) >= 3 {
		stream := slices.Concat(removed[:min(len(removed), maxWrapped)]...)
		start := indexOf(stream, l.tokens)
		// A part of a line is that line wrapped anew only if the rest is still there. Otherwise something was taken out.
		joined := start == 0 && len(l.tokens) > len(old)
		if joined || (0 <= start && start < len(old) && file.holds(old)) {
			return predecessor{likeness: 0.95, mechanical: true}
		}
	}
	p := predecessor{likeness: likeness(old, l.tokens)}
	if l.keepsValueOf(old, inPlace) {
		return predecessor{likeness: max(p.likeness, alike), mechanical: true}
	}
	if p.likeness < alike || (!inPlace && p.likeness < muchAlike) {
		return predecessor{}
	}
	p.mechanical = l.isTidied(old) || (inPlace && l.isRenamed(old, file))
	return p
}

// holds reports whether the later version has some tokens in a row, on any number of lines.
func (f fileChange) holds(tokens []token) bool {
	for _, change := range f.changes {
		var stream []token
		for _, text := range f.after[change.New.Start:change.New.End] {
			stream = append(stream, tokensOf(f.path, text)...)
		}
		if indexOf(stream, tokens) >= 0 {
			return true
		}
	}
	return false
}

func indexOf(stream, part []token) int {
	for i := 0; i+len(part) <= len(stream); i++ {
		if slices.Equal(stream[i:i+len(part)], part) {
			return i
		}
	}
	return -1
}

// likeness is the share of two lines' tokens that they have in common, with punctuation counting for little.
func likeness(a, b []token) float64 {
	weight := func(t token) float64 {
		if t.kind == code.Symbol {
			return 0.25
		}
		return 1
	}
	left := slices.Clone(b)
	var shared, total float64
	for _, t := range slices.Concat(a, b) {
		total += weight(t)
	}
	for _, t := range a {
		if i := slices.Index(left, t); i >= 0 {
			left, shared = slices.Delete(left, i, i+1), shared+weight(t)
		}
	}
	return 2 * shared / total
}

// keepsValueOf reports whether l gives a name to a value that the old line had already.
func (l line) keepsValueOf(old []token, inPlace bool) bool {
	equals := slices.Index(l.tokens, token{"=", code.Symbol})
	if equals < 1 {
		return false
	}
	value := l.tokens[equals+1:]
	start := indexOf(old, value)
	isConstant := len(value) > 0 && value[0].isLiteral()
	if !isConstant || start < 0 {
		return false
	}
	// A bare number is in many lines, so it has to have been this one's whole value.
	wasWholeValue := start > 0 && old[start-1].text == "=" && start+len(value) == len(old)
	isDistinct := len(value) >= 3 && (wasWholeValue || !slices.Contains(old[:start], token{"*", code.Symbol}))
	continues := start+len(value) < len(old) && old[start+len(value)].text == "*"
	return !continues && (isDistinct || (inPlace && wasWholeValue && likeness(old, l.tokens) >= alike))
}

// isTidied reports whether a commit that means to change no behaviour has left a line's values and logic as they were.
func (l line) isTidied(old []token) bool {
	meaning := func(tokens []token) []token {
		return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return !t.isLiteral() && !t.isLogic() })
	}
	return l.upkeep && slices.Equal(meaning(old), meaning(l.tokens))
}

// isRenamed reports whether l differs from the old line only in names that the commit replaced throughout the file.
func (l line) isRenamed(old []token, file fileChange) bool {
	if len(old) != len(l.tokens) {
		return false
	}
	for i, was := range old {
		if now := l.tokens[i]; was != now && !file.renames(was, now) {
			return false
		}
	}
	return true
}

// renames reports whether a new name has taken an old one's place in most of its lines, and neither is left over.
// If the old name's lines went other ways, the new one stands for something else.
func (f fileChange) renames(was, now token) bool {
	if was.kind != code.Word || now.kind != code.Word || len(f.uses(f.after, was))+len(f.uses(f.before, now)) > 0 {
		return false
	}
	old, renamed := f.uses(f.before, was), f.uses(f.after, now)
	kept := 0
	for _, tokens := range old {
		at := slices.Index(tokens, was)
		i := slices.IndexFunc(renamed, func(line []token) bool { return len(line) == len(tokens) && line[at] == now })
		if i >= 0 {
			kept++
			renamed = slices.Delete(renamed, i, i+1)
		}
	}
	return len(old) >= 2 && 2*kept > len(old)
}

// uses returns the tokens of those lines of one version that have a name.
func (f fileChange) uses(lines []string, name token) (found [][]token) {
	for _, text := range lines {
		if !strings.Contains(foldName(text), name.text) {
			continue
		}
		if tokens := tokensOf(f.path, text); slices.Contains(tokens, name) {
			found = append(found, tokens)
		}
	}
	return found
}
