package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"slices"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/sqlite"
)

// BM25's constants, at their usual values.
const (
	saturation = 1.2  // k1: how soon repeating a term stops helping
	lengthBias = 0.75 // b: how much a long text is marked down
)

// maxTie is the size up to which a group of equal scores is put in an order
// that every clone shares. A larger one stays in the order of indexing.
const maxTie = 1000

// Query is a full-text search. An item matches if it holds any of the terms.
type Query struct {
	Terms map[string]float64 // each term's weight
	Types []string           // none means all
	// Also is a key whose items are searched as well as those of Types.
	Also item.Key
	// MaxMatches, if set, passes over terms that more items than this hold.
	// It bounds the cost of a search that only looks for near copies.
	MaxMatches int
	Window
}

// Window selects part of a list. A Limit of 0 means all.
type Window struct{ Offset, Limit int }

// CountOnly is the window that selects nothing.
var CountOnly = Window{Limit: -1}

func (w Window) end(total int) int {
	if w.Limit == 0 || w.Limit > total-w.Offset {
		return total
	}
	return w.Offset + max(w.Limit, 0)
}

// Hit is an item that matched.
type Hit struct {
	ID    event.ItemID
	Score float64
}

// Search returns the matches in q's window, best first, and how many there are in all.
func (ix *Index) Search(ctx context.Context, q Query) (hits []Hit, total int, err error) {
	err = ix.Snapshot(ctx, func() error {
		scores, err := ix.score(ctx, q)
		if err != nil {
			return err
		}
		if len(q.Types) > 0 {
			if scores, err = ix.keepTypes(ctx, scores, q); err != nil {
				return err
			}
		}
		var top []match
		top, total = best(scores, q.end(len(scores)))
		hits, err = ix.name(ctx, top, q.Window)
		return err
	})
	return hits, total, err
}

// score returns each item's BM25 score, by item number.
func (ix *Index) score(ctx context.Context, q Query) ([]float32, error) {
	var items, length float64
	var last int
	err := ix.db.Each(ctx, "SELECT total(items), total(length), (SELECT coalesce(max(n), 0) FROM items) FROM tallies WHERE length > 0",
		nil, []any{&items, &length, &last}, nil)
	if err != nil {
		return nil, err
	}
	scores := make([]float32, (last/blockSize+1)*blockSize)
	perTerm := float32(saturation * lengthBias * items / length)
	var list termList
	for _, term := range slices.Sorted(maps.Keys(q.Terms)) {
		if err := list.read(ctx, ix.db, term, nil, len(scores), q.MaxMatches); err != nil {
			return nil, err
		}
		matches := float64(len(list.postings) / postingBytes)
		weight := float32(q.Terms[term] * math.Log(1+(items-matches+0.5)/(matches+0.5)) * (saturation + 1))
		for n, p := range list.all {
			scores[n] += weight * p.count() / (p.count() + saturation*(1-lengthBias) + perTerm*p.length())
		}
	}
	return scores, nil
}

// termList holds one term's postings. Its memory is reused from term to term.
type termList struct {
	postings []byte
	blocks   []struct{ first, end int } // each one's first item number, and where its postings end
}

var errTooCommon = errors.New("term is too common")

// read loads a term, in some blocks or with none given in all. Its item numbers must be below limit.
// If most is set and more items than that hold the term, it stops early and the list is empty.
func (l *termList) read(ctx context.Context, db *sqlite.DB, term string, blocks []int, limit, most int) error {
	l.postings, l.blocks = l.postings[:0], l.blocks[:0]
	var block int
	var list sql.RawBytes
	query, args := "SELECT block, list FROM postings WHERE term = ?", []any{term}
	if blocks != nil {
		query, args = query+" AND block IN (SELECT value FROM json_each(?))", append(args, jsonList(blocks))
	}
	err := db.Each(ctx, query, args, []any{&block, &list}, func() error {
		switch {
		case block < 0 || block >= limit/blockSize || len(list)%postingBytes != 0:
			return errDamaged
		case most > 0 && len(l.postings)+len(list) > most*postingBytes:
			return errTooCommon
		}
		l.postings = append(l.postings, list...)
		l.blocks = append(l.blocks, struct{ first, end int }{block * blockSize, len(l.postings)})
		return nil
	})
	if errors.Is(err, errTooCommon) {
		l.blocks, err = nil, nil
	}
	return err
}

