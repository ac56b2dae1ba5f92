package why

import (
	"fmt"
	"slices"
	"strings"

	"annals/internal/provenance/ask"
)

// passages returns all that bands hold, as evidence to answer a question from.
func passages(bands []Band) (all []ask.Passage) {
	add := func(p ask.Passage) {
		i := slices.IndexFunc(all, func(have ask.Passage) bool { return have.Citation == p.Citation && have.Text == p.Text })
		if i >= 0 { // what is outdated for one band may be the reason for another
			all[i].Outdated, all[i].Direct = all[i].Outdated && p.Outdated, all[i].Direct || p.Direct
		} else if p.Citation != "" && strings.TrimSpace(p.Text) != "" {
			all = append(all, p)
		}
	}
	for _, b := range bands {
		if q := b.Intent; q != nil && q.Kind != ask.KindCommit {
			add(ask.Passage{Citation: q.Citation, Kind: q.Kind, Text: q.Text, Direct: len(b.Reasoning) == 0})
		}
		for _, q := range b.Reasoning {
			if q.Kind != ask.KindCommit {
				add(ask.Passage{Citation: q.Citation, Kind: ask.KindReasoning, Text: q.Text, Direct: true})
			}
		}
		for _, c := range b.Commits {
			own := c.ID == b.WrittenIn()
			add(c.passage(own && b.Session == "", !own && c.ID != b.Commit))
		}
		for _, t := range b.Tests {
			add(ask.Passage{Citation: t.Citation, Kind: ask.KindTest, Text: "The test " + t.Name + " " + t.Standing() + "."})
		}
		for _, v := range b.Earlier {
			for _, q := range v.outdated {
				add(ask.Passage{Citation: q.Citation, Kind: ask.KindReasoning, Text: q.Text, Outdated: true})
			}
		}
		for _, v := range b.Later {
			if v.Commit != nil {
				add(v.Commit.passage(false, false))
			}
		}
		for _, p := range b.Rejected {
			add(ask.Passage{Citation: string(p.ID), Kind: ask.KindRejected, Text: fmt.Sprintf("Tried and rejected: `%s`. %s", p.Summary(200), p.Reason)})
		}
		for _, it := range b.Items {
			add(ask.Passage{Citation: string(it.ID), Kind: ask.KindRecord, Text: it.Title + "\n\n" + it.Text})
		}
	}
	return all
}

func (c Commit) passage(direct, outdated bool) ask.Passage {
	head := fmt.Sprintf("%s, %s: %s", c.Author, c.Time.Format("2006-01-02"), c.Subject)
	return ask.Passage{Citation: c.ID, Kind: ask.KindCommit, Text: head + "\n\n" + c.Body, Direct: direct, Outdated: outdated}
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
