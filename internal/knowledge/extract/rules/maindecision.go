package rules

import (
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
	"annals/internal/text"
)

// addMainDecision adds the decision that the record is about, and returns the unit that states it, if one does.
func (r *reader) addMainDecision(units []*unit) *unit {
	draft := draftOf(atom.Decision, 0.95)
	draft.Main = true
	draft.Title, draft.Domain = r.title, r.domain(nil)
	draft.Relations = r.relations()
	best := r.bestDecision(units)
	if best != nil {
		body, quote, ok := r.standalone(best)
		if !ok {
			body = withoutConnective(best.text)
		}
		if item := firstItem(best, units); item != nil && !strings.Contains(body, " because") {
			body = strings.TrimRight(body, ":") + ": " + item.text
			quote = r.lines(best.block.Start, item.block.End)
		}
		body = withOptionNamed(withoutEmptyReason(body))
		standsAlone := ok && !strings.HasPrefix(body, "Chosen option") && decides(best.words) && coversTitle(body, r.title)
		if r.title != "" && !standsAlone {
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
	draft.Body = r.title
	draft.Confidence, draft.Indirect = 0.75, true
	for _, b := range r.doc.Blocks {
		draft.Quote = r.lines(b.Start, b.End)
		if r.title != "" && b.Kind != source.Field && r.add(draft) {
			break
		}
	}
	return nil
}

// firstItem returns the first item of the list that lead opens and does not hold already, or nil if that item cannot simply follow it.
func firstItem(lead *unit, units []*unit) *unit {
	at := slices.Index(units, lead) + 1
	if !lead.leadsIn() || lead.tail != "" || at == len(units) {
		return nil
	}
	item := units[at]
	if item.parent != lead || item.completes || item.leadsIn() {
		return nil
	}
	return item
}

// coversTitle reports whether body has at least half of the terms of title.
func coversTitle(body, title string) bool {
	terms := text.SetOf(title)
	return terms.Shared(text.SetOf(body))*2 >= len(terms)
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
		reason := s[at+len(" because"):]
		onlyPoints := strings.Contains(reason, "comes out best") && len(reason) < 40
		if onlyPoints || len(wordsOf(reason)) == 0 {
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
		case u.role == outcome && u.isDecided(), u.role == outcome && isProposal(u, place == 0):
			score = 3 - min(place*0.35, 2.9)
			place++
		case summaries.is(wordsOf(unnumbered(u.heading()))) && len(w) > 5:
			score = 2
		case u.role == general && verdicts.in(w), u.role == general && proposes(w), u.role == background && proposes(w):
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
	putsForward := proposing.in(w) && decides(w)
	if putsForward || verdicts.in(w) {
		return true
	}
	if !early || roleOfHeading(u.heading()) != outcome || dangles(w) || pointsAway(w) {
		return false
	}
	return decides(w) || shouts(u.text) || futures.in(w.head(7))
}

// proposes reports whether w has words such as "we propose".
func proposes(w words) bool { return intentions.in(w) && proposing.in(w) }

var proposing = &lexicon{list: `propose, proposes, proposing, proposal`}

// isDetailOfDecision reports whether u is an item of a list that a sentence of the decision leads in to.
func isDetailOfDecision(u *unit) bool {
	p := u.parent
	if p == nil || p.role != outcome || imperatives.opens(u.words) {
		return false
	}
	return !u.completes || p.parent != nil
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
	w := u.words
	score := 0.0
	bare := u.tail == "" && w.at(0) != "chosen"
	if u.role != outcome && len(u.block.Under) > 2 {
		score++ // a detail
	}
	if bare && u.leadsIn() {
		score += 2
	}
	pointsBack := dangles(w) && !intentions.opens(w)
	if pointsBack || strings.Contains(u.text, " #") {
		score += 2
	}
	onlyPoints := bare && !u.leadsIn() && pointsAway(w)
	if onlyPoints || dismissals.in(w) {
		score += 3
	}
	return score
}
