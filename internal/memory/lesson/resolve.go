package lesson

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"annals/internal/code"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// Class says how a lesson bears on some work.
type Class string

// The classes, most binding first.
const (
	Required    Class = "required"    // a route leads to it
	Coactivated Class = "coactivated" // it is related to a required lesson, or a rule for these paths guards it
	Advisory    Class = "advisory"    // its tags or words match, or a person promoted it
)

// Match is a lesson that bears on some work.
type Match struct {
	Lesson
	Class   Class
	Reasons []string
	Rules   []Rule // those in force that guard it
	Global  bool   // it is from the user's own store

	weight float64 // orders a class
}

// Found is what a source holds. It may hold more than was asked for.
type Found struct {
	Lessons []Lesson
	Rules   []Rule
}

// Source finds lessons that nothing supersedes, and rules: in the ledger, or in a published snapshot.
type Source interface {
	// Concerning finds what has a path that overlaps a file, folder or glob.
	Concerning(ctx context.Context, path string) (Found, error)
	// Keyed returns the ids of up to limit items with one of Lesson.Keys or index.LinkingTo. Below 0 is no limit.
	Keyed(ctx context.Context, key item.Key, limit int) ([]event.ItemID, error)
	// Worded returns the ids of up to limit lessons that hold the most telling of some words.
	Worded(ctx context.Context, words string, limit int) ([]event.ItemID, error)
	Get(ctx context.Context, ids []event.ItemID) (Found, error)
}

const unlimited = -1

// Resolver gathers the lessons for one piece of work. Call Bind, or in a hurry ByPath;
// then Advise, if advice is wanted; then Matches. A lesson keeps the class that first found it.
type Resolver struct {
	// Enough, if above 0, is the number of lessons at which it stops following renames, for a caller that can show only some.
	Enough int

	source  Source
	tree    *Tree
	matches map[event.ItemID]*Match
	rules   map[event.ItemID]Rule // whose paths were asked about
}

// NewResolver returns a resolver that has found nothing yet.
func NewResolver(source Source, tree *Tree) *Resolver {
	return &Resolver{source: source, tree: tree, matches: map[event.ItemID]*Match{}, rules: map[event.ItemID]Rule{}}
}

func (r *Resolver) add(l Lesson, class Class, weight float64, format string, args ...any) {
	const mostReasons = 5
	m := r.matches[l.ID]
	if m == nil {
		m = &Match{Lesson: l, Class: class}
		r.matches[l.ID] = m
	}
	if reason := fmt.Sprintf(format, args...); m.Class == class && len(m.Reasons) < mostReasons && !slices.Contains(m.Reasons, reason) {
		m.Reasons = append(m.Reasons, reason)
		m.weight += weight
	}
}

// Bind finds the lessons that are required or coactivated by work on some files, folders or globs.
func (r *Resolver) Bind(ctx context.Context, paths []string) error {
	if err := r.ByPath(ctx, paths); err != nil {
		return err
	}
	if err := r.bySymbol(ctx, paths); err != nil {
		return err
	}
	return r.related(ctx)
}

// ByPath requires the lessons whose paths overlap any of these, under their recorded or their present names. It reads no file.
func (r *Resolver) ByPath(ctx context.Context, paths []string) error {
	for _, asked := range paths {
		for _, name := range append([]string{asked}, r.tree.renames.Former(asked)...) {
			if name != asked && r.Enough > 0 && len(r.matches) >= r.Enough {
				break
			}
			found, err := r.source.Concerning(ctx, name)
			if err != nil {
				return err
			}
			for _, l := range found.Lessons {
				r.route(l, asked)
			}
			for _, covering := range found.Rules {
				if name == asked && covering.Status != rule.Retired {
					r.rules[covering.ID] = covering
				}
			}
		}
	}
	return nil
}

func (r *Resolver) route(l Lesson, asked string) {
	for _, own := range l.Paths {
		if item.Overlap(own, asked) {
			r.add(l, Required, closeness(own, asked), "path %s", own)
			continue
		}
		for _, now := range r.tree.now(l, own) {
			if item.Overlap(now, asked) {
				r.add(l, Required, closeness(now, asked), "path %s, renamed to %s", own, now)
			}
		}
	}
}

func closeness(own, asked string) float64 {
	if own == asked {
		return 2
	}
	return 1
}

