package why

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/provenance/ask"
	"annals/internal/provenance/evidence"
	"annals/internal/provenance/mark"
	"annals/internal/text"
	"annals/internal/text/commitmsg"
)

// historyOf returns the messages of the commits that made one line of a band, as evidence to answer a question from.
// The direct reason is that of the commit which put the question's words into the line, or else last chose the line.
func (e *explainer) historyOf(ctx context.Context, b *Band, line int, subjects []string) (all []ask.Passage) {
	steps := e.trace(ctx, line, true)
	if len(steps) == 0 {
		return nil
	}
	present := e.file.Lines[line].Text
	asked := ask.CountIn(present, subjects)
	chosen := slices.IndexFunc(steps, func(step evidence.Step) bool { return !step.Mechanical })
	for asked > 0 && chosen >= 0 && chosen+1 < len(steps) && keepsAsked(steps[chosen+1], steps[chosen], subjects, asked) {
		chosen++
	}
	for i, step := range steps {
		if e.isCutOff(step.ID) {
			break
		}
		isOwn := i <= chosen && !step.Mechanical && !e.isSweeping(step.ID)
		direct := isOwn && i == chosen && step.Focused && b.Session == "" && !commitmsg.IsUpkeep(step.Message)
		outdated := chosen >= 0 && i > chosen && !survivesIn(step.Text, present)
		own := []ask.Passage{e.commit(step.ID).passage(direct, outdated)}
		if !step.Mechanical && !outdated {
			for _, s := range e.cameWith(ctx, step.ID, present) {
				if !s.repeats(step.Subject()) {
					own = append(own, s.passage(direct))
				}
			}
		}
		for _, p := range own {
			p.Own, p.Mechanical = isOwn, step.Mechanical
			all = append(all, p)
		}
	}
	return all
}

// keepsAsked reports whether an earlier version of a line already had what a question asks about.
func keepsAsked(earlier, later evidence.Step, subjects []string, asked int) bool {
	if later.Mechanical {
		return true
	}
	// If a commit set out to change just this, the question is about the change, whatever words it uses.
	named := ask.CountIn(later.Message, subjects)
	aimed := named > 0 && named >= ask.CountIn(earlier.Message, subjects)
	return !aimed && ask.CountIn(earlier.Text, subjects) >= asked && text.HasNumbersOf(earlier.Text, later.Text)
}

// passages returns all that bands hold, as evidence to answer a question from. Traced says that their commits have been given already.
func (e *explainer) passages(bands []Band, traced bool) (all []ask.Passage) {
	for _, b := range bands {
		if q := b.Intent; q != nil && q.Kind != ask.KindCommit {
			all = append(all, ask.Passage{Citation: q.Citation, Kind: q.Kind, Text: q.Text, Direct: len(b.Reasoning) == 0})
		}
		for _, q := range b.Reasoning {
			if q.Kind != ask.KindCommit {
				all = append(all, e.reasoningPassages(&b, q)...)
			}
		}
		for _, s := range b.Sources {
			isAttached := s.Kind == FromComment || s.Kind == FromDocument
			if isAttached || (!traced && !b.isRepeatedBy(s)) {
				all = append(all, s.passage(isAttached || b.focused))
			}
		}
		for _, c := range b.Commits {
			own := c.ID == b.WrittenIn()
			all = append(all, c.passage(own && b.focused && b.Session == "" && !traced, !own && c.ID != b.Commit && !c.Mechanical))
		}
		all = append(all, e.commentsIn(b.span())...)
		all = append(all, b.otherPassages()...)
	}
	return all
}

func (e *explainer) commentsIn(span mark.Span) (all []ask.Passage) {
	const reach = 4 // lines
	for _, c := range e.comments() {
		if c.Lines.End+reach > span.Start && c.Lines.Start <= span.End+1 {
			all = append(all, e.commentSource(c).passage(false))
		}
	}
	return all
}

