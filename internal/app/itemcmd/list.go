package itemcmd

import (
	"context"
	"slices"
	"strings"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/entity"
	"annals/internal/knowledge/ingestion"
	"annals/internal/knowledge/passage"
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
	"annals/internal/workflow/judge"
	"annals/internal/workflow/search"
)

// ItemList is the answer of list and search.
type ItemList struct {
	app.Page[Item]
	// None is what a person is told if the list is empty.
	None string `json:"-"`
}

// ListOf returns some items as one part of a list.
func ListOf(ctx context.Context, env *app.Env, ids []event.ItemID, total int, w index.Window, none string) (ItemList, error) {
	items, err := env.Store().Index.Items(ctx, ids)
	if err != nil {
		return ItemList{}, err
	}
	views, err := Views(ctx, env, items...)
	return ItemList{app.PageOf(views, total, w), none}, err
}

// Render prints a line for each item.
func (l ItemList) Render(p *page.Page) {
	if l.Total == 0 {
		p.Line("%v", l.None)
	}
	rows := make([][]any, len(l.Items))
	for i, it := range l.Items {
		rows[i] = it.Row()
	}
	p.Table("", rows)
	l.RenderRest(p)
}

type listInput struct {
	Type      string `json:"type,omitempty" cli:",T" jsonschema:"such as task, atom or contradiction (default: records)"`
	Status    string `json:"status,omitempty" cli:",S" jsonschema:"such as open, missing or stale"`
	Path      string `json:"path,omitempty" cli:",P" jsonschema:"a file, folder or glob that they concern"`
	Kind      string `json:"kind,omitempty" cli:",K" jsonschema:"only atoms of this kind"`
	Entity    string `json:"entity,omitempty" cli:",NAME" jsonschema:"only atoms that name it"`
	Recurring bool   `json:"recurring,omitempty" jsonschema:"only patterns"`
	Learnt    bool   `json:"learnt,omitempty" jsonschema:"only the mistakes that agents repeat, most often first"`
	app.Paging
}

// List declares `annals list`.
func List() app.Capability {
	return app.Define(app.Capability{
		Name: "list", Summary: "List records, newest first", Everyday: true, OnHub: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, _ *store.Store, in listInput) (ItemList, error) {
		w, err := in.Window()
		if err != nil {
			return ItemList{}, err
		}
		f := index.Filter{Types: types(env, in.Type, record.Types()), Status: in.Status}
		if in.Recurring {
			f.Keys = append(f.Keys, failure.Recurring())
		}
		if in.Path != "" {
			paths, err := env.Paths(in.Path)
			if err != nil {
				return ItemList{}, err
			}
			f.Path = paths[0]
		}
		list, err := listItems(ctx, env, in, f, w)
		if err != nil || list.Total > 0 {
			return list, err
		}
		if in.Kind+in.Entity != "" {
			f.Types = []string{atom.Type}
		}
		if slices.Contains(workedOutStatuses(f.Types), f.Status) {
			f.Status = "" // it is no slip, and the list says that there are none
		}
		return list, env.WarnOfEmpty(ctx, f)
	}))
}

// workedOutStatuses returns the statuses of a single type that the index cannot vouch for, since they are worked out when an item is read.
func workedOutStatuses(types []string) []string {
	switch strings.Join(types, " ") {
	case task.Type:
		return append(openStatuses(), task.Done, task.Cancelled)
	case atom.Type:
		return []string{atom.Active, atom.Proposed, atom.Rejected, atom.Superseded, atom.Stale, atom.Merged, atom.Obsolete, atom.Dismissed}
	case contradiction.Type:
		return []string{contradiction.Open, contradiction.Investigating, contradiction.Resolved, contradiction.Dismissed, atom.Obsolete}
	}
	return nil
}

func openStatuses() []string { return []string{task.Blocked, task.Ready, task.Active, task.Verified} }

// listItems asks whichever of the index, the board and the documents' knowledge knows the items that are wanted.
func listItems(ctx context.Context, env *app.Env, in listInput, f index.Filter, w index.Window) (ItemList, error) {
	if in.Learnt {
		return listLearnt(ctx, env, f, in.Paging)
	}
	if in.Type == task.Type && slices.Contains(openStatuses(), in.Status) {
		return listOpenTasks(ctx, env, f, in.Paging)
	}
	if env.Replica && in.Kind+in.Entity != "" {
		return ItemList{}, problem.Invalid("not_offered", "a hub does not select atoms by kind or entity").WithHint("run this in a checkout")
	}
	atoms := knowledge.Filter{Type: atom.Type, Kind: atom.Kind(in.Kind), Status: in.Status, Path: f.Path, Entity: in.Entity}
	twinned := !env.Replica && isAtomKind(in.Type)
	if twinned {
		atoms.Kind = atom.Kind(in.Type)
	} else if in.Type != "" {
		atoms.Type = in.Type
	}
	wantsKnowledge := knowledge.Owns(in.Type) || in.Kind+in.Entity != ""
	if wantsKnowledge && in.Status != item.StatusRetracted && !env.Replica {
		return listKnowledge(ctx, env, atoms, w)
	}
	ids, total, err := env.Store().Index.List(ctx, f, w)
	if err != nil {
		return ItemList{}, err
	}
	none := "No such records. `annals add --help` says how to write one."
	if in.Type != "" && record.Required(in.Type) == nil {
		none = "There are none."
	}
	list, err := ListOf(ctx, env, ids, total, w, none)
	if err == nil && twinned {
		list, err = withAtoms(ctx, env, list, atoms, w)
	}
	return list, err
}

// isAtomKind reports whether a type of record is also a kind of atom, so that asking for it gives both.
func isAtomKind(typ string) bool { return typ == record.Decision || typ == record.Requirement }

// listOpenTasks lists tasks by a status that is derived, and so is not in the index.
func listOpenTasks(ctx context.Context, env *app.Env, f index.Filter, in app.Paging) (ItemList, error) {
	board, err := judge.Gate(env.Workspace).Board(ctx)
	if err != nil {
		return ItemList{}, err
	}
	part, err := app.SlicePage(slices.DeleteFunc(board.WithStatus(f.Status), func(it item.Item) bool {
		return f.Path != "" && !slices.ContainsFunc(it.Paths, func(p string) bool { return item.Overlap(p, f.Path) })
	}), in)
	if err != nil {
		return ItemList{}, err
	}
	views, err := Views(ctx, env, part.Items...)
	return ItemList{app.Page[Item]{Items: views, Total: part.Total, Next: part.Next}, "No task is " + f.Status + "."}, err
}

// types returns the types that a filter selects. The list of types is open, so an unknown one is only a warning.
func types(env *app.Env, given string, otherwise []string) []string {
	if given == "" {
		return otherwise
	}
	known := append(record.Types(), search.SessionType, candidate.Type, task.Type, rule.Type, rejected.Type, attempt.Type,
		atom.Type, entity.Type, contradiction.Type, ingestion.Type, regress.Type, view.ProseType, passage.Type)
	if !slices.Contains(known, given) {
		env.Warn("%q is not one of the types that this version writes: %s", given, strings.Join(known, ", "))
	}
	return []string{given}
}
