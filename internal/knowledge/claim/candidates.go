package claim

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

const (
	// reach is how many earlier statements under one key are looked at.
	reach = 4
	// rarest is how many of a clause's rarest words are paired into keys.
	rarest = 4
	// nearest is how many of the statements that share only rare words with one are compared with it.
	nearest = 3
)

// index lists the statements filed under each key, from the latest back.
type index struct {
	latest map[uint64]int32
	links  []link // the first is unused, so that 0 ends a list
}

type link struct{ statement, previous int32 }

// file files a statement under keys, and appends to found the last few others that are there.
func (x *index) file(statement int32, keys []uint64, found []int32) []int32 {
	for _, key := range keys {
		head := x.latest[key]
		for at, n := head, 0; at != 0 && n < reach; at, n = x.links[at].previous, n+1 {
			if s := x.links[at].statement; s != statement && !slices.Contains(found, s) {
				found = append(found, s)
			}
		}
		x.latest[key] = int32(len(x.links))
		x.links = append(x.links, link{statement, head})
	}
	return found
}

// candidates yields each statement's place with those of the earlier ones that are
// worth comparing it with, the likeliest first. The list is short, and is reused.
func candidates(readings []reading) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		frequency := map[uint64]int32{}
		sketches := make([]uint64, len(readings))
		for i := range readings {
			for _, c := range readings[i].clauses {
				sketches[i] |= c.sketch
				for _, t := range c.terms {
					frequency[t.id]++
				}
			}
		}
		x := index{make(map[uint64]int32, 4*len(readings)), make([]link, 1, 8*len(readings)+1)}
		var keys []uint64
		var earlier []int32
		for i := range readings {
			rd := &readings[i]
			earlier = earlier[:0]
			for j := range rd.clauses {
				keys = frameKeys(keys[:0], &rd.clauses[j], rd.place)
				earlier = x.file(int32(i), keys, earlier)
			}
			framed := len(earlier)
			for j := range rd.clauses {
				keys = rareKeys(keys[:0], &rd.clauses[j], frequency)
				earlier = x.file(int32(i), keys, earlier)
			}
			distance := func(s int32) int { return bits.OnesCount64(sketches[s] ^ sketches[i]) }
			slices.SortStableFunc(earlier[framed:], func(a, b int32) int { return distance(a) - distance(b) })
			if !yield(i, earlier[:min(len(earlier), framed+nearest*len(rd.clauses))]) {
				return
			}
		}
	}
}

// frameKeys appends the keys that find an edited copy of a clause however many share its
// template: its words, its frame (those that are no value or qualifier), and its purpose.
func frameKeys(keys []uint64, c *clause, p *place) []uint64 {
	var frame, whole uint64
	for _, t := range c.terms {
		whole += t.id
		if t.axis == nil && !t.is(narrows|relating|choosing) {
			frame += t.id
		}
	}
	keys = append(keys, mix(whole)+p.key(), mix(frame))
	if c.purpose != 0 {
		keys = append(keys, c.purpose)
	}
	return keys
}

// rareKeys appends a key for each pair of a clause's rarest words. They find a copy that is also reworded.
func rareKeys(keys []uint64, c *clause, frequency map[uint64]int32) []uint64 {
	type counted struct {
		id    uint64
		count int32
	}
	words := make([]counted, 0, maxTerms)
	for _, t := range c.terms {
		// A word that occurs once leads to nothing.
		w := counted{t.id, frequency[t.id]}
		if t.class != conjunction && w.count > 1 && !slices.Contains(words, w) {
			words = append(words, w)
		}
	}
	if len(words) == 1 {
		return append(keys, words[0].id)
	}
	slices.SortFunc(words, func(a, b counted) int { return cmp.Or(cmp.Compare(a.count, b.count), cmp.Compare(a.id, b.id)) })
	for i, a := range words[:min(len(words), rarest)] {
		for _, b := range words[:i] {
			keys = append(keys, a.id^b.id)
		}
	}
	return keys
}
