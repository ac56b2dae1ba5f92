// Package reference writes the reference page from the capability registry.
// Its test fails when docs/reference.md is out of date.
package reference

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"annals/internal/app"
	"annals/internal/app/itemcmd"
	"annals/internal/app/registry"
)

const preface = `# Reference

<!-- Generated from the capability registry by ` + "`go generate ./internal/front/reference`" + `. Do not edit. -->

` +
	"Each capability is a command, a route and a tool with one input and one answer. [Interfaces](interfaces.md) gives what they all share.\n" +
	"`annals COMMAND --help` explains a command and each of its flags. `/openapi.json`, under `annals serve`, describes every field of its input and its answer.\n\n" +
	"A route takes a `POST`. `annals mcp` lists the everyday tools, and `annals mcp --all` the rest. What only a person may do has no tool.\n"

// Page returns the page in Markdown.
func Page() string {
	var page strings.Builder
	page.WriteString(preface)
	group := ""
	for _, c := range registry.All() {
		if c.Group != group {
			group = c.Group
			fmt.Fprintf(&page, "\n## %s\n", group)
		}
		describe(&page, c)
	}
	return page.String()
}

func describe(page *strings.Builder, c app.Capability) {
	fmt.Fprintf(page, "\n### %s\n\n%s.\n\n", strings.Join(c.Command(), " "), c.Summary)
	fmt.Fprintf(page, "    %s\n\n", strings.TrimSpace(c.Offer().Command+" "+c.Usage()))
	fmt.Fprintf(page, "%s. Answer: %s.\n", offered(c), shape(c.OutputSchema()))
}

// offered says whether a capability writes, and gives its route and its tool.
func offered(c app.Capability) string {
	access, offer := "Reads", c.Offer()
	if c.Writes {
		access = "Writes"
	}
	switch {
	case offer.Route == "":
		return access + "; command line only"
	case offer.Tool == "":
		return fmt.Sprintf("%s; `%s`; no tool", access, offer.Route)
	case c.Everyday:
		return fmt.Sprintf("%s; `%s`; everyday tool `%s`", access, offer.Route, offer.Tool)
	}
	return fmt.Sprintf("%s; `%s`; tool `%s`", access, offer.Route, offer.Tool)
}

// shape lists an answer's fields, with an item's own given as one word.
func shape(s *jsonschema.Schema) string {
	item := app.SchemaOf(reflect.TypeFor[itemcmd.Item]()).PropertyOrder
	names := s.PropertyOrder
	var parts []string
	if !slices.ContainsFunc(item, func(name string) bool { return !slices.Contains(names, name) }) {
		parts = append(parts, "an [item](interfaces.md#items)")
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(item, name) })
	}
	for _, name := range names {
		parts = append(parts, "`"+name+"`")
	}
	return strings.Join(parts, ", ")
}
