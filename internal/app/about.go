package app

import (
	"context"
	"strings"

	"annals/internal/app/page"
)

// Offer says where one capability is offered.
type Offer struct {
	Name     string `json:"name"`
	Summary  string `json:"summary"`
	Access   string `json:"access" jsonschema:"read or write"`
	Audience string `json:"audience" jsonschema:"anyone, person or terminal"`
	Command  string `json:"command"`
	Route    string `json:"route,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Everyday bool   `json:"everyday" jsonschema:"annals mcp lists it without --all"`
}

// Offer describes the capability.
func (c Capability) Offer() Offer {
	o := Offer{Name: c.Name, Summary: c.Summary, Access: "read", Audience: "anyone", Everyday: c.Everyday}
	o.Command = "annals " + strings.Join(c.Command(), " ")
	if c.Writes {
		o.Access = "write"
	}
	if c.Audience != Anyone {
		o.Audience = string(c.Audience)
	}
	if c.OfferedOn(HTTP) {
		o.Route = c.Route()
	}
	if c.OfferedOn(MCP) {
		o.Tool = c.Tool()
	}
	return o
}

// OfferList is the answer of capabilities.
type OfferList struct{ Page[Offer] }

func capabilitiesCapability() Capability {
	return define(Capability{
		Name: "capabilities", Summary: "List every capability, with its command, route and tool",
	}, func(_ context.Context, _ *Call, in paging) (OfferList, error) {
		var offers []Offer
		for _, c := range Capabilities() {
			offers = append(offers, c.Offer())
		}
		if in.Limit == nil {
			in.Limit = new(0)
		}
		part, err := slicePage(offers, in)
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
	l.renderRest(p)
}
