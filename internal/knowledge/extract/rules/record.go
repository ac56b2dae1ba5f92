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
	var decided, proposed, framed int
	numbered := false
	for _, b := range r.doc.Blocks {
		if b.Kind == source.Heading {
			w := wordsOf(unnumbered(b.Text))
			switch role := roleOfHeading(b.Text); {
			case role == outcome && w.count("decision") > 0:
				decided++
			case role == outcome:
				proposed++
			case role == background, role == consequences, role == options:
				framed++
			}
			numbered = numbered || b.Level == 1 && unnumbered(b.Text) != b.Text && recordMarks.opens(wordsOf(strings.ReplaceAll(b.Text, "-", " ")))
		} else if b.Kind != source.Verbatim && len(r.doc.Blocks) < 20 && isYStatement(b.Text) && len(b.Under) < 3 && !illustrations.in(wordsOf(strings.Join(b.Under, " "))) {
			return true
		}
	}
	if roleOfHeading(r.title) == outcome && !r.standing.stated || decided > 2 && !numbered {
		return false // a log of several decisions
	}
	return decided > 0 && (framed > 0 || r.standing.stated || numbered) ||
		r.standing.stated && (proposed > 0 || framed > 0 || numbered) ||
		numbered && framed+proposed > 0
}

var recordMarks = &lexicon{list: `adr, madr, decision record, architecture decision record`}

func isYStatement(s string) bool {
	return strings.HasPrefix(s, "In the context of") && (strings.Contains(s, "e decided") || strings.Contains(s, "e chose"))
}

var (
	verdicts = &lexicon{list: `chosen option, we decided, we have decided, we've decided, we chose, we have chosen, we've chosen, we agreed, we have agreed, we opted, we have opted,
		we settled on, it was decided, the team decided, the team chose, was chosen, has been chosen, was decided, we selected, we have selected, we adopted, we have adopted,
		we have also decided, we went with, the decision is to, we decide, we choose`}
	intentions = &lexicon{list: `we will, we'll, we shall, we are going to, we're going to, we are using, we use, we adopt, we propose, we won't, we should, we do not, this adr proposes, this rfc proposes,
		this adr introduces, this adr defines, this adr specifies, this adr describes, this proposal adds, we introduce`}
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
		body = withoutEmptyReason(body)
		title := text.SetOf(r.title)
		if r.title != "" && (!ok || strings.HasPrefix(body, "Chosen option") || !decides(best.words) || title.Shared(text.SetOf(body))*2 < len(title)) {
			body = strings.TrimRight(r.title, ".") + titleJoint(r.title, body) + body
		}
		draft.Body, draft.Quote = body, quote
		if r.add(draft) {
			best.spent = best.tail != ""
			return best
		}
	}
	// The decision is in a diagram or spread over many sections, so the title has to speak for it.
	draft.Body, draft.Confidence, draft.Indirect = r.title, 0.75, true
	for _, b := range r.doc.Blocks {
		if draft.Quote = r.lines(b.Start, b.End); r.title != "" && b.Kind != source.Field && r.add(draft) {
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

// bestDecision returns the sentence that most plainly says what was decided, or nil.
func (r *reader) bestDecision(units []*unit) *unit {
	title := text.SetOf(r.title)
	var best *unit
	top, place := 0.0, 0.0
	for _, u := range units {
		score := 0.0
		switch {
		case u.cells != nil, u.parent != nil && u.parent.role == outcome && !imperatives.opens(u.words) && (!u.completes || u.parent.parent != nil), strings.HasSuffix(u.text, "?"):
			continue
		case isYStatement(u.text), strings.EqualFold(u.label, "decision"):
			score = 8
		case u.role == outcome:
			score = 3 - min(place*0.35, 2.9)
			place++
		case len(u.block.Under) > 0 && summaries.is(wordsOf(u.block.Under[len(u.block.Under)-1])) && len(u.words) > 5:
			score = 2
		case u.role == general && (verdicts.in(u.words) || intentions.opens(u.words)):
			score = -1
		default:
			continue
		}
		switch {
		case u.words.at(0) == "chosen":
			score += 5
		case musings.in(u.words), len(u.words) < 3 && u.tail == "":
			score--
		case verdicts.in(u.words):
			score += 2.5
		case intentions.in(u.words), imperatives.opens(u.words) && u.parent == nil:
			score += 2
		case futures.in(u.words), obligations.in(u.words):
			score++
		default:
			score--
		}
		if u.role != outcome && len(u.block.Under) > 2 {
			score-- // a detail
		}
		if u.leadsIn() && u.tail == "" && u.words.at(0) != "chosen" {
			score -= 2
		}
		if dangles(u.words) && !intentions.opens(u.words) || strings.Contains(u.text, " #") {
			score -= 2
		}
		if dismissals.in(u.words) || u.tail == "" && !u.leadsIn() && u.words.at(0) != "chosen" && pointsAway(u.words) {
			score -= 3
		}
		if score += 2 * float64(title.Shared(text.SetOf(u.text))) / float64(max(len(title), 1)); score > top {
			best, top = u, score
		}
	}
	return best
}

// decision finds a choice stated in prose.
func (r *reader) decision(u *unit) (atom.Draft, bool) {
	w := u.words
	if len(w) < 5 || strings.Contains(u.text, "Option ") || strings.Contains(u.text, "against this") || musings.in(w) || theReader.in(w) || strings.HasSuffix(u.text, "?") || subordinators.opens(w) || u.role == usage {
		return atom.Draft{}, false
	}
	at, end := verdicts.find(w)
	switch {
	case at >= 0 && !subordinators.in(w[:at]) && (w[at] == "we" || w[at] == "we've" || at < 6) && w[end-1] != "decide" && w[end-1] != "choose":
		return draftOf(atom.Decision, 0.8), true
	case hedges.in(w) || w[0] == "currently" || w.count("should") > 0 || r.register == specification || dangles(wordsOf(withoutConnective(u.text))):
	case u.role == outcome && intentions.in(w[:min(len(w), 9)]) && len(w) >= 7,
		u.role == outcome && !r.isRecord && u.block.Kind == source.Item && u.first && !obligations.in(w) && (decides(w) || futures.in(w)),
		u.role == outcome && u.first && u.parent == nil && len(u.block.Under) <= 2 && futures.in(w[:min(len(w), 7)]) && len(w) >= 7 && !obligations.in(w),
		r.register != guide && intentions.opens(w) && choices.in(w) && w.count(codeWord) < 2:
		return draftOf(atom.Decision, 0.7), true
	}
	return atom.Draft{}, false
}

var choices = &lexicon{list: `instead of, rather than, in favor of, in favour of, we will use, we will not, we will adopt, we adopt, we will migrate, we will switch`}
