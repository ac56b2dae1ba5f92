package loose

import (
	"bytes"
	"iter"
)

// Object is the members of a JSON object. Its methods take several keys, for
// what has had several names, and use the first that is there and is not null.
type Object []member

type member struct {
	key, value Value
}

// Object returns the object that v is, or nil if it is none or is not whole.
func (v Value) Object() Object {
	rest, ok := bytes.CutPrefix(v, []byte("{"))
	if !ok {
		return nil
	}
	o := make(Object, 0, 8)
	for ok {
		var m member
		m.key, rest = split(rest)
		if !m.key.IsString() {
			break
		}
		rest, ok = bytes.CutPrefix(rest, []byte(":"))
		if !ok {
			return nil
		}
		m.value, rest = split(rest)
		o = append(o, m)
		rest, ok = bytes.CutPrefix(rest, []byte(","))
	}
	if string(rest) != "}" {
		return nil
	}
	return o
}

// Get returns a member's value.
func (o Object) Get(keys ...string) Value {
	for _, key := range keys {
		for _, m := range o {
			if string(m.key[1:len(m.key)-1]) == key && string(m.value) != "null" {
				return m.value
			}
		}
	}
	return nil
}

// Has reports whether there is such a member.
func (o Object) Has(keys ...string) bool { return o.Get(keys...) != nil }

// Text returns a member that is a string.
func (o Object) Text(keys ...string) string { return o.Get(keys...).Text() }

// Bool reports whether a member is true.
func (o Object) Bool(keys ...string) bool { return string(o.Get(keys...)) == "true" }

// Int returns a member that is a whole number.
func (o Object) Int(keys ...string) int {
	n, _ := o.Get(keys...).Int()
	return int(n)
}

// Object returns a member that is an object.
func (o Object) Object(keys ...string) Object { return o.Get(keys...).Object() }

// Objects yields the elements of a member that is an array, each with its index.
func (o Object) Objects(keys ...string) iter.Seq2[int, Object] {
	return func(yield func(int, Object) bool) {
		i := 0
		for item := range o.Get(keys...).Items() {
			if !yield(i, item.Object()) {
				return
			}
			i++
		}
	}
}

// All yields every key with its value, in the order written.
func (o Object) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range o {
			if !yield(m.key.Text(), m.value) {
				return
			}
		}
	}
}
