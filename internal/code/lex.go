package code

import "strings"

// lex cuts source into tokens, without its comments. It accepts any text: a quote
// that is never closed is a symbol, and a bracket that is never closed runs to the end.
func lex(source string, lang language) tokens {
	var (
		all    tokens
		open   []int // the brackets still to be closed
		indent int
		first  = true
	)
	for rest := strings.TrimPrefix(source, "\uFEFF"); rest != ""; {
		n, kind := lang.next(rest, all.at(len(all)-1))
		text := rest[:n]
		rest = rest[n:]
		switch {
		case text == "\n":
			first, indent = true, len(rest)-len(strings.TrimLeft(rest, " \t"))
			continue
		case kind == blank:
			continue
		case text == "(" || text == "[" || text == "{":
			open = append(open, len(all))
		case len(open) > 0 && closes(text, all[open[len(open)-1]].text):
			i := open[len(open)-1]
			all[i].reach, open = len(all)-i, open[:len(open)-1]
		}
		all, first = append(all, token{text: text, kind: kind, first: first, indent: indent}), false
	}
	for _, i := range open {
		all[i].reach = len(all) - i
	}
	return all
}

func closes(closer, opener string) bool {
	return opener == "(" && closer == ")" || opener == "[" && closer == "]" || opener == "{" && closer == "}"
}

// next returns the length, which is never 0, and the kind of the token that s starts with.
func (l language) next(s string, previous token) (int, kind) {
	hashComments := l == python || l == ruby
	switch {
	case s[0] <= ' ':
		return 1, blank
	case hashComments && s[0] == '#', !hashComments && strings.HasPrefix(s, "//"):
		line, _, _ := strings.Cut(s, "\n")
		return len(line), blank
	case !hashComments && strings.HasPrefix(s, "/*"):
		return through(s, len("/*"), "*/"), blank
	case l == ruby && strings.HasPrefix(s, "=begin"):
		return through(s, 0, "\n=end"), blank
	}
	if n := l.literal(s, previous); n > 0 {
		return n, literal
	}
	switch n := len(s) - len(strings.TrimLeftFunc(s, isWordRune)); {
	case n == 0:
		return 1, symbol
	case '0' <= s[0] && s[0] <= '9':
		return n, literal
	default:
		return n, word
	}
}

func isWordRune(r rune) bool {
	return r == '_' || r > '~' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// literal returns the length of the string, character or regular expression that s starts with, or 0.
func (l language) literal(s string, previous token) int {
	switch c := s[0]; {
	case l == rust && (c == 'r' || strings.HasPrefix(s, "br")):
		rest := strings.TrimLeft(s[strings.IndexByte(s, 'r')+1:], "#")
		if head := s[:len(s)-len(rest)]; strings.HasPrefix(rest, `"`) {
			return through(s, len(head)+1, `"`+strings.TrimLeft(head, "br"))
		}
	case l == cpp && strings.HasPrefix(s, `R"`):
		tag, _, _ := strings.Cut(s[len(`R"`):], "(")
		return through(s, len(`R"`), ")"+tag+`"`)
	case l == csharp && strings.HasPrefix(s, `@"`):
		return through(s, len(`@"`), `"`)
	case l == python && (strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, "'''")):
		return quoted(s, s[:3], true)
	case (l == jvm || l == csharp) && strings.HasPrefix(s, `"""`):
		return through(s, 3, s[:3])
	case l == golang && c == '`':
		return through(s, 1, "`")
	case l == javascript && c == '`':
		return template(s)
	case l == rust && c == '\'' && len(s) > 2 && s[1] != '\\' && s[1] <= '~' && s[2] != '\'': // a lifetime
	case c == '"' || c == '\'' || c == '`':
		return quoted(s, s[:1], l == rust)
	case c == '/' && (l == javascript || l == ruby) && previous.is("( , = : [ ! & | ? ; > ~ return") && !strings.HasPrefix(s, "/>"):
		return quoted(s, "/", false)
	}
	return 0
}

// through returns the length of s up to the end of the first closer after from, or else all of it.
func through(s string, from int, closer string) int {
	_, rest, _ := strings.Cut(s[from:], closer)
	return len(s) - len(rest)
}

// quoted returns the length of a literal with backslash escapes, or 0 if it is not closed.
func quoted(s, quote string, multiline bool) int {
	inClass := false // in a regular expression, [/] closes nothing
	for i := len(quote); i < len(s) && (multiline || s[i] != '\n'); i++ {
		switch {
		case s[i] == '\\':
			i++
		case quote == "/" && (s[i] == '[' || s[i] == ']'):
			inClass = s[i] == '['
		case !inClass && strings.HasPrefix(s[i:], quote):
			return i + len(quote)
		}
	}
	return 0
}

// template returns the length of a JavaScript template, in which others may nest, or 0.
func template(s string) int {
	open := []byte{'`'}
	for i := 1; i < len(s); i++ {
		switch inText := open[len(open)-1] == '`'; {
		case s[i] == '\\':
			i++
		case inText && s[i] == '`', !inText && s[i] == '}':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1
			}
		case s[i] == '`', s[i] == '{' && (!inText || s[i-1] == '$' && s[i-2] != '\\'):
			open = append(open, s[i])
		}
	}
	return 0
}
