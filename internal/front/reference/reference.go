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

Each capability is a command, a route and a tool with one input and one answer.
[Interfaces](interfaces.md) gives what they all share: exit codes, errors, lists, ` + "`serve` and `mcp`" + `.
An answer may gain fields in later releases, and never loses one.
`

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
	offer := c.Offer()
	fmt.Fprintf(page, "\n### %s\n\n%s\n\n```\n%s\n```\n\n", strings.Join(c.Command(), " "),
		strings.TrimSpace(c.Summary+". "+c.Details), strings.TrimSpace(offer.Command+" "+c.Usage()))
	where := []string{"Reads"}
	if c.Writes {
		where[0] = "Writes"
	}
	if offer.Route != "" {
		where = append(where, "`POST "+offer.Route+"`")
	}
	switch {
	case offer.Route == "":
		where = append(where, "command line only")
	case offer.Tool == "":
		where = append(where, "for a person, so not over MCP")
	case c.Everyday:
		where = append(where, "MCP tool `"+offer.Tool+"`")
	default:
		where = append(where, "MCP tool `"+offer.Tool+"` with `--all`")
	}
	fmt.Fprintf(page, "%s.\n", strings.Join(where, " · "))

	if params := c.Params(); len(params) > 0 {
		page.WriteString("\n| Command line | JSON | Meaning |\n|---|---|---|\n")
		for _, p := range params {
			usage, help := "`"+p.Usage()+"`", p.Help
			if !p.OfferedOn(app.CLI) {
				usage = ""
			}
			if !p.OfferedOn(app.MCP) {
				help += " (not over MCP)"
			}
			fmt.Fprintf(page, "| %s | `%s` | %s |\n", usage, p.Name, strings.ReplaceAll(help, "|", `\|`))
		}
	}
	fmt.Fprintf(page, "\nAnswer: %s.\n", shape(c.OutputSchema()))
}

// shape lists an object's fields, with an item's own given as one word.
func shape(s *jsonschema.Schema) string {
	item := app.SchemaOf(reflect.TypeFor[itemcmd.Item]()).PropertyOrder
	names := s.PropertyOrder
	var parts []string
	if !slices.ContainsFunc(item, func(name string) bool { return !slices.Contains(names, name) }) {
		parts = append(parts, "an [item](interfaces.md#items)")
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(item, name) })
	}
	for _, name := range names {
		part, field := "`"+name+"`", s.Properties[name]
		if field.Items != nil {
			field = field.Items
		}
		if len(field.PropertyOrder) > 0 {
			part += " (" + shape(field) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
