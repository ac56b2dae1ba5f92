package memory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/scan"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// maxScanCandidates is how many of the latest fixes and reverts may await an
// answer. An older one becomes an item only when someone names it.
const maxScanCandidates = 20

// scanCandidates returns the candidates that signals have become, and marks the signals that were dismissed.
func (m Memory) scanCandidates(ctx context.Context, signals []*scan.Signal) (map[event.ItemID]item.Item, error) {
	ids, _, err := m.store.Index.List(ctx, index.Filter{Keys: []item.Key{candidate.Scanned()}}, index.Window{})
	if err != nil {
		return nil, err
	}
	items, err := m.store.Index.Items(ctx, ids)
	candidates := make(map[event.ItemID]item.Item, len(items))
	for _, it := range items {
		candidates[it.ID] = it
	}
	for _, s := range signals {
		s.Dismissed = candidates[s.ID].Status == candidate.StatusDismissed
	}
	return candidates, err
}

// candidateUpdates returns the events after which the open candidates are those
// of the latest mends that nobody reported and that are worth a record. Answering one brings up no older one.
func candidateUpdates(candidates map[event.ItemID]item.Item, signals []*scan.Signal) (drafts []store.Draft) {
	open := map[event.ItemID]bool{}
	var later []*scan.Signal
	for _, s := range signals {
		if !s.Mends() {
			continue
		}
		if len(later) == maxScanCandidates {
			break
		}
		repeats := slices.ContainsFunc(later, s.Repeats)
		later = append(later, s)
		status := candidates[s.ID].Status
		if s.Reported || s.Dismissed || status == candidate.StatusAccepted || repeats || !s.IsWorthARecord() {
			continue
		}
		if !open[s.ID] {
			drafts = append(drafts, opening(s, status)...)
		}
		s.Candidate = s.ID
		open[s.ID] = true
	}
	for _, id := range slices.Sorted(maps.Keys(candidates)) {
		if candidates[id].Status == candidate.StatusOpen && !open[id] {
			drafts = append(drafts, store.Draft{Item: id, Op: candidate.OpShelved, Body: candidate.Shelved{Shelved: true}})
		}
	}
	return drafts
}

// opening returns the events that make a signal an open candidate, given the status that it has as one.
func opening(s *scan.Signal, status string) []store.Draft {
	if status == candidate.StatusShelved {
		return []store.Draft{{Item: s.ID, Op: candidate.OpShelved, Body: candidate.Shelved{}}}
	}
	if status != "" {
		return nil
	}
	body := candidate.Noticed{Occurrence: s.Occurrence(), Content: item.Content{
		Type: candidate.Type, Title: s.Subject, Paths: s.Paths, CreatedAt: s.Date,
		Fields: map[string]string{candidate.FieldKind: string(s.Kind), candidate.FieldSource: s.Occurrence().Source},
	}}
	if s.Kind == scan.CI {
		body.Signatures = []failure.Signature{*s.Failure}
		body.Fields[candidate.FieldOutput] = s.Failure.Excerpt
	} else {
		body.Fields[candidate.FieldCommit] = s.Commit
	}
	if s.Reverts != nil {
		body.Fields[candidate.FieldReverts] = strings.TrimSpace(strings.Join(s.Reverts.Commits, " ") + " " + s.Reverts.Subject)
	}
	return []store.Draft{{Item: s.ID, Op: candidate.OpNoticed, Key: string(s.ID), Body: body}}
}

// candidateFromSignal makes an open candidate of the signal that the last scan listed under
// an id or a commit that begins with name. It returns "" if there is none.
func (m Memory) candidateFromSignal(ctx context.Context, name string) (event.ItemID, error) {
	history, _, err := m.historyTable().Get(ctx, wholeClone)
	if err != nil {
		return "", err
	}
	logged, err := m.keepCI(ctx, nil)
	if err != nil {
		return "", err
	}
	var found *scan.Signal
	signals := newestFirst(logged, history.Signals())
	for _, s := range signals {
		byID := strings.HasPrefix(string(s.ID), name)
		byCommit := s.Mends() && strings.HasPrefix(s.Commit, name)
		switch {
		case !byID && !byCommit:
		case found != nil && found.ID != s.ID:
			return "", problem.Invalid("ambiguous_id", "%q begins the ids of several signals, such as %s %s", name, found.ID, s.ID).
				WithHint("give more of the id")
		default:
			found = s
		}
	}
	if found == nil {
		return "", nil
	}
	if _, err := m.match(ctx, &history, signals, ScanOptions{Uncounted: true}); err != nil {
		return "", err
	}
	if found.Reported && found.Basis != scan.ByOrder { // that one is a guess, which a person may overrule
		return "", problem.Invalid("not_a_candidate", "%s is recorded already, as %s", found.ID, found.Record).
			WithHint("`annals amend %s` adds to that record", found.Record)
	}
	it, err := m.item(ctx, found.ID)
	if err != nil {
		return "", err
	}
	return found.ID, m.store.Note(ctx, opening(found, it.Status)...)
}

// fromScan returns the fields of the failure that a scanned candidate stands for. What a commit or a log cannot tell is unknown.
func fromScan(it item.Item, given map[string]string) map[string]string {
	fields := map[string]string{"symptom": item.Unknown, "trigger": item.Unknown, "root_cause": item.Unknown, "fix": item.Unknown}
	commit := it.Fields[candidate.FieldCommit]
	if commit == "" {
		fields["symptom"] = it.Fields[candidate.FieldOutput]
		return fields
	}
	fields["commit"] = commit
	if it.Fields[candidate.FieldKind] != string(scan.Churn) {
		fields["fix"] = "Commit " + candidate.FactsOf(it).Occurrences[0].Note
	}
	if reverts := it.Fields[candidate.FieldReverts]; reverts != "" {
		fields["reverts"] = reverts
	}
	if given["symptom"] == "" {
		// The title then stands for the symptom, and two commits called "Fix crash" are not one failure.
		fields["operation"] = "change " + string(it.ID)
	}
	return fields
}
