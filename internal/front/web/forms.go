package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"
)

// action is a form that calls a capability. Its fields are the capability's parameters, with fields.NAME for each entry of a map.
func action(capability string, fixed input, children ...g.Node) g.Node {
	var given g.Group
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		given = append(given, hidden(name, fixed[name]))
	}
	return Form(Method("post"), Action("/do/"+capability), given, g.Group(children), P(Class("error"), Role("alert"), Hidden("")))
}

func hidden(name string, value any) g.Node {
	return Input(Type("hidden"), Name(name), Value(fmt.Sprint(value)))
}

func field(label, name, value string, attributes ...g.Node) g.Node {
	return Label(Class("field"), Span(txt(label)), Input(Name(name), Value(value), g.Group(attributes)))
}

func longField(label, name, value string, attributes ...g.Node) g.Node {
	return Label(Class("field"), Span(txt(label)), Textarea(Name(name), Rows("2"), g.Group(attributes), g.Text(value)))
}

// choice is a select whose first option, if it is empty, stands for any.
func choice(label, name, chosen string, options ...string) g.Node {
	return Label(Class("field"), Span(txt(label)), Select(Name(name), g.Map(options, func(option string) g.Node {
		return Option(Value(option), g.If(option == chosen, Selected()), txt(cmp.Or(words(option), "any")))
	})))
}

func submit(label string, attributes ...g.Node) g.Node {
	return Button(Type("submit"), g.Group(attributes), txt(label))
}

func primary(label string) g.Node { return submit(label, Class("primary")) }

// filters is a form that asks for this page again with other parameters.
func filters(path string, children ...g.Node) g.Node {
	return Form(Class("filters"), Method("get"), Action(path), Role("search"), Aria("label", "Filters"), g.Group(children), submit("Show"))
}

// fold hides what is seldom wanted behind a line.
func fold(summary string, children ...g.Node) g.Node {
	return Details(Class("fold"), Summary(txt(summary)), g.Group(children))
}