// reasoningPassages parts an agent's words into those about the lines that stand, and those about
// what has gone since. A sentence is about what has gone if it has a word that only that had,
// unless it also has one that only the standing lines have, and was said once the other had been given up.
func (e *explainer) reasoningPassages(b *Band, q Quote) []ask.Passage {
	standing, rejected, replaced := text.Set{}, text.Set{}, text.Set{}
	for _, line := range e.file.Lines {
		if sameStep(line.Writer, b.Writer) {
			maps.Copy(standing, text.SetOf(line.Text))
		}
	}
	isItsPlan := false // the words led to the very step that wrote what was rejected
	for _, p := range b.Rejected {
		if p.Session == b.Session {
			isItsPlan = isItsPlan || p.Step == b.Step
			maps.Copy(rejected, text.SetOf(strings.Join(p.Lines(), "\n")))
		}
	}
	for _, v := range b.Later {
		if v.Commit != nil {
			maps.Copy(replaced, common(text.SetOf(v.Commit.Subject), text.SetOf(e.textOf(mark.Span{Start: v.Line - 1, End: v.Line + 2}))))
		}
	}
	onlyStanding := maps.Clone(standing)
	maps.DeleteFunc(onlyStanding, func(term string, _ bool) bool { return rejected[term] })
	present := ask.Passage{Citation: q.Citation, Kind: ask.KindReasoning, Direct: true}
	var gone []ask.Passage
	for _, sentence := range text.Sentences(q.Text) {
		terms := text.SetOf(sentence)
		namesStanding := terms.Shared(onlyStanding) > 0
		maps.DeleteFunc(terms, func(term string, _ bool) bool { return standing[term] })
		switch {
		case terms.Shared(rejected) > 0 && (isItsPlan || !namesStanding):
			gone = append(gone, ask.Passage{Citation: q.Citation, Kind: ask.KindRejected, Text: ask.GivenUp + sentence})
		case terms.Shared(replaced) > 0:
			gone = append(gone, ask.Passage{Citation: q.Citation, Kind: ask.KindReasoning, Text: sentence, Outdated: true})
		default:
			present.Text += sentence + "\n\n"
		}
	}
	if len(gone) == 0 {
		present.Text = q.Text
	}
	return append(gone, present)
}

func common(a, b text.Set) text.Set {
	maps.DeleteFunc(a, func(term string, _ bool) bool { return !b[term] })
	return a
}

// otherPassages returns a band's tests, other versions, rejected paths and records.
func (b *Band) otherPassages() (all []ask.Passage) {
	for _, t := range b.Tests {
		all = append(all, ask.Passage{Citation: t.Citation, Kind: ask.KindTest, Text: "The test " + t.Name + " " + t.Standing() + "."})
	}
	for _, v := range b.Earlier {
		for _, q := range v.outdated {
			all = append(all, ask.Passage{Citation: q.Citation, Kind: ask.KindReasoning, Text: q.Text, Outdated: true})
		}
	}
	for _, v := range b.Later {
		if v.Commit != nil {
			all = append(all, v.Commit.passage(false, false))
		}
	}
	for _, p := range b.Rejected {
		all = append(all, ask.Passage{Citation: string(p.ID), Kind: ask.KindRejected, Text: fmt.Sprintf("Tried and rejected: `%s`. %s", p.Summary(200), p.Reason)})
	}
	for _, it := range b.Items {
		said := it.Text
		if it.alternatives != "" {
			said = strings.Replace(said, "Alternatives: "+it.alternatives, "", 1)
			all = append(all, ask.Passage{Citation: string(it.ID), Kind: ask.KindRejected, Text: ask.GivenUp + it.alternatives})
		}
		all = append(all, ask.Passage{Citation: string(it.ID), Kind: ask.KindRecord, Text: it.Title + "\n\n" + said})
	}
	return all
}

// withoutRepeats keeps each passage once. What is outdated for one band may be the reason for another.
func withoutRepeats(passages []ask.Passage) (all []ask.Passage) {
	for _, p := range passages {
		i := slices.IndexFunc(all, func(have ask.Passage) bool { return have.Citation == p.Citation && have.Text == p.Text })
		if i >= 0 {
			all[i].Outdated, all[i].Direct = all[i].Outdated && p.Outdated, all[i].Direct || p.Direct
		} else if p.Citation != "" && strings.TrimSpace(p.Text) != "" {
			all = append(all, p)
		}
	}
	return all
}

func (s Source) passage(direct bool) ask.Passage {
	if s.Kind == FromPullRequest {
		s.Text, direct = "Pull request "+s.Text, false
	}
	return ask.Passage{Citation: s.Citation, Kind: ask.KindNote, Text: s.Text, Direct: direct && !s.general, Restates: s.restates}
}

func (c Commit) passage(direct, outdated bool) ask.Passage {
	head := fmt.Sprintf("%s, %s: %s", c.Author, c.Time.Format("2006-01-02"), c.Subject)
	return ask.Passage{Citation: c.ID, Kind: ask.KindCommit, Text: head + "\n\n" + c.reason, Direct: direct, Outdated: outdated, Mechanical: c.Mechanical}
}

// Standing says how a test is tied to its band and how it last ended, as the rest of a sentence about it.
func (t Test) Standing() string {
	step := func(citation string) string {
		_, n, _ := strings.Cut(citation, ":")
		return n
	}
	tie := "was changed with these lines"
	switch t.Tie {
	case TurnedGreen:
		tie = fmt.Sprintf("failed at step %s and passed at step %s", step(t.FailedAt), step(t.Citation))
	case OfEarlier:
		tie = "came with an earlier version"
	}
	if t.Latest == nil {
		return tie
	}
	return fmt.Sprintf("%s; it last %s on %s on %s", tie, t.Latest.Result, t.Latest.Branch, t.Latest.Time.Format("2006-01-02"))
}
