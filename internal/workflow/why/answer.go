package why

import (
	"context"
	"slices"
	"strings"

	"annals/internal/llm"
	"annals/internal/problem"
	"annals/internal/provenance/ask"
	"annals/internal/provenance/blame"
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

// bestPlace returns the lines whose evidence answers a question best. That is the picked ones, unless others clearly do better.
func (e *explainer) bestPlace(ctx context.Context, bands []Band, picked mark.Span, question string) (place, error) {
	const headStart = 0.3    // of the picked lines
	const few, around = 3, 2 // lines
	subjects := ask.Subjects(question)
	l := newLocator(e.texts(), subjects)
	weigh := func(span mark.Span, bands []Band) place {
		p := place{span: span, code: e.textOf(mark.Span{Start: span.Start - around, End: span.End + around})}
		// Where the question's rarest words meet, its commoner ones may stand anywhere in the file.
		if span.Len() <= few && l.fit(span) >= 0.7 {
			p.code = e.textOf(mark.Span{End: len(e.file.Lines)})
		}
		if len(bands) == 1 {
			line := l.best(span, span)
			if line < 0 {
				line = e.keyLine(&bands[0])
			}
			p.passages = e.historyOf(ctx, &bands[0], line, subjects)
		}
		p.passages = withoutRepeats(append(p.passages, e.passages(bands, len(p.passages) > 0)...))
		p.quoted = ask.Quote(question, p.code, p.passages)
		p.score = l.fit(span) + p.quoted.Cover/2
		return p
	}
	best := weigh(mark.Span{Start: picked.Start, End: bands[len(bands)-1].End}, bands)
	isSettled := picked.Len() <= few && (l.hasNumberIn(picked) || best.quoted.Settles)
	if len(subjects) == 0 || isSettled {
		return best, nil
	}
	best.score += headStart
	if own := l.fit(picked); own > 0 { // the rest of the question may be in the statement that the lines open or end
		best.score += l.fit(mark.Span{Start: picked.Start - around, End: picked.End + around}) - own
	}
	whole := mark.Span{End: len(e.file.Lines)}
	others := []int{l.best(whole, picked), e.bestByRecord(ctx, subjects, l, picked)}
	if picked.Len() > few { // a few of them may be what is meant
		others = slices.Insert(others, 0, l.best(picked, picked))
		best.score = best.quoted.Cover / 2
	}
	var tried []int
	for _, line := range others {
		if line < 0 {
			continue
		}
		fit := l.fit(oneLine(line))
		line = e.codeUnder(line)
		if slices.Contains(tried, line) || (picked.Len() <= few && picked.Has(line)) {
			continue
		}
		tried = append(tried, line)
		theirs, err := e.explain(ctx, oneLine(line))
		if err != nil {
			return best, err
		}
		other := weigh(oneLine(line), theirs)
		other.score += max(fit-l.fit(other.span), 0)
		if picked.Has(line) {
			other.score += headStart
		}
		namesLine := fit > 0.99 && ask.CountIn(e.file.Lines[line].Text, subjects) >= 2
		if other.answers(subjects, l.rarest(), picked.Has(line) || namesLine) && (other.score > best.score || len(best.quoted.Sentences) == 0) {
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
