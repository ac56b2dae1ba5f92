package knowledge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/compare"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/text"
)

// projectState returns what a reader of one chunk is told about the project.
func (k *Knowledge) projectState(ctx context.Context) (state extract.State, err error) {
	const names, examined = 25, 10
	signals, err := k.store.Index.Top(ctx, atom.OfKind(atom.DomainSignal), examined)
	if err != nil {
		return state, err
	}
	err = k.each(ctx, signals, func(it item.Item) bool {
		if f := atom.FactsOf(it); it.Status == atom.Active && !f.Evidence[0].Outside {
			state.Purpose = f.Body
		}
		return state.Purpose == ""
	})
	if err != nil {
		return state, err
	}
	features, err := k.store.Index.Values(ctx, atom.KeyFeature, "")
	if err != nil {
		return state, err
	}
	state.Features = features[:min(len(features), 2*names)]
	ids, err := k.store.Index.Top(ctx, index.OfType(entity.Type), names)
	if err != nil {
		return state, err
	}
	entities, err := k.store.Index.Items(ctx, ids)
	for _, it := range entities {
		state.Entities = append(state.Entities, it.Title)
	}
	return state, err
}

// Batch is work for an agent: chunks to read, or else comparisons to judge.
type Batch struct {
	Chunks    []extract.Passage `json:"chunks"`
	Remaining int               `json:"remaining" jsonschema:"the chunks that await an answer, these included"`
	Project   extract.State     `json:"project"`

	// Comparisons come once no chunk is left.
	Comparisons []compare.Comparison `json:"comparisons"`
	ToCompare   int                  `json:"remaining_comparisons" jsonschema:"at most how many statements await a judge, these included; counted once no chunk is left"`
}

