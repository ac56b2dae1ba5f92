package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// section is the part of a JSON file that lies under one key of the top object.
type section interface {
	key() string
	// add puts our entries under the key.
	add(under node) error
	// strip takes them out again, last first, and describes them.
	strip(under node) (entries []string, result outcome)
}

// declared is a section that needs another member beside it, such as the format's version.
// We put that member right after a section that we create, and that is how it is known to be ours.
type declared struct {
	section
	name  string
	value any
}

// jsonFile is the format of JSON settings, which may have comments and trailing commas.
type jsonFile []section

func (f jsonFile) add(content []byte) ([]byte, error) {
	root, err := parseJSON(content)
	if err != nil {
		return nil, err
	}
	for _, s := range f {
		under, err := root.open(s.key(), '{')
		if err != nil {
			return nil, err
		}
		if err := s.add(under); err != nil {
			return nil, err
		}
		if d, ok := s.(declared); ok && under.created && root.index(d.name) < 0 {
			root.append(d.name, d.value)
		}
	}
	return root.Pack(), nil
}

func (f jsonFile) strip(content []byte) ([]byte, []string, error) {
	root, err := parseJSON(content)
	if err != nil {
		return nil, nil, err
	}
	var entries []string
	last := kept
	for _, s := range slices.Backward(f) {
		i := root.index(s.key())
		if i < 0 {
			continue
		}
		found, result := s.strip(root.child(i))
		entries = append(entries, found...)
		if result == kept {
			continue
		}
		if d, ok := s.(declared); ok && root.index(d.name) == i+1 {
			root.remove(i + 1)
		}
		last = root.remove(i)
	}
	switch before, wasBlank := strings.CutSuffix(string(root.BeforeExtra), wasEmpty); {
	case len(entries) == 0:
		return content, nil, nil
	case last == kept || !isBlank(before+string(root.AfterExtra)):
		return root.Pack(), entries, nil
	case wasBlank:
		return []byte(before), entries, nil
	}
	return nil, entries, nil
}

// parseJSON returns the top object of content, or a new one if content is blank.
func parseJSON(content []byte) (node, error) {
	root := node{layout: layoutOf(content)}
	if isBlank(string(content)) {
		root.Value, root.created = &hujson.Value{Value: &hujson.Object{}, AfterExtra: []byte(root.lineEnd)}, true
		if content != nil {
			root.BeforeExtra = []byte(string(content) + wasEmpty)
		}
		return root, nil
	}
	value, err := hujson.Parse(bytes.Clone(content))
	if err != nil {
		return node{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root.Value, root.source = &value, content
	if value.Value.Kind() != '{' {
		return node{}, fmt.Errorf("line %d: the settings are not a JSON object", root.line())
	}
	return root, nil
}

func isBlank(text string) bool { return strings.Trim(text, " \t\r\n") == "" }
