// Package rejected keeps the changes that were tried and given up, each with its
// diff and reason, so that the next agent does not try them again. They are
// noticed on their own, and stay in the local store until one is accepted as a decision.
package rejected

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/provenance/mark"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/text/unidiff"
)

// Type is the type of a rejected path's item.
const Type = "rejected"

// The statuses.
const (
	Noticed   = "noticed"
	Confirmed = "confirmed" // someone has said so
	Accepted  = "accepted"  // and it has become a decision record
	Dismissed = "dismissed"
)

// What a rejected path was derived from.
const (
	FromSteps    = "steps"   // lines written and then removed
	FromAttempt  = "attempt" // an abandoned one
	FromRevert   = "revert"
	FromWord     = "reject" // `annals session reject`
	FromDecision = "decision"
)

// NoReason stands where none was recorded.
const NoReason = "no reason recorded"

// Path is a change to one file that was given up.
type Path struct {
	ID      event.ItemID `json:"id"`
	Session session.ID   `json:"session"`
	Step    int          `json:"step" jsonschema:"the step that wrote it"`
	Path    string       `json:"path"`
	Diff    string       `json:"diff" jsonschema:"its added lines are the rejected ones"`
	Reason  string       `json:"reason"`
	Source  string       `json:"source" jsonschema:"steps, attempt, revert, reject or decision"`
	Status  string       `json:"status" jsonschema:"noticed, confirmed or accepted"`
	Commit  string       `json:"commit,omitempty" jsonschema:"the revert"`
	Time    time.Time    `json:"time"`
	// Decision is the record that it became.
	Decision event.ItemID `json:"decision,omitempty"`
}

func stepID(id session.ID, step int, path string) event.ItemID {
	return event.ItemID(event.Digest("rejected/1", string(id), strconv.Itoa(step), path))
}

// Lines returns the rejected lines that say something.
func (p Path) Lines() []string { return p.side(unidiff.Added) }

func (p Path) side(op unidiff.Op) (lines []string) {
	for _, line := range p.ChangedLines() {
		if line.Op == op && !mark.Of(line.Text).Trivial() {
			lines = append(lines, strings.TrimSpace(line.Text))
		}
	}
	return lines
}

// ChangedLines returns the lines of the diff without their context.
func (p Path) ChangedLines() (lines []unidiff.Line) {
	for _, file := range unidiff.Parse(p.Diff) {
		for _, hunk := range file.Hunks {
			lines = append(lines, hunk.Lines...)
		}
	}
	return slices.DeleteFunc(lines, func(line unidiff.Line) bool { return line.Op == unidiff.Kept })
}

// Summary returns what was tried, on one line of at most limit bytes.
func (p Path) Summary(limit int) string {
	if lines := p.Lines(); len(lines) > 0 {
		return text.Line(strings.Join(lines, " "), limit)
	}
	return text.Line("taking out "+cmp.Or(strings.Join(p.side(unidiff.Removed), " "), "lines"), limit)
}

// ShareIn returns how much of the rejected lines a file holds after all, from 0 to 1.
func (p Path) ShareIn(file map[mark.Mark]int) float64 {
	return mark.ReadPatch(p.Diff).Added().Significant().Share(file)
}

// IsBackIn reports whether a file holds the lines after all, and nobody has said that it should not.
func (p Path) IsBackIn(file map[mark.Mark]int) bool { return !p.IsConfirmed() && p.ShareIn(file) > 0.9 }

// IsConfirmed reports whether someone has said that it is rejected.
func (p Path) IsConfirmed() bool { return p.Status == Confirmed || p.Status == Accepted }

func (p Path) title() string {
	longest := ""
	for _, line := range p.Lines() {
		if len(line) > len(longest) {
			longest = line
		}
	}
	return fmt.Sprintf("Rejected in %s: %s", p.Path, cmp.Or(text.Line(longest, 80), p.Summary(80)))
}

// The operations on a rejected path.
const (
	OpNoticed       event.Op = "path.rejected"
	OpStatusChanged event.Op = "path.settled"
)

type noticed struct{ item.Content }

// statusChange is the body of OpStatusChanged.
type statusChange struct {
	Status   string       `json:"status"`
	Why      string       `json:"why,omitempty"`
	Decision event.ItemID `json:"decision,omitempty"`
}

const (
	// fieldDiff is the field of a decision record that holds what it rejects.
	fieldDiff = "rejected_diff"
	maxDiff   = 8 << 10
)

func (p Path) content() item.Content {
	fields := map[string]string{"diff": p.Diff, "reason": p.Reason, "source": p.Source, "session": string(p.Session), "commit": p.Commit}
	if p.Step > 0 {
		fields["step"] = strconv.Itoa(p.Step)
	}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	return item.Content{Type: Type, Title: p.title(), Fields: fields, Paths: []string{p.Path}, CreatedAt: p.Time}
}

// AsDecision returns the content of a decision record that says the same, less its type.
func (p Path) AsDecision() item.Content {
	why := p.Reason
	if why == NoReason {
		why = item.Unknown
	}
	return item.Content{Title: p.title(), Paths: []string{p.Path}, Fields: map[string]string{
		"what": "Do not make this change to " + p.Path, "alternatives": p.Summary(600), "why": why, fieldDiff: p.Diff,
	}}
}

// Of returns the rejected path that an item is, or that a decision record was accepted from.
func Of(it item.Item) (Path, bool) {
	holdsDiff := it.Type == Type || it.Fields[fieldDiff] != ""
	if len(it.Paths) == 0 || !holdsDiff {
		return Path{}, false
	}
	p := Path{ID: it.ID, Path: it.Paths[0], Time: it.CreatedAt}
	if it.Type != Type {
		p.Diff, p.Reason, p.Source, p.Status, p.Decision = it.Fields[fieldDiff], it.Fields["why"], FromDecision, Accepted, it.ID
		if p.Reason == item.Unknown {
			p.Reason = NoReason
		}
		return p, true
	}
	p.Session, p.Diff, p.Reason, p.Commit = session.ID(it.Fields["session"]), it.Fields["diff"], it.Fields["reason"], it.Fields["commit"]
	p.Source, p.Status = it.Fields["source"], it.Status
	p.Step, _ = strconv.Atoi(it.Fields["step"])
	p.Decision, _ = it.Detail.(event.ItemID)
	return p, true
}

func ofSession(id session.ID) item.Key { return item.Key{Kind: "rejected in", Value: string(id)} }

// Part folds and lists rejected paths.
func Part() item.Part {
	creates := item.OpOf[noticed](OpNoticed, item.Creates)
	creates.Private = true
	return item.Part{
		Ops: []item.Op{creates, item.OpOf[statusChange](OpStatusChanged, item.Changes)},
		Fold: func(it *item.Item, steps []item.Step) {
			it.Status = Noticed
			for _, step := range steps {
				if s, ok := step.Body.(*statusChange); ok {
					it.Status, it.Detail = s.Status, s.Decision
					if s.Status == Confirmed {
						it.Fields["reason"] = s.Why
					}
					if s.Decision != "" {
						it.Links = append(it.Links, item.Link{Type: "became", To: s.Decision})
					}
				}
			}
		},
		List: func(it item.Item) item.Listing {
			return item.Listing{Keys: []item.Key{ofSession(session.ID(it.Fields["session"]))}}
		},
	}
}
