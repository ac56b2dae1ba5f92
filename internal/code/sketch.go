package code

import (
	"hash/fnv"
	"slices"
)

// Sketch is the smallest hashes of a body's distinct words and literals, sorted: a
// sample by which bodies can be compared. At 16 bits a hash gives no text away.
type Sketch []uint16

const sketchSize = 32

func sketchOf(body tokens) Sketch {
	var s Sketch
	for _, t := range body {
		if t.kind != Symbol {
			s = append(s, t.hash())
		}
	}
	return s.union(nil)
}

func (t token) hash() uint16 {
	h := fnv.New32a()
	h.Write([]byte(t.bare()))
	return uint16(h.Sum32()>>16 ^ h.Sum32())
}

// union returns the sketch of two bodies together.
func (s Sketch) union(other Sketch) Sketch {
	both := slices.Concat(s, other)
	slices.Sort(both)
	both = slices.Compact(both)
	return slices.Clone(both[:min(len(both), sketchSize)])
}

// within estimates what share of s's body is also in other's.
func (s Sketch) within(other Sketch) float64 {
	if len(other) >= sketchSize { // It cannot answer for hashes above its last.
		n, _ := slices.BinarySearch(s, other[len(other)-1])
		s = s[:n]
	}
	return share(s, other)
}

// share returns how much of part is in whole, which is sorted. Of nothing, all is.
func share[T uint16 | string](part, whole []T) float64 {
	if len(part) == 0 {
		return 1
	}
	n := 0
	for _, item := range part {
		if _, found := slices.BinarySearch(whole, item); found {
			n++
		}
	}
	return float64(n) / float64(len(part))
}
