package registry

import (
	"context"

	"annals/internal/app"
	"annals/internal/app/page"
)

// OfferList is the answer of capabilities.
type OfferList struct{ app.Page[app.Offer] }

func capabilitiesCapability() app.Capability {
	return app.Define(app.Capability{
		Name: "capabilities", Summary: "List every capability, with its command, route and tool",
	}, func(_ context.Context, _ *app.Env, in app.Paging) (OfferList, error) {
		var offers []app.Offer
		for _, c := range All() {
			offers = append(offers, c.Offer())
		}
		if in.Limit == nil {
			in.Limit = new(0)
		}
		part, err := app.SlicePage(offers, in)
		return OfferList{part}, err
	})
}

// Render prints a line for each capability.
func (l OfferList) Render(p *page.Page) {
	var rows [][]any
	for _, o := range l.Items {
		rows = append(rows, []any{page.Strong(o.Name), o.Access, o.Audience, o.Summary})
	}
	p.Table("", rows)
	l.RenderRest(p)
}
