package exchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"annals/internal/text/charset"
)

// betweenValues is what may stand between the values of a file. The commas are
// those of lines cut from a list, and the marks those of files joined by cat.
const betweenValues = " \t\r\n," + charset.Mark

// readJSON calls add with each valid top-level value of text, and files a fault
// for each broken one.
func (b *Batch) readJSON(text string, add func(jsonValue)) {
	var (
		c       = cursor{text, 1}
		scratch []byte
		// A value may span lines until one is broken. From then on each line
		// stands alone, or every unclosed brace would be followed to the end.
		byLine bool
	)
	for c.skip(betweenValues); c.rest != "" && !b.full; c.skip(betweenValues) {
		scope := c.rest
		if byLine {
			scope = c.peekLine()
		}
		v := jsonValue{scope[:valueLen(scope)], c.line}
		scratch = append(scratch[:0], v.text...)
		if v.isContainer() && json.Valid(scratch) {
			add(v)
			c.take(len(v.text))
			continue
		}
		if !byLine && opensDocument(c.peekLine()) {
			// Past a syntax error, a document's rows cannot be told apart.
			b.syntaxFault(v)
			return
		}
		b.syntaxFault(jsonValue{c.takeLine(), v.line})
		byLine = true
	}
}

// opensDocument reports whether line starts JSON that is laid out over many lines.
func opensDocument(line string) bool {
	line = strings.TrimSpace(line)
	opensList := strings.HasPrefix(line, "[{") && strings.HasSuffix(line, ",")
	return line == "{" || line == "[" || opensList
}

// syntaxFault files what is wrong with v under the line where it goes wrong.
func (b *Batch) syntaxFault(v jsonValue) {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(v.text), new(struct{})))
	if !ok {
		b.fault(v.line, errNotObject)
		return
	}
	c := cursor{v.text, v.line}
	c.take(max(0, int(syntax.Offset)-1))
	b.fault(c.line, fmt.Errorf("not valid JSON (%w): mend or remove it", syntax))
}

var errNotObject = errors.New(`not a JSON object: write a row as {"type":…,"title":…,"fields":{…}}`)

// addRows adds a row, a list of rows, or the items that "annals list" printed.
func (b *Batch) addRows(v jsonValue) {
	listed := false
	if v.isObject() {
		items, ok := v.member("items")
		if v.has("type", "title") || !ok || !items.isList() {
			b.addRow(v, false)
			return
		}
		v, listed = items, true
	}
	for e := range v.elements() {
		b.addRow(e, listed)
		if b.full {
			return
		}
	}
}

func (b *Batch) addRow(v jsonValue, listed bool) {
	if !v.isObject() {
		b.fault(v.line, errNotObject)
		return
	}
	if len(v.text) > maxRowBytes {
		b.fault(v.line, errLongRow)
		return
	}
	var (
		row  Row
		errs []error
		seen = make(map[column]bool)
	)
	printed := sync.OnceValue(func() bool {
		if !v.has("fields") {
			return false
		}
		return listed || v.has("place")
	})
	for key, value := range v.members() {
		col := parseColumn(key)
		switch {
		case isDerived(key) && printed():
			// Only in an item that we printed: a requirement typed by hand may
			// well have its status at the top.
		case col.part && seen[col]:
			errs = append(errs, fmt.Errorf("%s is given twice: remove one", col.name))
		default:
			seen[col] = true
			errs = append(errs, row.setJSON(col, value))
		}
	}
	b.add(v.line, row, errors.Join(errs...))
}

// isDerived reports whether key is one that Annals works out when it prints an item.
func isDerived(key string) bool {
	switch key {
	case "status", "place", "branch", "updated_at", "fingerprint", "sources", "conflicts", "history", "created":
		return true
	}
	return false
}
