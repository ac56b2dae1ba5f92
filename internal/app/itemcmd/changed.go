package itemcmd

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Changed is the answer of a capability that changes an item.
type Changed struct {
	Item
	Said string `json:"-"`
	Next string `json:"-"`
}

// Edited is the answer of an edit, which may have found nothing to do.
func Edited(it item.Item, changed bool, said string) Changed {
	if !changed {
		said = "Nothing to change in"
	}
	return Changed{Item: ViewOf(it), Said: said}
}

// Render says what was done.
func (c Changed) Render(p *page.Page) {
	p.Line("%v %v %v: %v", page.Good(c.Said), c.Type, page.Strong(c.ID), text.Line(c.Title, 100))
	if c.Next != "" {
		p.Line("%v", c.Next)
	}
}

// ChangedTask is the answer of a capability that changes a task.
func ChangedTask(ctx context.Context, env *app.Env, it item.Item, err error, said string) (Changed, error) {
	if err != nil {
		return Changed{}, err
	}
	views, err := Views(ctx, env, it)
	return Changed{Item: views[0], Said: said}, err
}
