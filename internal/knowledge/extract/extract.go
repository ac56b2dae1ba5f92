// Package extract turns documents into atoms. The rules, a model and the user's
// own agent each offer drafts, and the same reflection then checks every one.
package extract

import (
	"context"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract/rules"
	"annals/internal/knowledge/source"
	"annals/internal/text"
)

// The extractors' names.
const (
	ByRules = "rules"
	ByModel = "model"
	ByAgent = "agent"
)

// Extractor offers a document's atoms. It is safe for concurrent use.
type Extractor interface {
	// Version changes whenever the same document might give other drafts.
	Version() string
	// Extract returns what it has even with an error, which means that the ingestion cannot go on.
	Extract(context.Context, *source.Document) (Offer, error)
}

// Offer is what an extractor made of a document.
type Offer struct {
	Drafts []atom.Draft
	// Pending holds the ids of the chunks that are yet to be answered for.
	Pending []string
	// Answered counts those for which a model gave an answer that could be read.
	Answered int
	// Rejected counts, by reason, what could not even be made a draft.
	Rejected map[string]int
}

// Agent is the extractor that leaves the reading to the user's agent: every chunk of prose is pending until it submits.
type Agent struct{}

// Version implements Extractor.
func (Agent) Version() string { return PromptVersion }

// Extract implements Extractor.
func (Agent) Extract(_ context.Context, d *source.Document) (Offer, error) {
	offer := Offer{Drafts: Structural(d)}
	for _, c := range proseChunks(d) {
		offer.Pending = append(offer.Pending, c.ID)
	}
	return offer, nil
}

// TokensToRead estimates what a reader spends on a document, answers and comparisons included.
func TokensToRead(d *source.Document) (tokens int) {
	const perChunk = 300 // for its answer, and for comparing the one statement or so that it gives
	for _, c := range proseChunks(d) {
		tokens += text.Tokens(d.TextOf(c)) + perChunk
	}
	return tokens
}

// proseChunks returns the chunks that are worth a reader's time. Code and manifests have none: the rules read those.
// Nor have plans, notes, proposals and the like, unless the user named them.
func proseChunks(d *source.Document) (chunks []source.Chunk) {
	worthReading := d.Named || d.Role.IsCurrent() || d.Role == source.Decisions
	if d.Format == source.Code || d.Format == source.Manifest || !worthReading {
		return nil
	}
	blocks := d.Blocks
	for _, c := range d.Chunks {
		for len(blocks) > 0 && blocks[0].End < c.Start {
			blocks = blocks[1:]
		}
		for _, b := range blocks {
			if b.Start > c.End {
				break
			}
			if b.Kind != source.Heading && b.Kind != source.Verbatim && len(b.Text) >= MinQuote {
				chunks = append(chunks, c)
				break
			}
		}
	}
	return chunks
}

// Structural returns what the rules read better than a reader of single chunks can:
// all of code and manifests, and a decision record's own decision, with its status and relations.
func Structural(d *source.Document) (drafts []atom.Draft) {
	for _, draft := range rules.Extract(d) {
		if draft.Main || d.Format == source.Code || d.Format == source.Manifest {
			drafts = append(drafts, draft)
		}
	}
	return drafts
}

// Inherit gives drafts the status of the decision record that they come from, if one of them is its main decision.
func Inherit(drafts []atom.Draft) {
	for _, main := range drafts {
		if !main.Main {
			continue
		}
		for i := range drafts {
			d := &drafts[i]
			inForce := d.Status == "" || d.Status == atom.Active
			if inForce && !d.Main {
				d.Status, d.StatusQuote = main.Status, main.StatusQuote
			}
		}
	}
}