// bySymbol requires the lessons with a symbol that these files define, and that the lesson's own files do not.
func (r *Resolver) bySymbol(ctx context.Context, paths []string) error {
	type claim struct{ name, file string }
	var unsure []Lesson
	var claims []claim
	for _, asked := range paths {
		for _, file := range r.tree.sources(asked) {
			lessons, err := r.naming(ctx, r.tree.defines(file))
			if err != nil {
				return err
			}
			for _, l := range lessons {
				for _, symbol := range distinct(append(l.declared(), l.Symbols...)) {
					if !r.tree.holds(file, symbol) {
						continue
					}
					if r.matches[l.ID] != nil || !r.tree.atHome(l, symbol) {
						r.add(l, Required, 2, "symbol %s, in %s", symbol, file)
					}
				}
				for _, name := range among(l.mentioned(), r.tree.defines(file)) {
					if r.matches[l.ID] == nil && !r.tree.atHome(l, name) {
						unsure = append(unsure, l)
						claims = append(claims, claim{name, file})
					}
				}
			}
		}
	}
	defined, err := r.tree.definedThen(ctx, unsure)
	for i, names := range defined {
		if c := claims[i]; slices.Contains(names, c.name) {
			r.add(unsure[i], Required, 2, "symbol %s, in %s", c.name, c.file)
		}
	}
	return err
}

// naming returns the lessons that declare or mention any of these names. A name that many lessons mention is taken for a word.
func (r *Resolver) naming(ctx context.Context, names []string) ([]Lesson, error) {
	var ids []event.ItemID
	for _, name := range names {
		most := 8
		if code.IsCompound(name) {
			most = 64
		}
		declared, err := r.source.Keyed(ctx, declaring(name), unlimited)
		if err != nil {
			return nil, err
		}
		mentioned, err := r.source.Keyed(ctx, mentioning(name), most+1)
		if err != nil {
			return nil, err
		}
		ids = append(ids, declared...)
		if len(mentioned) <= most {
			ids = append(ids, mentioned...)
		}
	}
	slices.Sort(ids)
	found, err := r.source.Get(ctx, slices.Compact(ids))
	return found.Lessons, err
}

// related coactivates the lessons that are linked to a required one in either
// direction, and those that a rule for the paths guards. It notes the rules of all.
func (r *Resolver) related(ctx context.Context) error {
	for _, m := range r.Matches() {
		for _, link := range m.Links {
			if err := r.coactivate(ctx, []event.ItemID{link.To}, "required lesson %s links to it (%s)", m.ID, link.Type); err != nil {
				return err
			}
		}
		found, err := r.linkingTo(ctx, m.ID)
		if err != nil {
			return err
		}
		for _, l := range found.Lessons {
			if i := slices.IndexFunc(l.Links, func(link item.Link) bool { return link.To == m.ID && link.Type != record.LinkSupersedes }); i >= 0 {
				r.add(l, Coactivated, 1, "it links to required lesson %s (%s)", m.ID, l.Links[i].Type)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.rules)) {
		if err := r.coactivate(ctx, r.rules[id].Guards, "rule %s, which covers these paths, guards it", id); err != nil {
			return err
		}
	}
	for _, m := range r.matches {
		found, err := r.linkingTo(ctx, m.ID)
		if err != nil {
			return err
		}
		m.Rules = slices.DeleteFunc(found.Rules, func(g Rule) bool { return g.Status == rule.Retired || !slices.Contains(g.Guards, m.ID) })
	}
	return nil
}

func (r *Resolver) coactivate(ctx context.Context, ids []event.ItemID, format string, args ...any) error {
	found, err := r.source.Get(ctx, ids)
	for _, l := range found.Lessons {
		r.add(l, Coactivated, 1, format, args...)
	}
	return err
}

func (r *Resolver) linkingTo(ctx context.Context, id event.ItemID) (Found, error) {
	ids, err := r.source.Keyed(ctx, index.LinkingTo(id), unlimited)
	if err != nil {
		return Found{}, err
	}
	slices.Sort(ids)
	return r.source.Get(ctx, ids)
}

// Matches returns what has been found: by class, and within one the closest first.
func (r *Resolver) Matches() []Match {
	classes := []Class{Required, Coactivated, Advisory}
	matches := make([]Match, 0, len(r.matches))
	for _, m := range r.matches {
		matches = append(matches, *m)
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(
			cmp.Compare(slices.Index(classes, a.Class), slices.Index(classes, b.Class)),
			cmp.Compare(b.weight, a.weight), cmp.Compare(b.Seen, a.Seen), cmp.Compare(a.ID, b.ID),
		)
	})
	return matches
}
