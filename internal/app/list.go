package app

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"annals/internal/app/page"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/regress"
	"annals/internal/knowledge/view"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/provenance/attempt"
	"annals/internal/provenance/rejected"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

const defaultLimit = 25

// paging is the input of every list.
type paging struct {
	Limit  *int   `json:"limit,omitempty" cli:",N" jsonschema:"how many to give; 0 for all (default 25)"`
	Cursor string `json:"cursor,omitempty" jsonschema:"next, from the previous answer"`
}

func (p paging) window() (index.Window, error) {
	w := index.Window{Limit: defaultLimit}
	if p.Limit != nil {
		w.Limit = *p.Limit
	}
	var err error
	if p.Cursor != "" {
		w.Offset, err = strconv.Atoi(p.Cursor)
	}
	if err != nil || w.Offset < 0 || w.Limit < 0 {
		return w, problem.Invalid("usage", "the limit or the cursor is not valid").
			WithHint("the limit is 0 or more, and the cursor is the value of next in the previous answer")
	}
	return w, nil
}

// Page is part of a list.
type Page[T any] struct {
	Items []T     `json:"items"`
	Total int     `json:"total"`
	Next  *string `json:"next" jsonschema:"the cursor of the next part, or null at the end"`
}

func pageOf[T any](items []T, total int, w index.Window) Page[T] {
	p := Page[T]{Items: orEmpty(items), Total: total}
	if end := w.Offset + len(items); end < total && len(items) > 0 {
		p.Next = new(strconv.Itoa(end))
	}
	return p
}

// slicePage returns the part of a whole list that was asked for.
func slicePage[T any](all []T, in paging) (Page[T], error) {
	w, err := in.window()
	if err != nil {
		return Page[T]{}, err
	}
	part := all[min(w.Offset, len(all)):]
	if w.Limit > 0 {
		part = part[:min(w.Limit, len(part))]
	}
	return pageOf(part, len(all), w), nil
}

// renderRest says how to get what a page left out.
func (l Page[T]) renderRest(p *page.Page) {
	if l.Next != nil {
		p.Line("%v", page.Faint(strconv.Itoa(len(l.Items))+" of "+strconv.Itoa(l.Total)+"; --cursor "+*l.Next+" goes on, and --limit 0 gives all"))
	}
}

// ItemList is the answer of list and search.
type ItemList struct {
	Page[Item]
	none string
}

func (c *Call) itemList(ctx context.Context, ids []event.ItemID, total int, w index.Window, none string) (ItemList, error) {
	items, err := c.store.Index.Items(ctx, ids)
	if err != nil {
		return ItemList{}, err
	}
	views, err := c.views(ctx, items...)
	return ItemList{pageOf(views, total, w), none}, err
}

// Render prints a line for each item.
func (l ItemList) Render(p *page.Page) {
	if l.Total == 0 {
		p.Line("%v", l.none)
	}
	rows := make([][]any, len(l.Items))
	for i, it := range l.Items {
		rows[i] = it.row()
	}
	p.Table("", rows)
	l.renderRest(p)
}

type listInput struct {
	Type      string `json:"type,omitempty" cli:",T" jsonschema:"such as task, atom or contradiction (default: records)"`
	Status    string `json:"status,omitempty" cli:",S" jsonschema:"such as open, missing or stale"`
	Path      string `json:"path,omitempty" cli:",P" jsonschema:"a file, folder or glob that they concern"`
	Kind      string `json:"kind,omitempty" cli:",K" jsonschema:"only atoms of this kind"`
	Entity    string `json:"entity,omitempty" cli:",NAME" jsonschema:"only atoms that name it"`
	Recurring bool   `json:"recurring,omitempty" jsonschema:"only patterns"`
	paging
}

