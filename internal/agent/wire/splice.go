package wire

import (
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// wasEmpty is left before the first thing that we put in an object, array or file that the
// user had left empty. Nothing else could tell it from one that we made, and must take away.
// If a formatter drops the space, all that is lost at Uninstall is something empty.
const wasEmpty = " "

// outcome says what should become of a value after our entries are taken out of it.
type outcome bool

const (
	kept    outcome = false // it is the user's, or holds something of theirs
	dropped outcome = true  // it was there only for our entries
)

// append adds an item to an object or array, so that remove gives back the bytes that were there.
func (n node) append(name string, value any) {
	items, closing := n.items(), n.closing()
	item := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: n.render(value, n.depth+1)}
	item.Value.BeforeExtra = hujson.Extra(" ")

	// A comment on the last item stays beside that item.
	before, after := splitGap(string(*closing))
	if len(items) == 0 {
		before, after = string(*closing), n.newLine(n.depth)
		if !n.created {
			before += wasEmpty
		}
	} else if hasComma(items[len(items)-1]) {
		item.Value.AfterExtra = hujson.Extra{}
	}
	*n.gap(&item) = hujson.Extra(before + n.newLine(n.depth+1))
	*closing = hujson.Extra(after)
	n.setItems(append(items, item))
}

// remove takes out the i-th item, keeps the comments around it, and says what should become of n.
func (n node) remove(i int) outcome {
	items, closing := n.items(), n.closing()
	item := items[i]
	items = slices.Delete(items, i, i+1)
	defer n.setItems(items)

	before, lineBreak := splitGap(string(*n.gap(&item)))
	marked := false
	if i == 0 {
		before, marked = strings.CutSuffix(before, wasEmpty)
	}
	next := closing
	switch {
	case i < len(items):
		next = n.gap(&items[i])
	case i == 0 && isBlank(string(*closing)) && (marked || isBlank(before)):
		*closing = nil
	case i > 0 && hasComma(item) != hasComma(items[i-1]):
		last := &items[i-1].Value
		before, last.AfterExtra = string(last.AfterExtra)+before, item.Value.AfterExtra
	}
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	endsComment := strings.Contains(lastLine, "//") && !startsLine(string(*next))
	if !isBlank(lineBreak) || endsComment {
		before += lineBreak // it holds a comment, or ends one
	}
	*next = hujson.Extra(before + string(*next))
	return len(items) == 0 && !outcome(marked) && outcome(isBlank(string(*closing)))
}

// sweep removes the items that visit drops, last first, and says what should become of n.
func (n node) sweep(visit func(name string, item node) outcome) outcome {
	result := kept
	for i := range slices.Backward(n.items()) {
		if visit(n.name(i), n.child(i)) == dropped {
			result = n.remove(i)
		}
	}
	return result
}

// splitGap cuts the space between two tokens before its last line break, if only indentation follows that.
func splitGap(gap string) (before, lineBreak string) {
	before, found := cutLineEnd(strings.TrimRight(gap, " \t"))
	if !found {
		return "", gap
	}
	return before, gap[len(before):]
}

func startsLine(gap string) bool {
	return strings.HasPrefix(gap, "\n") || strings.HasPrefix(gap, "\r\n")
}

// hasComma reports whether a comma would follow item if it came last.
func hasComma(item hujson.ObjectMember) bool { return item.Value.AfterExtra != nil }

// gap returns the space before an item of n.
func (n node) gap(item *hujson.ObjectMember) *hujson.Extra {
	if n.Value.Value.Kind() == '{' {
		return &item.Name.BeforeExtra
	}
	return &item.Value.BeforeExtra
}

// closing returns the space before the closing bracket of n.
func (n node) closing() *hujson.Extra {
	if object, ok := n.Value.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &n.Value.Value.(*hujson.Array).AfterExtra
}

func (n node) setItems(items []hujson.ObjectMember) {
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		v.Members = items
	case *hujson.Array:
		v.Elements = nil
		for _, item := range items {
			v.Elements = append(v.Elements, item.Value)
		}
	}
}
