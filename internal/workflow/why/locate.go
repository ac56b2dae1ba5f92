package why

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"annals/internal/provenance/blame"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/mark"
	"annals/internal/text"
)

// locator finds the lines of a file that a question's words point to.
type locator struct {
	// weights holds the question's terms that the file has, the rarer the heavier. They add up to 1.
	weights map[string]float64
	terms   []text.Set // of each line
}

func newLocator(lines []string, subjects []string) locator {
	l := locator{weights: map[string]float64{}, terms: make([]text.Set, len(lines))}
	counts := map[string]int{}
	for i, line := range lines {
		for term := range text.Terms(line) {
			if slices.Contains(subjects, term) && !l.terms[i][term] {
				if l.terms[i] == nil {
					l.terms[i] = text.Set{}
				}
				l.terms[i][term] = true
				counts[term]++
			}
		}
	}
	total := 0.0
	for _, term := range subjects {
		if counts[term] > 0 {
			l.weights[term] = 1 / float64(counts[term])
			total += l.weights[term]
		}
	}
	for term := range l.weights {
		l.weights[term] /= total
	}
	return l
}

// fit says, from 0 to 1, how much of the question some lines hold.
func (l locator) fit(spans ...mark.Span) (share float64) {
	var lines []text.Set
	for _, span := range spans {
		lines = append(lines, l.terms[max(span.Start, 0):min(span.End, len(l.terms))]...)
	}
	for _, term := range slices.Sorted(maps.Keys(l.weights)) {
		if slices.ContainsFunc(lines, func(terms text.Set) bool { return terms[term] }) {
			share += l.weights[term]
		}
	}
	return share
}

// rarest returns the term that fewest lines have, or "" if the file has none of them.
func (l locator) rarest() (rarest string) {
	for _, term := range slices.Sorted(maps.Keys(l.weights)) {
		if l.weights[term] > l.weights[rarest] {
			rarest = term
		}
	}
	return rarest
}

// hasNumberIn reports whether some lines have a number that the question names, and so are what it is about.
func (l locator) hasNumberIn(span mark.Span) bool {
	for _, terms := range l.terms[span.Start:span.End] {
		for term := range terms {
			if '0' <= term[0] && term[0] <= '9' {
				return true
			}
		}
	}
	return false
}

func oneLine(line int) mark.Span { return mark.Span{Start: line, End: line + 1} }

// distance counts the lines between a line and a span.
func distance(line int, from mark.Span) int { return max(from.Start-line, line-from.End+1, 0) }

// best returns the line within a span that fits best, and of equals the nearest to the picked ones. It is -1 if none fits at all.
func (l locator) best(within, picked mark.Span) int {
	best, top := -1, 0.0
	for line := within.Start; line < within.End; line++ {
		if l.terms[line] == nil {
			continue
		}
		// The lines beside it count for a little, since a statement and its comment belong together.
		fit := l.fit(oneLine(line)) + 0.2*l.fit(mark.Span{Start: line - 1, End: line + 2})
		if fit > top || (fit == top && distance(line, picked) < distance(best, picked)) {
			best, top = line, fit
		}
	}
	return best
}

// codeUnder returns the line of code that a comment's line is about, or the line itself if it is code.
func (e *explainer) codeUnder(line int) int {
	i := slices.IndexFunc(e.comments(), func(c evidence.Comment) bool { return c.Lines.Has(line) && !c.Trailing })
	if i < 0 || e.comments()[i].Lines.End >= len(e.file.Lines) {
		return line
	}
	return e.comments()[i].Lines.End
}

// bestByRecord returns a line of the band whose commit message or reasoning has most of a question's
// terms. That is at least two, and most of them. It is -1 if there is none.
func (e *explainer) bestByRecord(ctx context.Context, subjects []string, l locator, picked mark.Span) int {
	const maxSessions = 20
	asked := text.Set{}
	for _, term := range subjects {
		asked[term] = true
	}
	messages := e.repo.Messages(ctx, slices.Collect(maps.Keys(e.file.Commits)))
	shared := map[string]int{}
	for id, message := range messages {
		shared[id] = text.SetOf(text.Cut(message, maxQuote)).Shared(asked)
	}
	best, top := -1, 0.0
	for _, lines := range blame.Bands(e.file.Lines) {
		b := newBand(lines)
		n := shared[b.Commit]
		if _, loaded := e.loaded[b.Session]; loaded || len(e.loaded) < maxSessions {
			for _, q := range e.ownWords(b.Writer) {
				n = max(n, text.SetOf(q.Text).Shared(asked))
			}
		}
		score := float64(n) + l.fit(b.span())/2
		if n >= 2 && 3*n >= 2*len(asked) && score > top && len(e.file.Marks.In(b.span()).Significant()) > 0 {
			top = score
			best = cmp.Or(l.best(b.span(), picked)+1, e.keyLine(&b)+1) - 1
		}
	}
	return best
}
