package exchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// setField sets a field, unless value is empty. A date stays as it was typed.
// It never replaces one value with another.
func (r *Row) setField(name, value string) error {
	switch old, ok := r.Fields[name]; {
	case value == "":
		return nil
	case name == "":
		return errors.New("a value stands under no name: give its column or key a name with a letter in it, or remove it")
	case ok && old != value:
		return fmt.Errorf("field %s is given twice: remove or rename one", name)
	case r.Fields == nil:
		r.Fields = make(map[string]string)
	}
	r.Fields[name] = value
	return nil
}

// setFields sets a field for each member of an object.
func (r *Row) setFields(object jsonValue) error {
	var errs []error
	for key, value := range object.members() {
		errs = append(errs, r.setField(snakeCase(key), value.String()))
	}
	return errors.Join(errs...)
}

// setText sets a column from plain text. Text that cannot be the part that its
// column names, such as a web address under "links", is kept as a field.
func (r *Row) setText(col column, text string) (err error) {
	if !col.part || text == "" {
		return r.setField(col.name, text)
	}
	switch col.name {
	case "id":
		r.ID = text
	case "type":
		r.Type = strings.ToLower(strings.TrimSpace(text))
	case "title":
		r.Title = strings.TrimSpace(text)
	case "output":
		r.Output = text
	case "paths":
		r.Paths = splitList(text)
	case "aliases":
		r.Aliases = splitList(text)
	case "created_at":
		r.CreatedAt, err = parseTime(col.name, text)
	case "flaky":
		switch strings.ToLower(text) {
		case "true", "yes", "1":
			r.Flaky = true
		case "false", "no", "0":
		default:
			err = r.setField(col.name, text)
		}
	default:
		err = r.setField(col.name, text)
	}
	return err
}

// setCell sets a column from a CSV cell, which holds JSON if its column is a
// structured part and it starts as JSON does.
func (r *Row) setCell(col column, cell string) error {
	if !col.isStructured() || !startsStructure(cell) {
		return r.setText(col, cell)
	}
	if !json.Valid([]byte(cell)) {
		return fmt.Errorf("%s is not valid JSON: mend it, or head the column %s%[1]s to keep it as text", col.name, fieldPrefix)
	}
	return r.setJSON(col, jsonValue{text: cell})
}

func (c column) isStructured() bool {
	return c.part && !slices.Contains([]string{"id", "type", "title", "output", "created_at", "flaky"}, c.name)
}

// startsStructure tells JSON from paths such as [slug]/page.tsx and {a,b}/*.go.
func startsStructure(cell string) bool {
	if cell == "[]" || cell == "{}" {
		return true
	}
	if !strings.HasPrefix(cell, "[") && !strings.HasPrefix(cell, "{") {
		return false
	}
	return strings.HasPrefix(strings.TrimLeft(cell, "[{ \t\r\n"), `"`)
}

// setJSON sets a column from a valid JSON value.
func (r *Row) setJSON(col column, v jsonValue) (err error) {
	if !col.isStructured() || !v.isContainer() {
		return r.setText(col, v.String())
	}
	switch col.name {
	case "fields":
		if !v.isObject() && v.String() != "" {
			return shapeError(col.name, `{"name":"value"}`)
		}
		err = r.setFields(v)
	case "paths":
		r.Paths, err = decodeStrings(col.name, v)
	case "aliases":
		r.Aliases, err = decodeStrings(col.name, v)
	case "discriminator":
		r.Discriminator, err = decodeStrings(col.name, v)
	case "links":
		r.Links, err = decodeLinks(v)
	case "signatures":
		r.Signatures, err = decodeList[Signature](col.name, v, `[{"version":1,"error_class":"…","module":"…","operation":"…"}]`)
	case "occurrences":
		r.Occurrences, err = decodeOccurrences(v)
	case "distilled":
		if json.Unmarshal([]byte(v.text), &r.Distilled) != nil || !isDistillation(r.Distilled.As) {
			err = shapeError(col.name, `{"as":"rule, skill or neither","why":"…"}`)
		}
	}
	return err
}

func isDistillation(as string) bool { return as == "rule" || as == "skill" || as == "neither" }

func decodeStrings(name string, v jsonValue) ([]string, error) {
	list, ok := v.scalars()
	if !ok {
		return nil, shapeError(name, `["…","…"]`)
	}
	return list, nil
}

func decodeList[T any](name string, v jsonValue, shape string) ([]T, error) {
	var list []T
	if json.Unmarshal([]byte(v.text), &list) != nil {
		return nil, shapeError(name, shape)
	}
	if len(list) == 0 {
		return nil, nil
	}
	return list, nil
}

func decodeLinks(v jsonValue) ([]Link, error) {
	const shape = `[{"type":"related","to":"ID"}]`
	links, err := decodeList[Link]("links", v, shape)
	if slices.ContainsFunc(links, func(l Link) bool { return l.Type == "" || l.To == "" }) {
		return nil, shapeError("links", shape)
	}
	return links, err
}

func decodeOccurrences(v jsonValue) ([]Occurrence, error) {
	list, err := decodeList[Occurrence]("occurrences", v, `[{"date":"YYYY-MM-DD","source":"…","note":"…"}]`)
	for i := range list {
		if list[i].Date, err = parseDay("occurrence date", list[i].Date); err != nil {
			return nil, err
		}
	}
	return list, err
}

func shapeError(name, shape string) error {
	return fmt.Errorf("%s has the wrong shape: write it as %s", name, shape)
}

// splitList splits a typed list at commas, semicolons and line ends, but not
// inside a glob's braces. A space never splits.
func splitList(text string) []string {
	var list []string
	start, depth := 0, 0
	for i, r := range text + "\n" {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == '\n', r == '\r', depth == 0 && strings.ContainsRune(",;", r):
			if element := strings.TrimSpace(text[start:i]); element != "" {
				list = append(list, element)
			}
			start, depth = i+1, 0
		}
	}
	return list
}
