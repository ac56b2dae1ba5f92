package why

import (
	"context"
	"slices"
	"strings"
	"time"

	"annals/internal/provenance/blame"
	"annals/internal/provenance/mark"
	"annals/internal/provenance/rejected"
)

func sameStep(a, b blame.Writer) bool {
	return a.Session != "" && a.Session == b.Session && a.Step == b.Step
}

// addEarlier joins the steps that wrote here before to the versions that commits hold.
func (e *explainer) addEarlier(ctx context.Context, b *Band) (err error) {
	var uncommitted []Version
	for _, line := range b.lines {
		for _, w := range line.Earlier {
			known := func(v Version) bool { return sameStep(v.Writer, w) }
			if slices.ContainsFunc(b.Earlier, known) || slices.ContainsFunc(uncommitted, known) {
				continue
			}
			v := Version{Writer: w, Text: shorten(e.replacedBy(b, w))}
			v.Intent, _, err = e.intent(ctx, w)
			if err != nil {
				return err
			}
			if s := e.story(w); s != nil {
				v.outdated = s.reasoning(w.Step)
			}
			i := slices.IndexFunc(b.Earlier, func(committed Version) bool {
				older := committed.Commit != nil && committed.Commit.Time.Before(w.Time.Truncate(time.Second)) // the step only wrote the same again
				return committed.Session == "" && !older && mark.Lines(committed.Text).Significant().Share(mark.Lines(v.Text).Counts()) > 0.5
			})
			switch {
			case i >= 0:
				v.Text, v.Commit = b.Earlier[i].Text, b.Earlier[i].Commit
				b.Earlier[i] = v
			case !slices.ContainsFunc(e.rejected, func(p rejected.Path) bool { return p.Session == w.Session && p.Step == w.Step }):
				uncommitted = append(uncommitted, v)
			}
		}
	}
	b.Earlier = slices.Insert(b.Earlier, 0, uncommitted...)
	b.Earlier = b.Earlier[:min(len(b.Earlier), maxHistory)]
	return nil
}

// replacedBy returns the lines that an earlier writer wrote where a band now stands, if its session is here.
func (e *explainer) replacedBy(b *Band, w blame.Writer) (lines []string) {
	s := e.story(w)
	if s == nil {
		return nil
	}
	before, _ := e.sessions.Content(s.Steps[w.Step-1].Before) // without them, the step is still cited
	after, _ := e.sessions.Content(s.Steps[w.Step-1].After)
	marks, texts := mark.Lines(after), strings.Split(after, "\n")
	wrote := mark.Diff(mark.Lines(before), marks)
	for _, c := range mark.Diff(marks, e.file.Marks) {
		for line := c.Old.Start; c.New.Start <= b.End && b.Start-1 <= c.New.End && line < c.Old.End; line++ {
			if _, kept := mark.Back(wrote, line); !kept {
				lines = append(lines, strings.TrimRight(texts[line], "\r"))
			}
		}
	}
	return lines
}

// later returns the first line of each band that has replaced something which b's step wrote.
func (e *explainer) later(b *Band) (lines []blame.Line) {
	if b.Session == "" {
		return nil
	}
	for _, band := range blame.Bands(e.file.Lines) {
		line := band[0]
		sameWork := line.Session == b.Session && line.Task == b.Task
		if !sameWork && len(lines) < maxHistory && len(line.Earlier) > 0 && sameStep(line.Earlier[0], b.Writer) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (e *explainer) addLater(ctx context.Context, b *Band) error {
	for _, line := range e.later(b) {
		intent, _, err := e.intent(ctx, line.Writer)
		if err != nil {
			return err
		}
		b.Later = append(b.Later, Version{Writer: line.Writer, Line: line.Line, Text: line.Text, Commit: e.commit(line.Commit), Intent: intent})
	}
	return nil
}
