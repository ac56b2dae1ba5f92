package web

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app"
	"annals/internal/problem"
)

// nextField says where to go after a form. Without it, that is the item which the form made.
const nextField = "_next"

// action is a form that calls a capability. Its fields are the capability's parameters, with fields.NAME for each entry of a map.
func action(capability string, fixed input, children ...g.Node) g.Node {
	var hidden g.Group
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		hidden = append(hidden, Input(Type("hidden"), Name(name), Value(fmt.Sprint(fixed[name]))))
	}
	return Form(Method("post"), Action("/do/"+capability), hidden, g.Group(children), P(Class("error"), Role("alert"), Hidden("")))
}

// act carries out what a form asks, and goes on to a page that shows the result.
func act(v *visit) (screen, error) {
	if err := v.ParseForm(); err != nil {
		return screen{}, problem.Invalid("bad_request", "read the form: %w", err).WithHint("send less at a time")
	}
	name := v.PathValue("capability")
	in := input{}
	if c, known := v.capabilities[name]; known {
		for _, p := range c.Params() {
			in[p.Name] = v.formValue(p)
		}
	}
	out, err := call[app.Output](v, name, in)
	if err != nil {
		return screen{}, err
	}
	next := v.PostFormValue(nextField)
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		next = ""
	}
	switch out := out.(type) {
	case app.ForkOutput:
		return forkedScreen(out), nil
	case app.AddOutput:
		next = cmp.Or(next, itemURL(out.ID))
	case app.Changed:
		next = cmp.Or(next, itemURL(out.ID))
	case app.DistilOutput:
		if out.Item != nil {
			next = cmp.Or(next, itemURL(out.ID))
		}
	}
	return screen{redirect: cmp.Or(next, "/")}, nil
}

// formValue returns a parameter as the form gave it, or "" if it did not. What is of the wrong type is left for the capability to refuse.
func (v *visit) formValue(p app.Param) any {
	given := strings.TrimSpace(strings.ReplaceAll(v.PostFormValue(p.Name), "\r\n", "\n"))
	switch p.Type.Kind() {
	case reflect.Map:
		fields := map[string]string{}
		for name := range v.PostForm {
			value := strings.TrimSpace(strings.ReplaceAll(v.PostFormValue(name), "\r\n", "\n"))
			if field, ours := strings.CutPrefix(name, p.Name+"."); ours && value != "" {
				fields[field] = value
			}
		}
		if len(fields) > 0 {
			return fields
		}
	case reflect.Slice:
		if given != "" {
			return strings.FieldsFunc(given, func(r rune) bool { return r == '\n' })
		}
	case reflect.Bool:
		return given != ""
	case reflect.Int, reflect.Float64:
		if n, err := strconv.ParseFloat(given, 64); err == nil {
			return n
		}
	}
	return given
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

func primary(label string, attributes ...g.Node) g.Node {
	return submit(label, append(attributes, Class("primary"))...)
}

// filters is a form that asks for this page again with other parameters.
func filters(path string, children ...g.Node) g.Node {
	return Form(Class("filters"), Method("get"), Action(path), Role("search"), g.Group(children), submit("Show"))
}

// fold hides what is seldom wanted behind a line.
func fold(summary string, children ...g.Node) g.Node {
	return Details(Class("fold"), Summary(txt(summary)), g.Group(children))
}
