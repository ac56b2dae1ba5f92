package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/testrun"
	"annals/internal/text"
)

// candidateFor returns the candidate about a fingerprint, open or closed, if there is one.
func (m Memory) candidateFor(ctx context.Context, fingerprint string) (*item.Item, error) {
	ids, err := m.store.Index.Top(ctx, candidate.WithFingerprint(fingerprint), 1)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	it, err := m.item(ctx, ids[0])
	return &it, err
}

// propose keeps failures that went away after edits as a candidate. Those that
// have gained a record since, or have a candidate already, are left out.
func (m Memory) propose(ctx context.Context, reds []Red, edits []FileEdit, run Run, session string) error {
	body := candidate.Noticed{Content: item.Content{Type: candidate.Type}}
	for _, red := range reds[:min(len(reds), maxSignatures)] {
		s := failure.SignatureOf(red.Failure)
		found, err := m.lookUp(ctx, s)
		if err != nil {
			return err
		}
		earlier, err := m.candidateFor(ctx, s.Fingerprint())
		if err != nil {
			return err
		}
		if found.exact == nil && found.candidate == nil && earlier == nil && !s.IsVague() {
			body.Signatures = append(body.Signatures, s)
			if len(body.Signatures) == 1 {
				body.Occurrence = m.runOccurrence(red.Command, red.Incident, s.Excerpt)
			}
		}
	}
	if len(body.Signatures) == 0 {
		return nil
	}
	const maxDiff = 8 << 10
	var diff strings.Builder
	for _, e := range edits {
		body.Paths = append(body.Paths, e.Path)
		diff.WriteString(e.Diff)
	}
	first := body.Signatures[0]
	body.Title = first.Headline()
	body.Fields = map[string]string{
		candidate.FieldKind:    "fix",
		candidate.FieldOutput:  first.Excerpt,
		candidate.FieldEdits:   text.Cut(m.store.Redactor().Text(diff.String()), maxDiff),
		candidate.FieldPassing: run.Command,
		candidate.FieldSession: session,
	}
	id := event.Digest("candidate/fix", first.Fingerprint())
	return m.store.Note(ctx, store.Draft{Item: event.ItemID(id), Op: candidate.OpNoticed, Key: id, Body: body})
}

// openCandidate finds a candidate that has been neither accepted nor dismissed. Any signal that a scan listed is one.
func (m Memory) openCandidate(ctx context.Context, name string) (item.Item, error) {
	it, err := m.live(ctx, name)
	if err == nil && candidate.OffersEdits(it) {
		return it, nil
	}
	notFound := err != nil && problem.From(err).Code == "not_found"
	if notFound || it.Status == candidate.StatusShelved {
		id, signalErr := m.candidateFromSignal(ctx, cmp.Or(string(it.ID), strings.ToLower(strings.TrimSpace(name))))
		if signalErr != nil {
			return it, signalErr
		}
		if id != "" {
			it, err = m.live(ctx, string(id))
		}
	}
	isOpen := it.Type == candidate.Type && it.Status == candidate.StatusOpen
	if err == nil && !isOpen {
		err = problem.Invalid("not_a_candidate", "%s is no open candidate: it is a %s, and %s", it.ID, it.Type, it.Status).
			WithHint("`annals list --type candidate --status open` shows those that await an answer")
	}
	return it, err
}

// Accept turns a candidate into a failure record. Its edits or its commit are the fix; what
// they cannot tell, and the correction does not give, is marked unknown.
func (m Memory) Accept(ctx context.Context, name string, given Correction) (added Added, err error) {
	err = m.store.Locked(ctx, func() error {
		it, err := m.openCandidate(ctx, name)
		if err != nil {
			return err
		}
		facts := candidate.FactsOf(it)
		r := Report{occurrences: facts.Occurrences, Content: item.Content{
			Type: record.Failure, Title: cmp.Or(given.Title, it.Title), Paths: it.Paths,
			Fields: map[string]string{
				"symptom": it.Title, "trigger": item.Unknown, "root_cause": item.Unknown,
				"fix": fmt.Sprintf("It passed after these edits to %s:\n%s", strings.Join(it.Paths, ", "), it.Fields[candidate.FieldEdits]),
			},
		}}
		known := record.Tidy(item.Content{Fields: given.Fields}).Fields
		if it.Fields[candidate.FieldSource] != "" {
			r.Fields = fromScan(it, known)
		}
		maps.Copy(r.Fields, known)
		for _, s := range facts.Signatures {
			r.Seen = append(r.Seen, testrun.Failure{Class: s.Class, Module: s.Module, Operation: s.Operation, Excerpt: s.Excerpt})
		}
		if added, err = m.Add(ctx, r); err != nil {
			return err
		}
		return m.store.Note(ctx, became(it.ID, added.Item.ID))
	})
	return added, err
}

// answeredBy closes the open candidates about a failure that now has a record.
func (m Memory) answeredBy(ctx context.Context, id event.ItemID, signatures []failure.Signature) (drafts []store.Draft, err error) {
	for _, s := range signatures {
		items, err := m.neighbours(ctx, s)
		if err != nil {
			return nil, err
		}
		own, err := m.candidateFor(ctx, s.Fingerprint())
		if err != nil {
			return nil, err
		}
		if own != nil {
			items = append(items, *own)
		}
		for _, it := range items {
			isClosed := slices.ContainsFunc(drafts, func(d store.Draft) bool { return d.Item == it.ID })
			if !isClosed && candidate.OffersEdits(it) && failure.Closest(s, candidate.FactsOf(it).Signatures) == failure.Same {
				drafts = append(drafts, became(it.ID, id))
			}
		}
	}
	return drafts, nil
}

func became(id, recorded event.ItemID) store.Draft {
	return store.Draft{Item: id, Op: candidate.OpClosed, Key: event.Digest("became", string(recorded)), Body: candidate.Closed{Record: recorded}}
}

// Dismiss drops a candidate for good: it is not offered, and not noticed again.
func (m Memory) Dismiss(ctx context.Context, name, why string) (it item.Item, err error) {
	if err := checkReason(why); err != nil {
		return it, err
	}
	err = m.store.Locked(ctx, func() error {
		if learnt, findErr := m.live(ctx, name); findErr == nil && failure.IsLearnt(learnt) {
			it, err = m.dismissLearnt(ctx, learnt, why)
			return err
		}
		if it, err = m.openCandidate(ctx, name); err != nil {
			return err
		}
		if err := m.store.Note(ctx, store.Draft{Item: it.ID, Op: candidate.OpClosed, Body: candidate.Closed{Why: why}}); err != nil {
			return err
		}
		it, err = m.item(ctx, it.ID)
		return err
	})
	return it, err
}

// ForgetSessions erases the candidates that quote sessions' output and edits.
func (m Memory) ForgetSessions(ctx context.Context, sessions []string) error {
	for _, session := range sessions {
		ids, _, err := m.store.Index.List(ctx, index.Filter{Keys: []item.Key{candidate.FromSession(session)}}, index.Window{})
		if err != nil {
			return err
		}
		for _, id := range ids {
			if _, err := m.store.Purge(ctx, id, "its session was forgotten"); err != nil {
				return err
			}
		}
	}
	return m.store.Local.Scrub(ctx, lastRunTable)
}
