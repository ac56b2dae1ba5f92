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

// standing is the status that a document gives itself.
type standing struct {
	stated bool
	status string // "" is active
	quote  source.Quote
}

var (
	accepted   = &lexicon{list: `accepted, approved, adopted, implemented, active, decided, agreed, final, done, complete, completed, amended, partly, partially, in part`}
	proposed   = &lexicon{list: `proposed, proposal, pending, draft, open, in review, under review, under discussion, on hold, deferred, postponed, wip, provisional, undecided, rfc`}
	rejected   = &lexicon{list: `rejected, declined, withdrawn, abandoned, cancelled, canceled, not accepted, not approved, not adopted`}
	superseded = &lexicon{list: `superseded, superceded, superseeded, deprecated, obsolete, obsoleted, replaced by, retired, reverted, outdated`}
	partly     = &lexicon{list: `partly, partially, in part, parts of, part of, partial, portion, portions, section, sections, some of`}
)

// statusIn reads a status from the start of s, or returns "".
func statusIn(s string) string {
	if strings.Count(s, "|") > 1 || strings.HasPrefix(s, "{") {
		return "" // a template's list of choices
	}
	w := wordsOf(s)
	for len(w) > 0 && (hasDigit(w[0]) || statusFillers.has(w[0])) {
		w = w[1:]
	}
	switch {
	case superseded.opens(w) && partly.in(w[:min(len(w), 4)]):
		return atom.Active
	case superseded.opens(w):
		return atom.Superseded
	case rejected.opens(w):
		return atom.Rejected
	case accepted.opens(w) || proposed.opens(w):
		// A history on one line: "Accepted, then superseded by …".
		if at, end := superseded.find(w); at > 0 && !partly.in(w) && (end == len(w) || w.at(end) == "by" || w[end-1] == "by") {
			return atom.Superseded
		}
		if proposed.opens(w) {
			return atom.Proposed
		}
		return atom.Active
	}
	return ""
}

var statusFillers = &lexicon{list: `status, this, adr, decision, record, document, is, was, has, been, now, currently, note, warning`}

// statusText returns the part of block i that gives the document's status, if it has one.
func (r *reader) statusText(i int) (string, bool) {
	b := r.doc.Blocks[i]
	if b.Kind == source.Verbatim {
		return "", false
	}
	if n := len(b.Under); n > 0 && n <= 3 && b.Kind != source.Heading && isStatusLabel(unnumbered(b.Under[n-1])) {
		return b.Text, r.roleOf(b.Under[:n-1]) != options
	}
	if !r.inPreamble(b) {
		return "", false
	}
	switch b.Kind {
	case source.Field:
		return valueOf(b), isStatusLabel(b.Key)
	case source.Row:
		cells := strings.Split(b.Text, " | ")
		if len(cells) == 2 && isStatusLabel(cells[0]) && statusIn(cells[1]) != "" {
			return cells[1], true
		}
		// A header and one row, as an index has more.
		if i > 0 && r.doc.Blocks[i-1].Level == 1 && (i+1 == len(r.doc.Blocks) || r.doc.Blocks[i+1].Kind != source.Row) {
			if at := slices.IndexFunc(strings.Split(r.doc.Blocks[i-1].Text, " | "), isStatusLabel); at >= 0 && at < len(cells) {
				return cells[at], true
			}
		}
		return "", false
	}
	for _, label := range []string{"Status:", "status:", "STATUS:", "State:", "Status :"} {
		if before, after, ok := strings.Cut(b.Text, label); ok && (len(before) < 10 || strings.Contains(before, ":")) {
			return after, true
		}
	}
	return "", false
}

func isStatusLabel(s string) bool { return statusLabels.is(wordsOf(s)) }

var (
	statusLabels = &lexicon{list: `status, state, decision status, current status, adr status`}
	preambles    = &lexicon{list: `metadata, meta, header, details, info`}
)

// inPreamble reports whether b comes before the document's sections.
func (r *reader) inPreamble(b source.Block) bool {
	n := len(b.Under)
	return n == 0 || n == 1 && unnumbered(b.Under[0]) == r.title || n <= 2 && preambles.is(wordsOf(b.Under[n-1]))
}

// readStanding finds the status. Of several, the last counts, as they are a history.
func (r *reader) readStanding() standing {
	var s standing
	for i, b := range r.doc.Blocks {
		value, ok := r.statusText(i)
		if !ok {
			// A banner or a line of its own: "Superseded by ADR 12".
			w := wordsOf(b.Key + " " + b.Text)
			if !r.inPreamble(b) && !underLinks(b) || b.Kind == source.Verbatim || b.Kind == source.Heading || len(r.targets(b, b.Text)) == 0 || !succeededBy.in(w) {
				continue
			}
			if value = b.Text; b.Kind == source.Field {
				value = "superseded"
			}
		}
		status := statusIn(value)
		if status == "" || s.status == atom.Superseded && status != atom.Rejected {
			continue
		}
		s = standing{stated: true, status: status, quote: r.lines(b.Start, b.End)}
	}
	if s.status == atom.Active {
		s.status = ""
	}
	return s
}

func underLinks(b source.Block) bool {
	return len(b.Under) > 0 && linkSections.in(wordsOf(b.Under[len(b.Under)-1]))
}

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
				if relation.Path, relation.Number = target.Path, target.Number; !slices.Contains(all, relation) {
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
			if partly.has(strings.ToLower(fields[i-1])) && i-1 > start {
				i--
			}
			all, start = append(all, strings.Join(fields[start:i], " ")), i
		}
		seen = seen || verb
		if strings.HasSuffix(f, ";") || strings.HasSuffix(f, ".") && strings.Trim(f, "0123456789.") != "" {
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
		if unreal.in(before) || !isStatus && (slices.ContainsFunc(before, hasDigit) && !ownRecord.opens(before) || at > 2 && !verb.relation.Inverse && !ownRecord.in(before) && !theAuthor.in(before)) {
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
