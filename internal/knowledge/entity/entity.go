// Package entity is a system, service, team or integration that atoms name, under all its names.
package entity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Type is the type of an entity's item.
const Type = "entity"

// OpNoticed creates an entity, or gives it more names.
const OpNoticed event.Op = "entity.noticed"

// Noticed is the body of OpNoticed. Its aliases are the entity's names.
type Noticed struct {
	item.Content
	ExternalIDs []string `json:"external_ids,omitempty"`
}

// Facts is what an entity has beyond an item. The fold gives its ids, and the rest is read from the atoms in force.
type Facts struct {
	ExternalIDs []string  `json:"external_ids"`
	Mentions    []Mention `json:"mentions"`
	DependsOn   []string  `json:"depends_on" jsonschema:"the names of other entities"`
	UsedBy      []string  `json:"used_by"`
}

// Mention is a place where an atom names an entity.
type Mention struct {
	Atom event.ItemID `json:"atom"`
	Kind atom.Kind    `json:"kind"`
	Body string       `json:"body"`
	Path string       `json:"path"`
	Line int          `json:"line"`
}

// FactsOf returns an item's facts, or nil if it is no entity.
func FactsOf(it item.Item) *Facts {
	facts, _ := it.Detail.(*Facts)
	return facts
}

// Named is the key of the entity that has a name, in any spelling.
func Named(name string) item.Key { return item.Key{Kind: "entity", Value: atom.NameKey(name)} }

// IDOf returns the id of an entity that is first met under a name.
func IDOf(name string) event.ItemID {
	return event.ItemID(event.Digest("entity/1", atom.NameKey(name)))
}

// Part folds and lists entities.
func Part() item.Part {
	return item.Part{
		Ops: []item.Op{item.DerivedOp[Noticed](OpNoticed, item.Creates)},
		Fold: func(it *item.Item, steps []item.Step) {
			f := &Facts{ExternalIDs: []string{}, Mentions: []Mention{}, DependsOn: []string{}, UsedBy: []string{}}
			for _, step := range steps {
				if body, ok := step.Body.(*Noticed); ok {
					f.ExternalIDs = append(f.ExternalIDs, body.ExternalIDs...)
				}
			}
			slices.Sort(f.ExternalIDs)
			f.ExternalIDs = slices.Compact(f.ExternalIDs)
			it.Status, it.Detail = atom.Active, f
		},
		List: func(it item.Item) item.Listing {
			l := item.Listing{Terms: map[string]int{}}
			for _, name := range it.Aliases {
				l.Keys = append(l.Keys, Named(name))
				text.Count(l.Terms, name, 1)
			}
			return l
		},
	}
}

// group is the mentions of one entity.
type group struct {
	spellings map[string]int // how often each is a mention's own name
	ids       map[string]bool
	atoms     int
	defined   bool
}

// Resolve gathers statements' mentions into entities. Two are of one entity if they share a spelling, an alias
// or an external id. One that a single statement names in passing is left out.
func Resolve(statements []atom.Statement) (entities []Noticed) {
	// An abbreviation that stands for two names is an alias of neither.
	standsFor := map[string]string{}
	for _, s := range statements {
		for _, m := range s.Entities {
			for _, other := range slices.Concat(m.Aliases, m.ExternalIDs) {
				key, name := atom.NameKey(other), atom.NameKey(m.Name)
				if earlier, known := standsFor[key]; known && earlier != name {
					name = key
				}
				standsFor[key] = name
			}
		}
	}
	root := func(name string) string {
		key := atom.NameKey(name)
		next := cmp.Or(standsFor[key], key)
		if standsFor[next] == key { // each is given as the other's alias
			return min(key, next)
		}
		return next
	}
	groups := map[string]*group{}
	for _, s := range statements {
		for i, m := range s.Entities {
			key := root(m.Name)
			if groups[key] == nil {
				groups[key] = &group{spellings: map[string]int{}, ids: map[string]bool{}}
			}
			g := groups[key]
			g.spellings[m.Name]++
			g.atoms++
			isSubject := s.Kind == atom.Entity && i == 0
			g.defined = g.defined || isSubject || len(m.DependsOn)+len(m.Aliases) > 0
			for _, alias := range m.Aliases {
				if root(alias) == key {
					g.spellings[alias] += 0 // known, though not as a mention's own name
				}
			}
			for _, id := range m.ExternalIDs {
				g.ids[id] = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		g := groups[key]
		namedInPassing := !g.defined && g.atoms == 1
		if key != "" && !namedInPassing {
			entities = append(entities, g.noticed())
		}
	}
	return entities
}

func (g *group) noticed() Noticed {
	const most = 12
	names := slices.SortedFunc(maps.Keys(g.spellings), func(a, b string) int { return cmp.Or(g.spellings[b]-g.spellings[a], strings.Compare(a, b)) })
	return Noticed{item.Content{Type: Type, Title: names[0], Aliases: names[:min(len(names), most)]}, slices.Sorted(maps.Keys(g.ids))}
}
