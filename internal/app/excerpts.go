package app

import (
	"context"

	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/problem"
	"annals/internal/store"
)

// Excerpts is the answer of excerpts.
type Excerpts struct {
	Items []knowledge.Excerpt `json:"items"`
}

func excerptsCapability() Capability {
	return define(Capability{
		Name: "excerpts", Summary: "Show an atom's quotes among the lines around them",
	}, withStore(func(ctx context.Context, c *Call, s *store.Store, in idInput) (out Excerpts, err error) {
		const most = 20
		h, err := s.Find(ctx, in.ID)
		if err != nil {
			return out, err
		}
		views, err := c.views(ctx, h.Item)
		if err != nil {
			return out, err
		}
		f := views[0].Extracted
		if f == nil {
			return out, problem.Invalid("not_an_atom", "%s is a %s, and only an atom has quotes", h.Item.ID, h.Item.Type).WithHint("`annals list --type atom` shows them")
		}
		for _, e := range f.Evidence[:min(len(f.Evidence), most)] {
			out.Items = append(out.Items, c.knowledge().Excerpt(ctx, e))
		}
		return out, nil
	}))
}

// Render prints each quote in its place.
func (o Excerpts) Render(p *page.Page) {
	for _, x := range o.Items {
		p.Line("%v%v", page.Faint(whereIs(x.Evidence)), page.Notice(map[bool]string{true: " (stale)"}[x.Stale]))
		p.Line("%v%v%v\n", page.Faint(x.Before), page.Strong(x.Snippet), page.Faint(x.After))
	}
}
