package rules

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

var (
	linkSections = &lexicon{list: `links, related, references, more information, status`}
	succeededBy  = &lexicon{list: `superseded by, superceded by, superseeded by, superseded-by, supersededby, replaced by, obsoleted by, deprecated by, deprecated in favor of, deprecated in favour of, superseded in part by, superseded partly by`}
	succeeds     = &lexicon{list: `supersedes, supercedes, superseeds, supersede, superseding, replaces, obsoletes, deprecates`}
	amendedBy    = &lexicon{list: `amended by, amended-by, amended in, refined by, modified by, updated by`}
	amends       = &lexicon{list: `amends, refines, modifies`}
	unreal       = &lexicon{list: `not, never, may, might, could, would, if, will, should, nothing, none, example`}
	ownRecord    = &lexicon{list: `this adr, this decision, this record, this document, this rfc, this proposal, this one, it, this`}
)

// relations returns what the record says of others: a verb of succession, and a link or number after it.
func (r *reader) relations() []atom.Relation {
	var all []atom.Relation
	for i, b := range r.doc.Blocks {
		if b.Kind == source.Verbatim || r.roleOf(b.Under) == options {
			continue
		}
		_, isStatus := r.statusText(i)
		whole := b.Text
		if b.Kind == source.Field {
			whole = b.Key + " " + valueOf(b)
		} else if heading := words(b.Under).last(); isSuccessionHeading(heading) {
			whole = heading + " " + whole
		}
		for _, clause := range clauses(whole) {
			relation, ok := relationIn(wordsOf(clause), isStatus)
			if !ok {
				continue
			}
			if relation.Inverse && relation.Type == atom.Supersedes && r.standing.status != atom.Superseded && !saysWhole(wordsOf(clause)) {
				relation.Type = atom.Amends // the record stands, so only a part of it is meant
			}
			for _, target := range r.targets(b, clause) {
				relation.Path, relation.Number = target.Path, target.Number
				if !slices.Contains(all, relation) {
					all = append(all, relation)
				}
			}
		}
	}
	return all
}

func isSuccessionHeading(heading string) bool {
	w := wordsOf(heading)
	return succeeds.is(w) || succeededBy.is(w)
}

func saysWhole(w words) bool {
	return ownRecord.match(w, 0) == 2 || succeededBy.opens(w)
}

// clauses parts s so that each piece has one verb of succession at most.
func clauses(s string) []string {
	fields := strings.Fields(s)
	var all []string
	start, seen := 0, false
	for i, f := range fields {
		w := wordsOf(strings.Join(fields[i:min(i+2, len(fields))], " "))
		verb := succeededBy.opens(w) || succeeds.opens(w) || amendedBy.opens(w) || amends.opens(w)
		if verb && seen && len(wordsOf(f)) > 0 {
			before := strings.ToLower(fields[i-1])
			qualified := partly.has(before) || unreal.has(before)
			if qualified && i-1 > start {
				i--
			}
			all = append(all, strings.Join(fields[start:i], " "))
			start = i
		}
		seen = seen || verb
		if endsClause(f, words(fields).at(i-1)) {
			all = append(all, strings.Join(fields[start:i+1], " "))
			start = i + 1
			seen = false
		}
	}
	return append(all, strings.Join(fields[start:], " "))
}

// endsClause reports whether field does, given the one before it. A number with a full stop, as in "7. Use queues", does only after "ADR" or the like.
func endsClause(field, before string) bool {
	if !strings.HasSuffix(field, ".") {
		return strings.HasSuffix(field, ";")
	}
	return strings.Trim(field, "0123456789.") != "" || numberings.has(strings.ToLower(before))
}

func relationIn(w words, isStatus bool) (atom.Relation, bool) {
	for _, verb := range []struct {
		words    *lexicon
		relation atom.Relation
	}{
		{succeededBy, atom.Relation{Type: atom.Supersedes, Inverse: true}},
		{amendedBy, atom.Relation{Type: atom.Amends, Inverse: true}},
		{succeeds, atom.Relation{Type: atom.Supersedes}},
		{amends, atom.Relation{Type: atom.Amends}},
	} {
		at, end := verb.words.find(w)
		if at < 0 {
			continue
		}
		// The subject has to be this record, and not another that it tells of.
		before := w[:at]
		passiveOfOwn := verb.relation.Inverse && !slices.ContainsFunc(before, hasDigit) // no other record's number comes first
		own := isStatus || at == 0 || partly.is(before) || ownRecord.in(before) || theAuthor.in(before) || passiveOfOwn
		if !own || unreal.in(before) {
			return atom.Relation{}, false
		}
		if partly.in(w[:min(len(w), end+4)]) || partly.in(w[max(len(w)-2, 0):]) {
			verb.relation.Type = atom.Amends
		}
		return verb.relation, true
	}
	return atom.Relation{}, false
}

// targets returns the records that a clause of b names, by the links of b or else by number.
func (r *reader) targets(b source.Block, clause string) []atom.Relation {
	numbers := recordNumbers(clause, b.Kind == source.Field)
	var linked, all []atom.Relation
	for _, link := range b.Links {
		if u, err := url.Parse(link); err == nil && u.Scheme == "" && u.Path != "" && !path.IsAbs(u.Path) && documentTypes.has(path.Ext(u.Path)) {
			linked = append(linked, atom.Relation{Path: path.Join(path.Dir(r.doc.Path), u.Path), Number: firstNumber(path.Base(u.Path))})
		}
	}
	isWholeBlock := len(clause) >= len(b.Text)
	linkSaysAll := len(linked) == 1 && len(numbers) == 1 && isWholeBlock
	for _, n := range numbers {
		if i := slices.IndexFunc(linked, func(l atom.Relation) bool { return l.Number == n }); i >= 0 {
			all = append(all, linked[i])
		} else if !linkSaysAll {
			all = append(all, atom.Relation{Number: n})
		}
	}
	linksAreMeant := len(linked) == 1 || isWholeBlock
	if len(all) == 0 && linksAreMeant {
		return linked
	}
	return all
}

var documentTypes = &lexicon{list: `.md, .markdown, .mdx, .rst, .adoc, .txt, .html`}

// recordNumbers returns the numbers in "ADR-7", "ADR #7", "0007" and "by 7", or any at all if bare is set.
func recordNumbers(s string, bare bool) []int {
	var all []int
	w := wordsOf(s)
	for i, word := range w {
		rest := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(word, "adr"), "rfc"), "-")
		digits, _, _ := strings.Cut(rest, "-")
		n, err := strconv.Atoi(digits)
		prefixed := rest != word
		isYear := n > 1900 && !prefixed
		if err != nil || n == 0 || len(digits) > 4 || isYear {
			continue
		}
		padded := digits[0] == '0' && len(digits) > 2
		if bare || prefixed || padded || precedesRecordNumber(w.at(i-1)) {
			all = append(all, n)
		}
	}
	return all
}

func precedesRecordNumber(word string) bool {
	if word == "section" {
		return false
	}
	return word == "by" || numberings.has(word) || succeeds.has(word) || amends.has(word)
}

func firstNumber(name string) int {
	name = strings.TrimLeft(strings.ToLower(name), "adrfc-_")
	n, _ := strconv.Atoi(name[:len(name)-len(strings.TrimLeft(name, "0123456789"))])
	return n
}
