package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/memory/brief"
)

// A form's own fields, beside the capability's parameters.
const (
	// nextField says where to go afterwards. Without it, that is the item which the form made or changed.
	nextField = "_next"
	// These say how the item stood when the form was shown.
	statusField, updatedField = "_status", "_updated"
	// wasPrefix and a box's name make the name of the text that the box was shown with.
	wasPrefix = "_was."
)

// action is a form that calls a capability. Its fields are the capability's parameters, with fields.NAME for each entry of a map.
func action(capability string, fixed input, children ...g.Node) g.Node {
	var given g.Group
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		given = append(given, hidden(name, fixed[name]))
	}
	return Form(Method("post"), Action("/do/"+capability), given, g.Group(children), P(Class("error"), Role("alert"), Hidden("")))
}

// about returns the fixed fields of a form that acts on an item, and more as names and values.
// Such a form is refused if the item's status has changed since it was shown.
func about(it itemcmd.Item, pairs ...any) input {
	fixed := input{"id": it.ID, statusField: it.Status, updatedField: it.UpdatedAt.Format(time.RFC3339Nano)}
	for pair := range slices.Chunk(pairs, 2) {
		fixed[fmt.Sprint(pair[0])] = pair[1]
	}
	return fixed
}

// labelOf returns what a form calls a parameter. Errors call it the same.
func labelOf(name string) string {
	if field, ok := strings.CutPrefix(name, "fields."); ok {
		return brief.Label(field)
	}
	return cmp.Or(map[string]string{
		"allows": "A command to allow", "body": "Statement", "by": "Answered by", "dir": "Folder", "fails_at": "A commit with the mistake",
		"fails_with": "A patch with the mistake", "forbid": "Pattern", "matches": "A command to refuse", "onto": "Start from",
		"outside": "Save the quotes from outside the repository", "text": "Answer",
	}[name], brief.Label(name))
}

func hidden(name string, value any) g.Node {
	return Input(Type("hidden"), Name(name), Value(fmt.Sprint(value)))
}

func labelled(label, help string, control g.Node) g.Node {
	return Label(Class("field"), Span(txt(label), g.If(help != "", Small(txt(help)))), control)
}

// box is where a parameter is typed on one line, and longBox on several.
func box(name, help, value string, attributes ...g.Node) g.Node {
	return labelled(labelOf(name), help, Input(Name(name), Value(value), g.Group(attributes)))
}

func longBox(name, help, value string, attributes ...g.Node) g.Node {
	return labelled(labelOf(name), help, Textarea(Name(name), Rows("2"), g.Group(attributes), g.Text(value)))
}

// choice is a select whose first option, if it is empty, stands for any.
func choice(label, name, chosen string, options ...string) g.Node {
	if chosen != "" && !slices.Contains(options, chosen) {
		options = append(options, chosen)
	}
	return labelled(label, "", Select(Name(name), g.Map(options, func(option string) g.Node {
		return Option(Value(option), g.If(option == chosen, Selected()), txt(cmp.Or(words(option), "any")))
	})))
}

func submit(label string, attributes ...g.Node) g.Node {
	return Button(Type("submit"), g.Group(attributes), txt(label))
}

func primary(label string) g.Node { return submit(label, Class("primary")) }

// filters is a form that asks for this page again with other parameters.
func (v *visit) filters(children ...g.Node) g.Node {
	return Form(Class("filters"), Method("get"), Action(href(v.URL.Path)), Role("search"), Aria("label", "Filters"), g.Group(children), submit("Show"))
}

// filter is a box of such a form.
func (v *visit) filter(label, name string, attributes ...g.Node) g.Node {
	return labelled(label, "", Input(Name(name), Value(v.param(name)), g.Group(attributes)))
}

// fold hides what is seldom wanted behind a line.
func fold(summary string, children ...g.Node) g.Node {
	return Details(Class("fold"), Summary(txt(summary)), g.Group(children))
}
