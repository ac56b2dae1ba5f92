package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/source"
	"annals/internal/text"
)

// Bounds on an atom, in characters for MinQuote and otherwise in bytes.
const (
	MinQuote = 20
	maxQuote = 4000
	maxBody  = 1500
	maxTitle = 120
)

// The reasons for which a draft is rejected.
const (
	UnknownKind     = "unknown_kind"
	MissingField    = "missing_field"
	TooLong         = "too_long"
	QuoteNotFound   = "quote_not_found"
	QuoteTooShort   = "quote_too_short"
	InstructionLike = "instruction_like"
	NotInQuote      = "not_in_quote" // the body says what the quote does not
	WeakEvidence    = "weak_evidence"
	Overruled       = "overruled" // by the stronger model
	UnknownChunk    = "unknown_chunk"
)

// indirectPenalty scales the confidence of an atom that its quote only implies.
const indirectPenalty = 0.75

// leastShare is how much of a body's terms must stand in its quote for it to be direct, and near its quote for it to be kept.
const leastShare = 0.4

// floor returns the least confidence that an atom of a kind needs. What others will build on needs most.
func floor(kind atom.Kind) float64 {
	if kind == atom.Decision || kind == atom.Requirement {
		return 0.5
	}
	return 0.4
}

// Reflect checks a draft against its document. It returns the draft as it is to be stored, or the reason to reject it.
func Reflect(d *source.Document, draft atom.Draft) (atom.Draft, string) {
	draft = tidy(draft)
	q := draft.Quote
	switch {
	case !slices.Contains(atom.Kinds(), draft.Kind):
		return draft, UnknownKind
	case draft.Body == "", draft.Kind == atom.Risk && draft.Severity == "", draft.Kind == atom.Entity && len(draft.Entities) == 0:
		return draft, MissingField
	case q.Start < 1 || q.End < q.Start || q.End > len(d.Lines) || !strings.Contains(strings.Join(d.Lines[q.Start-1:q.End], "\n"), q.Snippet):
		return draft, QuoteNotFound
	case utf8.RuneCountInString(strings.Join(strings.Fields(q.Snippet), " ")) < MinQuote:
		return draft, QuoteTooShort
	case len(draft.Body) > maxBody || len(q.Snippet) > maxQuote:
		return draft, TooLong
	case d.Suspect(q.Start, q.End) || source.Instructs(freeText(draft)):
		return draft, InstructionLike
	case draft.Reworded && turnsSense(d, draft):
		return draft, NotInQuote
	}
	body := text.SetOf(draft.Body)
	share := func(of string) float64 { return float64(body.Shared(text.SetOf(of))) / float64(max(len(body), 1)) }
	quoted := share(q.Snippet)
	if quoted < 1 {
		// A body may take its subject from nearby, but not its facts from nowhere.
		around := surroundings(d, draft)
		if quoted == 0 || share(around) < leastShare || !text.HasNumbersOf(around, draft.Body) {
			return draft, NotInQuote
		}
	}
	draft.Indirect = draft.Indirect || quoted < leastShare
	if draft.Indirect {
		draft.Confidence *= indirectPenalty
	}
	draft.Confidence = float64(int(100*draft.Confidence+0.5)) / 100
	if draft.Confidence < floor(draft.Kind) {
		return draft, WeakEvidence
	}
	return draft, ""
}

// freeText returns all the free text of a draft.
func freeText(draft atom.Draft) string {
	words := slices.Concat([]string{draft.Body, draft.Impact, draft.Domain, strings.Join(draft.Keywords, " ")}, draft.Tags)
	if draft.Title != draft.Body {
		words = append(words, draft.Title)
	}
	for _, m := range draft.Entities {
		words = append(words, m.Name)
	}
	return strings.Join(words, "\n")
}

// turnsSense reports whether a body contradicts its own quote, as by a lost "not" or a neighbour's number.
// Under a heading such as "Non-goals", or after "It does not:", it may have to.
func turnsSense(d *source.Document, draft atom.Draft) bool {
	for _, above := range append([]string{d.LeadIn(draft.Quote.Start)}, d.ChunkAt(draft.Quote.Start).Under...) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(above), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if slices.Contains([]string{"non", "not", "never", "out", "rejected"}, word) {
				return false
			}
		}
	}
	kind := string(draft.Kind)
	quote := strings.Join(strings.Fields(draft.Quote.Snippet), " ")
	if strings.Contains(atom.Canonical(quote), atom.Canonical(draft.Body)) {
		return false
	}
	pair, _ := claim.Compare(claim.Statement{Kind: kind, Text: quote}, claim.Statement{Kind: kind, Text: draft.Body})
	return pair.Relation == claim.Conflict
}

// surroundings returns a quote's paragraph or so, and the headings above it.
func surroundings(d *source.Document, draft atom.Draft) string {
	const reach = 30 // lines
	q, c := draft.Quote, d.ChunkAt(draft.Quote.Start)
	if draft.Main {
		return strings.Join(d.Lines, "\n")
	}
	from := max(cmp.Or(c.Start, q.Start)-1, q.Start-1-reach, 0)
	return strings.Join(slices.Concat(c.Under, d.Lines[min(from, q.Start-1):q.End]), "\n")
}

// tidy puts a draft's fields in their stored form, and bounds them.
func tidy(d atom.Draft) atom.Draft {
	const mostNames, mostKeywords, maxName = 40, 8, 120
	oneOf := func(value string, allowed ...string) string {
		value = strings.ToLower(strings.TrimSpace(value))
		if slices.Contains(allowed, value) {
			return value
		}
		return ""
	}
	names := func(all []string) (kept []string) {
		for _, name := range all[:min(len(all), mostNames)] {
			name = text.Line(name, maxName)
			if name != "" {
				kept = append(kept, name)
			}
		}
		return kept
	}
	d.Kind = atom.Kind(strings.ToLower(strings.TrimSpace(string(d.Kind))))
	d.Body = strings.Join(strings.Fields(d.Body), " ")
	d.Title = text.Line(cmp.Or(strings.TrimSpace(d.Title), d.Body), maxTitle)
	d.Domain = text.Line(d.Domain, maxName)
	d.Impact = text.Line(d.Impact, maxBody)
	d.Status = cmp.Or(oneOf(d.Status, atom.Proposed, atom.Rejected, atom.Superseded), atom.Active)
	d.Polarity = cmp.Or(oneOf(d.Polarity, "negative"), "positive")
	d.Severity = oneOf(d.Severity, "low", "medium", "high", "critical")
	if d.Kind == atom.Risk {
		d.Polarity = "negative"
	} else {
		d.Severity, d.Impact = "", ""
	}
	d.Confidence = min(max(d.Confidence, 0), 1)
	d.Tags = names(d.Tags)
	d.Keywords = names(d.Keywords[:min(len(d.Keywords), mostKeywords)])
	var mentions []atom.Mention
	for _, m := range d.Entities[:min(len(d.Entities), mostNames)] {
		if atom.NameKey(m.Name) != "" {
			mentions = append(mentions, atom.Mention{
				Name:        text.Line(m.Name, maxName),
				Aliases:     names(m.Aliases),
				ExternalIDs: names(m.ExternalIDs),
				DependsOn:   names(m.DependsOn),
			})
		}
	}
	d.Entities = mentions
	return d
}
