package ask

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"annals/internal/text"
)

const (
	maxPassage  = 64 << 10 // bytes of one passage that are read
	maxSentence = 400      // bytes of one sentence that are quoted
)

var (
	trailer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:[a-z]+(?:-[a-z]+)*-(?:by|id|on|to|session|checkpoint): |(?:cc|link|refs?|ticket|issue|bug): ` +
			`|(?:fixes|closes|resolves):? (?:\S*[#/\d]\S*\s*)+$|fixes: [0-9a-f]{7}|\(cherry picked from|this reverts commit [0-9a-f]{7}|for more information, see \S+$|\W*generated with \[?claude)`)
	})
	listMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-*•]|#+|\d{1,2}[.)])\s+`) })
)

// sentences splits a passage, with hard-wrapped lines joined and trailers and
// fenced code left out. Only white space differs from the source.
func sentences(p Passage) []string {
	if p.Kind == KindRejected { // what was tried says little without why it was given up
		return []string{text.Line(p.Text, maxPassage)}
	}
	var all, paragraph []string
	flush := func() {
		all = append(all, text.Sentences(strings.Join(paragraph, " "))...)
		paragraph = nil
	}
	fenced := false
	for line := range strings.Lines(text.Cut(p.Text, maxPassage)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced, line = !fenced, ""
		}
		if line == "" || fenced || p.Kind == KindCommit && trailer().MatchString(line) {
			flush()
			continue
		}
		mark := listMark().FindString(line)
		if mark != "" || len(paragraph) > 0 && !wraps(paragraph[len(paragraph)-1], line) {
			flush()
		}
		paragraph = append(paragraph, line[len(mark):])
		if p.Kind == KindTest || strings.HasPrefix(mark, "#") {
			flush()
		}
	}
	flush()
	return all
}

// wraps reports whether next carries on from line: nobody wraps far short of the margin.
func wraps(line, next string) bool {
	first, _ := utf8.DecodeRuneInString(next)
	return len(line) >= 55 || unicode.IsLower(first)
}