func listCapability() Capability {
	return define(Capability{
		Name: "list", Summary: "List records, newest first", Everyday: true, OnHub: true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in listInput) (ItemList, error) {
		w, err := in.window()
		if err != nil {
			return ItemList{}, err
		}
		f := index.Filter{Types: c.types(in.Type, record.Types()), Status: in.Status}
		if in.Recurring {
			f.Keys = append(f.Keys, failure.Recurring())
		}
		if in.Path != "" {
			paths, err := c.paths(in.Path)
			if err != nil {
				return ItemList{}, err
			}
			f.Path = paths[0]
		}
		if in.Type == task.Type && slices.Contains([]string{task.Blocked, task.Ready, task.Active, task.Verified}, in.Status) {
			return c.listOpenTasks(ctx, f, in.paging)
		}
		if c.Replica && in.Kind+in.Entity != "" {
			return ItemList{}, problem.Invalid("not_offered", "a hub does not select atoms by kind or entity").WithHint("run this in a checkout")
		}
		atoms := knowledge.Filter{Type: atom.Type, Kind: atom.Kind(in.Kind), Status: in.Status, Path: f.Path, Entity: in.Entity}
		twinned := !c.Replica && isAtomKind(in.Type)
		if twinned {
			atoms.Kind = atom.Kind(in.Type)
		} else if in.Type != "" {
			atoms.Type = in.Type
		}
		if (knowledge.Owns(in.Type) || in.Kind+in.Entity != "") && in.Status != item.StatusRetracted && !c.Replica {
			return c.listKnowledge(ctx, atoms, w)
		}
		ids, total, err := s.Index.List(ctx, f, w)
		if err != nil {
			return ItemList{}, err
		}
		none := "No such records. `annals add --help` says how to write one."
		if in.Type != "" && record.Required(in.Type) == nil {
			none = "There are none."
		}
		list, err := c.itemList(ctx, ids, total, w, none)
		if err != nil || !twinned {
			return list, err
		}
		return c.withAtoms(ctx, list, atoms, w)
	}))
}

// isAtomKind reports whether a type of record is also a kind of atom, so that asking for it gives both.
func isAtomKind(typ string) bool { return typ == record.Decision || typ == record.Requirement }

// listOpenTasks lists tasks by a status that is derived, and so is not in the index.
func (c *Call) listOpenTasks(ctx context.Context, f index.Filter, in paging) (ItemList, error) {
	board, err := c.gate().Board(ctx)
	if err != nil {
		return ItemList{}, err
	}
	part, err := slicePage(slices.DeleteFunc(board.WithStatus(f.Status), func(it item.Item) bool {
		return f.Path != "" && !slices.ContainsFunc(it.Paths, func(p string) bool { return item.Overlap(p, f.Path) })
	}), in)
	if err != nil {
		return ItemList{}, err
	}
	views, err := c.views(ctx, part.Items...)
	return ItemList{Page[Item]{views, part.Total, part.Next}, "No task is " + f.Status + "."}, err
}

// types returns the types that a filter selects. The list of types is open, so an unknown one is only a warning.
func (c *Call) types(given string, otherwise []string) []string {
	if given == "" {
		return otherwise
	}
	if known := append(record.Types(), candidate.Type, task.Type, rule.Type, rejected.Type, attempt.Type, atom.Type, entity.Type, contradiction.Type, ingestion.Type, regress.Type, view.ProseType); !slices.Contains(known, given) {
		c.warn("%q is not one of the types that this version writes: %s", given, strings.Join(known, ", "))
	}
	return []string{given}
}

type searchInput struct {
	Query string `json:"query" cli:"-,words" jsonschema:"words, a question or a pasted trace"`
	Type  string `json:"type,omitempty" cli:",T" jsonschema:"only items of this type"`
	paging
}

func searchCapability() Capability {
	return define(Capability{
		Name:     "search",
		Summary:  "Find items by their text, best first",
		Details:  "An item matches if it has any of the words, in any form. No character has a special meaning.",
		Example:  "annals search why do refunds round down",
		Everyday: true,
		OnHub:    true,
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in searchInput) (ItemList, error) {
		w, err := in.window()
		if err != nil {
			return ItemList{}, err
		}
		query := index.Query{Terms: text.Query(in.Query), Types: c.types(in.Type, nil), Window: w}
		if isAtomKind(in.Type) {
			query.Also = atom.OfKind(atom.Kind(in.Type))
		}
		list := ItemList{Page[Item]{Items: []Item{}}, "Nothing matches."}
		// Which atoms no longer belong here is known only once they are read, so others are fetched in their place.
		for dropped := 0; ; {
			hits, total, err := s.Index.Search(ctx, query)
			if err != nil {
				return ItemList{}, err
			}
			ids := make([]event.ItemID, len(hits))
			for i, hit := range hits {
				ids[i] = hit.ID
			}
			part, err := c.itemList(ctx, ids, total, query.Window, "")
			kept := slices.DeleteFunc(part.Items, func(it Item) bool {
				return knowledge.Owns(it.Type) && (it.Status == atom.Obsolete || it.Status == atom.Merged)
			})
			dropped += len(hits) - len(kept)
			list.Items, list.Total, list.Next = append(list.Items, kept...), total-dropped, part.Next
			if err != nil || part.Next == nil || len(list.Items) >= w.Limit {
				return list, err
			}
			query.Window = index.Window{Offset: query.Offset + len(hits), Limit: w.Limit - len(list.Items)}
		}
	}))
}
