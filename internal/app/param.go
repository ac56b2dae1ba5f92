package app

import (
	"reflect"
	"slices"
	"strings"
)

// Param is one field of a capability's input. Its cli tag is a comma-separated
// list. The first entry is the flag's name, or "-" for a positional argument,
// or empty for the JSON name with dashes. An entry in upper case stands for the
// value in usage lines. The others are the words in the comments below.
type Param struct {
	Name        string // in JSON
	Flag        string // "" if positional
	Placeholder string
	Help        string
	Required    bool
	Audience    Audience // "person"

	// File ("file") means that a command line names a file, or - for standard
	// input, where the other transports give its text.
	File bool
	// Words ("words") means that all remaining arguments are joined into it, and
	// that a lone - is standard input.
	Words bool
	// Remote ("remote") means that a command line has no use for it.
	Remote bool

	Type  reflect.Type
	index []int
}

// Params returns the capability's parameters, in order of declaration.
func (c Capability) Params() []Param {
	var params []Param
	for _, field := range reflect.VisibleFields(c.In) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || name == "" {
			continue
		}
		p := Param{Name: name, Help: field.Tag.Get("jsonschema"), Required: options == "", Type: field.Type, index: field.Index}
		cli := strings.Split(field.Tag.Get("cli"), ",")
		switch p.Flag = cli[0]; p.Flag {
		case "":
			p.Flag = strings.ReplaceAll(name, "_", "-")
		case "-":
			p.Flag = ""
		}
		cli = cli[1:]
		if slices.Contains(cli, "person") {
			p.Audience = Person
		}
		p.File, p.Words, p.Remote = slices.Contains(cli, "file"), slices.Contains(cli, "words"), slices.Contains(cli, "remote")
		if i := slices.IndexFunc(cli, func(s string) bool { return s == strings.ToUpper(s) }); i >= 0 {
			p.Placeholder = cli[i]
		} else if field.Type.Kind() != reflect.Bool {
			p.Placeholder = strings.ToUpper(name)
		}
		params = append(params, p)
	}
	return params
}

// In returns the parameter's field of input, which is what NewInput returned.
func (p Param) In(input any) reflect.Value {
	return reflect.ValueOf(input).Elem().FieldByIndex(p.index)
}

// OfferedOn reports whether a transport offers the parameter.
func (p Param) OfferedOn(t Transport) bool { return p.Audience.includes(t) && (t != CLI || !p.Remote) }

// Repeats reports whether a command line may give the parameter several times.
func (p Param) Repeats() bool { return p.Type.Kind() == reflect.Slice || p.Type.Kind() == reflect.Map }

// Usage returns the parameter as a usage line shows it, without brackets.
func (p Param) Usage() string {
	if p.Flag == "" {
		return p.Placeholder
	}
	return strings.TrimSpace("--" + p.Flag + " " + p.Placeholder)
}

// NewInput returns a pointer to an empty input.
func (c Capability) NewInput() any { return reflect.New(c.In).Interface() }

// Usage returns the capability's arguments and flags as a usage line shows them.
func (c Capability) Usage() string {
	var words []string
	for _, p := range c.Params() {
		if !p.OfferedOn(CLI) {
			continue
		}
		word := p.Usage()
		if p.Flag == "" && p.Repeats() && c.Audience == Terminal {
			word = "-- " + word
		}
		if !p.Required {
			word = "[" + word + "]"
		}
		if p.Repeats() {
			word += "…"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
