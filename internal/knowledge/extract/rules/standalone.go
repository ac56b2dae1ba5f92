package rules

import (
	"strings"
	"unicode/utf8"

	"annals/internal/knowledge/source"
)

var connectives = &lexicon{list: `however, also, additionally, furthermore, moreover, therefore, thus, hence, so, but, and, finally, instead, in addition,
	as a result, as such, consequently, similarly, likewise, note that, to be clear, in other words, in particular, specifically, first, second, third, lastly,
	in light of this, for this reason, because of this, that said, unfortunately, of course, that is, indeed, again, importantly`}

// standalone returns the words of u with what they need to be understood, and their quote.
// The quote is good even if ok is false.
func (r *reader) standalone(u *unit) (body string, quote source.Quote, ok bool) {
	body, quote = withoutConnective(u.text), r.quote(u)
	w := wordsOf(body)
	switch {
	case u.tail != "":
		body = strings.TrimRight(body, ": ") + ": " + u.tail
		quote = r.lines(u.block.Start, u.tailEnd)
	case u.leadsIn():
		return body, quote, r.isListless(u)
	case examples.in(w), u.parent != nil && illustrations.opens(u.parent.words):
		return body, quote, false
	case isRestOfSentence(u, w):
		return body, quote, false
	case r.register == statements && u.first && u.parent == nil:
		// Its neighbours are about other things, so it stands as it is if it says enough.
		return body, quote, !dangles(w) || len(w) >= 8 || w.count("shall") > 0
	case pointsAway(w):
		formal := r.register.lists() && w.count("shall") > 0
		if !formal {
			return body, quote, false
		}
	}
	if term := termFor(u, w); term != "" && isMendedByTerm(w) {
		return term + ": " + body, quote, true
	}
	if name := u.rowName(); name != "" {
		return name + ": " + body, quote, true
	}
	if p := u.parent; p != nil && u.first && !u.completes && u.cells == nil && !isSentence(u) && !isOrder(u) {
		lead, _, _ := r.antecedent(p, withoutConnective(p.text))
		return strings.TrimRight(lead, ": ") + ": " + trimConjunction(body), quote, lead != ""
	}
	if condition := conditionOf(u); condition != "" && !dangles(w) {
		return condition + ": " + body, quote, true
	}
	body, joined, ok := r.antecedent(u, body)
	if joined && u.prev.block.Start == u.block.Start && u.tail == "" {
		quote = r.quoteText(u.block, u.prev.raw+" "+u.raw)
	}
	return body, quote, ok
}

// isRestOfSentence reports whether u, whose words are w, was cut off at a full stop that ends no sentence.
func isRestOfSentence(u *unit, w words) bool {
	if u.first || capitalised(u.raw) {
		return false
	}
	return auxiliary.opens(w) || imperatives.opens(w) || articles.opens(w) || u.asks()
}

// isMendedByTerm reports whether w can be understood with the name of its entry before it.
func isMendedByTerm(w words) bool { return !dangles(w) || placeholders.in(w) || w[0] == "it" }

// conditionOf returns the lead-in of an item that holds only under it, such as "When a delivery is cancelled", or "".
func conditionOf(u *unit) string {
	p := u.parent
	if p == nil || u.completes || u.cells != nil || !conditions.opens(p.words) || strings.Contains(p.text, ", ") || dangles(p.words) {
		return ""
	}
	return strings.TrimRight(p.text, ": ")
}

// termFor returns the name that "this value", "the field" or the like stands for in w:
// that of the entry that u is in, or else the heading.
func termFor(u *unit, w words) string {
	leadInIsOutside := u.completes && u.parent.term != u.term
	if u.term != "" && !strings.Contains(u.text, u.term) && !leadInIsOutside {
		return u.term
	}
	if len(u.block.Under) <= 1 || u.block.Kind != source.Paragraph || !placeholders.in(w.head(6)) {
		return ""
	}
	if u.first || w[0] == "the" {
		return areaName(u.heading())
	}
	return ""
}

var examples = &lexicon{list: `this example, some examples, examples include, in the example`}

var placeholders = &lexicon{list: `this value, the value must, the value should, the value shall, its value, this field, this property, this operation, this parameter,
	this annotation, this call, this rpc, this array, this must, this should, if specified it, if set it, this message, this header,
	the url must, the name must, the field must, the file must, the annotation must, the table must, the key must`}

// isListless reports whether u is a full requirement that ends in a colon, and no list, table or code follows to belong to it.
func (r *reader) isListless(u *unit) bool {
	if !r.register.lists() || len(u.words) < 6 || hanging.has(u.words.last()) {
		return false
	}
	for _, b := range r.doc.Blocks {
		if b.Start > u.block.End {
			return b.Kind == source.Paragraph
		}
	}
	return true
}

