package claim

import (
	"cmp"
	"iter"
	"slices"
)

const (
	// reach is how many earlier statements with the same key a statement is compared with.
	reach = 4
	// rarest is how many of a clause's rarest words are paired into keys.
	rarest = 4
)

// candidates yields each statement's place with those of the earlier ones that are
// worth comparing it with, the likeliest first. The list is short, and is reused.
func candidates(readings []reading) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		frequency := map[uint64]int32{}
		for i := range readings {
			for _, c := range readings[i].clauses {
				for _, t := range c.terms {
					frequency[t.id]++
				}
			}
		}
		// Each key has a list of the statements filed under it, from the latest back.
		type link struct{ statement, previous int32 }
		links := make([]link, 1, 4*len(readings)+1)
		latest := make(map[uint64]int32, 4*len(readings))
		var keys []uint64
		var earlier []int32
		for i := range readings {
			keys, earlier = keys[:0], earlier[:0]
			for j := range readings[i].clauses {
				keys = appendKeys(keys, &readings[i].clauses[j], readings[i].place, frequency)
			}
			for _, key := range keys {
				head := latest[key]
				for at, n := head, 0; at != 0 && n < reach; at, n = links[at].previous, n+1 {
					if s := links[at].statement; int(s) != i && !slices.Contains(earlier, s) {
						earlier = append(earlier, s)
					}
				}
				latest[key] = int32(len(links))
				links = append(links, link{int32(i), head})
			}
			if !yield(i, earlier) {
				return
			}
		}
	}
}

// appendKeys appends the keys that a clause is filed under. Its frame, which is what
// is left without numbers, negation and qualifiers, finds an edited copy however many
// share its template. Pairs of its rarest words find one that is also reworded.
func appendKeys(keys []uint64, c *clause, p *place, frequency map[uint64]int32) []uint64 {
	var frame, whole uint64
	var buffer [maxTerms]uint64
	words := buffer[:0]
	for _, t := range c.terms {
		whole += t.id
		if t.axis == nil && !t.is(narrows|actor|choosing) {
			frame += t.id
		}
		// A word that occurs once leads to nothing.
		if t.class != conjunction && frequency[t.id] > 1 && !slices.Contains(words, t.id) {
			words = append(words, t.id)
		}
	}
	keys = append(keys, mix(whole)+p.key(), mix(frame))
	if c.purpose != 0 {
		keys = append(keys, c.purpose)
	}
	slices.SortFunc(words, func(a, b uint64) int { return cmp.Or(cmp.Compare(frequency[a], frequency[b]), cmp.Compare(a, b)) })
	words = words[:min(len(words), rarest)]
	if len(words) == 1 {
		return append(keys, words[0])
	}
	for i, a := range words {
		for _, b := range words[:i] {
			keys = append(keys, a^b)
		}
	}
	return keys
}
