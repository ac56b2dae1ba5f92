package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/source"
)

// unit is a candidate for an atom: a sentence, or a row of a table.
type unit struct {
	block source.Block
	role  role
	raw   string // as it stands in the block's text
	label string // "Warning" of "Warning: …", or an identifier such as "FR-3"
	text  string // without its label, and with its lead-in if it completes one
	words words  // of text
	first bool   // of its block
	whole bool   // its atom takes all of its block

	term string // the name of the field or option whose entry it is in

	prev   *unit // in the same section
	parent *unit // the sentence that leads in to its list
	// completes says that text begins with the parent's words.
	completes bool
	// tail holds the short list or table that it leads in to, which ends at tailEnd.
	tail    string
	tailEnd int
	spent   bool // its tail is in an atom, so the items give no more

	header, cells []string // of a row
}

// units cuts the sections that are read into units.
func (r *reader) units() []*unit {
	var (
		all    []*unit
		under  []string
		role   role
		inline = general // from a line such as "Risks:" that stands for a heading
		prev   *unit
		leads  []*unit // by depth of list
		header []string
		entry  entry
	)
	for i, b := range r.doc.Blocks {
		if b.Kind == source.Heading || !slices.Equal(b.Under, under) {
			under = b.Under
			role, inline = r.roleOf(b.Under), general
			prev, leads = nil, nil
			entry.term = ""
		}
		if role == skipped && r.doc.Role.GivesConventions() && !illustrations.in(wordsOf(words(under).last())) {
			role = general // there, building and testing are the subject
		}
		if role.isUnread() || r.taken[b.Start] || !hasStatements(b) {
			prev, leads = nil, nil
			continue
		}
		entry = entry.next(b, r.doc.Lines[b.Start-1])
		depth := 0
		switch b.Kind {
		case source.Row:
			if b.Level == 1 {
				header = strings.Split(b.Text, " | ")
				continue
			}
			if listsSettings(header) {
				continue
			}
			depth = 1
		case source.Item:
			depth = max(b.Level, 1)
		default:
			inline = r.inlineRole(i)
			if inline != general {
				leads = []*unit{nil}
				continue
			}
		}
		if inline.isUnread() {
			continue
		}
		var parent *unit
		leads = leads[:min(depth, len(leads))]
		if len(leads) > 0 {
			parent = leads[len(leads)-1]
		}
		var last *unit
		for _, u := range r.unitsOf(b, header) {
			u.role, u.term = role, entry.term
			u.prev, u.parent = prev, parent
			if inline != general {
				u.role = inline
			}
			u.complete()
			all = append(all, u)
			prev, last = u, u
		}
		if last != nil && !last.leadsIn() {
			last = nil
		}
		if last != nil {
			r.gatherTail(last, i, depth)
		}
		for len(leads) < depth {
			leads = append(leads, nil)
		}
		if b.Kind != source.Row {
			leads = append(leads, last)
		}
	}
	return all
}

// hasStatements reports whether b is text that a reader would take statements from.
func hasStatements(b source.Block) bool {
	switch b.Kind {
	case source.Heading, source.Field, source.Verbatim:
		return false
	}
	return !isPlaceholder(b.Text) && !isMetadata(b.Text)
}

// inlineRole returns the role that block i gives to the list after it, if it is a line such as "Risks:" that stands for a heading.
func (r *reader) inlineRole(i int) role {
	const tooLong = 40 // bytes
	line := r.doc.Blocks[i].Text
	if len(line) >= tooLong || strings.HasSuffix(line, ".") || auxiliary.in(wordsOf(line)) || !r.listFollows(i) {
		return general
	}
	return roleOfHeading(line)
}

// isMetadata reports whether s is a run of keys and values, as front matter is when something stands before it.
func isMetadata(s string) bool {
	first, _, _ := strings.Cut(s, " ")
	return strings.HasSuffix(first, ":") && !capitalised(first) && strings.Count(s, ": ") >= 3
}

// entry is an item or paragraph that opens with the name of a field, together with all that is indented beneath it.
type entry struct {
	term   string
	margin int
}

// next returns the entry that b is in. Its first line is line.
func (e entry) next(b source.Block, line string) entry {
	margin := len(line) - len(strings.TrimLeft(line, " \t"))
	first, rest, _ := strings.Cut(b.Text, " ")
	first = strings.Trim(first, ":*")
	inCode := len(first) > 2 && first[0] == '`' && strings.HasSuffix(first, "`")
	dotted := strings.Count(first, ".") > 1 && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz._-") == "" && !strings.HasSuffix(first, ".")
	named := inCode || dotted
	switch {
	case named && !isProse(b, rest):
		return entry{first, margin}
	case margin > e.margin:
		return e
	}
	return entry{}
}

// isProse reports whether the name that opens b is only the first word of a sentence or a run-in heading, which rest goes on with.
func isProse(b source.Block, rest string) bool {
	w := wordsOf(rest)
	isLong := b.Kind == source.Paragraph && len(w) > 12
	setsNameApart := strings.Contains(b.Text, "`:") || strings.HasPrefix(rest, "(")
	readsOn := isLong && !setsNameApart
	return auxiliary.opens(w) || readsOn
}

func (r *reader) listFollows(i int) bool {
	return i+1 < len(r.doc.Blocks) && r.doc.Blocks[i+1].Kind == source.Item
}

