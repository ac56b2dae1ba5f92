package view

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"annals/internal/text"
)

// TitleOf returns what to call a document, from its first heading if that tells anything, and else from its path.
func TitleOf(file, heading string) string {
	const longest = 60
	// What follows a colon is a subtitle, such as "requirements".
	title, subtitle, _ := strings.Cut(strings.TrimSuffix(unnumbered(heading), " Specification"), ": ")
	if !tells(title) && tells(subtitle) {
		title = subtitle
	}
	if tells(title) {
		if title == strings.ToLower(title) && !strings.Contains(title, " ") && strings.HasSuffix(heading, " Specification") {
			title = capital(strings.ReplaceAll(title, "-", " ")) // a folder's name
		}
		return text.Line(title, longest)
	}
	name := strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	return capital(cmp.Or(Telling([]string{path.Base(path.Dir(file)), name, heading}), title, name))
}

// Telling returns the last of some headings that names a subject, and not only a sort of text, or "".
func Telling(headings []string) string {
	const mostWords = 7
	for _, heading := range slices.Backward(headings) {
		heading = unnumbered(heading)
		if tells(heading) && len(strings.Fields(heading)) <= mostWords {
			return heading
		}
	}
	return ""
}

const untelling = `overview introduction summary abstract description details general notes readme index doc docs design architecture specification spec
	scope purpose rationale discussion implementation approach other functional non requirements software system product document goals objective features
	background context open known risks limitations caveats issues questions decisions consequences future work roadmap todo prd srs considerations
	assumptions constraints must should have user stories acceptance criteria proposal out`

func tells(heading string) bool {
	words := text.SetOf(heading)
	return words.Shared(untellingWords()) < len(words)
}

var untellingWords = sync.OnceValue(func() text.Set { return text.SetOf(untelling) })

// unnumbered takes "3.1" and the like from the start of a heading, and a colon from its end.
func unnumbered(heading string) string {
	if number, rest, found := strings.Cut(heading, " "); found && strings.Trim(number, "0123456789.)") == "" {
		heading = rest
	}
	return strings.TrimRight(heading, ": ")
}
