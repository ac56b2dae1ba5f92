package documentcmd

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/page"
	"annals/internal/knowledge"
	"annals/internal/problem"
	"annals/internal/store"
)

// ExcerptsOutput is the answer of excerpts.
type ExcerptsOutput struct {
	Items []knowledge.Excerpt `json:"items"`
}

// Excerpts declares `annals excerpts`.
func Excerpts() app.Capability {
	return app.Define(app.Capability{
		Name: "excerpts", Summary: "Show an atom's quotes among the lines around them",
	}, app.WithStore(func(ctx context.Context, env *app.Env, s *store.Store, in app.IDInput) (out ExcerptsOutput, err error) {
		const most = 20
		h, err := s.Find(ctx, in.ID)
		if err != nil {
			return out, err
		}
		views, err := itemcmd.Views(ctx, env, h.Item)
		if err != nil {
			return out, err
		}
		f := views[0].Extracted
		if f == nil {
			return out, problem.Invalid("not_an_atom", "%s is a %s, and only an atom has quotes", h.Item.ID, h.Item.Type).WithHint("`annals list --type atom` shows them")
		}
		for _, e := range f.Evidence[:min(len(f.Evidence), most)] {
			out.Items = append(out.Items, env.Knowledge().Excerpt(ctx, e))
		}
		return out, nil
	}))
}

// Render prints each quote in its place.
func (o ExcerptsOutput) Render(p *page.Page) {
	for _, x := range o.Items {
		p.Line("%v%v", page.Faint(x.Where()), page.Notice(map[bool]string{true: " (stale)"}[x.Stale]))
		p.Line("%v%v%v\n", page.Faint(x.Before), page.Strong(x.Snippet), page.Faint(x.After))
	}
}
