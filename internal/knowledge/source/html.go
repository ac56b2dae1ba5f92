package source

import (
	"slices"
	"strings"

	"annals/internal/text"
)

// page reads HTML as a stream of tags, which unlike a tree keeps each word's place in the file.
type page struct {
	*builder
	// stack holds the open elements.
	stack []string
	// unread is the depth of the element whose content is being passed over, or 0.
	unread int
	cells  int
}

func (b *builder) html() {
	p := &page{builder: b}
	for at := 0; at < len(b.text); {
		t, n := scanTag(b.text[at:])
		switch {
		case n == 0:
			n = 1 + closing(b.text[at+1:], "<")
			p.prose(at, at+n)
		case t.ends:
			p.end(t.name, at, at+n)
		case t.name != "":
			p.start(t, at, at+n)
		}
		at += n + t.rawText(b.text[at+n:])
	}
}

func (p *page) count(names string) (n int) {
	for _, name := range p.stack {
		n += boolInt(text.Among(name, names))
	}
	return n
}

func isInline(name string) bool {
	return text.Among(name, "a abbr b bdi big cite code dfn em font i img input ins kbd label mark q samp small span strong sub sup time tt u var wbr")
}

// isUnread reports whether an element is no part of what the page says: code, navigation, or what is hidden or struck out.
func (t tag) isUnread() bool {
	a := t.attributes
	_, hasHidden := a["hidden"]
	style := strings.ReplaceAll(a["style"], " ", "")
	hidden := hasHidden || a["aria-hidden"] == "true" || contains(style, "display:none", "visibility:hidden")
	isChrome := func(class string) bool {
		return text.Among(strings.ToLower(class), "nav navbar sidebar breadcrumb breadcrumbs toc headerlink sphinxsidebar")
	}
	classedAsChrome := !text.Among(t.name, "html body") && slices.ContainsFunc(strings.Fields(a["class"]+" "+a["id"]), isChrome)
	return hidden || classedAsChrome || text.Among(a["role"], "navigation banner search contentinfo") ||
		text.Among(t.name, "script style nav title footer noscript template svg iframe button select textarea del s strike")
}

func (p *page) start(t tag, from, to int) {
	name := t.name
	// These end a sibling that was left open.
	if n := len(p.stack); n > 0 && p.stack[n-1] == name && text.Among(name, "p li td th tr dt dd") {
		p.end(name, from, from)
	}
	if !t.empty && len(p.stack) < maxNesting && !text.Among(name, "area base br col embed hr img input link meta source track wbr") {
		p.stack = append(p.stack, name)
		if p.unread == 0 && t.isUnread() {
			p.unread = len(p.stack)
		}
	}
	switch {
	case p.unread > 0:
	case name == "tr":
		p.begin(Row, 0)
		p.cells = 0
	case p.open.Kind == Row && text.Among(name, "td th"):
		p.cells++
		if p.cells > 1 {
			p.words.bar()
		}
		isHeaderSoFar := p.cells == 1 || p.open.Level == 1
		p.open.Level = boolInt(isHeaderSoFar && name == "th")
	case name == "input" && p.open.Kind == Item:
		if t.attributes["type"] == "checkbox" {
			p.open.Box = " "
			if _, checked := t.attributes["checked"]; checked {
				p.open.Box = "x"
			}
		}
	case name == "code" && p.open.Kind != Verbatim:
		p.words.replace("`", from, to)
	case isInline(name):
		if target, ok := t.attributes["href"]; ok {
			p.words.links = append(p.words.links, target)
		}
		p.words.opens(from)
	case name == "br" || p.open.Kind == Row:
		p.words.gap = true
	case name == "p" && p.open.Kind == Item && len(p.words.runs) == 0: // An item's first paragraph is the item.
		p.words.gap = true
	case len(name) == 2 && name[0] == 'h' && isDigit(name[1]):
		p.begin(Heading, int(name[1]-'0'))
	case name == "li":
		p.begin(Item, max(1, p.count("ul ol")))
	case name == "pre":
		p.begin(Verbatim, 0)
	default:
		p.flush()
	}
}

func (p *page) end(name string, from, to int) {
	depth := len(p.stack)
	for depth > 0 && p.stack[depth-1] != name {
		depth--
	}
	if depth == 0 {
		return
	}
	p.stack = p.stack[:depth-1]
	switch {
	case p.unread > 0:
		if depth <= p.unread {
			p.unread = 0
		}
	case name == "code" && p.open.Kind != Verbatim:
		p.words.replace("`", from, to)
	case isInline(name):
		p.words.closes(to)
	case p.open.Kind == Row && name != "tr" && name != "table":
		p.words.gap = true
	default:
		p.flush()
	}
}

// prose adds the text between two tags.
func (p *page) prose(from, to int) {
	if p.unread > 0 {
		return
	}
	if p.open.Kind == "" {
		p.open.Kind = Paragraph
		if p.count("blockquote aside") > 0 {
			p.open.Kind = Quotation
		}
	}
	for at := from; at < to; at++ {
		if p.text[at] != '&' {
			continue
		}
		if n, plain := entity(p.text[at:to]); n > 0 {
			p.words.copy(p.text[from:at], from)
			p.words.replace(plain, at, at+n)
			from = at + n
		}
	}
	p.words.copy(p.text[from:to], from)
}
