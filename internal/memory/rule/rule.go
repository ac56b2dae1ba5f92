// Package rule is what a recurring failure may become: a check with paths, or a
// pattern of shell commands to refuse. A rule blocks nothing until it has been
// shown able to fail, and stops blocking when its mechanism is edited.
package rule

import (
	"regexp"
	"strings"
	"time"

	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Type is the type of a rule's item.
const Type = "rule"

// The statuses.
const (
	Unproven = "unproven"
	Proven   = "proven"
	Retired  = "retired"
)

// The fields. A rule has a command or a pattern, and never both.
const (
	FieldWhy     = "why"
	FieldCommand = "command"
	FieldForbid  = "forbid"
)

// LinkGuards is the type of link from a rule to the failure that it is to prevent.
const LinkGuards = "guards"

// The operations on a rule.
const (
	OpAdded   event.Op = "rule.added"
	OpProven  event.Op = "rule.proven"
	OpRetired event.Op = "rule.retired"
)

// Added is the body of OpAdded.
type Added struct{ item.Content }

// Check refuses a malformed rule.
func (a *Added) Check() error { return Check(a.Content) }

// Check refuses a rule that has no mechanism.
func Check(c item.Content) error {
	invalid := func(format string, args ...any) *problem.Error {
		return problem.Invalid("invalid_rule", format, args...)
	}
	command, forbid := strings.TrimSpace(c.Fields[FieldCommand]), c.Fields[FieldForbid]
	switch {
	case command == "" && forbid == "":
		return invalid("a rule needs a mechanism").
			WithHint("give --command CMD and --path GLOB, or --forbid PATTERN; if nothing can check it, answer skill or neither")
	case command != "" && forbid != "":
		return invalid("a rule has a command or a pattern, and not both").WithHint("distil the failure twice to make two rules")
	case command != "" && len(c.Paths) == 0:
		return invalid("a rule's check needs paths").WithHint("give --path GLOB for the files whose change makes `annals finish` run it; . is all")
	case strings.Contains(command+forbid, "[redacted:"):
		return invalid("the mechanism holds a secret, and cannot be stored").WithHint("have it read the environment")
	}
	if _, err := regexp.Compile(forbid); err != nil {
		return invalid("the pattern is no regular expression: %w", err).WithHint(`it is in Go's syntax, as in 'git push .*(--force|-f)( |$)'`)
	}
	return nil
}

// Proof is the body of OpProven: how the rule was shown able to fail, and to pass.
type Proof struct {
	// Mechanism is the digest of the command or pattern that was proven.
	Mechanism string `json:"mechanism"`
	// Scripts holds a digest of each of the repository's files that the command runs.
	Scripts map[string]string `json:"scripts,omitempty"`

	FailsAt   string `json:"fails_at,omitempty" jsonschema:"the commit that it failed at"`
	FailsWith string `json:"fails_with,omitempty" jsonschema:"the start of the patch that it failed with"`
	Output    string `json:"output,omitempty" jsonschema:"the end of what it printed then"`

	Matches string `json:"matches,omitempty"`
	Allows  string `json:"allows,omitempty"`
}

// Retirement is the body of OpRetired.
type Retirement struct {
	Why string `json:"why"`
}

// Facts is what a rule has beyond an item.
type Facts struct {
	Guards   event.ItemID `json:"guards" jsonschema:"the failure that it is to prevent"`
	Proof    *Proof       `json:"proof,omitempty" jsonschema:"the last one, which may be of an earlier mechanism"`
	ProvenAt time.Time    `json:"proven_at,omitzero"`
	// Lapse says why a rule that was proven is so no longer.
	Lapse string `json:"lapse,omitempty" jsonschema:"why it is no longer proven"`
}

// FactsOf returns an item's facts, or nil if it is no rule.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

func mechanism(fields map[string]string) string {
	return event.Digest("rule/1", fields[FieldCommand], fields[FieldForbid])
}

// IDOf returns the id of the rule with a mechanism against a failure.
func IDOf(failure event.ItemID, fields map[string]string) event.ItemID {
	return event.ItemID(event.Digest(string(failure), mechanism(fields)))
}

// Checks is the key of the proven rules that have a command.
func Checks() item.Key { return item.Key{Kind: "proven", Value: FieldCommand} }

// Patterns is the key of the proven rules that have a pattern.
func Patterns() item.Key { return item.Key{Kind: "proven", Value: FieldForbid} }

// Part folds and lists rules.
func Part() item.Part {
	return item.Part{
		Ops:  []item.Op{item.OpOf[Added](OpAdded, item.Creates), item.OpOf[Proof](OpProven, item.Changes), item.OpOf[Retirement](OpRetired, item.Changes)},
		Fold: fold,
		List: list,
	}
}

func fold(it *item.Item, steps []item.Step) {
	f, retired := &Facts{}, false
	for _, link := range it.Links {
		if link.Type == LinkGuards && f.Guards == "" {
			f.Guards = link.To
		}
	}
	for _, step := range steps {
		switch body := step.Body.(type) {
		case *Proof:
			f.Proof, f.ProvenAt, retired = body, step.Time, false
		case *Retirement:
			retired = true
			it.Fields["retired_because"] = body.Why
		}
	}
	if !retired {
		delete(it.Fields, "retired_because")
	}
	it.Detail, it.Status = f, Unproven
	switch {
	case retired:
		it.Status = Retired
	case f.Proof == nil:
	case f.Proof.Mechanism == mechanism(it.Fields):
		it.Status = Proven
	default:
		f.Lapse = "its mechanism was edited"
	}
}

func list(it item.Item) item.Listing {
	l := record.List(it)
	switch {
	case it.Status != Proven:
	case it.Fields[FieldCommand] != "":
		l.Keys, l.Rank = append(l.Keys, Checks()), item.MaxRank
	default:
		l.Keys, l.Rank = append(l.Keys, Patterns()), item.MaxRank
	}
	return l
}
