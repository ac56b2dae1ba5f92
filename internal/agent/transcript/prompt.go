package transcript

import (
	"slices"
	"strings"

	"annals/internal/agent/tools/loose"
)

// element returns the text between the first opening and the last closing of a tag in s.
func element(s, tag string) (string, bool) {
	_, rest, _ := strings.Cut(s, "<"+tag+">")
	i := strings.LastIndex(rest, "</"+tag+">")
	return rest[:max(i, 0)], i >= 0
}

// opensWith reports whether s starts, after any space, with one of the marks that an agent puts on text of its own.
func opensWith(s string, marks ...string) bool {
	s = strings.TrimSpace(s)
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(s, mark) })
}

// typed returns the text of a message's content, less the blocks that open with one of the marks.
func typed(content loose.Value, marks ...string) string {
	blocks := []string{content.Text()}
	for block := range content.Items() {
		blocks = append(blocks, block.Prose())
	}
	return strings.Join(slices.DeleteFunc(blocks, func(s string) bool { return s == "" || opensWith(s, marks...) }), "\n")
}
