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
		} else if n := len(b.Under); n > 0 && (succeeds.is(wordsOf(b.Under[n-1])) || succeededBy.is(wordsOf(b.Under[n-1]))) {
			whole = b.Under[n-1] + " " + whole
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
			if before := strings.ToLower(fields[i-1]); (partly.has(before) || unreal.has(before)) && i-1 > start {
				i--
			}
			all, start = append(all, strings.Join(fields[start:i], " ")), i
		}
		seen = seen || verb
		if strings.HasSuffix(f, ";") || strings.HasSuffix(f, ".") && (strings.Trim(f, "0123456789.") != "" || i > 0 && numberings.has(strings.ToLower(fields[i-1]))) {
			all, start, seen = append(all, strings.Join(fields[start:i+1], " ")), i+1, false
		}
	}
	return append(all, strings.Join(fields[start:], " "))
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
		own := isStatus || at == 0 || partly.is(before) || ownRecord.in(before) || theAuthor.in(before) || verb.relation.Inverse && !slices.ContainsFunc(before, hasDigit)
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
	for _, n := range numbers {
		if i := slices.IndexFunc(linked, func(l atom.Relation) bool { return l.Number == n }); i >= 0 {
			all = append(all, linked[i])
		} else if len(linked) != 1 || len(numbers) > 1 || len(clause) < len(b.Text) {
			all = append(all, atom.Relation{Number: n})
		}
	}
	if len(all) == 0 && (len(linked) == 1 || len(clause) >= len(b.Text)) {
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
		if err != nil || n == 0 || len(digits) > 4 || n > 1900 && rest == word {
			continue
		}
		if before := w.at(i - 1); bare || rest != word || digits[0] == '0' && len(digits) > 2 || before == "by" || numberings.has(before) && before != "section" || succeeds.has(before) || amends.has(before) {
			all = append(all, n)
		}
	}
	return all
}

func firstNumber(name string) int {
	name = strings.TrimLeft(strings.ToLower(name), "adrfc-_")
	n, _ := strconv.Atoi(name[:len(name)-len(strings.TrimLeft(name, "0123456789"))])
	return n
}