// queue returns the sources that the agent extractor has met, and their paths, the most valuable first.
func (k *Knowledge) queue(ctx context.Context) (map[string]sourceState, []string, error) {
	states, err := k.states().Under(ctx, k.stateKey(extract.ByAgent, ""))
	return states, slices.SortedFunc(maps.Keys(states), func(a, b string) int {
		return cmp.Or(source.Priority(a)-source.Priority(b), strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	}), err
}

// Next returns the first chunks that await an agent, or if none does or onlyCompare says so the first comparisons, within a
// number of bytes. It returns the same ones until they are answered. If nothing was ever queued, it queues the whole repository.
func (k *Knowledge) Next(ctx context.Context, budget int, onlyCompare bool, progress func(string)) (b Batch, err error) {
	b = Batch{Chunks: []extract.Passage{}, Comparisons: []compare.Comparison{}}
	if !onlyCompare {
		if err := k.queueAgain(ctx, progress); err != nil {
			return b, err
		}
		if err := k.addChunks(ctx, &b, budget); err != nil || len(b.Chunks) > 0 {
			return b, err
		}
	}
	comparisons, remaining, err := k.nextComparisons(ctx, budget, func(string) bool { return true })
	b.Comparisons = append(b.Comparisons, comparisons...)
	b.ToCompare = remaining
	return b, err
}

// queueAgain queues the repository's documents, unless the agent has been given only some files.
func (k *Knowledge) queueAgain(ctx context.Context, progress func(string)) error {
	states, _, err := k.queue(ctx)
	if err != nil {
		return err
	}
	readsAll, _, err := k.readsAll().Get(ctx, k.store.Checkout)
	readsOnlySome := len(states) > 0 && !readsAll
	if err != nil || readsOnlySome {
		return err
	}
	if _, err := k.Ingest(ctx, Options{Extractor: extract.ByAgent, Progress: progress}); err != nil {
		return err
	}
	return k.readsAll().Put(ctx, k.store.Checkout, true)
}

// readsAll says, by checkout, that the agent was set to read the whole repository.
func (k *Knowledge) readsAll() local.Table[bool] {
	return local.NewTable[bool](k.store.Local, "agent reads all")
}

func (k *Knowledge) addChunks(ctx context.Context, b *Batch, budget int) error {
	states, paths, err := k.queue(ctx)
	if err != nil {
		return err
	}
	for _, path := range paths {
		pending := states[path].Pending
		if len(pending) == 0 || budget <= 0 {
			b.Remaining += len(pending)
			continue
		}
		// A chunk that has changed since is no longer there to be asked about.
		for _, c := range chunksOf(k.document(ctx, path)) {
			if !slices.Contains(pending, c.ID) {
				continue
			}
			b.Remaining++
			if budget > 0 {
				passage := extract.PassageOf(k.document(ctx, path), c)
				b.Chunks = append(b.Chunks, passage)
				budget -= len(passage.Text)
			}
		}
	}
	b.Project, err = k.projectState(ctx)
	return err
}

func chunksOf(d *source.Document) []source.Chunk {
	if d == nil {
		return nil
	}
	return d.Chunks
}

// Reply is what an agent made of one chunk. With no atoms, it says that the chunk has none.
type Reply struct {
	Chunk string         `json:"id"`
	Atoms []extract.Said `json:"atoms"`
}

// Verdict is what became of an atom or a finding that was offered.
type Verdict struct {
	Chunk      string       `json:"chunk"`
	Comparison string       `json:"comparison,omitempty" jsonschema:"for a finding, in place of chunk"`
	Quote      string       `json:"quote" jsonschema:"the start of the quote that was given"`
	ID         event.ItemID `json:"id,omitempty"`
	Reason     string       `json:"reason,omitempty"`
}

// Submit takes an agent's atoms through the same reflection and reconciling as any others.
// A chunk may be answered again, as when a quote was rejected.
func (k *Knowledge) Submit(ctx context.Context, replies []Reply, answers []compare.Answer) (account item.Item, verdicts []Verdict, err error) {
	r, err := k.newRun(ctx, Options{Extractor: extract.ByAgent, Progress: func(string) {}})
	if err != nil {
		return account, nil, err
	}
	err = k.store.Locked(ctx, func() error {
		states, paths, err := k.queue(ctx)
		if err != nil {
			return err
		}
		var readings []reading
		answered := map[string]bool{}
		for _, path := range paths {
			one := reading{path: path, state: states[path]}
			if more, found := r.answer(ctx, &one, replies, answered); found {
				readings = append(readings, one)
				verdicts = append(verdicts, more...)
			} else {
				r.facts.Counts.Pending += len(one.state.Pending)
			}
		}
		for _, reply := range replies {
			if !answered[reply.Chunk] {
				verdicts = append(verdicts, Verdict{Chunk: text.Line(reply.Chunk, 40), Reason: extract.UnknownChunk})
				r.facts.Rejected[extract.UnknownChunk]++
			}
		}
		r.facts.Counts.Files = len(readings)
		if err := r.checkpoint(ctx, readings); err != nil {
			return err
		}
		for _, answer := range answers {
			more, err := r.takeAnswer(ctx, answer)
			verdicts = append(verdicts, more...)
			if err != nil {
				return err
			}
		}
		return nil
	})
	status := ingestion.Completed
	if r.facts.Counts.Pending > 0 {
		status = ingestion.Waiting
	}
	if err == nil && r.wrote {
		err = errors.Join(r.reconcileIfChanged(ctx), r.end(ctx, status))
	}
	return r.account(status), verdicts, err
}

// answer takes the replies that are about one source's chunks, and reports whether there were any.
func (r *run) answer(ctx context.Context, one *reading, replies []Reply, answered map[string]bool) (verdicts []Verdict, found bool) {
	for _, reply := range replies {
		if !slices.Contains(one.state.Pending, reply.Chunk) && !slices.Contains(one.state.Answered, reply.Chunk) {
			continue
		}
		d := r.document(ctx, one.path)
		i := slices.IndexFunc(chunksOf(d), func(c source.Chunk) bool { return c.ID == reply.Chunk })
		if i < 0 {
			continue
		}
		drafts := extract.Structural(d)
		given := len(drafts)
		for _, said := range reply.Atoms {
			drafts = append(drafts, said.Draft(d, d.Chunks[i]))
		}
		extract.Inherit(drafts)
		// The evidence is of the bytes as they are now, which may have changed elsewhere since the chunk was queued.
		queued := one.state.Blob
		one.state.Blob = cmp.Or(r.blobOf(one.path), queued)
		for j, v := range one.take(d, drafts, extract.ByAgent, r.id)[given:] {
			v.Chunk = reply.Chunk
			v.Quote = text.Line(r.store.Redactor().Text(reply.Atoms[j].Quote), 80)
			verdicts = append(verdicts, v)
		}
		one.state.Blob = queued
		if !slices.Contains(one.state.Answered, reply.Chunk) {
			one.state.Answered = append(one.state.Answered, reply.Chunk)
		}
		one.state.Pending = slices.DeleteFunc(one.state.Pending, func(id string) bool { return id == reply.Chunk })
		one.chunks++
		answered[reply.Chunk] = true
		found = true
	}
	return verdicts, found
}
