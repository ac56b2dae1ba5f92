package memory

import (
	"context"
	"slices"
	"strings"

	"annals/internal/memory/brief"
	"annals/internal/memory/failure"
	"annals/internal/store/item"
	"annals/internal/testrun"
)

// How a record matches a failure.
const (
	MatchExact   = "exact"
	MatchSimilar = "similar"
)

// Recalled is a failure found in output, with the records that match it: the exact one first.
type Recalled struct {
	testrun.Failure
	Fingerprint string
	Known       []Known
	// Candidate is an unconfirmed fix, for a failure that has no record.
	Candidate *item.Item
}

// Signature returns the failure's signature.
func (r Recalled) Signature() failure.Signature { return failure.SignatureOf(r.Failure) }

// Known is a record that matches a failure.
type Known struct {
	Item  item.Item
	Match string
}

// Exact returns the record of this very failure, if there is one.
func (r Recalled) Exact() (item.Item, bool) {
	if len(r.Known) == 0 || r.Known[0].Match != MatchExact {
		return item.Item{}, false
	}
	return r.Known[0].Item, true
}

// ParseOptions is how output is read here: with this repository's root and secrets.
func (m Memory) ParseOptions() testrun.Options {
	return testrun.Options{Root: m.store.Project.Root, Redact: m.store.Redactor().Secrets, HidePaths: m.store.Redactor().Paths}
}

// Parse returns the failures that output shows. If it shows none, and no known
// tool wrote it, then what it complains of is returned as a guess. What we
// told an agent, fed back in, holds none.
func (m Memory) Parse(output string) (failures []testrun.Failure, guessed bool) {
	if start := strings.TrimSpace(output); strings.HasPrefix(start, brief.Heading) || strings.HasPrefix(start, brief.NotePrefix) {
		return nil, false
	}
	report := testrun.Parse(output, m.ParseOptions(), false)
	knownToolPassed := len(report.Tools) > 0 && report.Failed == 0
	if len(report.Failures) > 0 || knownToolPassed {
		return report.Failures, false
	}
	return testrun.Parse(output, m.ParseOptions(), true).Failures, true
}

// Recall returns what is known about each failure in output. It writes nothing.
func (m Memory) Recall(ctx context.Context, output string) ([]Recalled, error) {
	failures, guessed := m.Parse(output)
	recalled, err := m.recall(ctx, failures)
	if guessed {
		recalled = slices.DeleteFunc(recalled, func(r Recalled) bool { return len(r.Known) == 0 && r.Candidate == nil })
	}
	return recalled, err
}

func (m Memory) recall(ctx context.Context, failures []testrun.Failure) ([]Recalled, error) {
	recalled := make([]Recalled, len(failures))
	return recalled, m.store.Index.Snapshot(ctx, func() error {
		for i, f := range failures {
			s := failure.SignatureOf(f)
			found, err := m.lookUp(ctx, s)
			if err != nil {
				return err
			}
			recalled[i] = Recalled{Failure: f, Fingerprint: s.Fingerprint(), Candidate: found.candidate}
			if found.exact != nil {
				recalled[i].Known = []Known{{*found.exact, MatchExact}}
			}
			for _, it := range found.similar {
				recalled[i].Known = append(recalled[i].Known, Known{it, MatchSimilar})
			}
		}
		return nil
	})
}