// antecedent mends a body that points back: it gets the subject of the sentence before, or else that whole sentence.
func (r *reader) antecedent(u *unit, body string) (mended string, joined, ok bool) {
	// A specification's long sentence is worth having even with a loose pronoun inside.
	w := wordsOf(body)
	worthHaving := r.register.lists() && !pronouns.opens(w) && len(w) >= 8
	if worthHaving || !dangles(w) {
		return body, false, true
	}
	// Only in a specification may a block's opening pronoun refer to the block before.
	refersAcrossBlocks := r.register == specification && pronouns.opens(u.words)
	canReachBack := !u.first || refersAcrossBlocks
	p := u.prev
	if p == nil || !canReachBack {
		return "", false, false
	}
	before := withoutConnective(p.text)
	first, rest, _ := strings.Cut(body, " ")
	if first == "It" || first == "They" {
		for q := p; q != nil && q.block.Start == p.block.Start; q = q.prev {
			if subject := subjectOf(withoutConnective(q.text)); subject != "" && strings.HasSuffix(subject, "s") == (first == "They") {
				return subject + " " + rest, q == p, true
			}
			if q.words.at(0) != strings.ToLower(first) {
				break
			}
		}
	}
	introduces := r.register.lists() || canIntroduce(p)
	if !introduces || len(before)+len(u.text) > maxBody-4 {
		return "", false, false
	}
	return finished(before) + " " + u.text, true, true
}

// canIntroduce reports whether u is a short, whole sentence that needs no introduction itself.
func canIntroduce(u *unit) bool {
	s := withoutConnective(u.text)
	whole := auxiliary.in(u.words) || subjectOf(s) != ""
	return whole && len(s) <= 220 && !u.leadsIn() && !dangles(wordsOf(s)) && !pointsAway(u.words) && !theReader.in(u.words)
}

// subjectOf returns the few words before the verb of a plain sentence, or "".
func subjectOf(s string) string {
	fields := strings.Fields(s)
	if len(fields) < 3 || pronouns.opens(wordsOf(s)) {
		return ""
	}
	if openers.has(strings.ToLower(fields[0])) && fields[0] != "Users" {
		return ""
	}
	for i, f := range fields[:min(len(fields), 6)] {
		lower := strings.ToLower(f)
		isFiniteVerb := i > 0 && strings.HasSuffix(lower, "s") && isBehaviour(lower) && !articles.has(strings.ToLower(fields[i-1]))
		if isFiniteVerb || auxiliary.has(lower) {
			return strings.Join(fields[:i], " ")
		}
		if subordinators.has(lower) || theReader.has(lower) || strings.ContainsAny(f, ",:;(") {
			break
		}
	}
	return ""
}

// isSentence reports whether an item has a subject and a verb of its own.
func isSentence(u *unit) bool {
	if isStory(u.words) {
		return true
	}
	if len(u.words) < 5 || imperatives.opens(u.words) {
		return false
	}
	i, _ := auxiliary.find(u.words)
	hasAuxiliary := i > 0 && !subordinators.in(u.words[:i]) && capitalised(u.text)
	return hasAuxiliary || subjectOf(u.text) != ""
}

// isOrder reports whether an item of goals or plans is a whole command, such as "Define a review process for proposals".
func isOrder(u *unit) bool {
	if u.role != requirements && u.role != plans {
		return false
	}
	return u.block.Level <= 1 && capitalised(u.text) && imperatives.opens(u.words) && len(u.words) >= 5 && !negations.in(u.parent.words)
}

// withoutConnective drops an opening such as "However," that ties s to the sentence before.
func withoutConnective(s string) string {
	w := wordsOf(s[:min(len(s), 40)])
	n := connectives.match(w, 0)
	fields := strings.SplitN(s, " ", n+1)
	if n == 0 || len(fields) <= n {
		return s
	}
	if !strings.HasSuffix(fields[n-1], ",") && !bareConnectives.opens(w) {
		return s
	}
	rest := fields[n]
	if first, _, _ := strings.Cut(rest, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		return strings.ToUpper(rest[:1]) + rest[1:]
	}
	return rest
}

var bareConnectives = &lexicon{list: `however, additionally, furthermore, therefore, thus, hence, but, and, note that, in light of this`}

// quote returns where u stands, widened if that is too short to be evidence.
func (r *reader) quote(u *unit) source.Quote {
	if u.cells != nil {
		return r.lines(u.block.Start, u.block.End)
	}
	q := r.quoteText(u.block, u.raw)
	if tooShort(q) && u.parent != nil {
		return r.lines(u.parent.block.Start, u.block.End)
	}
	return q
}

// quoteText returns the source of s, which is a part of b's text, or else all of b.
func (r *reader) quoteText(b source.Block, s string) source.Quote {
	if at := strings.Index(b.Text, s); at >= 0 {
		if q := r.doc.Quote(b, at, at+len(s)); !tooShort(q) {
			return q
		}
	}
	return r.lines(b.Start, b.End)
}

func (r *reader) lines(start, end int) source.Quote {
	return source.Quote{Start: start, End: end, Snippet: strings.TrimSpace(strings.Join(r.doc.Lines[start-1:end], "\n"))}
}

func tooShort(q source.Quote) bool { return utf8.RuneCountInString(q.Snippet) < minQuote }