func (r *reader) unitsOf(b source.Block, header []string) []*unit {
	if b.Kind == source.Row {
		u := &unit{block: b, first: true, header: header, cells: strings.Split(b.Text, " | ")}
		u.raw = slices.MaxFunc(u.cells, func(a, b string) int { return len(a) - len(b) })
		if i := u.column(statementColumns); i >= 0 && strings.Count(u.cells[i], " ") >= 2 {
			u.raw = u.cells[i]
		}
		u.text = u.raw
		return []*unit{u}
	}
	var all []*unit
	for _, passage := range r.passages(b) {
		before := len(all)
		for _, s := range sentences(passage) {
			u := &unit{block: b, raw: s, first: len(all) == before}
			u.label, u.text = cutLabel(s)
			if u.text != "" {
				all = append(all, u)
			}
		}
	}
	return all
}

var statementColumns = &lexicon{list: `requirement, risk, threat, question, user story, statement, task`}

// column returns the index of the first cell whose header has one of the names, or -1.
func (u *unit) column(names *lexicon) int {
	for i, h := range u.header {
		if w := wordsOf(h); i < len(u.cells) && names.in(w) && w.count("id") == 0 {
			return i
		}
	}
	return -1
}

// rowName returns the first cell of a row whose text is only a remark on that cell, or "".
func (u *unit) rowName() string {
	const mostWords = 6
	if len(u.cells) < 2 || u.column(statementColumns) >= 0 {
		return ""
	}
	name := u.cells[0]
	if n := len(wordsOf(name)); n == 0 || n > mostWords || hasDigit(name) || strings.Contains(u.text, name) {
		return ""
	}
	return name
}

// listsSettings reports whether a table's header is that of a reference of options.
func listsSettings(header []string) bool {
	return slices.ContainsFunc(header, func(cell string) bool { return strings.EqualFold(cell, "default") })
}

// context returns the words of u's block, or its own if the block is too long to be about one thing.
func (u *unit) context() words {
	if len(u.block.Text) > 2*maxBody {
		return u.words
	}
	return wordsOf(u.block.Text)
}

// heading returns the innermost heading above u, or "".
func (u *unit) heading() string { return words(u.block.Under).last() }

// inTopItem reports whether u is in an item of a list that is inside no other.
func (u *unit) inTopItem() bool { return u.block.Kind == source.Item && u.block.Level <= 1 }

// opensEntry reports whether u opens a row of a table, or an item of a list that is inside no other.
func (u *unit) opensEntry() bool {
	inEntry := u.inTopItem() || u.cells != nil
	return u.first && inEntry
}

func (u *unit) asks() bool { return strings.HasSuffix(u.text, "?") }

func (u *unit) leadsIn() bool {
	if strings.HasSuffix(u.text, ":") || strings.HasSuffix(u.text, " because") {
		return true
	}
	return hanging.has(u.words.last()) && !strings.HasSuffix(u.text, ".")
}

// hanging words end a lead-in that each item completes.
var hanging = &lexicon{list: `shall, must, should, will, to, can, may, not, be, that`}

// complete joins an item to a lead-in that is half a sentence, as in "The server shall:".
func (u *unit) complete() {
	if p := u.parent; p != nil && u.first && u.cells == nil && hanging.has(p.words.last()) {
		u.text = strings.TrimRight(p.text, ": ") + " " + trimConjunction(inMidSentence(u.text, p.words.last()))
		u.completes = true
	}
	u.words = wordsOf(u.text)
}

// inMidSentence takes the capital off an item that goes on from the word before, unless it may open with a name.
func inMidSentence(item, before string) string {
	first, _, _ := strings.Cut(item, " ")
	if len(first) <= 1 || first[1:] != strings.ToLower(first[1:]) {
		return item
	}
	lower := strings.ToLower(first)
	nounFollows := before == "that" || before == "be"
	if nounFollows && !articles.has(lower) && !pronouns.has(lower) {
		return item
	}
	return lower + item[len(first):]
}

func trimConjunction(item string) string {
	for _, end := range []string{"; and", ", and", "; or", ", or"} {
		item = strings.TrimSuffix(item, end)
	}
	return strings.TrimRight(item, ".;, ")
}

// gatherTail gives u the list or table after block i, if that is short and its items are not statements of their own.
func (r *reader) gatherTail(u *unit, i, depth int) {
	const longest = 480 // bytes
	if hanging.has(u.words.last()) && u.words.last() != "be" {
		return
	}
	var items []string
	size, end := 0, 0
	for _, b := range r.doc.Blocks[i+1:] {
		isSubItem := b.Kind == source.Item && b.Level > depth
		isRow := b.Kind == source.Row && depth == 0
		if !isSubItem && !isRow {
			break
		}
		size += len(b.Text)
		if size > longest || b.Box != "" || strings.Contains(b.Text, "? ") {
			return
		}
		if obligations.in(wordsOf(b.Text)) && !strings.HasSuffix(u.text, " because") {
			return
		}
		isHeader := isRow && b.Level == 1
		if !isHeader {
			item := trimConjunction(strings.ReplaceAll(b.Text, " | ", ", "))
			items = append(items, strings.TrimSuffix(item, ":"))
			end = b.End
		}
	}
	u.tail, u.tailEnd = strings.Join(items, "; "), end
}
