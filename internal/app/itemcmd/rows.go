package itemcmd

import (
	"fmt"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
	"annals/internal/memory/brief"
	"annals/internal/memory/rule"
	"annals/internal/store/item"
	"annals/internal/text"
)

func atomRows(f *atom.Facts, title string, add func(label string, value any)) {
	if f.Body != title {
		add("Says", f.Body)
	}
	about := fmt.Sprintf("%s, confidence %.2f", strings.ReplaceAll(string(f.Kind), "_", " "), f.Confidence)
	if f.Edited {
		about += ", reworded"
	}
	if f.Verified {
		about += ", verified by a person"
	}
	add("Kind", about)
	var names []string
	for _, m := range f.Entities {
		names = append(names, m.Name)
	}
	for _, row := range [][2]string{{"Severity", f.Severity}, {"Impact", f.Impact}, {"Area", f.Domain}, {"Tags", strings.Join(f.Tags, ", ")}, {"Names", strings.Join(names, ", ")}} {
		if row[1] != "" {
			add(row[0], row[1])
		}
	}
	for _, e := range f.Evidence {
		quoted := e.Where() + "\n│ " + strings.ReplaceAll(e.Snippet, "\n", "\n│ ")
		if e.Stale {
			add("Stale", page.Notice(quoted))
		} else {
			add("Evidence", quoted)
		}
	}
}

func contradictionRows(it Item, f *contradiction.Facts, add func(label string, value any)) {
	for i, s := range f.Sides {
		where := "recorded"
		if s.Path != "" {
			where = fmt.Sprintf("%s:%d", s.Path, s.Line)
		}
		add(string(rune('a'+i)), fmt.Sprintf("%s\n%s, %s, %s", s.Text, strings.ReplaceAll(s.Kind, "_", " "), s.Status, where))
	}
	add("Conflict", strings.TrimSuffix(f.Severity+": "+f.Explanation, ": "))
	if f.Resolution != "" {
		add("Resolved", f.Resolution+": "+f.Rationale)
		return
	}
	if !contradiction.AwaitsReview(it.Status) {
		return
	}
	a := f.Assessment
	add("Suggestion", fmt.Sprintf("%s, confidence %.2f (%s)", a.Decision, a.Confidence, strings.Join(a.ReasonCodes, ", ")))
	add("To settle it", fmt.Sprintf("annals review resolve %.8s --keep a|b|both|merge --why W, or annals review dismiss %.8[1]s", it.ID))
}

func entityRows(f *entity.Facts, add func(label string, value any)) {
	const shown = 15
	for _, row := range []struct {
		label string
		names []string
	}{{"Ids", f.ExternalIDs}, {"Depends on", f.DependsOn}, {"Used by", f.UsedBy}} {
		if len(row.names) > 0 {
			add(row.label, strings.Join(row.names, ", "))
		}
	}
	for _, m := range f.Mentions[:min(len(f.Mentions), shown)] {
		add(brief.Label(string(m.Kind)), fmt.Sprintf("%s (%s:%d)", text.Line(m.Body, 200), m.Path, m.Line))
	}
	if len(f.Mentions) > shown {
		add("", page.Faint("`annals list --entity NAME` gives the rest"))
	}
}

// HowToProve returns the command that proves a rule.
func HowToProve(it item.Item) string {
	if it.Fields[rule.FieldForbid] != "" {
		return fmt.Sprintf("annals rule prove %.8s --matches CMD --allows CMD", it.ID)
	}
	return fmt.Sprintf("annals rule prove %.8s --fails-at REV, or --fails-with PATCH", it.ID)
}

// proofRows says how a rule was proven, or how it can be.
func (it Item) proofRows(add func(label string, value any)) {
	switch proof := it.Proof; {
	case it.Status == rule.Unproven:
		add("Not proven", page.Notice(strings.TrimPrefix(it.Lapse+"; "+HowToProve(it.Item), "; ")))
	case proof == nil:
	case proof.Matches != "":
		add("Proof", fmt.Sprintf("it refuses `%s` and allows `%s`", proof.Matches, proof.Allows))
	case proof.FailsAt != "":
		add("Proof", fmt.Sprintf("it failed at %.7s, and passed on %s", proof.FailsAt, it.ProvenAt.Format(app.DateLayout)))
	default:
		add("Proof", "it failed with a patch, and passed on "+it.ProvenAt.Format(app.DateLayout))
	}
}

// standingRows describes what is derived about a task.
func standingRows(s *gate.Standing, add func(label string, value any)) {
	list := func(label string, values []string) {
		if len(values) > 0 {
			add(label, strings.Join(values, "\n"))
		}
	}
	var evidence, attempts, waivers []string
	for _, token := range s.Missing(s.Required) {
		evidence = append(evidence, token+": none recorded")
	}
	for _, e := range s.Evidence {
		line := e.Token + ": " + e.Command + e.Artifact
		if e.Stale {
			line += " (stale)"
		}
		evidence = append(evidence, line)
	}
	for _, a := range s.Attempts {
		attempts = append(attempts, fmt.Sprintf("#%d %s, session %s", a.Number, a.Agent, a.Session))
	}
	for _, w := range s.Waivers {
		waivers = append(waivers, fmt.Sprintf("%s, by %s (%s): %s", w.Doctrine, w.By, w.By.Kind, w.Why))
	}
	if s.Wave > 0 {
		add("Wave", fmt.Sprint(s.Wave, map[bool]string{true: ", safe in parallel"}[s.ParallelSafe]))
	}
	list("Proof", evidence)
	list("Attempts", attempts)
	list("Waived", waivers)
	if h := s.Handover; h != nil {
		add("Left as", h.Outcome+": "+h.Note)
	}
	when := func(label string, at time.Time) {
		if !at.IsZero() {
			add(label, at.Format(app.MinuteLayout))
		}
	}
	when("Started", s.StartedAt)
	when("Verified", s.VerifiedAt)
	when("Completed", s.CompletedAt)
}

// DescribeIngested says what an ingestion added.
func DescribeIngested(c ingestion.Counts) string {
	found := text.Plural(c.NewAtoms, "new atom") + app.IfAny(c.Merged, ", %d merged")
	if c.Contradictions > 0 {
		found += ", " + text.Plural(c.Contradictions, "contradiction")
	}
	return found
}
