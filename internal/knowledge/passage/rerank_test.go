package passage

import (
	"testing"

	"annals/internal/text"
)

func TestRerank(t *testing.T) {
	best := match{Hit: Hit{Path: "docs/a.md"}, digest: "a", title: "door", score: 10}
	for name, c := range map[string]struct {
		second match
		rises  bool
	}{
		"its heading is the query": {match{Hit: Hit{Path: "docs/b.md"}, title: "cold box", score: 9}, true},
		"its heading has one word": {match{Hit: Hit{Path: "docs/b.md"}, title: "cold day ahead of us", score: 9}, false},
		"it is in the README":      {match{Hit: Hit{Path: "README.md"}, title: "use", score: 9}, true},
		"it has the same heading":  {match{Hit: Hit{Path: "README.md"}, title: "door", score: 9}, false},
		"it is a copy":             {match{Hit: Hit{Path: "README.md"}, digest: "a", title: "use", score: 9}, false},
	} {
		matches := []match{best, c.second}
		rerank(matches, text.SetOf("cold box"))
		if rose := matches[0].Path == c.second.Path; rose != c.rises {
			t.Errorf("%s: rose = %v", name, rose)
		}
	}
}
