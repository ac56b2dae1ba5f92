package web

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"
)

// pageSize is how many rows a list shows at once.
const pageSize = 50

// unknownTotal is the length of a list that is not counted.
const unknownTotal = math.MaxInt

// pager leads to the parts of a list before and after this one.
func (v *visit) pager(shown, total int, next *string) g.Node {
	return v.pagerBy(pageSize, shown, total, next)
}

func (v *visit) pagerBy(size, shown, total int, next *string) g.Node {
	at := v.number("cursor")
	if at == 0 && next == nil {
		return nil
	}
	var forward g.Node
	if next != nil {
		forward = A(Rel("next"), Href(v.with("cursor", *next)), txt("Next →"))
	}
	place := fmt.Sprintf("%d to %d", at+1, min(at+shown, total))
	if total != unknownTotal {
		place += fmt.Sprint(" of ", total)
	}
	return Nav(Class("pager"), Aria("label", "Pages"),
		g.If(at > 0, A(Rel("prev"), Href(v.with("cursor", max(min(at, total)-size, 0))), txt("← Previous"))),
		g.If(shown > 0, muted(txt(place))), forward)
}

// partOf returns the part of a whole list that this page shows, and its pager.
func partOf[T any](v *visit, all []T, size int) (part []T, pager g.Node) {
	from := min(v.number("cursor"), len(all))
	end := min(from+size, len(all))
	var next *string
	if end < len(all) {
		next = new(strconv.Itoa(end))
	}
	return all[from:end], v.pagerBy(size, end-from, len(all), next)
}

// paged adds this page's place in a list to an input.
func (v *visit) paged(in input) input {
	in["limit"], in["cursor"] = pageSize, v.param("cursor")
	return in
}

// filtered reports whether any of some parameters is set.
func (v *visit) filtered(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(v.param(name)) != "" })
}

// nothingMatches stands for a list that its filters have emptied. It takes in the page's notices, which say why.
func (v *visit) nothingMatches() g.Node {
	reasons := g.Map(v.notices, func(notice string) g.Node { return P(prose(sentence(notice))) })
	v.notices = nil
	return Div(Class("empty"), P(Strong(txt("Nothing matches these filters."))), reasons, P(link(href(v.URL.Path), txt("Clear them"))))
}
