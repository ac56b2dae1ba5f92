package view

import (
	"cmp"
	"maps"
	"slices"

	"annals/internal/text"
)

// kinship finds the facts of a kind that are about the same thing as some text.
type kinship struct {
	facts []*Fact
	words []text.Set
	with  map[string][]int // by term
}

func newKinship(facts []*Fact) kinship {
	const most = 3000 // the weightiest are enough to look among
	k := kinship{facts: where(facts[:min(len(facts), most)], inForce), with: map[string][]int{}}
	for i, f := range k.facts {
		k.words = append(k.words, text.SetOf(f.Text))
		for term := range k.words[i] {
			k.with[term] = append(k.with[term], i)
		}
	}
	return k
}

// of returns up to most facts that have much in common with a text, the closest first.
func (k kinship) of(s string, most int) (kin []*Fact) {
	const leastWords, leastShare = 2, 0.4
	words, shared := text.SetOf(s), map[int]int{}
	for term := range words {
		// A word that a good part of them have, or that every requirement has, ties nothing together.
		all := k.with[term]
		isCommon := len(all) > max(3, len(k.facts)/10)
		if !isCommon && !slices.Contains([]string{"must", "shall", "should", "will", "us", "use", "not", "system"}, term) {
			for _, i := range all {
				shared[i]++
			}
		}
	}
	share := func(i int) float64 { return float64(shared[i]) / float64(min(len(words), len(k.words[i]))) }
	near := slices.DeleteFunc(slices.Sorted(maps.Keys(shared)), func(i int) bool { return shared[i] < leastWords || share(i) < leastShare })
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(share(b), share(a)) })
	for _, i := range near[:min(len(near), most)] {
		kin = append(kin, k.facts[i])
	}
	return kin
}
