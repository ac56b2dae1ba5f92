package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/source"
)

// looksLikeRecord reports whether the document records one decision: it has two of the marks of one, or is a Y-statement.
func (r *reader) looksLikeRecord() bool {
	var proposed, framed int
	numbered := false
	for _, b := range r.doc.Blocks {
		if b.Kind == source.Heading {
			switch roleOfHeading(b.Text) {
			case outcome:
				proposed++
			case background, consequences, options:
				framed++
			}
			numbered = numbered || isRecordTitle(b)
		} else if r.isWholeRecord(b) {
			return true
		}
	}
	decided := countDecisionHeadings(r.doc)
	titledAsLog := roleOfHeading(r.title) == outcome && !r.standing.stated
	decidesMany := decided > 2 && !numbered
	switch {
	case titledAsLog, decidesMany:
		return false // a log of several decisions
	case decided > 0:
		return framed > 0 || r.standing.stated || numbered
	case r.standing.stated:
		return proposed > 0 || framed > 0 || numbered
	}
	return numbered && framed+proposed > 0
}

// isRecordTitle reports whether a heading is a title such as "ADR-7: Use queues".
func isRecordTitle(heading source.Block) bool {
	return heading.Level == 1 && unnumbered(heading.Text) != heading.Text && recordMarks.opens(wordsOf(strings.ReplaceAll(heading.Text, "-", " ")))
}

// isWholeRecord reports whether b is a Y-statement that a short document makes, and does not just show as an example.
func (r *reader) isWholeRecord(b source.Block) bool {
	const manyBlocks = 20
	if b.Kind == source.Verbatim || len(r.doc.Blocks) >= manyBlocks || !isYStatement(b.Text) {
		return false
	}
	return len(b.Under) < 3 && !illustrations.in(wordsOf(strings.Join(b.Under, " ")))
}

func countDecisionHeadings(d *source.Document) int {
	n := 0
	for _, b := range d.Blocks {
		if b.Kind == source.Heading && isDecisionHeading(b.Text) && !strings.HasSuffix(strings.ToLower(b.Text), "decisions") {
			n++
		}
	}
	return n
}

func isDecisionHeading(heading string) bool {
	return roleOfHeading(heading) == outcome && strings.Contains(strings.ToLower(heading), "decision")
}

// isDecided reports whether u stands under a heading that says "Decision", and not only "Proposal" or "Solution".
func (u *unit) isDecided() bool { return slices.ContainsFunc(u.block.Under, isDecisionHeading) }

var recordMarks = &lexicon{list: `adr, madr, decision record, architecture decision record`}

func isYStatement(s string) bool {
	if !strings.HasPrefix(s, "In the context of") {
		return false
	}
	return strings.Contains(s, "e decided") || strings.Contains(s, "e chose") // after "we" or "We"
}

var (
	verdicts = &lexicon{list: `chosen option, we decided, we have decided, we've decided, we chose, we have chosen, we've chosen, we agreed, we have agreed, we opted, we have opted,
		we settled on, it was decided, the team decided, the team chose, was chosen, has been chosen, was decided, we selected, we have selected, we adopted, we have adopted,
		we have also decided, we went with, the decision is to, we decide, we choose`}
	intentions = &lexicon{list: `we will, we'll, we shall, we are going to, we're going to, we are using, we use, we adopt, we propose, we won't, we should, we do not, this adr proposes, this rfc proposes,
		this adr introduces, this adr defines, this adr specifies, this adr describes, this proposal adds, we introduce,
		this proposal introduces, this proposal proposes, this proposal aims, this document proposes, this design proposes, the proposal is to, we are proposing`}
	musings    = &lexicon{list: `we will see, we will go through, we will go over, we will explore, we will discuss, we will describe, we will look, we will need, we will have to, we will consider, we will show, we will call, we will refer, we'll see, we will now, we discussed`}
	dismissals = &lexicon{list: `decided against, currently, today, at the moment, was discounted, was rejected, at a later date, this adr outlines, it must be noted`}
	summaries  = &lexicon{list: `summary, abstract, tl dr, overview`}
)
