package ask

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"annals/internal/text"
)

const (
	maxQuotes     = 4
	maxPerPassage = 2
	nearBest      = 0.6 // the share of the best score that a further quote needs
	sameThing     = 0.8 // the likeness at which a sentence is a repeat
)

// candidate is one sentence of a passage.
type candidate struct {
	passage, place int
	text           string
	terms          text.Set
	score          float64
}

// Quote returns the few sentences of the passages that answer a question about code,
// word for word, with the best passage first. It returns none if nothing bears
// on the question. Outdated passages are quoted only to a question about the
// past, and then after Earlier.
func Quote(question, code string, passages []Passage) []Sentence {
	q := parse(question)
	ranked := rank(q, passages)
	// A reason need not use the code's words: "why is the timeout 30?" asks for that of the lines which set it.
	if named := text.SetOf(code); len(ranked) == 0 && q.wants[wantsReason] {
		if others := slices.DeleteFunc(slices.Clone(q.subjects), func(term string) bool { return named[term] }); 2*len(others) <= len(q.subjects) {
			q.subjects = nil
			ranked = rank(q, passages)
		}
	}
	var picked []candidate
	taken := map[int]int{}
	var order []int // passages, by their best sentence
	for _, c := range ranked {
		if len(picked) == maxQuotes || c.score < nearBest*ranked[0].score {
			break
		}
		repeat := slices.ContainsFunc(picked, func(p candidate) bool { return p.terms.Likeness(c.terms) >= sameThing })
		if repeat || taken[c.passage] == maxPerPassage {
			continue
		}
		taken[c.passage]++
		if taken[c.passage] == 1 {
			order = append(order, c.passage)
		}
		picked = append(picked, c)
	}
	slices.SortFunc(picked, func(a, b candidate) int {
		return cmp.Or(slices.Index(order, a.passage)-slices.Index(order, b.passage), a.place-b.place)
	})
	var answer []Sentence
	for _, c := range picked {
		p := passages[c.passage]
		room := maxSentence
		if p.Kind == KindRejected {
			room *= 2
		}
		quoted := text.Line(c.text, room)
		if p.Outdated {
			quoted = Earlier + quoted
		}
		answer = append(answer, Sentence{Text: quoted, Citations: []string{p.Citation}})
	}
	return answer
}

// rank returns the sentences that bear on q, best first.
func rank(q question, passages []Passage) []candidate {
	var all []candidate
	whole := make([]text.Set, len(passages))
	for i, p := range passages {
		whole[i] = text.Set{}
		if !q.admits(p) {
			continue
		}
		for place, s := range sentences(p) {
			c := candidate{passage: i, place: place, text: s, terms: text.SetOf(s)}
			for term := range c.terms {
				whole[i][term] = true
			}
			all = append(all, c)
		}
	}
	cover, known := coverage(q.subjects, all)
	// A question is about something else if most of what it names is nowhere in the evidence.
	if 2*known < len(q.subjects) {
		return nil
	}
	for i := range all {
		c, p := &all[i], passages[all[i].passage]
		favour, own, around := q.favours(p), cover(c.terms), cover(whole[c.passage])
		switch {
		case q.narrow() && favour == 0:
		case p.Kind == KindRejected && favour == 0 && own < 1:
			// What was given up is no reason for the present lines, unless it is the very thing asked about.
		case len(q.subjects) == 0:
			c.score = favour * favour * telling(*c)
		case around > 0 && (own > 0 || explains(c.text)):
			// A reason often refers to its subject as "it", so its passage's words count too.
			c.score = (own + around) * (0.3 + favour) * telling(*c)
		case q.wants[wantsRisk] && p.Kind == KindTest:
			c.score = telling(*c) // the lines' tests bear on any change to them
		}
		// A subject says what was done, and the body why, often in other words. It answers for its subject.
		if p.Direct && p.Kind == KindCommit && c.place == 1 && !q.narrow() {
			c.score = max(c.score*1.2, 0.9*all[i-1].score)
		} else if p.Direct && !p.Outdated {
			c.score *= 1.2
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

// coverage returns how many subjects occur in any candidate, and a function
// that gives the share of those in a set of terms, with rarer ones counting more.
func coverage(subjects []string, all []candidate) (cover func(text.Set) float64, known int) {
	weights := make([]float64, len(subjects))
	total := 0.0
	for i, term := range subjects {
		n := 0
		for _, c := range all {
			if c.terms[term] {
				n++
			}
		}
		if n > 0 {
			known++
			weights[i] = math.Log(1 + float64(len(all))/float64(n))
			total += weights[i]
		}
	}
	return func(terms text.Set) float64 {
		share := 0.0
		for i, term := range subjects {
			if terms[term] {
				share += weights[i] / total
			}
		}
		return share
	}, known
}

// telling weighs a sentence by its form: a reason or an opening says more than
// the rest, and a fragment or an agent's note of its next move says less.
func telling(c candidate) float64 {
	weight := 1.0
	switch {
	case explains(c.text):
		weight = 1.3
	case hasAny(c.text, "let me", "let s", "i ll now", "now i ll", "i will now") || strings.HasSuffix(c.text, "?"):
		return 0.4
	case c.place == 0:
		weight = 1.1
	}
	if len(c.terms) < 2 {
		weight /= 2
	}
	return weight
}

func explains(s string) bool {
	return hasAny(s, "because", "since", "so", "otherwise", "therefore", "due to", "in order to", "to avoid", "to keep",
		"to prevent", "must", "cannot", "can t", "requires", "required", "reason", "failed", "fails", "broke", "breaks", "caused")
}

func hasAny(s string, phrases ...string) bool {
	s = spaced(s)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(s, " "+p+" ") })
}
