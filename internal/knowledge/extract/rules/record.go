package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
	"annals/internal/text"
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
			numbered = numbered || b.Level == 1 && unnumbered(b.Text) != b.Text && recordMarks.opens(wordsOf(strings.ReplaceAll(b.Text, "-", " ")))
		} else if b.Kind != source.Verbatim && len(r.doc.Blocks) < 20 && isYStatement(b.Text) && len(b.Under) < 3 && !illustrations.in(wordsOf(strings.Join(b.Under, " "))) {
			return true
		}
	}
	decided := countDecisionHeadings(r.doc)
	if roleOfHeading(r.title) == outcome && !r.standing.stated || decided > 2 && !numbered {
		return false // a log of several decisions
	}
	return decided > 0 && (framed > 0 || r.standing.stated || numbered) ||
		r.standing.stated && (proposed > 0 || framed > 0 || numbered) ||
		numbered && framed+proposed > 0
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
	return strings.HasPrefix(s, "In the context of") && (strings.Contains(s, "e decided") || strings.Contains(s, "e chose"))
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

// addMainDecision adds the decision that the record is about, and returns the unit that states it, if one does.
func (r *reader) addMainDecision(units []*unit) *unit {
	draft := draftOf(atom.Decision, 0.95)
	draft.Main, draft.Title, draft.Domain, draft.Relations = true, r.title, r.domain(nil), r.relations()
	best := r.bestDecision(units)
	if best != nil {
		body, quote, ok := r.standalone(best)
		if !ok {
			body = withoutConnective(best.text)
		}
		if at := slices.Index(units, best) + 1; best.leadsIn() && best.tail == "" && at < len(units) && units[at].parent == best && !units[at].completes && !strings.Contains(body, " because") && !units[at].leadsIn() {
			body = strings.TrimRight(body, ":") + ": " + units[at].text
			quote = r.lines(best.block.Start, units[at].block.End)
		}
		body = withOptionNamed(withoutEmptyReason(body))
		title := text.SetOf(r.title)
		if r.title != "" && (!ok || strings.HasPrefix(body, "Chosen option") || !decides(best.words) || title.Shared(text.SetOf(body))*2 < len(title)) {
			body = strings.TrimRight(r.title, ".") + titleJoint(r.title, body) + body
		}
		draft.Body, draft.Quote = body, quote
		isCut := strings.HasSuffix(body, ":") && hanging.has(wordsOf(body).last()) // code or a diagram says the rest
		if !isCut && r.add(draft) {
			best.spent = best.tail != ""
			return best
		}
	}
	// The decision is in a diagram or spread over many sections, so the title has to speak for it.
	draft.Body, draft.Confidence, draft.Indirect = r.title, 0.75, true
	for _, b := range r.doc.Blocks {
		draft.Quote = r.lines(b.Start, b.End)
		if r.title != "" && b.Kind != source.Field && r.add(draft) {
			break
		}
	}
	return nil
}

// decides reports whether w reads as a decision with no heading to say that it is one.
func decides(w words) bool {
	return verdicts.in(w) || intentions.in(w) || imperatives.opens(w)
}

func titleJoint(title, body string) string {
	switch {
	case strings.HasSuffix(title, "?"):
		return " "
	case strings.Contains(body, ": ") || strings.Contains(title, ": "):
		return ". "
	}
	return ": "
}

// withoutEmptyReason drops a reason that only points to the comparison of options.
func withoutEmptyReason(s string) string {
	if at := strings.LastIndex(s, " because"); at >= 0 {
		if reason := s[at+len(" because"):]; len(wordsOf(reason)) == 0 || strings.Contains(reason, "comes out best") && len(reason) < 40 {
			return s[:at]
		}
	}
	return strings.Replace(s, " (see below)", "", 1)
}

// withOptionNamed makes "Chosen option: X" of "The second option - X - was chosen", as the reader has no list to count in.
func withOptionNamed(s string) string {
	for _, dash := range []string{" - ", " – ", " — "} {
		if parts := strings.Split(s, dash); len(parts) == 3 && namesOption(parts[0]) && verdicts.is(wordsOf(parts[2])) {
			return "Chosen option: " + parts[1]
		}
	}
	return s
}

// bestDecision returns the sentence that most plainly says what was decided, or nil.
func (r *reader) bestDecision(units []*unit) *unit {
	title := text.SetOf(r.title)
	undecided := countDecisionHeadings(r.doc) == 0
	var best *unit
	top, place := 0.0, 0.0
	for _, u := range units {
		var score float64
		switch w := u.words; {
		case u.cells != nil, u.asks(), isDetailOfDecision(u):
			continue
		case isYStatement(u.text), strings.EqualFold(u.label, "decision"):
			score = 8
		case u.role == outcome && (u.isDecided() || isProposal(u, place == 0)):
			score = 3 - min(place*0.35, 2.9)
			place++
		case summaries.is(wordsOf(unnumbered(u.heading()))) && len(w) > 5:
			score = 2
		case u.role == general && verdicts.in(w), (u.role == general || u.role == background) && intentions.in(w) && proposing.in(w):
			score = -1
		case u.role == general && intentions.opens(w) && undecided:
			score = -1.5
		case isListed(u) && imperatives.opens(w) && undecided:
			score = -1.9 // failing all else, a proposal is its goal
		default:
			continue
		}
		onTopic := float64(title.Shared(text.SetOf(u.text))) / float64(max(len(title), 1))
		score += firmness(u) - dependence(u) + 2*onTopic
		if score > top {
			best, top = u, score
		}
	}
	return best
}

// isProposal reports whether u, in a section such as "Proposal", puts the change forward and is not one of its details.
// early says that no sentence before it has done so.
func isProposal(u *unit, early bool) bool {
	w := u.words
	if proposing.in(w) && decides(w) || verdicts.in(w) {
		return true
	}
	direct := roleOfHeading(u.heading()) == outcome
	return early && direct && !dangles(w) && !pointsAway(w) && (decides(w) || shouts(u.text) || futures.in(w.head(7)))
}

var proposing = &lexicon{list: `propose, proposes, proposing, proposal`}

// isDetailOfDecision reports whether u is an item of a list that a sentence of the decision leads in to.
func isDetailOfDecision(u *unit) bool {
	p := u.parent
	return p != nil && p.role == outcome && !imperatives.opens(u.words) && (!u.completes || p.parent != nil)
}

// firmness scores how much u is worded as a decision.
func firmness(u *unit) float64 {
	switch w := u.words; {
	case w.at(0) == "chosen":
		return 5
	case musings.in(w), len(w) < 3 && u.tail == "":
		return -1
	case verdicts.in(w):
		return 2.5
	case intentions.in(w), imperatives.opens(w) && u.parent == nil:
		return 2
	case futures.in(w), obligations.in(w):
		return 1
	}
	return -1
}

// dependence scores how much u needs the rest of its record to be understood.
func dependence(u *unit) float64 {
	w, score := u.words, 0.0
	bare := u.tail == "" && w.at(0) != "chosen"
	if u.role != outcome && len(u.block.Under) > 2 {
		score++ // a detail
	}
	if bare && u.leadsIn() {
		score += 2
	}
	if dangles(w) && !intentions.opens(w) || strings.Contains(u.text, " #") {
		score += 2
	}
	if dismissals.in(w) || bare && !u.leadsIn() && pointsAway(w) {
		score += 3
	}
	return score
}
