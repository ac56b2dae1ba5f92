package claim

import (
	"path"
	"slices"
	"strings"
)

// place is what a statement's document and headings say about what it concerns.
type place struct {
	exact uint64 // a hash of the document and the headings, or 0 for a record
	// component is the folder of the part of a project that the document belongs to, or "" for the whole.
	component string
	// names are the hashes of the things and settings that its headings name.
	names  []uint64
	scoped bool // one of those is a setting
	source string
}

func (r *reader) place(s Statement) *place {
	if s.Source == "" && len(s.Under) == 0 {
		return &place{}
	}
	exact := hash(s.Source + "\x00" + strings.Join(s.Under, "\x00"))
	if p := r.places[exact]; p != nil {
		return p
	}
	p := &place{exact: exact, component: componentOf(s.Source), source: s.Source}
	prose := isProse(s.Source)
	for folder := range strings.SplitSeq(path.Dir(s.Source), "/") {
		if isNumeral(strings.TrimPrefix(folder, "v")) {
			p.names = append(p.names, hash(folder)) // a version
		}
	}
	for i, heading := range s.Under {
		// A declaration names its subject, and so does each heading under one such as "Services".
		inListOfParts := i > 0 && strings.HasSuffix(s.Under[i-1], "s") && r.word(s.Under[i-1]).is(component)
		if !prose || inListOfParts {
			p.names = append(p.names, hash(heading))
			continue
		}
		r.readHeading(p, heading)
	}
	if !prose {
		p.names = append(p.names, hash(s.Source))
	}
	r.places[exact] = p
	return p
}

// readHeading notes what a heading names. A sentence, such as the title of a decision, names nothing.
func (r *reader) readHeading(p *place, heading string) {
	const longest = 4
	ts := r.tokens(heading)
	if len(ts) > 0 && ts[0].class == number && !strings.Contains(ts[0].same, ".") {
		ts = ts[1:]
	}
	for i, t := range ts {
		switch {
		case t.is(code):
			p.names = append(p.names, t.id)
		case len(ts) > longest, ts[0].is(verb) && len(ts) > 1: // a sentence
		case t.is(setting) || isVersion(ts, i):
			p.names = append(p.names, t.id)
			p.scoped = true
		case t.is(component) && i > 0 && ts[i-1].class == plain:
			p.names = append(p.names, ts[i-1].id)
		case t.is(component) || t.isChoice():
			p.names = append(p.names, t.id)
		}
	}
}

// isVersion reports whether ts[i], in a heading, is a version such as "v2", "Version 2" or "1.4.0".
func isVersion(ts []token, i int) bool {
	t := ts[i]
	if numeral, ok := strings.CutPrefix(t.lower, "v"); ok && isNumeral(numeral) {
		return true
	}
	if t.class != number {
		return false
	}
	labelled := i > 0 && ts[i-1].sense == "version"
	isRelease := strings.Count(t.same, ".") == 2 && ts[len(ts)-1].class != plain // "1.4.2 Limits" numbers a section
	return labelled || isRelease || len(ts) == 1
}

func isProse(source string) bool {
	extensions := []string{"", ".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".asciidoc", ".html", ".htm", ".pdf", ".docx"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(source)))
}

// componentOf returns a document's folder up to the first that holds documents.
func componentOf(source string) string {
	folders := strings.Split(path.Dir(source), "/")
	end := slices.IndexFunc(folders, func(name string) bool {
		return slices.Contains([]string{".", ".github", "doc", "docs", "documentation", "adr", "adrs", "decisions", "design", "architecture",
			"spec", "specs", "requirements", "rfc", "rfcs", "wiki", "notes", "meetings"}, strings.ToLower(name))
	})
	if end >= 0 {
		folders = folders[:end]
	}
	return strings.Join(folders, "/")
}

// apart reports whether statements at p and q are about different things even where their words are the same.
func (p *place) apart(q *place) bool {
	if p.component != "" && q.component != "" && p.component != q.component {
		return true
	}
	lacks := func(p, q *place) bool {
		return slices.ContainsFunc(p.names, func(name uint64) bool { return !slices.Contains(q.names, name) })
	}
	more, fewer := lacks(p, q), lacks(q, p)
	// Where only one names more, that counts if it names a setting and they share a document.
	switch {
	case more && fewer:
		return true
	case more:
		return p.scoped && p.source == q.source
	case fewer:
		return q.scoped && p.source == q.source
	}
	return false
}

// key is equal for places that name the same things.
func (p *place) key() uint64 {
	sum := hash(p.component)
	for _, name := range p.names {
		sum += name
	}
	return sum
}

// joins reports whether one subject at p and at q is likely the same thing.
func (p *place) joins(q *place, subject reference) bool {
	switch {
	case p.exact == q.exact || p.exact == 0 || q.exact == 0:
		return true
	case subject == pointing:
		return false
	case subject == unqualified:
		return p.source != q.source && !p.apart(q)
	}
	return !p.apart(q)
}
