package extract

import (
	"context"
	"errors"
	"strings"

	"annals/internal/knowledge/source"
	"annals/internal/llm"
)

// ErrUnanswered is a Remote's word that one chunk got no answer, though others may.
var ErrUnanswered = errors.New("the chunk got no answer")

// Remote has chunks read on another machine, by Ask. It is safe for concurrent use.
type Remote interface {
	// Ask waits for an answer, which is not to be trusted.
	Ask(context.Context, Question) (Cached, error)
	// Concurrency is how many questions are worth asking at once.
	Concurrency() int
}

// Question is a chunk apart from its document, with all that the prompt is built from. It names no path.
type Question struct {
	Text     string   `json:"text"`
	Headings []string `json:"headings,omitempty"`
	// Annotations count lines from the chunk's first, which is 1.
	Annotations []source.Annotation `json:"annotations,omitempty"`
	Project     State               `json:"project,omitzero"`
}

// Ask has a model read a chunk with the built-in prompt, and returns what stands up to reflection.
func Ask(ctx context.Context, client *llm.Client, q Question) (Cached, error) {
	d := &source.Document{Lines: strings.Split(q.Text, "\n"), Annotations: q.Annotations}
	d.Chunks = []source.Chunk{{Start: 1, End: len(d.Lines), Under: q.Headings}}
	answer, err := Model{Client: client, State: q.Project}.askModel(ctx, d, d.Chunks[0])
	return sift(d, d.Chunks[0], answer), err
}

// askRemote sifts what comes back, so that nothing invented reaches even the cache.
func (m Model) askRemote(ctx context.Context, d *source.Document, c source.Chunk) (Cached, error) {
	p := PassageOf(d, c)
	for i, a := range p.Annotations {
		p.Annotations[i].Start = max(a.Start, c.Start) - c.Start + 1
		p.Annotations[i].End = min(a.End, c.End) - c.Start + 1
	}
	answer, err := m.Remote.Ask(ctx, Question{Text: p.Text, Headings: p.Headings, Annotations: p.Annotations, Project: m.State})
	return sift(d, c, answer), err
}

// sift returns what passes reflection, without any words that reflection does not hold to the chunk.
func sift(d *source.Document, c source.Chunk, answer Cached) Cached {
	kept := Cached{Atoms: []Said{}, Rejected: map[string]int{}}
	for reason, n := range answer.Rejected {
		if n > 0 && isReason(reason) {
			kept.Rejected[reason] = n
		}
	}
	for _, said := range answer.Atoms {
		said.Title, said.Impact, said.Polarity, said.Domain, said.Tags = "", "", "", "", nil // a model is not asked for these
		draft, reason := Reflect(d, said.Draft(d, c))
		if said.Feature != "" {
			said.Feature = draft.Domain // which is bounded
		}
		said.Status, said.Severity, said.Keywords = draft.Status, draft.Severity, draft.Keywords
		said.Entities = nil
		for _, mention := range draft.Entities {
			said.Entities = append(said.Entities, mention.Name)
		}
		kept.add(said, reason)
	}
	return kept
}

// isReason reports whether s has the form of a reason, and so is safe to store and show.
func isReason(s string) bool {
	const longest = 24
	return s != "" && len(s) <= longest && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz_") == ""
}
