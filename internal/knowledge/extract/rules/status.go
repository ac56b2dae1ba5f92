package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// standing is the status that a document gives itself.
type standing struct {
	stated bool
	status string // "" is active
	quote  source.Quote
	// finished says that the status is one such as "done", which ends a plan.
	finished bool
}

var (
	accepted   = &lexicon{list: `accepted, approved, adopted, implemented, implementable, active, decided, agreed, final, done, complete, completed, amended, partly, partially, in part`}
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
	for len(w) > 0 && isStatusFiller(w[0]) {
		w = w[1:]
	}
	switch {
	case superseded.opens(w) && partly.in(w.head(4)):
		return atom.Active
	case superseded.opens(w):
		return atom.Superseded
	case rejected.opens(w):
		return atom.Rejected
	case accepted.opens(w) || proposed.opens(w):
		if endsSuperseded(w) {
			return atom.Superseded
		}
		if proposed.opens(w) {
			return atom.Proposed
		}
		return atom.Active
	}
	return ""
}

// endsSuperseded reports whether w is a history on one line, such as "Accepted, then superseded by …".
func endsSuperseded(w words) bool {
	at, end := superseded.find(w)
	if at <= 0 || partly.in(w) {
		return false
	}
	return end == len(w) || w.at(end) == "by" || w[end-1] == "by"
}

func isStatusFiller(word string) bool { return hasDigit(word) || statusFillers.has(word) }

var statusFillers = &lexicon{list: `status, this, adr, decision, record, document, is, was, has, been, now, currently, note, warning`}

// statusText returns the part of block i that gives the document's status, if it has one.
func (r *reader) statusText(i int) (string, bool) {
	b := r.doc.Blocks[i]
	if b.Kind == source.Verbatim {
		return "", false
	}
	if n := len(b.Under); n > 0 && b.Kind != source.Heading && isStatusLabel(unnumbered(b.Under[n-1])) {
		// Deeper down, it is the status of one option or feature.
		return b.Text, r.inPreamble(b.Under[:n-1])
	}
	if !r.inPreamble(b.Under) {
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
		rowFollows := i+1 < len(r.doc.Blocks) && r.doc.Blocks[i+1].Kind == source.Row
		if i > 0 && r.doc.Blocks[i-1].Level == 1 && !rowFollows {
			if at := slices.IndexFunc(strings.Split(r.doc.Blocks[i-1].Text, " | "), isStatusLabel); at >= 0 && at < len(cells) {
				return cells[at], true
			}
		}
		return "", false
	}
	for _, label := range []string{"Status:", "status:", "STATUS:", "State:", "Status :"} {
		before, after, found := strings.Cut(b.Text, label)
		isField := len(before) < 10 || strings.Contains(before, ":") // it opens the line, or follows another field
		if found && isField {
			return after, true
		}
	}
	return "", false
}

func isStatusLabel(s string) bool { return statusLabels.is(wordsOf(s)) }

var (
	statusLabels = &lexicon{list: `status, state, decision status, current status, adr status`}
	preambles    = &lexicon{list: `metadata, meta, header, details, info, summary`}
)

// inPreamble reports whether what stands under these headings comes before the document's sections.
func (r *reader) inPreamble(under []string) bool {
	n := len(under)
	if n == 0 {
		return true
	}
	underTitle := n == 1 && unnumbered(under[0]) == r.title
	underMetadata := n <= 2 && preambles.is(wordsOf(under[n-1]))
	return underTitle || underMetadata
}

// readStanding finds the status. Of several, the last counts, as they are a history.
func (r *reader) readStanding() standing {
	var s standing
	for i, b := range r.doc.Blocks {
		value, ok := r.statusText(i)
		if !ok {
			if !r.namesSuccessor(b) {
				continue
			}
			value = b.Text
			if b.Kind == source.Field {
				value = "superseded"
			}
		}
		status := statusIn(value)
		staysSuperseded := s.status == atom.Superseded && status != atom.Rejected
		if status == "" || staysSuperseded {
			continue
		}
		s = standing{stated: true, status: status, quote: r.lines(b.Start, b.End), finished: finishedWork.in(wordsOf(value))}
	}
	switch {
	case r.doc.Role == source.Spec && s.status == atom.Proposed:
		return standing{} // spec-kit calls every specification a draft, and nobody changes that
	case r.doc.Role == source.Proposal && !s.stated:
		s.status = atom.Proposed
	case s.status == atom.Active:
		s.status = ""
	}
	return s
}

// namesSuccessor reports whether b is a banner or a line of its own, such as "Superseded by ADR 12".
func (r *reader) namesSuccessor(b source.Block) bool {
	if b.Kind == source.Verbatim || b.Kind == source.Heading {
		return false
	}
	if !r.inPreamble(b.Under) && !underLinks(b) {
		return false
	}
	return succeededBy.in(wordsOf(b.Key+" "+b.Text)) && len(r.targets(b, b.Text)) > 0
}

func underLinks(b source.Block) bool {
	return len(b.Under) > 0 && linkSections.in(wordsOf(b.Under[len(b.Under)-1]))
}
