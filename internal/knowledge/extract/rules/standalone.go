package rules

import (
	"strings"
	"unicode/utf8"

	"annals/internal/knowledge/source"
)

var (
	connectives = &lexicon{list: `however, also, additionally, furthermore, moreover, therefore, thus, hence, so, but, and, finally, instead, in addition,
		as a result, as such, consequently, similarly, likewise, note that, to be clear, in other words, in particular, specifically, first, second, third, lastly,
		in light of this, for this reason, because of this, that said, unfortunately, of course, that is, indeed, again`}
	pronouns = &lexicon{list: `it, which, so its, they, this, these, those, that, such, its, their, he, she, it's, they're, otherwise, then, doing so, if so, if not, both, each of these,
		all of these, the same, the other, the rest, either, neither, for example, for instance, if it, if they, if this, when it, when this, in this, in that, in these, in such, to do this, to do so, if specified it, thus it`}
	// selfEvident openings look like those of pronouns, but point to nothing or to the project itself.
	selfEvident = &lexicon{list: `it shall be possible, it must be possible, it should be possible, it will be possible, it shall not be possible, it must not be possible,
		it should not be possible, it is required, it is necessary, it is possible, it is recommended, it is essential, it is mandatory, it is important, it should be easy,
		it is desirable, it was decided, it is unclear, it is not clear, this adr, this rfc, this system, this project, this product, this application, this software, this library, this package,
		this module, this tool, this service, this repository, this app, this program, this crate, this plugin`}
	objectPronouns = &lexicon{list: `this, these, them, it, that, those`}
)

// standalone returns the words of u with what they need to be understood, and their quote.
// The quote is good even if ok is false.
func (r *reader) standalone(u *unit) (body string, quote source.Quote, ok bool) {
	body, quote = withoutConnective(u.text), r.quote(u)
	w := wordsOf(body)
	switch {
	case u.tail != "":
		body, quote = strings.TrimRight(body, ": ")+": "+u.tail, r.lines(u.block.Start, u.tailEnd)
	case u.leadsIn():
		return body, quote, r.isListless(u)
	case (r.register != specification || len(u.block.Under) > 0 && w.count("shall") == 0) && pointsAway(w), examples.in(w) || u.parent != nil && illustrations.opens(u.parent.words):
		return body, quote, false
	}
	if term := termFor(u, w); term != "" && (!dangles(w) || placeholders.in(w) || w[0] == "it") {
		return term + ": " + body, quote, true
	}
	if p := u.parent; p != nil && u.first && !u.completes && u.cells == nil && !isSentence(u) && !isOrder(u) {
		lead, _, _ := r.antecedent(p, withoutConnective(p.text))
		return strings.TrimRight(lead, ": ") + ": " + trimConjunction(body), quote, lead != ""
	}
	body, joined, ok := r.antecedent(u, body)
	if joined && u.prev.block.Start == u.block.Start && u.tail == "" {
		quote = r.quoteText(u.block, u.prev.raw+" "+u.raw)
	}
	return body, quote, ok
}

// termFor returns the name that "this value", "the field" or the like stands for in w:
// that of the entry that u is in, or else the heading.
func termFor(u *unit, w words) string {
	switch n := len(u.block.Under); {
	case u.term != "" && !strings.Contains(u.text, u.term) && (!u.completes || u.parent.term == u.term):
		return u.term
	case n > 1 && u.block.Kind == source.Paragraph && placeholders.in(w[:min(len(w), 6)]) && (u.first || w[0] == "the"):
		return areaName(u.block.Under[n-1])
	}
	return ""
}

var examples = &lexicon{list: `this example, some examples, examples include, in the example`}

var placeholders = &lexicon{list: `this value, the value must, the value should, the value shall, its value, this field, this property, this operation, this parameter,
	this annotation, this call, this rpc, this array, this must, this should, if specified it, if set it, this message, this header,
	the url must, the name must, the field must, the file must, the annotation must, the table must, the key must`}

// isListless reports whether u is a full requirement that ends in a colon, and no list, table or code follows to belong to it.
func (r *reader) isListless(u *unit) bool {
	if r.register != specification || len(u.words) < 7 || hanging.has(u.words.at(len(u.words)-1)) {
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
	if !dangles(wordsOf(body)) || r.register == specification && !pronouns.opens(wordsOf(body)) {
		return body, false, true
	}
	p := u.prev
	if p == nil || u.first && r.register != specification {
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
	if r.register != specification && (dangles(wordsOf(before)) || !auxiliary.in(p.words) && subjectOf(before) == "" || len(before) > 220 || p.leadsIn() || pointsAway(p.words) || theReader.in(p.words)) {
		return "", false, false
	}
	if len(before)+len(u.text) > maxBody-4 {
		return "", false, false
	}
	return finished(before) + " " + u.text, true, true
}

// dangles reports whether w opens by pointing back, or soon has a pronoun with nothing that it could stand for.
func dangles(w words) bool {
	if selfEvident.opens(w) {
		return false
	}
	if pronouns.opens(w) {
		return w.at(0) != "both" && w.at(0) != "either" && w.at(0) != "neither" || auxiliary.has(w.at(1))
	}
	for i := 1; i < min(len(w), 6); i++ {
		if objectPronouns.has(w[i]) && w[i] != "that" && selfEvident.match(w, i) == 0 && (w[i] == "this" || w[i] == "these" || theAuthor.has(w[0])) {
			return true
		}
	}
	return false
}

// subjectOf returns the few words before the verb of a plain sentence, or "".
func subjectOf(s string) string {
	fields := strings.Fields(s)
	if len(fields) < 3 || pronouns.opens(wordsOf(s)) || openers.has(strings.ToLower(fields[0])) && fields[0] != "Users" {
		return ""
	}
	for i, f := range fields[:min(len(fields), 6)] {
		lower := strings.ToLower(f)
		if auxiliary.has(lower) || behaviours.has(lower) && i > 0 && strings.HasSuffix(lower, "s") && !articles.has(strings.ToLower(fields[i-1])) {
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
	i, _ := auxiliary.find(u.words)
	return i > 0 && len(u.words) >= 5 && !subordinators.in(u.words[:i]) && !imperatives.opens(u.words) && capitalised(u.text) ||
		subjectOf(u.text) != "" && !imperatives.opens(u.words) && len(u.words) >= 5 || isStory(u.words)
}

// isOrder reports whether an item of goals or plans is a whole command, such as "Define a review process for proposals".
func isOrder(u *unit) bool {
	return (u.role == requirements || u.role == plans) && u.block.Level <= 1 && capitalised(u.text) && imperatives.opens(u.words) && len(u.words) >= 5 && !negations.in(u.parent.words)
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
