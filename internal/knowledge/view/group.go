package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/text"
)

// group is facts about one thing, the most worth knowing first.
type group struct {
	title string
	facts []*Fact
}

func (g group) weight() (weight int) {
	const counted = 6 // so that a long list of trifles does not lead
	for _, f := range g.facts[:min(len(g.facts), counted)] {
		weight += f.Worth
	}
	return weight
}

const general = "General"

// groupBy gathers facts under titles, whatever their spelling, and returns the weightiest groups first.
func groupBy(facts []*Fact, titleOf func(*Fact) string) []group {
	groups := map[string]*group{}
	for _, f := range facts {
		title := cmp.Or(titleOf(f), general)
		key := cmp.Or(strings.Join(slices.Collect(text.Terms(title)), " "), title)
		if groups[key] == nil {
			groups[key] = &group{title: capital(title)}
		}
		groups[key].facts = append(groups[key].facts, f)
	}
	var all []group
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, *groups[key])
	}
	slices.SortStableFunc(all, func(a, b group) int { return b.weight() - a.weight() })
	return all
}

func capital(s string) string {
	// A name such as gRPC or go.mod keeps its own spelling.
	if first, _, _ := strings.Cut(s, " "); s != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}

func byArea(f *Fact) string { return f.Area }

// foremost keeps the first few groups, in the order of their sources, and says what that leaves out.
func (b *builder) foremost(groups []group, most int, noun, per string) []group {
	left := 0
	for _, g := range groups[min(most, len(groups)):] {
		left += len(where(g.facts, inForce))
	}
	if left > 0 {
		b.LeftOut = fmt.Sprintf("%s in %s", text.Plural(left, noun), text.Plural(len(groups)-most, "smaller "+per))
	}
	groups = groups[:min(most, len(groups))]
	slices.SortStableFunc(groups, func(x, y group) int {
		return readingOrder(slices.MinFunc(x.facts, readingOrder), slices.MinFunc(y.facts, readingOrder))
	})
	return groups
}

// subjects groups requirements by what they are about. An area is one subject unless
// it is large or has no name, and then those that share a name or a subject stand apart.
func subjects(requirements []*Fact) (all []group) {
	const large, least = 8, 2
	for _, area := range groupBy(requirements, byArea) {
		if len(area.facts) <= large && area.title != general {
			all = append(all, area)
			continue
		}
		counts := map[string]int{}
		for _, f := range area.facts {
			for _, name := range f.names() {
				counts[atom.NameKey(name)]++
			}
		}
		all = append(all, groupBy(area.facts, func(f *Fact) string {
			// A name that nearly all of them have tells none apart.
			names := slices.DeleteFunc(f.names(), func(name string) bool {
				n := counts[atom.NameKey(name)]
				return n < least || n > large && 2*n > len(area.facts) || atom.NameKey(name) == atom.NameKey(area.title)
			})
			if len(names) == 0 {
				return area.title
			}
			name := slices.MaxFunc(names, func(a, b string) int { return counts[atom.NameKey(a)] - counts[atom.NameKey(b)] })
			return strings.TrimPrefix(area.title+": "+name, general+": ")
		})...)
	}
	slices.SortStableFunc(all, func(a, b group) int { return b.weight() - a.weight() })
	return all
}

// names returns what a fact might be filed under.
func (f *Fact) names() []string {
	const longest = 3 // words
	names := slices.Clone(f.Entities)
	words := strings.Fields(strings.ToLower(f.Subject))
	vague := []string{"system", "we", "it", "they", "you", "this", "that", "there", "application", "product", "software", "user", "users", "which"}
	if len(words) > 0 && len(words) <= longest && !slices.Contains(vague, words[len(words)-1]) {
		names = append(names, f.Subject)
	}
	return names
}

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
		if all := k.with[term]; len(all) <= max(3, len(k.facts)/10) && !slices.Contains([]string{"must", "shall", "should", "will", "us", "use", "not", "system"}, term) {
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
