package memory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/memory/brief"
	"annals/internal/memory/failure"
	"annals/internal/memory/lesson"
	"annals/internal/memory/lesson/rename"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Focus is what a brief is asked about. Its zero value asks about everything.
type Focus struct {
	Paths []string
	Query string
	// Item, if set, makes whatever links to it relevant.
	Item event.ItemID
	// Tasks holds whole lines about the work in hand, most important first.
	Tasks []string
	// Documents holds what the project's documents say, to compete with the records for a place.
	Documents []brief.Candidate
	// Hurried finds lessons by path alone, and reads no code.
	Hurried bool
}

// Brief composes the brief within a budget of tokens. However many records
// there are, it reads only those that could fit.
func (m Memory) Brief(ctx context.Context, focus Focus, budget int) (b brief.Brief, err error) {
	renames := rename.None(m.store.Project.Repo)
	depth := rename.Usual
	if focus.Hurried {
		depth = rename.Hurried
	}
	if len(focus.Paths) > 0 {
		if renames, err = m.renames(ctx, depth); err != nil {
			return b, err
		}
	}
	tree := lesson.NewTree(m.store.Project.Repo, renames)
	err = m.store.Index.Snapshot(ctx, func() error {
		b, err = m.compose(ctx, tree, focus, budget)
		return err
	})
	return b, err
}

func (m Memory) compose(ctx context.Context, tree *lesson.Tree, focus Focus, budget int) (brief.Brief, error) {
	const shortLine = 60 // tokens
	limit := budget/shortLine + 2
	g := gatherer{index: m.store.Index, source: m.source(2 * limit), limit: limit, found: map[event.ItemID]*brief.Candidate{}}
	if err := g.gather(ctx, focus); err != nil {
		return brief.Brief{}, err
	}
	if err := g.gatherLessons(ctx, tree, focus); err != nil {
		return brief.Brief{}, err
	}
	// Learnt mistakes have a section of their own. These are the ones that were gathered by rank, which need not even be folded.
	topLearnt, err := g.index.Top(ctx, failure.EverLearnt(), limit)
	if err != nil {
		return brief.Brief{}, err
	}
	for _, id := range topLearnt {
		delete(g.found, id)
	}
	items, err := g.source.items(ctx, slices.Sorted(maps.Keys(g.found)))
	if err != nil {
		return brief.Brief{}, err
	}
	items = slices.DeleteFunc(items, record.TellsNothing)
	items = slices.DeleteFunc(items, failure.IsLearnt)
	candidates := make([]brief.Candidate, len(items))
	for i, it := range items {
		candidates[i] = *g.found[it.ID]
		candidates[i].Item = it
		candidates[i].Relevance += pathRelevance(it, focus.Paths)
	}
	_, total, err := g.index.List(ctx, index.Filter{Types: record.Types()}, index.CountOnly)
	if err != nil {
		return brief.Brief{}, err
	}
	_, learnt, err := g.index.List(ctx, index.Filter{Keys: []item.Key{failure.EverLearnt()}}, index.CountOnly)
	return brief.Compose(append(candidates, focus.Documents...), total-learnt+len(focus.Documents), budget, focus.Tasks...), err
}

type gatherer struct {
	index  *index.Index
	source ledgerSource
	limit  int
	found  map[event.ItemID]*brief.Candidate
}

func (g gatherer) add(ids []event.ItemID, relevance float64, reason string) {
	for _, id := range ids {
		if g.found[id] == nil {
			g.found[id] = &brief.Candidate{}
		}
		if c := g.found[id]; reason != "" {
			c.Relevance += relevance
			c.Reasons = append(c.Reasons, reason)
		}
	}
}

func (g gatherer) gather(ctx context.Context, focus Focus) error {
	for _, typ := range record.Types() {
		ids, err := g.index.Top(ctx, index.OfType(typ), g.limit)
		if err != nil {
			return err
		}
		g.add(ids, 0, "")
	}
	for _, key := range []item.Key{rule.Checks(), rule.Patterns()} {
		ids, err := g.index.Top(ctx, key, g.limit)
		if err != nil {
			return err
		}
		g.add(ids, 0, "")
	}
	for _, p := range focus.Paths {
		ids, err := g.source.concerningIDs(ctx, p)
		if err != nil {
			return err
		}
		g.add(ids, 0, "concerns "+p)
	}
	if focus.Item != "" {
		ids, err := g.index.Top(ctx, index.LinkingTo(focus.Item), g.limit)
		if err != nil {
			return err
		}
		g.add(ids, 1, "arose in the task")
	}
	if focus.Query == "" {
		return nil
	}
	hits, _, err := g.index.Search(ctx, index.Query{Terms: text.Query(focus.Query), Types: record.Types(), Window: index.Window{Limit: g.limit}})
	for _, hit := range hits {
		// Any shared word is a match, so a weak one counts for much less than the best.
		const leastShare = 0.25
		if share := hit.Score / hits[0].Score; share >= leastShare {
			g.add([]event.ItemID{hit.ID}, share*share, "matches the query")
		}
	}
	return err
}

// gatherLessons adds the lessons that the work calls for though their own paths do not say so.
func (g gatherer) gatherLessons(ctx context.Context, tree *lesson.Tree, focus Focus) error {
	resolver := lesson.NewResolver(g.source, tree)
	resolver.Enough = 2 * g.source.limit
	find := resolver.Bind
	if focus.Hurried {
		find = resolver.ByPath
	}
	err := find(ctx, focus.Paths)
	for _, m := range resolver.Matches() {
		relevance := 1.0
		if m.Class == lesson.Coactivated {
			relevance = 0.4
		}
		if pathRelevance(item.Item{Paths: m.Paths}, focus.Paths) == 0 {
			g.add([]event.ItemID{m.ID}, relevance, string(m.Class)+" lesson: "+strings.Join(m.Reasons, "; "))
		}
	}
	return err
}

// How relevant a record's own path makes it.
const (
	aboutTheFile       = 1.0
	aboutItsFolder     = 0.6 // or any other overlap
	aboutTheRepository = 0.1
)

// pathRelevance is highest for a record about the very file, and lowest for one about the whole repository.
func pathRelevance(it item.Item, paths []string) (best float64) {
	for _, asked := range paths {
		for _, own := range it.Paths {
			switch {
			case own == asked:
				best = max(best, aboutTheFile)
			case own == "." || own == "**":
				best = max(best, aboutTheRepository)
			case item.Overlap(own, asked):
				best = max(best, aboutItsFolder)
			}
		}
	}
	return best
}
