package exchange

import (
	"strings"

	"annals/internal/text/frontmatter"
)

// An entry is a named piece of a Markdown file, with its key in snake case.
type entry struct {
	key, value string
	line       int
}

// frontMatter moves over the front matter, and returns its entries and whether it has a closing line.
func frontMatter(c *cursor) (entries []entry, closed bool) {
	var lines []string
	for ahead := *c; ahead.rest != ""; {
		lines = append(lines, ahead.takeLine())
	}
	found, next := frontmatter.Read(lines)
	for _, e := range found {
		entries = append(entries, entry{snakeCase(e.Key), e.Value(lines), c.line + e.Spans[0].Line})
	}
	for range next {
		c.takeLine()
	}
	return entries, next > 0
}

// sections reads the rest of the text as "## Heading" sections. What stands
// before the first is the section "preamble", less the title and the count of
// sightings, which repeat the front matter.
func sections(c *cursor) []entry {
	var (
		all     []entry
		current = entry{key: "preamble", line: c.line}
		body    []string
		fence   string
	)
	finish := func() {
		current.value = strings.TrimSpace(strings.Join(body, "\n"))
		all = append(all, current)
		body = nil
	}
	for c.rest != "" {
		number := c.line
		line := c.takeLine()
		fence = fenceAfter(line, fence)
		heading, isHeading := strings.CutPrefix(line, "## ")
		isTitleOrCount := strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "**Seen ")
		switch {
		case isHeading && fence == "":
			finish()
			current = entry{key: snakeCase(heading), line: number}
		case len(all) == 0 && isTitleOrCount:
		default:
			body = append(body, line)
		}
	}
	finish()
	return all
}

// Unfence takes off a code fence around the whole of text, as a model's answer
// has. Lines keep their numbers.
func Unfence(text string) string {
	c := cursor{rest: strings.TrimRight(text, " \t\r\n")}
	fence := fenceAfter(c.take(len(c.peekLine())), "")
	if inside, ok := strings.CutSuffix(c.rest, "\n"+fence); ok && fence != "" {
		return inside
	}
	return text
}

// fenceAfter returns the code fence that is open after line, given the one that
// was open before it. Either is empty outside a code block.
func fenceAfter(line, open string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return open
	}
	info := strings.TrimLeft(line, line[:1])
	fence := line[:len(line)-len(info)]
	switch {
	case open == "" && !strings.Contains(info, "`"):
		return fence
	case info == "" && strings.HasPrefix(fence, open):
		return ""
	}
	return open
}
