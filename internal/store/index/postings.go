package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"annals/internal/store/sqlite"
)

// The full-text index is a list of postings for each term, cut into blocks by
// item number. It is not FTS5, whose BM25 costs a b-tree search for every
// match: common words would have to be dropped from queries to stay quick.
// Here a match costs three small integers, so ranking is exact at any size.

// blockSize is how many item numbers a block spans. It bounds what one write rewrites.
const blockSize = 4096

// posting says that item n, whose text is length terms long, holds a term count times.
type posting struct{ n, count, length int64 }

// typeTerm is a term that no text can hold, posted once for every item of a type.
func typeTerm(typ string) string { return "\x01" + typ }

// encodeTerms writes an item's terms as "term count term count …", sorted. No term holds a space.
func encodeTerms(typ string, terms map[string]int) string {
	if len(terms) == 0 {
		return ""
	}
	text := []byte(typeTerm(strings.ReplaceAll(typ, " ", "")) + " 0")
	for _, term := range slices.Sorted(maps.Keys(terms)) {
		text = strconv.AppendInt(append(append(append(text, ' '), term...), ' '), int64(terms[term]), 10)
	}
	return string(text)
}

func decodeTerms(text string) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for rest := text; rest != ""; {
			var term, number string
			term, rest, _ = strings.Cut(rest, " ")
			number, rest, _ = strings.Cut(rest, " ")
			if count, _ := strconv.ParseInt(number, 10, 64); !yield(term, count) {
				return
			}
		}
	}
}

func textLength(text string) (length int64) {
	for _, count := range decodeTerms(text) {
		length += count
	}
	return length
}

func encodePostings(list []posting) []byte {
	var blob []byte
	var last int64
	for _, p := range list {
		for _, v := range [...]int64{p.n - last, p.count, p.length} {
			blob = binary.AppendUvarint(blob, uint64(v))
		}
		last = p.n
	}
	return blob
}

// appendPostings decodes a block onto list.
func appendPostings(list []posting, blob []byte) ([]posting, error) {
	var last int64
	for len(blob) > 0 {
		var v [3]int64
		for i := range v {
			u, width := binary.Uvarint(blob)
			if width <= 0 || u > 1<<31 {
				return nil, errDamaged
			}
			v[i], blob = int64(u), blob[width:]
		}
		last += v[0]
		list = append(list, posting{last, v[1], v[2]})
	}
	return list, nil
}

type blockKey struct {
	term  string
	block int64
}

type tallyKey struct{ typ, status string }

type tally struct{ items, length int64 }

// batch gathers the changes to many items, so that each block is rewritten once.
type batch struct {
	added   map[blockKey][]posting
	removed map[int64]bool
	tallies map[tallyKey]tally
}

func newBatch() *batch {
	return &batch{added: map[blockKey][]posting{}, removed: map[int64]bool{}, tallies: map[tallyKey]tally{}}
}

// replace notes that an item's entry changed from old to now. Either may be empty.
func (b *batch) replace(old, now entry) {
	length := textLength(now.terms)
	b.count(old, -1, -textLength(old.terms))
	b.count(now, 1, length)
	if old.terms == now.terms {
		return
	}
	for term := range decodeTerms(old.terms) {
		b.removed[old.n] = true
		key := blockKey{term, old.n / blockSize}
		b.added[key] = append(b.added[key], nil...) // only marks the block for rewriting
	}
	for term, count := range decodeTerms(now.terms) {
		key := blockKey{term, now.n / blockSize}
		b.added[key] = append(b.added[key], posting{now.n, count, length})
	}
}

func (b *batch) count(e entry, items, length int64) {
	if e.typ != "" {
		t := b.tallies[tallyKey{e.typ, e.status}]
		b.tallies[tallyKey{e.typ, e.status}] = tally{t.items + items, t.length + length}
	}
}

func (b *batch) flush(ctx context.Context, db *sqlite.DB) error {
	for key, t := range b.tallies {
		if err := db.Exec(ctx, `INSERT INTO tallies VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET items = items + excluded.items, length = length + excluded.length`,
			key.typ, key.status, t.items, t.length); err != nil {
			return err
		}
	}
	keys := slices.SortedFunc(maps.Keys(b.added), func(a, b blockKey) int {
		return cmp.Or(cmp.Compare(a.term, b.term), cmp.Compare(a.block, b.block))
	})
	var list []posting
	for _, key := range keys {
		blob, err := sqlite.Value[[]byte](ctx, db, "SELECT list FROM postings WHERE term = ? AND block = ?", key.term, key.block)
		if err == nil {
			list, err = appendPostings(list[:0], blob)
		}
		if err != nil {
			return err
		}
		list = append(slices.DeleteFunc(list, func(p posting) bool { return b.removed[p.n] }), b.added[key]...)
		slices.SortFunc(list, func(a, b posting) int { return cmp.Compare(a.n, b.n) })
		if len(list) == 0 {
			err = db.Exec(ctx, "DELETE FROM postings WHERE term = ? AND block = ?", key.term, key.block)
		} else {
			err = db.Exec(ctx, "INSERT OR REPLACE INTO postings VALUES (?, ?, ?)", key.term, key.block, encodePostings(list))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