// all yields each item's number and posting.
func (l *termList) all(yield func(int, posting) bool) {
	i := 0
	for _, block := range l.blocks {
		for ; i < block.end; i += postingBytes {
			if p := postingAt(l.postings, i); !yield(block.first+p.place(), p) {
				return
			}
		}
	}
}

func (ix *Index) keepTypes(ctx context.Context, scores []float32, q Query) ([]float32, error) {
	var blocks []int // those with a match, which for a rare word are few
	for first := 0; first < len(scores); first += blockSize {
		if slices.ContainsFunc(scores[first:first+blockSize], func(s float32) bool { return s > 0 }) {
			blocks = append(blocks, first/blockSize)
		}
	}
	if blocks == nil {
		return scores, nil
	}
	kept := make([]float32, len(scores))
	var list termList
	for _, typ := range q.Types {
		if err := list.read(ctx, ix.db, typeTerm(typ), blocks, len(scores), 0); err != nil {
			return nil, err
		}
		for n := range list.all {
			kept[n] = scores[n]
		}
	}
	if q.Also == (item.Key{}) {
		return kept, nil
	}
	also, err := sqlite.Column[int](ctx, ix.db, "SELECT n FROM keys CROSS JOIN items USING (id) WHERE kind = ? AND value = ?", q.Also.Kind, q.Also.Value)
	for _, n := range also {
		kept[n] = scores[n]
	}
	return kept, err
}

type match struct {
	n     int
	score float32
}

// best returns at least the k best matches, sorted, with the rest of any tie
// at the end up to just past maxTie. It also returns how many items matched.
func best(scores []float32, k int) (top []match, total int) {
	keep := k + maxTie + 1
	var floor float32
	trim := func() {
		slices.SortFunc(top, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.n, a.n)) })
		if k > 0 && len(top) > k {
			floor = top[k-1].score
			below := slices.IndexFunc(top, func(m match) bool { return m.score < floor })
			if below < 0 {
				below = len(top)
			}
			top = top[:min(below, keep)]
			if len(top) == keep {
				floor = math.Nextafter32(floor, math.MaxFloat32) // the tie is full
			}
		}
	}
	limit := 4 * k
	for n, score := range slices.Backward(scores) {
		if score <= 0 {
			continue
		}
		total++
		if score < floor {
			continue
		}
		top = append(top, match{n, score})
		if len(top) > limit {
			trim()
			limit = 2*len(top) + 4*k
		}
	}
	trim()
	return top, total
}

// name looks up the ids of the matches in a window, putting ties newest first.
func (ix *Index) name(ctx context.Context, top []match, w Window) ([]Hit, error) {
	var hits []Hit
	end := w.end(len(top))
	for start := 0; start < end; {
		score, stop := top[start].score, start
		for stop < len(top) && top[stop].score == score {
			stop++
		}
		from, to := max(start, w.Offset), min(stop, end)
		if from < to {
			group, skip, order := top[start:stop], from-start, "created DESC, id DESC"
			if len(group) > maxTie {
				group, skip, order = top[from:to], 0, "n DESC"
			}
			numbers := make([]int, len(group))
			for i, m := range group {
				numbers[i] = m.n
			}
			ids, err := sqlite.Column[event.ItemID](ctx, ix.db,
				"SELECT id FROM items WHERE n IN (SELECT value FROM json_each(?)) ORDER BY "+order+" LIMIT ? OFFSET ?", jsonList(numbers), to-from, skip)
			if err != nil {
				return nil, err
			}
			for _, id := range ids {
				hits = append(hits, Hit{id, float64(score)})
			}
		}
		start = stop
	}
	return hits, nil
}
