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
// Here a match costs four bytes, so ranking is exact at any size.

// blockSize is how many item numbers a block spans. It bounds what one write rewrites.
const blockSize = 1 << 12

// posting says that an item holds a term. From the top, it has 12 bits for the
// item's place in its block, 8 for how often it holds the term, and 12 for the
// length of its text. Beyond those caps more makes next to no difference to BM25.
type posting uint32

const postingBytes = 4

func newPosting(n, count, length int64) posting {
	return posting(n%blockSize<<20 | min(count, 1<<8-1)<<12 | min(length, 1<<12-1))
}

func postingAt(list []byte, i int) posting { return posting(binary.LittleEndian.Uint32(list[i:])) }

func (p posting) place() int      { return int(p >> 20) }
func (p posting) count() float32  { return float32(p >> 12 & (1<<8 - 1)) }
func (p posting) length() float32 { return float32(p & (1<<12 - 1)) }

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

type blockKey struct {
	term  string
	block int64
}

type tallyKey struct{ typ, status string }

type tally struct{ items, length int64 }

// batch gathers the changes to many items, so that each block is rewritten once.
type batch struct {
	added   map[blockKey][]byte
	removed map[int64]bool
	tallies map[tallyKey]tally
	paths   []string
}

func newBatch() *batch {
	return &batch{added: map[blockKey][]byte{}, removed: map[int64]bool{}, tallies: map[tallyKey]tally{}}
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
		b.added[key] = binary.LittleEndian.AppendUint32(b.added[key], uint32(newPosting(now.n, count, length)))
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
	var list []byte
	for _, key := range keys {
		old, err := sqlite.Value[[]byte](ctx, db, "SELECT list FROM postings WHERE term = ? AND block = ?", key.term, key.block)
		if err != nil {
			return err
		}
		list = list[:0]
		for i := 0; i+postingBytes <= len(old); i += postingBytes {
			if !b.removed[key.block*blockSize+int64(postingAt(old, i).place())] {
				list = append(list, old[i:i+postingBytes]...)
			}
		}
		list = append(list, b.added[key]...)
		if len(list) == 0 {
			err = db.Exec(ctx, "DELETE FROM postings WHERE term = ? AND block = ?", key.term, key.block)
		} else {
			err = db.Exec(ctx, "INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET list = excluded.list", key.term, key.block, list)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
