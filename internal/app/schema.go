package app

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// InputSchema returns the JSON Schema of the input that a transport accepts.
// Schemas are built only for serving, since each costs a fraction of a millisecond.
func (c Capability) InputSchema(t Transport) *jsonschema.Schema {
	s := SchemaOf(c.In)
	for _, p := range c.Params() {
		if !p.OfferedOn(t) {
			delete(s.Properties, p.Name)
			s.PropertyOrder = slices.DeleteFunc(s.PropertyOrder, func(name string) bool { return name == p.Name })
		}
	}
	s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	return s
}

// OutputSchema returns the JSON Schema of the answer.
func (c Capability) OutputSchema() *jsonschema.Schema {
	s := SchemaOf(c.Out)
	s.Properties["warnings"] = SchemaOf(reflect.TypeFor[Envelope]()).Properties["warnings"]
	// The fields of an embedded pointer, such as a failure's, are there only for some items.
	relax(s, c.Out)
	return s
}

// SchemaOf returns the JSON Schema of a type that this package declares. Objects
// are left open, because later releases may add fields to them.
func SchemaOf(t reflect.Type) *jsonschema.Schema {
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
	}})
	if err != nil {
		panic(fmt.Sprintf("schema of %v: %v", t, err)) // a test builds them all
	}
	simplify(s)
	return s
}

// simplify opens objects, and drops the null that every Go slice is allowed,
// since some agents' clients refuse a list of types.
func simplify(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[1] != "string" && s.Types[1] != "object" {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	simplify(s.Items)
	for _, property := range s.Properties {
		simplify(property)
	}
}

func relax(s *jsonschema.Schema, t reflect.Type) {
	switch t.Kind() {
	case reflect.Slice:
		relax(s.Items, t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name := jsonName(field)
			if s.Properties[name] == nil {
				continue
			}
			if _, err := reflect.Zero(t).FieldByIndexErr(field.Index); err != nil {
				s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
			}
			relax(s.Properties[name], field.Type)
		}
	}
}
