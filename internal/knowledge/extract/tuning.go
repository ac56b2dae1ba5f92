package extract

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract/rules"
	"annals/internal/knowledge/source"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/text"
)

// Tuning is a version of how a project's documents are read. Its zero value is the one that is built in.
type Tuning struct {
	// Prompt, if set, replaces Instructions.
	Prompt string  `toml:"prompt" json:"prompt,omitempty"`
	Rules  RuleSet `toml:"rules" json:"rules,omitzero"`
}

// RuleSet is what a project adds to the built-in rules, and takes from them.
type RuleSet struct {
	// Skip holds patterns for the statements to leave out.
	Skip          []string `toml:"skip" json:"skip,omitempty"`
	MinConfidence float64  `toml:"min_confidence" json:"min_confidence,omitempty"`
	Add           []Rule   `toml:"add" json:"add,omitempty"`
}

// Rule makes an atom of each sentence that its pattern matches.
type Rule struct {
	Kind  atom.Kind `toml:"kind" json:"kind"`
	Match string    `toml:"match" json:"match"`
}

// PromptVersion names the tuning's prompt.
func (t Tuning) PromptVersion() string { return versionOf(PromptVersion, t.Prompt) }

// Instructions returns the tuning's prompt.
func (t Tuning) Instructions() string { return cmp.Or(t.Prompt, Instructions) }

// Version names the rule set.
func (s RuleSet) Version() string {
	data, _ := event.Marshal(s) // plain data always encodes
	return versionOf(rules.Version, strings.TrimPrefix(string(data), "{}"))
}

func versionOf(builtIn, own string) string {
	if own == "" {
		return builtIn
	}
	return builtIn + "+" + event.Digest(own)[:8]
}

// Extractor returns the rules extractor with this rule set.
func (s RuleSet) Extractor() (Extractor, error) {
	t := tuned{RuleSet: s}
	invalid := func(format string, args ...any) (Extractor, error) {
		return nil, problem.Invalid("invalid_rule_set", format, args...).WithHint("a pattern is in Go's syntax, and a kind is one of %v", atom.Kinds())
	}
	for _, pattern := range s.Skip {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return invalid("rules.skip: %w", err)
		}
		t.skip = append(t.skip, re)
	}
	for _, rule := range s.Add {
		re, err := regexp.Compile(rule.Match)
		if err != nil {
			return invalid("rules.add: %w", err)
		}
		if rule.Match == "" || rule.Kind == atom.Entity || !slices.Contains(atom.Kinds(), rule.Kind) {
			return invalid("rules.add: %q with the pattern %q is no rule; entities cannot be added", rule.Kind, rule.Match)
		}
		t.add = append(t.add, re)
	}
	return t, nil
}

type tuned struct {
	RuleSet
	skip, add []*regexp.Regexp
}

func (t tuned) Extract(_ context.Context, d *source.Document) (Offer, error) {
	drafts := rules.Extract(d)
	for _, b := range d.Blocks {
		if len(t.add) > 0 && b.Kind != source.Verbatim && b.Kind != source.Heading {
			drafts = t.addFrom(drafts, d, b)
		}
	}
	if len(t.add) > 0 {
		Inherit(drafts)
	}
	return Offer{Drafts: slices.DeleteFunc(drafts, func(draft atom.Draft) bool {
		return draft.Confidence < t.MinConfidence || slices.ContainsFunc(t.skip, func(re *regexp.Regexp) bool { return re.MatchString(draft.Body) })
	})}, nil
}

func (t tuned) addFrom(drafts []atom.Draft, d *source.Document, b source.Block) []atom.Draft {
	const confidence = 0.8
	for _, sentence := range text.Sentences(b.Text) {
		i := slices.IndexFunc(t.add, func(re *regexp.Regexp) bool { return re.MatchString(sentence) })
		at := strings.Index(b.Text, sentence)
		if i < 0 || at < 0 {
			continue
		}
		draft := atom.Draft{
			Statement:  atom.Statement{Kind: t.Add[i].Kind, Body: sentence},
			Confidence: confidence,
			Quote:      d.Quote(b, at, at+len(sentence)),
		}
		if draft.Kind == atom.Risk {
			draft.Severity = "medium"
		}
		if len(b.Under) > 0 {
			draft.Domain = b.Under[len(b.Under)-1]
		}
		// The project's own rule has the word on what kind a sentence is.
		same := slices.IndexFunc(drafts, func(old atom.Draft) bool { return !old.Main && old.Quote == draft.Quote })
		if same < 0 {
			drafts = append(drafts, draft)
		} else if drafts[same].Kind != draft.Kind {
			drafts[same] = draft
		}
	}
	return drafts
}
