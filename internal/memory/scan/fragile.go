package scan

import (
	"cmp"
	"maps"
	"slices"

	"annals/internal/text/commitmsg"
)

// Fragile says where the latest fixes went.
type Fragile struct {
	Fixes int         `json:"fixes"`
	Files []FixedFile `json:"files"` // the most fixed first
}

// FixedFile is a file and how many fixes changed it.
type FixedFile struct {
	Path  string `json:"path"`
	Fixes int    `json:"fixes"`
}

// FragileIn counts the latest fixes among signals, which come newest first. It keeps the few files that were fixed again and again.
func FragileIn(signals []*Signal) (f Fragile) {
	const latest, least, kept = 200, 3, 10
	counts := map[string]int{}
	for _, s := range signals {
		if s.Kind != Fix || len(s.Paths) >= sweep {
			continue
		}
		for _, p := range s.Paths {
			if commitmsg.IsProduct(p) && !isManifest(p) {
				counts[p]++
			}
		}
		if f.Fixes++; f.Fixes == latest {
			break
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		if counts[p] >= least && len(f.Files) < kept {
			f.Files = append(f.Files, FixedFile{p, counts[p]})
		}
	}
	return f
}
