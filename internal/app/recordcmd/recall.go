package recordcmd

import (
	"context"
	"fmt"
	"strings"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/memory"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

type recallInput struct {
	Output string `json:"output,omitempty" cli:"-,FILE,file" jsonschema:"the raw output of a test run, build, linter or any other command"`
}

// RecallOutput is the answer of recall.
type RecallOutput struct {
	Failures []Failure `json:"failures"`
}

// Failure is a failure found in output, with what is known about it.
type Failure struct {
	Fingerprint string       `json:"fingerprint"`
	ErrorClass  string       `json:"error_class"`
	Module      string       `json:"module"`
	Operation   string       `json:"operation"`
	Excerpt     string       `json:"excerpt"`
	Known       []Known      `json:"known"`
	Unconfirmed *Unconfirmed `json:"unconfirmed,omitempty" jsonschema:"a candidate: edits after which it once went away"`
}

func (f Failure) headline() string {
	return failure.Signature{Class: f.ErrorClass, Module: f.Module, Operation: f.Operation}.Headline()
}

// Unconfirmed is a fix that nobody has accepted yet.
type Unconfirmed struct {
	ID    event.ItemID `json:"id"`
	Paths []string     `json:"paths"`
	Edits string       `json:"edits"`
}

// Known is a record that matches a failure.
type Known struct {
	ID          event.ItemID `json:"id"`
	Match       string       `json:"match" jsonschema:"exact or similar"`
	Fix         string       `json:"fix"`
	Title       string       `json:"title"`
	RootCause   string       `json:"root_cause"`
	Status      string       `json:"status"`
	Occurrences int          `json:"occurrences"`
	Place       item.Place   `json:"place"`
	Branch      string       `json:"branch,omitempty"`

	item itemcmd.Item
}

// Recall declares `annals recall`.
func Recall() app.Capability {
	return app.Define(app.Capability{
		Name:     "recall",
		Summary:  "Find the failures in a command's output, and the recorded fixes for them",
		Details:  "Exact matches come first, then similar ones. It writes nothing and counts nothing.",
		Example:  "go test ./... 2>&1 | annals recall",
		Everyday: true,
		OnHub:    true,
	}, app.WithStore(func(ctx context.Context, _ *app.Env, s *store.Store, in recallInput) (RecallOutput, error) {
		recalled, err := memory.New(s).Recall(ctx, in.Output)
		out := RecallOutput{Failures: []Failure{}}
		for _, r := range recalled {
			out.Failures = append(out.Failures, failureOf(r))
		}
		return out, err
	}))
}

func failureOf(r memory.Recalled) Failure {
	f := Failure{Fingerprint: r.Fingerprint, ErrorClass: r.Class, Module: r.Module, Operation: r.Operation, Excerpt: r.Excerpt, Known: []Known{}}
	if c := r.Candidate; c != nil {
		f.Unconfirmed = &Unconfirmed{c.ID, c.Paths, c.Fields[candidate.FieldEdits]}
	}
	for _, k := range r.Known {
		it := itemcmd.ViewOf(k.Item)
		f.Known = append(f.Known, Known{
			ID: it.ID, Match: k.Match, Fix: it.Fields["fix"], Title: it.Title, RootCause: it.Fields["root_cause"],
			Status: it.Status, Occurrences: len(it.Occurrences), Place: it.Place, Branch: it.Branch, item: it,
		})
	}
	return f
}

// Render prints what is known, and names the failures about which nothing is.
func (o RecallOutput) Render(p *page.Page) {
	const shown = 10
	if len(o.Failures) == 0 {
		p.Line("No failure was found in the output.")
	}
	unknown := renderKnown(p, o.Failures)
	for _, f := range unknown[:min(len(unknown), shown)] {
		p.Line("%v %v", page.Faint("Not recorded:"), f.headline())
	}
	if len(unknown) > shown {
		p.Line("%v", page.Faint(fmt.Sprintf("and %d more", len(unknown)-shown)))
	}
}

// renderKnown prints each matching record once, exact matches first, and
// returns the failures that none matches. Where a failure has an exact match,
// its similar ones would only distract.
func renderKnown(p *page.Page, failures []Failure) (unknown []Failure) {
	const most = 5
	shown := map[event.ItemID]bool{}
	for _, match := range []string{memory.MatchExact, memory.MatchSimilar} {
		for _, f := range failures {
			for _, k := range f.Known {
				if k.Match == match && f.Known[0].Match == match && !shown[k.ID] {
					shown[k.ID] = true
					if len(shown) <= most {
						k.render(p, f)
					}
				}
			}
		}
	}
	if len(shown) > most {
		p.Line("%v", page.Faint(text.Plural(len(shown)-most, "more record")+" match; --json gives them all"))
	}
	for _, f := range failures {
		switch u := f.Unconfirmed; {
		case u == nil && len(f.Known) == 0:
			unknown = append(unknown, f)
		case u != nil && !shown[u.ID]:
			shown[u.ID] = true
			p.Line("%v %v: %v", page.Notice("Unconfirmed fix"), u.ID, f.headline())
			p.Line("  It once went away after edits to %v. `annals show %v` gives them, and `annals accept` records them.", strings.Join(u.Paths, ", "), u.ID)
		}
	}
	return unknown
}

func (k Known) render(p *page.Page, f Failure) {
	const detail = 600
	label := page.Good("Known failure")
	if k.Match == memory.MatchSimilar {
		label = page.Notice("Similar to")
	}
	place := ""
	if k.Place != item.Saved {
		place = " (" + k.item.Where() + ")"
	}
	p.Line("%v %v: %v%v", label, k.ID, page.Strong(text.Line(k.Title, 160)), place)
	p.Table("  ", [][]any{
		{page.Faint("Here"), f.headline()},
		{page.Faint("Cause"), itemcmd.FieldValue(text.Line(k.RootCause, detail))},
		{page.Faint("Fix"), itemcmd.FieldValue(record.Summary(k.Fix, detail))},
	})
	if k.Match == memory.MatchExact {
		p.Table("  ", [][]any{{k.item.Recurrence()}})
	}
}
