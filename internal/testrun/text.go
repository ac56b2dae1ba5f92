package testrun

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A pattern is a regular expression that costs nothing at start-up, and is not
// even compiled until some text passes its cheap checks.
type pattern struct {
	prefix string // every matching text starts with this
	needle string // and contains this
	expr   string

	once     sync.Once
	compiled *regexp.Regexp
}

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.expr) })
	return p.compiled
}

func (p *pattern) mayMatch(s string) bool {
	if p.prefix != "" && !hasPrefix(s, p.prefix) {
		return false
	}
	return p.needle == "" || strings.Contains(s, p.needle)
}

// match returns the first match in s and its groups, or nil.
func (p *pattern) match(s string) []string {
	if !p.mayMatch(s) {
		return nil
	}
	return p.regexp().FindStringSubmatch(s)
}

func (p *pattern) matches(s string) bool { return p.mayMatch(s) && p.regexp().MatchString(s) }

// replace replaces every match in s with the expansion of template.
func (p *pattern) replace(s, template string) string {
	if !p.mayMatch(s) {
		return s
	}
	return p.regexp().ReplaceAllString(s, template)
}

// replaceUnless is replace, but for the matches that spares accepts.
func (p *pattern) replaceUnless(s, template string, spares func(before, match string) bool) string {
	var out []byte
	last := 0
	for _, m := range p.regexp().FindAllStringSubmatchIndex(s, -1) {
		if !spares(s[:m[0]], s[m[0]:m[1]]) {
			out = p.regexp().ExpandString(append(out, s[last:m[0]]...), template, s, m)
			last = m[1]
		}
	}
	return string(out) + s[last:]
}

// first returns the match in the first of lines that has one, or nil.
func (p *pattern) first(lines []string) []string {
	for _, line := range lines {
		if m := p.match(line); m != nil {
			return m
		}
	}
	return nil
}

// hasPrefix reports whether s starts with one of prefixes, none of which is empty.
// Comparing a first byte before the rest matters: this runs often on each line.
func hasPrefix(s string, prefixes ...string) bool {
	return s != "" && slices.ContainsFunc(prefixes, func(p string) bool { return s[0] == p[0] && strings.HasPrefix(s, p) })
}

func contains(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// cutLast is [strings.Cut] at the last sep. Without one, all of s is after.
func cutLast(s, sep string) (before, after string) {
	if i := strings.LastIndex(s, sep); i >= 0 {
		return s[:i], s[i+len(sep):]
	}
	return "", s
}

// clip returns at most n bytes of s, as valid UTF-8.
func clip(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }

func indentOf(line string) (n int) {
	for n < len(line) && isSpaceOrTab(line[n]) {
		n++
	}
	return n
}

func unindent(line string) string { return line[indentOf(line):] }

func isIndented(line string) bool { return indentOf(line) > 0 }

func isSpaceOrTab(c byte) bool { return c == ' ' || c == '\t' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(rune(c)) }

// before returns the lines above the first that ends accepts.
func before(lines []string, ends func(string) bool) []string {
	if i := slices.IndexFunc(lines, ends); i >= 0 {
		return lines[:i]
	}
	return lines
}

// startingWith accepts a line that starts with one of prefixes, after any indentation.
func startingWith(prefixes ...string) func(string) bool {
	return func(line string) bool { return hasPrefix(unindent(line), prefixes...) }
}

// An outline follows the nested headings of an indented list of tests.
type outline []heading

type heading struct {
	indent int
	title  string
}

// enter opens a heading, closing those at its depth or deeper.
func (o *outline) enter(indent int, title string) {
	o.leave(indent)
	*o = append(*o, heading{indent, clip(title, maxName)})
}

// leave closes the headings at indent or deeper, and returns the title of the
// one at indent, if any.
func (o *outline) leave(indent int) (title string) {
	i := slices.IndexFunc(*o, func(h heading) bool { return h.indent >= indent })
	if i < 0 {
		return ""
	}
	if h := (*o)[i]; h.indent == indent {
		title = h.title
	}
	*o = (*o)[:i]
	return title
}

// name returns the full name of a test under the open headings.
func (o *outline) name(test string) string {
	var name strings.Builder
	for _, h := range *o {
		name.WriteString(h.title + " > ")
	}
	return name.String() + test
}
