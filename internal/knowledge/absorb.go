package knowledge

import (
	"context"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// take reflects on a document's drafts, and keeps those that stand up. It returns, for each draft, its atom's id or the reason to reject it.
func (out *reading) take(d *source.Document, drafts []atom.Draft, extractor string, by event.ItemID) (verdicts []Verdict) {
	var main event.ItemID
	verdicts = make([]Verdict, len(drafts))
	prints := make([]string, len(drafts))
	for i := range drafts {
		drafts[i], verdicts[i].Reason = extract.Reflect(d, drafts[i])
		if verdicts[i].Reason == "" {
			prints[i] = drafts[i].Fingerprint()
			verdicts[i].ID = atom.IDOf(prints[i])
			if drafts[i].Main && main == "" {
				main = verdicts[i].ID
			}
		}
	}
	for i, draft := range drafts {
		if reason := verdicts[i].Reason; reason != "" {
			if out.rejected == nil {
				out.rejected = map[string]int{}
			}
			out.rejected[reason]++
			continue
		}
		chunk := d.ChunkAt(draft.Quote.Start)
		body := atom.Extracted{
			Content: item.Content{Type: atom.Type, Title: draft.Title}, Statement: draft.Statement, Fingerprint: prints[i],
			Ingestion: by, Outside: out.state.Outside,
			Evidence: atom.Evidence{
				Path: d.Path, Start: draft.Quote.Start, End: draft.Quote.End, Snippet: draft.Quote.Snippet,
				Chunk: chunk.ID, ChunkHash: chunk.Hash, RawHash: d.RawHash, SanitizedHash: d.SanitizedHash, Blob: out.state.Blob,
				Confidence: draft.Confidence, Indirect: draft.Indirect, Outside: out.state.Outside, Under: chunk.Under, Extractor: extractor,
				Status: draft.Status, StatusSnippet: draft.StatusQuote.Snippet, Decision: main, Relations: draft.Relations,
			},
		}
		if main != "" && main != verdicts[i].ID {
			body.Links = []item.Link{{Type: atom.DerivedFrom, To: main}}
		}
		if draft.Kind != atom.ActionItem && draft.Kind != atom.Unknown { // which assert nothing
			body.Claims = claim.Of(draft.Body)
		}
		body.Evidence.Key = event.Digest(body.Fingerprint, body.Evidence.Identify())
		out.atoms = append(out.atoms, body)
		if !slices.Contains(out.state.Evidence, body.Evidence.Key) {
			out.state.Evidence = append(slices.Clip(out.state.Evidence), body.Evidence.Key)
		}
	}
	return verdicts
}

// absorb returns the events for the evidence that is new. The same knowledge is the same atom, and one that was retracted stays so.
func (r *run) absorb(ctx context.Context, atoms []atom.Extracted) (drafts []store.Draft, err error) {
	fresh := 0
	err = r.store.Index.Snapshot(ctx, func() error {
		met := map[string]bool{}
		drafts, fresh = nil, 0
		for _, body := range atoms {
			id, key := atom.IDOf(body.Fingerprint), body.Evidence.Key
			h, err := r.store.Index.History(ctx, id)
			if err != nil {
				return err
			}
			f := atom.FactsOf(h.Item)
			isStored := f != nil && slices.ContainsFunc(f.Evidence, func(e atom.Evidence) bool { return e.Key == key })
			if met[key] || h.Item.Removed() || isStored {
				continue
			}
			if f == nil && !met[string(id)] {
				fresh++
			}
			met[key], met[string(id)] = true, true
			drafts = append(drafts, store.Draft{Item: id, Op: atom.OpExtracted, Key: key, Body: body})
		}
		return nil
	})
	r.facts.Counts.NewAtoms += fresh
	return drafts, err
}
