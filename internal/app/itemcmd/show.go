package itemcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/knowledge/atom"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
	"annals/internal/workflow/undo"
	"annals/internal/workspace"
)

// ShowOutput is the answer of show.
type ShowOutput struct {
	Item
	History   []Happening `json:"history"`
	Links     []item.Link `json:"links"`
	Backlinks []Backlink  `json:"backlinks" jsonschema:"links from other items to this one"`

	titles map[event.ItemID]string
}

// Happening is one event in an item's history.
type Happening struct {
	ID     event.ID       `json:"id"`
	Op     event.Op       `json:"op"`
	Time   time.Time      `json:"time"`
	Actor  event.Actor    `json:"actor"`
	Branch string         `json:"branch,omitempty"`
	Commit string         `json:"commit,omitempty"`
	Place  item.Place     `json:"place"`
	Body   map[string]any `json:"body,omitempty" jsonschema:"absent once purged"`
	Undone bool           `json:"undone,omitempty" jsonschema:"it was taken back, and no longer counts"`
	// Undoable is for the pages, which offer to undo it.
	Undoable bool `json:"-"`
}

// Backlink is a link seen from its target.
type Backlink struct {
	Type string       `json:"type"`
	From event.ItemID `json:"from"`
}

// MaxBacklinks is how many of the items that link to one are looked at.
const MaxBacklinks = 200

// Show declares `annals show`.
func Show() app.Capability {
	return app.Define(app.Capability{
		Name: "show", Summary: "Show one item, with its history and links", Everyday: true, OnHub: true,
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in app.IDInput) (ShowOutput, error) {
		h, err := s.Find(ctx, in.ID)
		if err != nil {
			return showPassage(ctx, env, in.ID, err)
		}
		views, err := Views(ctx, env, h.Item)
		if err != nil {
			return ShowOutput{}, err
		}
		out := ShowOutput{Item: views[0], Backlinks: []Backlink{}, titles: map[event.ItemID]string{}}
		found, err := env.Knowledge().Links(ctx, h.Item)
		if err != nil {
			return out, err
		}
		standing, err := standingLinks(ctx, env, h.Item, "")
		if err != nil {
			return out, err
		}
		out.Links = app.OrEmpty(slices.Concat(standing, found))
		undoer := undo.Undoer{Store: s, Catalog: workspace.Catalog()}
		for _, e := range h.Events {
			happening := Happening{ID: e.ID, Op: e.Op, Time: e.Time, Actor: e.Actor, Branch: e.Branch, Commit: e.Commit, Place: e.Place, Undone: h.Undone[e.ID]}
			happening.Undoable = !happening.Undone && undoer.Allows(h.Item, e)
			_ = json.Unmarshal(e.Body, &happening.Body) // a purged event has none
			out.History = append(out.History, happening)
		}

		ids, err := s.Index.Top(ctx, index.LinkingTo(out.ID), MaxBacklinks)
		if err != nil {
			return out, err
		}
		for _, link := range out.Links {
			ids = append(ids, link.To)
		}
		slices.Sort(ids)
		others, err := s.Index.Items(ctx, slices.Compact(ids))
		for _, other := range others {
			out.titles[other.ID] = text.Line(other.Title, 80)
			links, err := standingLinks(ctx, env, other, out.ID)
			if err != nil {
				return out, err
			}
			for _, link := range links {
				if !other.Removed() {
					out.Backlinks = append(out.Backlinks, Backlink{link.Type, other.ID})
				}
			}
		}
		for _, link := range out.Links {
			if _, here := out.titles[link.To]; !here && link.Type != atom.Supports {
				env.Warn("%s links to %s, which this branch lacks", out.ID, link.To)
			}
		}
		return out, err
	}))
}

// standingLinks returns an item's links that have not lapsed: those to one item, or with "" all.
func standingLinks(ctx context.Context, env *app.Env, it item.Item, to event.ItemID) (links []item.Link, err error) {
	for _, link := range it.Links {
		left := to != "" && link.To != to
		if !left && !env.Replica { // which has no files to judge by
			if left, err = env.Knowledge().Lapsed(ctx, it, link); err != nil {
				return nil, err
			}
		}
		if !left {
			links = append(links, link)
		}
	}
	return links, nil
}

// TitleOf returns the title of an item that this one is linked with, and false if this branch lacks it.
func (o ShowOutput) TitleOf(id event.ItemID) (string, bool) {
	title, here := o.titles[id]
	return title, here
}

// Render prints the item, then its links and history.
func (o ShowOutput) Render(p *page.Page) {
	o.Item.Render(p)
	if len(o.History) == 0 { // as a passage has none
		return
	}
	var links, history [][]any
	for _, link := range o.Links {
		links = append(links, []any{link.Type + " →", page.Faint(link.To), o.titles[link.To]})
	}
	for _, link := range o.Backlinks {
		links = append(links, []any{"← " + link.Type, page.Faint(link.From), o.titles[link.From]})
	}
	if len(links) > 0 {
		p.Line("\n%v", page.Strong("Links"))
		p.Table("  ", links)
	}
	for _, h := range o.History {
		_, verb, _ := strings.Cut(string(h.Op), ".")
		if h.Undone {
			verb += " (taken back)"
		}
		if h.Place != item.Saved {
			verb += " (" + string(h.Place) + ")"
		}
		history = append(history, []any{page.Faint(h.Time.Format(app.MinuteLayout)), verb, h.Actor, h.changes(o.Item.Item)})
	}
	p.Line("\n%v", page.Strong("History"))
	p.Table("  ", history)
}

// changes says what an event set. Of the event that began the item it gives
// only the values that are no longer in force, since the others were just shown.
func (h Happening) changes(now item.Item) string {
	var lines []string
	add := func(name string, value any) {
		if s, ok := value.(string); ok {
			lines = append(lines, name+": "+cmp.Or(text.Line(s, 200), "(removed)"))
		}
	}
	amended := h.Op == item.OpAmended
	if amended || h.Body["title"] != now.Title {
		add("title", h.Body["title"])
	}
	if paths, ok := h.Body["paths"].([]any); ok && (amended || fmt.Sprint(paths) != fmt.Sprint(now.Paths)) {
		add("paths", strings.Trim(fmt.Sprint(paths), "[]"))
	}
	for _, name := range []string{"why", "note", "to", "into"} {
		if h.Body[name] != "" {
			add(name, h.Body[name])
		}
	}
	fields, _ := h.Body["fields"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if amended || fields[name] != now.Fields[name] {
			add(name, fields[name])
		}
	}
	return strings.Join(lines, "\n")
}
