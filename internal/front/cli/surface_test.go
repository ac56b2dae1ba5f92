package cli

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/registry"
	"annals/internal/gate"
	"annals/internal/hub"
	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/extract"
	"annals/internal/llm"
	"annals/internal/testenv/surface"
	"annals/internal/workspace"
)

// The command line reaches every other front end, so the surface of the whole program is listed here.
func TestSurface(t *testing.T) {
	s, capabilities := surface.Of("annals"), registry.All()
	s.AddCommands((&program{}).root(nil), func(command string) bool {
		return slices.ContainsFunc(capabilities, func(c app.Capability) bool { return strings.Join(c.Command(), " ") == command })
	})

	item := reflect.TypeFor[itemcmd.Item]()
	for _, c := range capabilities {
		addOffers(s, c)
		s.AddAnswer(c.Name, c.Out, surface.Shapes{item: "item"})
	}
	for name, answer := range map[string]any{
		"serve": serving{}, "demo": built{}, "(any)": app.Envelope{}, "(item)": itemcmd.Item{},
		"(atom.evidence)": atom.Facts{}.Evidence, "(task.evidence)": gate.Standing{}.Evidence,
	} {
		s.AddAnswer(name, reflect.TypeOf(answer), nil)
	}

	for file, keys := range map[string][]surface.Key{
		"config":   surface.Keys("", reflect.TypeFor[workspace.Config]()),
		"settings": slices.Concat(surface.Keys("model", reflect.TypeFor[llm.Settings]()), surface.Keys("hub", reflect.TypeFor[hub.Settings]())),
		"tuning":   surface.Keys("", reflect.TypeFor[extract.Tuning]()),
	} {
		for _, key := range keys {
			s.Add(file, key.Name, key.Type)
		}
	}
	for _, name := range append(agent.Known(), agent.Generic) {
		s.Add("agent", string(name))
	}
	for _, event := range surface.InSource(t, `EventKind = "(.+?)"`, "internal/agent") {
		s.Add("hook", event)
	}
	for _, path := range surface.InSource(t, `Path = "(/.+?)"`, "internal/front/httpapi") {
		s.Add("route GET", path)
	}
	s.AddVariables(t, "internal", "cmd/annals")
	s.Check(t)
}

// addOffers adds how a capability is called, on each transport.
func addOffers(s *surface.Surface, c app.Capability) {
	command, offer := strings.Join(c.Command(), " "), c.Offer()
	if offer.Route != "" {
		s.Add("route POST", offer.Route)
		s.AddRequest("route POST "+offer.Route, c.Name, c.In)
	}
	if offer.Tool != "" {
		s.Add("tool", offer.Tool)
	}
	if offer.Tool != "" && c.Everyday {
		s.Add("tool", offer.Tool, "everyday")
	}
	position := 0
	for _, p := range c.Params() {
		if offer.Tool != "" && p.OfferedOn(app.MCP) {
			s.Add("tool", offer.Tool, "."+p.Name)
		}
		typ := surface.TypeName(p.Type)
		if p.File {
			typ = "file"
		}
		switch {
		case !p.OfferedOn(app.CLI):
		case p.Flag != "":
			s.AddInput("command "+command, p.Required, "flag", command, "--"+p.Flag, typ)
		default:
			position++
			s.AddInput("command "+command, p.Required, "argument", command, strconv.Itoa(position), typ)
		}
	}
}
