package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// node is a value in a JSON file. Reading one of the wrong kind finds nothing.
type node struct {
	*hujson.Value
	layout
	source  []byte // the file as it was parsed
	depth   int
	created bool // it was not in the file
}

// items returns the members of an object, or the elements of an array as members without names.
func (n node) items() []hujson.ObjectMember {
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		return v.Members
	case *hujson.Array:
		items := make([]hujson.ObjectMember, len(v.Elements))
		for i, e := range v.Elements {
			items[i].Value = e
		}
		return items
	}
	return nil
}

// child returns the i-th item's value. An object or array is shared with n, so edits within it last.
func (n node) child(i int) node {
	return node{Value: &n.items()[i].Value, layout: n.layout, source: n.source, depth: n.depth + 1}
}

func (n node) name(i int) string {
	name, _ := n.items()[i].Name.Value.(hujson.Literal)
	return name.String()
}

// index returns the place of a member, or -1. Of two with one name, agents read the last.
func (n node) index(name string) int {
	for i := range slices.Backward(n.items()) {
		if n.name(i) == name {
			return i
		}
	}
	return -1
}

// text returns a member's value if it is a literal, or else "".
func (n node) text(name string) string {
	i := n.index(name)
	if i < 0 {
		return ""
	}
	text, _ := n.child(i).Value.Value.(hujson.Literal)
	return text.String()
}

// open returns the member that is an object ('{') or an array ('['), creating it if there is none.
func (n node) open(name string, kind hujson.Kind) (node, error) {
	empty, noun := json.RawMessage("{}"), "an object"
	if kind == '[' {
		empty, noun = json.RawMessage("[]"), "a list"
	}
	created := n.index(name) < 0
	if created {
		n.append(name, empty)
	}
	child := n.child(n.index(name))
	child.created = created
	if child.Value.Value.Kind() != kind {
		return node{}, fmt.Errorf("line %d: %q is not %s", child.line(), name, noun)
	}
	return child, nil
}

func (n node) line() int { return 1 + bytes.Count(n.source[:n.StartOffset], []byte("\n")) }

// canonical returns n in a form that ignores comments, layout and the order of keys.
func (n node) canonical() string {
	value := n.Clone()
	value.Standardize()
	var plain any
	if err := json.Unmarshal(value.Pack(), &plain); err != nil {
		return value.String()
	}
	return fmt.Sprintf("%#v", plain)
}

// layout is how a file is laid out, so that what we add looks like the rest.
type layout struct{ lineEnd, indent string }

func layoutOf(content []byte) layout {
	l := layout{lineEnd(content), "  "}
	for line := range strings.Lines(string(content)) {
		if rest := strings.TrimLeft(line, " \t"); rest != line && strings.HasPrefix(rest, `"`) {
			l.indent = strings.TrimSuffix(line, rest)
			break
		}
	}
	return l
}

func (l layout) newLine(depth int) string { return l.lineEnd + strings.Repeat(l.indent, depth) }

// render lays out one of our own values, all of which can be encoded, for the given depth.
func (l layout) render(value any, depth int) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", l.indent)
	_ = encoder.Encode(value)
	parsed, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(l.newLine(depth))))
	return parsed
}
