package source

import (
	"html"
	"strings"

	"annals/internal/text"
)

// tag is an HTML tag. A comment or a declaration is one without a name.
// The tokenizer of x/net is not used, because it fills a table of entities at every start.
type tag struct {
	name        string
	ends, empty bool // as </p> and <br/> are
	attributes  map[string]string
}

// scanTag returns the tag that s starts with and its length, which is 0 if it starts with text.
func scanTag(s string) (t tag, n int) {
	switch {
	case !strings.HasPrefix(s, "<"):
		return t, 0
	case strings.HasPrefix(s, "<!--"):
		return t, min(len(s), closing(s, "-->")+len("-->"))
	case hasPrefix(s, "<!", "<?"):
		return t, min(len(s), closing(s, ">")+1)
	}
	t.ends = strings.HasPrefix(s, "</")
	n = 1 + boolInt(t.ends)
	if !isLetter(byteAt(s, n)) {
		return tag{}, 0
	}
	word := func(stops string) string {
		from := n
		for n < len(s) && !isSpace(s[n]) && strings.IndexByte(stops, s[n]) < 0 {
			n++
		}
		return s[from:n]
	}
	t.name = strings.ToLower(word("/>"))
	t.attributes = map[string]string{}
	for n < len(s) && s[n] != '>' {
		t.empty = s[n] == '/'
		if t.empty || isSpace(s[n]) {
			n++
			continue
		}
		key, value := strings.ToLower(word("/>=")), ""
		n += margin(s[n:])
		if byteAt(s, n) == '=' {
			n += 1 + margin(s[n+1:])
			if hasPrefix(s[n:], `"`, "'") {
				value, _, _ = strings.Cut(s[n+1:], s[n:n+1])
				n += len(value) + 2
			} else {
				value = word(">")
			}
		}
		t.attributes[key] = html.UnescapeString(value)
	}
	return t, min(len(s), n+1)
}

// rawText returns the length of what follows a tag as its content, in which "<" opens no tag.
func (t tag) rawText(s string) int {
	if t.ends || t.empty || !text.Among(t.name, "script style title textarea") {
		return 0
	}
	for at := 0; ; at += 2 {
		at += closing(s[at:], "</")
		end := at + 2 + len(t.name)
		if end > len(s) {
			return len(s)
		}
		if strings.EqualFold(s[at+2:end], t.name) {
			return at
		}
	}
}

// closing returns where closer first stands in s, or the length of s.
func closing(s, closer string) int {
	before, _, _ := strings.Cut(s, closer)
	return len(before)
}
