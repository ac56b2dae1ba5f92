package exchange

import "strings"

// A cursor moves through a text and knows which physical line it is on. A line
// ends with LF, CRLF or a lone CR.
type cursor struct {
	rest string
	line int
}

// take moves over the next n bytes and returns them.
func (c *cursor) take(n int) string {
	taken := c.rest[:n]
	c.line += strings.Count(taken, "\n")
	if returns := strings.Count(taken, "\r"); returns > 0 {
		// One byte further, so that a CRLF cut in two is counted once.
		c.line += returns - strings.Count(c.rest[:min(n+1, len(c.rest))], "\r\n")
	}
	c.rest = c.rest[n:]
	return taken
}

// skip moves over any run of the characters in set.
func (c *cursor) skip(set string) {
	c.take(len(c.rest) - len(strings.TrimLeft(c.rest, set)))
}

// peekLine returns the rest of the line, without its end.
func (c *cursor) peekLine() string {
	return c.rest[:indexAnyOrLen(c.rest, "\r\n")]
}

// takeLine moves to the next line, and returns the rest of this one without its end.
func (c *cursor) takeLine() string {
	line := c.take(len(c.peekLine()))
	if strings.HasPrefix(c.rest, "\r\n") {
		c.take(2)
	} else if c.rest != "" {
		c.take(1)
	}
	return line
}

func indexAnyOrLen(s, set string) int {
	if i := strings.IndexAny(s, set); i >= 0 {
		return i
	}
	return len(s)
}
