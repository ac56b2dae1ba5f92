package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// decoder returns a function that stores an answer in into, whole or not at all.
func decoder(schema json.RawMessage, into any) (func(string) error, error) {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return nil, errors.New("llm: the answer needs a pointer to go into")
	}
	if len(schema) == 0 {
		plain, ok := into.(*string)
		if !ok {
			return nil, errors.New("llm: an answer without a schema goes into a string")
		}
		return func(s string) error { *plain = withoutThinking(s); return nil }, nil
	}
	var rules object
	if err := json.Unmarshal(schema, &rules); err != nil {
		return nil, fmt.Errorf("llm: read the schema: %w", err)
	}
	return func(s string) error {
		data := jsonIn(withoutThinking(s))
		var value any
		if err := json.Unmarshal(data, &value); err != nil {
			return err
		}
		if err := checkShape(value, rules, "answer"); err != nil {
			return err
		}
		fresh := reflect.New(target.Type().Elem())
		if err := json.Unmarshal(data, fresh.Interface()); err != nil {
			return err
		}
		target.Elem().Set(fresh.Elem())
		return nil
	}, nil
}

// withoutThinking drops the block in which some open models reason first.
func withoutThinking(s string) string {
	s = strings.TrimSpace(s)
	if _, after, ok := strings.Cut(s, "</think>"); ok && strings.HasPrefix(s, "<think>") {
		return strings.TrimSpace(after)
	}
	return s
}

// jsonIn drops the code fence or prose that an unconstrained model puts around
// JSON. It looks only at the first opening, so that a whole element of a broken
// answer is never taken for the answer.
func jsonIn(s string) []byte {
	var value json.RawMessage
	if start := strings.IndexAny(s, "{["); start >= 0 && !json.Valid([]byte(s)) &&
		json.NewDecoder(strings.NewReader(s[start:])).Decode(&value) == nil {
		return value
	}
	return []byte(s)
}

// checkShape holds a value to its schema's plain types and required properties,
// since a server may ignore the schema. A property that may be null may also be absent.
func checkShape(value any, schema object, path string) error {
	got := "null"
	switch value.(type) {
	case object:
		got = "object"
	case []any:
		got = "array"
	case string:
		got = "string"
	case float64:
		got = "number"
	case bool:
		got = "boolean"
	}
	want, typed := schema["type"].(string)
	fitsInteger := want == "integer" && got == "number"
	if typed && want != got && !fitsInteger {
		return fmt.Errorf("%s has type %s, not %s", path, got, want)
	}
	switch value := value.(type) {
	case object:
		required, _ := schema["required"].([]any)
		properties, _ := schema["properties"].(object)
		for _, name := range required {
			rules, _ := properties[fmt.Sprint(name)].(object)
			types, _ := rules["type"].([]any)
			if _, ok := value[fmt.Sprint(name)]; !ok && !slices.Contains(types, "null") {
				return fmt.Errorf("%s lacks %q", path, name)
			}
		}
		for name, member := range value {
			rules, _ := properties[name].(object)
			if err := checkShape(member, rules, path+"."+name); err != nil {
				return err
			}
		}
	case []any:
		rules, _ := schema["items"].(object)
		for i, element := range value {
			if err := checkShape(element, rules, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// mapStrings compacts valid JSON and passes each of its strings through f. It
// keeps the order of properties, which is the order that a model writes them in.
func mapStrings(data []byte, f func(string) string) []byte {
	var compact bytes.Buffer
	_ = json.Compact(&compact, data) // valid, so this and the steps below cannot fail
	rest := compact.Bytes()
	var out []byte
	for {
		start := bytes.IndexByte(rest, '"')
		if start < 0 {
			return append(out, rest...)
		}
		var s string
		reader := json.NewDecoder(bytes.NewReader(rest[start:]))
		_ = reader.Decode(&s)
		quoted, _ := json.Marshal(f(s))
		out = append(append(out, rest[:start]...), quoted...)
		rest = rest[start+int(reader.InputOffset()):]
	}
}
