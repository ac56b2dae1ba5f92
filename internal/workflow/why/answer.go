package why

import (
	"context"
	"slices"
	"strings"

	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/provenance/ask"
	"annals/internal/provenance/blame"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/mark"
	"annals/internal/workspace"
)

// Answer is what the evidence says to a question.
type Answer struct {
	Sentences []ask.Sentence
	// About is the lines that the sentences are about, which need not be the picked ones.
	About Lines
	// Model is the model that wrote them, or "" if they are quoted. Usage is set if one was asked.
	Model string
	Usage *llm.Usage
}

// Lines is lines in a row, from 1 and inclusive.
type Lines struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// place is some lines that a question may be about, with the evidence on them.
type place struct {
	span     mark.Span
	code     string // the lines, and a few around them
	passages []ask.Passage
	quoted   ask.Quoted
	score    float64
}

// Ask is Explain with a question. It starts from the picked lines and searches the whole file. The
// user's model answers if there is one and it has something to say, and otherwise the evidence is quoted.
func Ask(ctx context.Context, ws *workspace.Workspace, f *blame.File, picked mark.Span, question string) ([]Band, Answer, error) {
	e, err := newExplainer(ctx, ws, f)
	if err != nil {
		return nil, Answer{}, err
	}
	defer e.objects.Close()
	bands, err := e.explain(ctx, picked)
	if err != nil {
		return nil, Answer{}, err
	}
	best, err := e.bestPlace(ctx, bands, picked, question)
	if err != nil {
		return nil, Answer{}, err
	}
	a := Answer{About: Lines{best.span.Start + 1, best.span.End}}
	client, err := llm.FromSettings(ws.Store().Redactor().Text)
	if client != nil {
		a.Sentences, err = ask.Write(ctx, client, question, e.textOf(best.span), best.passages)
		a.Usage = new(client.Spent())
		ws.WarnAll(a.Usage.Warnings())
	}
	if len(a.Sentences) > 0 {
		a.Model = client.Model(false)
		return bands, a, nil
	}
	if err != nil {
		ws.Warn("the model gave no answer, so the evidence is quoted: %s", problem.From(err).Message)
	}
	a.Sentences = best.quoted.Sentences
	return bands, a, nil
}

const (
	// fewLines is the most that are picked as one statement, and nearLines how far from them the rest of it may be.
	fewLines, nearLines = 3, 2
	// headStart is how much better than the picked lines others have to do.
	headStart = 0.3
)

func near(span mark.Span) mark.Span {
	return mark.Span{Start: span.Start - nearLines, End: span.End + nearLines}
}

// weigh returns what the evidence on some lines says to a question.
func (e *explainer) weigh(ctx context.Context, l locator, span mark.Span, bands []Band, question string) place {
	p := place{span: span, code: e.textOf(near(span))}
	// Where the question's rarest words meet, its commoner ones may stand anywhere in the file.
	if span.Len() <= fewLines && l.fit(span) >= 0.7 {
		p.code = e.textOf(mark.Span{End: len(e.file.Lines)})
	}
	if len(bands) == 1 {
		line := l.best(span, span)
		if line < 0 {
			line = e.keyLine(&bands[0])
		}
		p.passages = e.historyOf(ctx, &bands[0], line, ask.Subjects(question))
	}
	p.passages = withoutRepeats(append(p.passages, e.passages(bands, len(p.passages) > 0)...))
	p.quoted = ask.Quote(question, p.code, p.passages)
	p.score = l.fit(span) + p.quoted.Cover/2
	return p
}

// bestPlace returns the lines whose evidence answers a question best. That is the picked ones, unless others clearly do better.
func (e *explainer) bestPlace(ctx context.Context, bands []Band, picked mark.Span, question string) (place, error) {
	subjects := ask.Subjects(question)
	l := newLocator(e.texts(), subjects)
	best := e.weigh(ctx, l, mark.Span{Start: picked.Start, End: bands[len(bands)-1].End}, bands, question)
	isFew := picked.Len() <= fewLines
	isSettled := isFew && (l.hasNumberIn(picked) || best.quoted.Settles)
	if len(subjects) == 0 || isSettled {
		return best, nil
	}
	fittest := l.best(mark.Span{End: len(e.file.Lines)}, picked)
	others := []int{fittest, e.bestByRecord(ctx, subjects, l, picked)}
	// If no line has more of the question than the picked ones and their function's name, others only share words with it.
	here := l.fit(near(picked), oneLine(evidence.FunctionAbove(e.texts(), picked.Start)))
	isAboutPicked := isFew && l.fit(near(picked)) > 0 && here >= l.fit(oneLine(fittest))
	switch {
	case !isFew: // a few of them may be what is meant
		others = slices.Insert(others, 0, l.best(picked, picked))
		best.score = best.quoted.Cover / 2
	case l.fit(picked) > 0:
		best.score = headStart + here + best.quoted.Cover/2
	default:
		best.score += headStart
	}
	var tried []int
	for _, found := range others {
		if found < 0 {
			continue
		}
		fit, line := l.fit(oneLine(found)), e.codeUnder(found)
		namesLine := fit > 0.99 && ask.CountIn(e.file.Lines[line].Text, subjects) >= 2
		isNear := near(picked).Has(found) || near(picked).Has(line)
		isStranger := isAboutPicked && !isNear && !namesLine
		if isStranger || slices.Contains(tried, line) || (isFew && picked.Has(line)) {
			continue
		}
		tried = append(tried, line)
		theirs, err := e.explain(ctx, oneLine(line))
		if err != nil {
			return best, err
		}
		other := e.weigh(ctx, l, oneLine(line), theirs, question)
		other.score += max(fit-l.fit(other.span), 0)
		if picked.Has(line) {
			other.score += headStart
		}
		// A remark elsewhere does not displace what is said of picked lines that have some of the question's words.
		isRemark := other.quoted.SaysWhat && isFew && l.fit(picked) > 0
		isBetter := (other.score > best.score && !isRemark) || len(best.quoted.Sentences) == 0
		isMeant := picked.Has(line) || (namesLine && here < 0.5)
		// Nor are such lines left for others that share the words and give no reason.
		isChance := isFew && here > 0 && !isMeant && !isNear && !other.quoted.Explains
		if isBetter && !isChance && other.answers(subjects, l.rarest(), isMeant) {
			best = other
		}
	}
	return best, nil
}

// answers reports whether a place has an answer. Unless the lines were picked or named, the answer must use the question's
// rarest term, and together with the code most of the others.
func (p place) answers(subjects []string, rarest string, isMeant bool) bool {
	var quoted strings.Builder
	for _, s := range p.quoted.Sentences {
		quoted.WriteString(s.Text + "\n")
	}
	said := quoted.String()
	usesRarest := rarest == "" || ask.CountIn(said, []string{rarest}) > 0
	shared := ask.CountIn(said+p.code, subjects)
	usesMost := shared >= min(2, len(subjects)) && 3*shared >= 2*len(subjects)
	return said != "" && (isMeant || (usesRarest && usesMost))
}
