package app

import "strings"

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
