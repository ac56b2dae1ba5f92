package surface

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// Shapes names the types that many answers hold. Their fields are listed once, under that name.
type Shapes map[reflect.Type]string

// AddRequest adds each field of the JSON that something takes. Owner is as for AddInput.
func (s *Surface) AddRequest(owner, name string, t reflect.Type) {
	walker{"json", nil, func(path, parent, typ string, present bool) {
		taker := owner
		if parent != "" {
			taker = "input " + name + " " + parent
		}
		s.AddInput(taker, present, "input", name, path, typ)
	}}.walk("", t, nil)
}

// AddAnswer adds each field of the JSON that something gives.
func (s *Surface) AddAnswer(name string, t reflect.Type, shapes Shapes) {
	walker{"json", shapes, func(path, _, typ string, present bool) {
		s.Add("output", name, path, typ, map[bool]string{true: always, false: sometimes}[present])
	}}.walk("", t, nil)
}

// Key is a key of a TOML file. A * in its name stands for any word.
type Key struct{ Name, Type string }

// Keys returns the keys that a struct decodes, within a section if one is named.
func Keys(section string, t reflect.Type) (keys []Key) {
	walker{"toml", nil, func(path, _, typ string, _ bool) {
		keys = append(keys, Key{strings.TrimPrefix(section+path, "."), typ})
	}}.walk("", t, nil)
	return keys
}

// TypeName returns the JSON type of t, such as string, integer[] or object{} for objects by name.
func TypeName(t reflect.Type) string { name, _, _ := Shapes(nil).describe(t); return name }

// describe returns the name of t's JSON type. If there is a struct in it, it returns that and the path to it.
func (shapes Shapes) describe(t reflect.Type) (name, path string, inner reflect.Type) {
	switch kind := t.Kind(); {
	case shapes[t] != "":
		return shapes[t], "", nil
	case kind == reflect.Pointer:
		return shapes.describe(t.Elem())
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), kind == reflect.String, t == reflect.TypeFor[[]byte]():
		return "string", "", nil
	case t.Implements(reflect.TypeFor[json.Marshaler]()), kind == reflect.Interface:
		return "any", "", nil
	case kind == reflect.Struct:
		return "object", "", t
	case kind == reflect.Slice, kind == reflect.Array:
		name, path, inner = shapes.describe(t.Elem())
		return name + "[]", "[]" + path, inner
	case kind == reflect.Map:
		name, path, inner = shapes.describe(t.Elem())
		return name + "{}", ".*" + path, inner
	case kind == reflect.Bool:
		return "boolean", "", nil
	case kind == reflect.Float32, kind == reflect.Float64:
		return "number", "", nil
	}
	return "integer", "", nil
}

// walker visits fields as an encoder sees them. Present says that one is there whenever its parent is.
type walker struct {
	tag    string
	shapes Shapes
	visit  func(path, parent, typ string, present bool)
}

func (w walker) walk(parent string, t reflect.Type, within []reflect.Type) {
	name, step, inner := w.shapes.describe(t)
	if parent == "" && name != "object" {
		w.visit(".", "", name, true)
	}
	if inner == nil || slices.Contains(within, inner) {
		return
	}
	all := w.fields(inner, 0, true)
	for i, f := range all {
		// As in encoding/json, a shallower field hides a deeper one, and two as deep hide each other.
		hides := func(other field) bool { return other.name == f.name && other.depth <= f.depth }
		if slices.ContainsFunc(all[:i], hides) || slices.ContainsFunc(all[i+1:], hides) {
			continue
		}
		path := parent + step + "." + f.name
		typ, _, _ := w.shapes.describe(f.typ)
		w.visit(path, parent, typ, f.present)
		w.walk(path, f.typ, append(within, inner))
	}
}

type field struct {
	name    string // "" for an embedded shape
	typ     reflect.Type
	depth   int
	present bool
}

func (w walker) fields(t reflect.Type, depth int, present bool) (all []field) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get(w.tag), ",")
		here := present && !strings.Contains(options, "omit")
		_, _, inner := w.shapes.describe(f.Type)
		embedded := f.Anonymous && name == ""
		if embedded && f.Type.Kind() == reflect.Pointer {
			here, f.Type = false, f.Type.Elem()
		}
		switch {
		case name == "-":
		case embedded && inner != nil:
			all = append(all, w.fields(inner, depth+1, here)...)
		case embedded && w.shapes[f.Type] != "":
			all = append(all, field{name, f.Type, depth, here})
		case f.IsExported():
			all = append(all, field{cmp.Or(name, f.Name), f.Type, depth, here})
		}
	}
	return all
}
