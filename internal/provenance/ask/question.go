package ask

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"annals/internal/text"
)

// intent is a kind of question.
type intent int

const (
	wantsReason intent = iota
	wantsAuthor
	wantsTests
	wantsRisk
	wantsContrast // why this and not that
	wantsTried
	wantsPast
	wantsTask
	intents
)

// cues are the phrases that show each intent. A hyphen stands for a space.
var cues = [intents]string{
	wantsReason: "why reason reasons reasoning rationale purpose explain explanation motivation motivated point-of " +
		"how-come what-for this-for what-does what-is-this what-s-this how-does intent intended intentional deliberate",
	wantsAuthor: "who whom whose author wrote written-by when-was when-did which-commit which-agent what-changed",
	wantsTests:  "test tests tested testing untested covered covers cover coverage verified pins pinned",
	wantsRisk: "can-i can-we could-i could-we should-i should-we may-i if-i if-we safe safely risk risky " +
		"break breaks still-needed needed necessary depends ok-to okay-to",
	wantsContrast: "instead why-not rather-than and-not",
	wantsTried: "tried we-try they-try you-try anyone-try agent-try attempted other-attempts failed-attempts alternative alternatives " +
		"rejected considered abandoned discarded approaches other-options what-failed didn-t-work did-not-work ruled-out",
	wantsPast: "previously originally formerly history-of its-history s-the-history is-the-history at-first it-used-to this-used-to used-to-be " +
		"earlier previous-version previous-code previous-approach original-version original-code original-reason old-version old-code first-version " +
		"before-this before-that before-the-change was-before it-before this-before here-before there-before " +
		"do-before like-before what-changed evolved evolve the-past",
	wantsTask: "asked requested task ticket prompt requirement goal",
}

// filler is words that point at the lines, or at what one might do to them, without naming a subject.
const filler = "what which when where here there these those line lines code function method block file thing exist exists " +
	"add added change changed modify edit touch remove removed delete drop rewrite simplify refactor replace " +
	"need still just really actually else other any anything anyone someone ever already get got make made do does did done doing " +
	"way like look work happen happens mean use used want would could should please tell show know about behind " +
	"before after last first version approach choose chose chosen decide decided write written put come came go wrong fail failed " +
	"least most must not no case check branch condition statement loop variable extra special always only even exactly weird strange agent person human me my s t isn doesn didn don wasn"

// question is what a question asks for, and about what.
type question struct {
	wants    [intents]bool
	subjects []string // sorted, so that scores add up in one order
}

func parse(s string) question {
	var q question
	said := spaced(s)
	ignored := []string{filler}
	// "Why is a retry rejected?" is about what the code does now, whatever other cues it holds.
	present := hasAny(s, "why does", "why do", "why is", "why are", "why s", "why doesn t", "why isn t") && !hasAny(s, "and what", "and how")
	for i, phrases := range cues {
		if present && (intent(i) == wantsTried || intent(i) == wantsPast) {
			continue
		}
		for phrase := range strings.FieldsSeq(phrases) {
			phrase = strings.ReplaceAll(phrase, "-", " ")
			if strings.Contains(said, " "+phrase+" ") {
				q.wants[i] = true
				ignored = append(ignored, phrase)
			}
		}
	}
	subjects := text.SetOf(s)
	for term := range text.Terms(strings.Join(ignored, " ")) {
		delete(subjects, term)
	}
	q.subjects = slices.Sorted(maps.Keys(subjects))
	if q.wants == [intents]bool{} {
		q.wants[wantsReason] = true
	}
	return q
}

// Subjects returns the terms that say what a question is about.
func Subjects(question string) []string { return parse(question).subjects }

// CountIn returns how many of a question's subjects a text has.
func CountIn(s string, subjects []string) int { return count(text.SetOf(s), subjects) }

func count(terms text.Set, subjects []string) (n int) {
	for _, term := range subjects {
		if terms[term] {
			n++
		}
	}
	return n
}

// spaced returns the words of s in lower case, each with a space on either side.
func spaced(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return " " + strings.Join(words, " ") + " "
}

// admits reports whether p may be any part of the answer.
func (q question) admits(p Passage) bool {
	return p.Citation != "" && (!p.Outdated || q.wants[wantsPast] || q.wants[wantsTried])
}

// fit says, from 0 to 1, how well a passage of p's sort meets one intent.
func fit(i intent, p Passage) float64 {
	if p.Outdated {
		return [intents]float64{wantsPast: 1, wantsTried: 0.8}[i]
	}
	var byIntent [intents]float64
	switch p.Kind {
	case KindReasoning:
		byIntent = [intents]float64{wantsReason: 0.6, wantsRisk: 0.3}
	case KindCommit:
		byIntent = [intents]float64{wantsReason: 0.6, wantsAuthor: 0.8, wantsRisk: 0.3}
	case KindNote:
		byIntent = [intents]float64{wantsReason: 0.6, wantsRisk: 0.3}
	case KindRecord:
		byIntent = [intents]float64{wantsReason: 0.5, wantsRisk: 0.7}
	case KindTask:
		byIntent = [intents]float64{wantsReason: 0.5, wantsTask: 1, wantsRisk: 0.3}
	case KindPrompt:
		byIntent = [intents]float64{wantsReason: 0.5, wantsTask: 0.85, wantsRisk: 0.3}
	case KindTest:
		byIntent = [intents]float64{wantsTests: 1, wantsRisk: 1}
	case KindRejected:
		byIntent = [intents]float64{wantsContrast: 1, wantsTried: 1, wantsPast: 0.7}
	}
	if p.Direct {
		return max(byIntent[i], [intents]float64{wantsReason: 1, wantsAuthor: 1, wantsRisk: 1}[i])
	}
	return byIntent[i]
}

// favours returns p's best fit to what the question wants. In "why was it
// rejected?" the reason sought is the rejection's, so a narrower intent
// displaces the plain why.
func (q question) favours(p Passage) float64 {
	best := 0.0
	for i, wanted := range q.wants {
		if wanted && (intent(i) != wantsReason || !q.narrow()) {
			best = max(best, fit(intent(i), p))
		}
	}
	return best
}

// narrow reports whether only some kinds of passage can answer.
func (q question) narrow() bool {
	onlyTests := q.wants[wantsTests] && !q.wants[wantsReason] && !q.wants[wantsRisk]
	return onlyTests || q.wants[wantsTried] || q.wants[wantsPast]
}
