package ask

import (
	"cmp"
	"maps"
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

// Quoted is an answer in quotes.
type Quoted struct {
	Sentences []Sentence
	// Cover is the share of the question's subjects that the best passage has, unless that is a record, which is about the whole file.
	Cover float64
	// Settles says that the best passage is the message of the commit that chose the lines, and has all of the question's subjects.
	Settles bool
	// SaysWhat says that the sentences only describe the code.
	SaysWhat bool
	// Explains says that one of them is worded as a reason.
	Explains bool
}

// Quote returns the few sentences of the passages that answer a question about code,
// word for word, with the best passage first. It returns none if nothing bears
// on the question. Outdated passages are quoted, after Earlier, only to a
// question about the past, or about the very thing that was replaced.
func Quote(question, code string, passages []Passage) Quoted {
	q := parse(question)
	ranked := rank(q, text.SetOf(code), passages)
	if len(ranked) == 0 {
		ranked = aboutWhatHasGone(q, passages)
	}
	if len(ranked) == 0 {
		return Quoted{}
	}
	picked := pick(q, ranked, passages)
	if q.isOnlyRestatedBy(picked, passages) {
		return Quoted{}
	}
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
	quoted := Quoted{Sentences: answer, SaysWhat: onlySayWhat(picked, passages), Explains: anyExplains(picked)}
	if best := passages[ranked[0].passage]; best.Kind != KindRecord {
		quoted.Cover = float64(CountIn(best.Text, q.subjects)) / float64(max(len(q.subjects), 1))
		quoted.Settles = best.Direct && best.Kind == KindCommit && quoted.Cover == 1
	}
	return quoted
}

// pick returns the sentences to quote, with each passage's together and in their own order.
func pick(q question, ranked []candidate, passages []Passage) (picked []candidate) {
	taken := map[int]int{}
	var order []int // passages, by their best sentence
	take := func(c candidate, most int) {
		repeat := slices.ContainsFunc(picked, func(p candidate) bool { return p.terms.Likeness(c.terms) >= sameThing })
		if repeat || len(picked) == maxQuotes || taken[c.passage] >= most {
			return
		}
		taken[c.passage]++
		if taken[c.passage] == 1 {
			order = append(order, c.passage)
		}
		picked = append(picked, c)
	}
	for _, c := range ranked {
		p := passages[c.passage]
		// A comment often says what, and the commit that came with it why. Or it is the other way round.
		addsReason := p.Own && explains(c.text) && c.score >= nearBest/2*ranked[0].score
		isOnTheLines := p.Direct && p.Kind == KindNote && explains(c.text) && !q.narrow()
		isAside := p.Kind == KindNote && !p.Direct && !p.Own && !explains(c.text) && c.passage != ranked[0].passage
		if (c.score >= nearBest*ranked[0].score && !isAside) || addsReason || isOnTheLines {
			take(c, maxPerPassage)
		}
	}
	for _, c := range restOfReason(q, picked, passages) {
		take(c, maxQuotes)
	}
	slices.SortFunc(picked, func(a, b candidate) int {
		return cmp.Or(slices.Index(order, a.passage)-slices.Index(order, b.passage), a.place-b.place)
	})
	return picked
}

// restOfReason returns more of the message of the lines' own commit, where the quotes so far stop short of
// the reason: they are a part of that message, or are only comments that say what the code does.
func restOfReason(q question, picked []candidate, passages []Passage) (rest []candidate) {
	own := slices.IndexFunc(passages, func(p Passage) bool { return p.Kind == KindCommit && p.Own && !p.Outdated })
	if own < 0 || !q.wants[wantsReason] || q.narrow() {
		return nil
	}
	for place, s := range sentences(passages[own]) {
		rest = append(rest, candidate{passage: own, place: place, text: s, terms: text.SetOf(s)})
	}
	begun := slices.IndexFunc(picked, func(c candidate) bool { return c.passage == own })
	isRelated := len(rest) > 1 && CountIn(passages[own].Text, q.subjects) > 0
	switch {
	case begun >= 0 && len(rest) <= maxQuotes, isRelated && onlySayWhat(picked, passages):
		return rest
	case begun >= 0 && !anyExplains(picked):
		return slices.DeleteFunc(rest, func(c candidate) bool {
			isNext := c.place == picked[begun].place+1 && carriesOn(c.text)
			return c.place != 0 && !isNext
		})
	}
	return nil
}

// carriesOn reports whether a sentence goes on with the thought of the one before it.
func carriesOn(s string) bool {
	first, _, _ := strings.Cut(s, " ")
	return explains(s) || hasAny(first, "and", "but", "however", "this", "that", "it", "now", "instead")
}

// onlySayWhat reports whether quotes are all from comments or documents, and none gives a reason.
func onlySayWhat(quotes []candidate, passages []Passage) bool {
	return !slices.ContainsFunc(quotes, func(c candidate) bool {
		p := passages[c.passage]
		return p.Kind != KindNote || p.Own || explains(c.text)
	})
}

// isOnlyRestatedBy reports whether quotes just put the code into words, and leave out most of what the question asks about it.
func (q question) isOnlyRestatedBy(quotes []candidate, passages []Passage) bool {
	said := text.Set{}
	for _, c := range quotes {
		if !passages[c.passage].Restates || explains(c.text) {
			return false
		}
		maps.Copy(said, c.terms)
	}
	return 2*count(said, q.subjects) < len(q.subjects)
}

// aboutWhatHasGone returns the outdated sentences that have all of a question's subjects, if those are several.
func aboutWhatHasGone(q question, passages []Passage) (found []candidate) {
	const fewest = 2
	for i, p := range passages {
		if !p.Outdated || len(q.subjects) < fewest {
			continue
		}
		for place, s := range sentences(p) {
			if terms := text.SetOf(s); count(terms, q.subjects) == len(q.subjects) {
				found = append(found, candidate{passage: i, place: place, text: s, terms: terms, score: 1})
			}
		}
	}
	return found
}

// rank returns the sentences that bear on q, best first. Code holds the terms of the lines that it is about.
func rank(q question, code text.Set, passages []Passage) []candidate {
	var all []candidate
	whole, known := make([]text.Set, len(passages)), maps.Clone(code)
	about := make([]bool, len(passages))
	for i, p := range passages {
		whole[i] = text.Set{}
		if !q.admits(p) {
			continue
		}
		first := len(all)
		for place, s := range sentences(p) {
			c := candidate{passage: i, place: place, text: s, terms: text.SetOf(s)}
			maps.Copy(whole[i], c.terms)
			all = append(all, c)
		}
		maps.Copy(known, whole[i])
		about[i] = q.isAbout(p, all[first:], code)
	}
	// A question is about something else if most of what it names is neither in the lines nor in the evidence.
	isOwnSubject := slices.ContainsFunc(all, func(c candidate) bool { return passages[c.passage].Direct && q.namesBoth(c.terms, code) })
	if 2*count(known, q.subjects) < len(q.subjects) && !isOwnSubject {
		return nil
	}
	cover := coverage(q.subjects, all)
	for i := range all {
		c, p := &all[i], passages[all[i].passage]
		favour, own, around := q.favours(p), cover(c.terms), cover(whole[c.passage])
		// What was given up is no reason for the present lines, and nor is a test's name.
		onlyWhenAsked := q.narrow() || p.Kind == KindRejected || p.Kind == KindTest
		switch {
		case onlyWhenAsked && favour == 0:
		case len(q.subjects) == 0:
			c.score = favour * favour * weightOf(*c)
		case q.wants[wantsRisk] && p.Kind == KindTest:
			c.score = weightOf(*c) // the lines' tests bear on any change to them
		case !about[c.passage]:
		case around > 0 && (own > 0 || explains(c.text)):
			// A reason often refers to its subject as "it", so its passage's words count too.
			c.score = (own + around) * (0.3 + favour) * weightOf(*c)
		case p.Direct:
			// A reason need not use the code's words: "why is the timeout 30?" asks for that of the lines which set it.
			c.score = 0.5 * favour * weightOf(*c)
		}
		// A subject says what was done, and the body why, often in other words. It answers for its subject.
		if p.Kind == KindCommit && c.place == 1 && !q.narrow() {
			c.score = max(c.score, 0.95*all[i-1].score/directBonus(p))
		}
		c.score *= directBonus(p)
	}
	// A record is about the whole file, so it gives way to the lines' own reason if that speaks to the question at all.
	hasOwnReason := slices.ContainsFunc(all, func(c candidate) bool {
		p := passages[c.passage]
		return c.score > 0 && p.Direct && p.Kind != KindTask && p.Kind != KindPrompt && count(c.terms, q.subjects) > 0
	})
	for i, c := range all {
		if hasOwnReason && passages[c.passage].Kind == KindRecord && CountIn(passages[c.passage].Text, q.subjects) > 0 {
			all[i].score /= 4
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

func directBonus(p Passage) float64 {
	if p.Direct && !p.Outdated {
		return 1.2
	}
	return 1
}

// isAbout reports whether a passage, given as its sentences, is about what a question names. The
// lines' stated reason is if the lines are. Any other has to say so itself, and one word in common is chance.
func (q question) isAbout(p Passage, sentences []candidate, code text.Set) bool {
	withCode, most, explained := maps.Clone(code), 0, 0
	namesCode := false // it has a subject that the lines have too
	for _, c := range sentences {
		namesCode = namesCode || q.namesBoth(c.terms, code)
		maps.Copy(withCode, c.terms)
		most = max(most, count(c.terms, q.subjects))
		if p.Kind != KindNote || p.Own || explains(c.text) { // a comment nearby mostly says what, and not why
			explained = max(explained, count(c.terms, q.subjects))
		}
	}
	isKnown := 2*count(withCode, q.subjects) >= len(q.subjects)
	const short = 600 // bytes
	switch {
	case len(sentences) == 0:
		return false
	case p.Direct:
		return isKnown || (namesCode && p.Kind == KindCommit)
	case p.Mechanical && most < 2:
		return false
	case q.narrow(), q.wants[wantsContrast] && p.Kind != KindCommit && p.Kind != KindNote:
		return most > 0
	case p.Own && isKnown && count(sentences[0].terms, q.subjects) > 0:
		return true
	case p.Own && isKnown && len(p.Text) <= short && namesCode:
		return true
	}
	hasAll := most == len(q.subjects) && (most > 1 || explained > 0)
	return hasAll || (explained >= 2 && 2*explained >= len(q.subjects))
}

// namesBoth reports whether one of a question's subjects is in both of two texts.
func (q question) namesBoth(a, b text.Set) bool {
	return slices.ContainsFunc(q.subjects, func(term string) bool { return a[term] && b[term] })
}

// coverage returns a function that says how much a set of terms has of the subjects that occur in any candidate. Rarer ones count more.
func coverage(subjects []string, all []candidate) func(text.Set) float64 {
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
	}
}

// weightOf weighs a sentence by its form: a reason or an opening says more than
// the rest, and a fragment or an agent's note of its next move says less.
func weightOf(c candidate) float64 {
	weight := 1.0
	switch {
	case explains(c.text):
		weight = 1.3
	case hasAny(c.text, "let me", "let s", "i ll now", "now i ll", "i will now") || strings.HasSuffix(c.text, "?"):
		return 0.4
	case c.place == 0:
		weight = 1.1
	}
	if len(c.terms) < 2 || !strings.Contains(c.text, " ") {
		weight /= 4
	}
	return weight
}

func anyExplains(quotes []candidate) bool {
	return slices.ContainsFunc(quotes, func(c candidate) bool { return explains(c.text) })
}

func explains(s string) bool {
	s = strings.ReplaceAll(s, "or otherwise", "")
	return hasAny(s, "because", "since", "so", "otherwise", "therefore", "due to", "in order to", "to avoid", "to keep",
		"to prevent", "must", "cannot", "can t", "requires", "required", "reason", "failed", "fails", "broke", "breaks", "caused")
}

func hasAny(s string, phrases ...string) bool {
	s = spaced(s)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(s, " "+p+" ") })
}
