package web

import (
	"fmt"
	"maps"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/memory/failure"
	"annals/internal/text"
)

// shape is an SVG element with attributes given as names and values, and then its children.
func shape(name string, attributes map[string]any, children ...g.Node) g.Node {
	var nodes g.Group
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		nodes = append(nodes, g.Attr(key, fmt.Sprint(attributes[key])))
	}
	return g.El(name, nodes, g.Group(children))
}

type attrs = map[string]any

// occurrenceChart shows when a failure was seen, in bars over at least four weeks.
func occurrenceChart(occurrences []failure.Occurrence) g.Node {
	const bars, width, height, leastDays = 28, 700, 48, 27
	var days []time.Time
	for _, o := range occurrences {
		if t, err := time.Parse(time.DateOnly, o.Date); err == nil {
			days = append(days, t)
		}
	}
	if len(days) == 0 {
		return nil
	}
	last := slices.MaxFunc(days, time.Time.Compare)
	first := slices.MinFunc(append(days, last.AddDate(0, 0, -leastDays)), time.Time.Compare)
	var counts [bars]int
	for _, t := range days {
		counts[int(float64(bars-1)*t.Sub(first).Hours()/last.Sub(first).Hours()+0.5)]++
	}
	var shapes g.Group
	for i, n := range counts {
		tall := max(n*height/slices.Max(counts[:]), 2)
		shapes = append(shapes, shape("rect", attrs{"class": map[bool]string{true: "bar", false: "base"}[n > 0], "x": i * width / bars, "y": height - tall, "width": width/bars - 4, "height": tall, "rx": 1},
			g.If(n > 0, shape("title", nil, txt(text.Plural(n, "occurrence"))))))
	}
	said := fmt.Sprintf("%s, the last on %s", text.Plural(len(days), "occurrence"), last.Format(time.DateOnly))
	return Figure(Class("chart"), shape("svg", attrs{"viewBox": fmt.Sprint("0 0 ", width, " ", height), "preserveAspectRatio": "none", "role": "img", "aria-label": said}, shapes),
		FigCaption(Span(txt(first.Format(dayLayout))), Span(txt(text.Plural(len(days), "occurrence"))), Span(txt(last.Format(dayLayout)))))
}

// meter is a bar whose length is a share of the longest.
func meter(n, most int) g.Node {
	return shape("svg", attrs{"class": "meter", "viewBox": "0 0 100 1", "preserveAspectRatio": "none", "aria-hidden": true},
		shape("rect", attrs{"class": "bar", "width": 100 * float64(n) / float64(max(most, 1)), "height": 1}))
}

// dependencyGraph draws what uses an entity on its left, and what it depends on to its right.
// It draws nothing if a name or a side would have to be cut.
func dependencyGraph(name string, usedBy, dependsOn []string) g.Node {
	const most, longest, boxWidth, boxHeight, step, gap = 10, 26, 200, 30, 40, 70
	hasLongName := slices.ContainsFunc(slices.Concat(usedBy, dependsOn, []string{name}), func(s string) bool { return len(s) > longest })
	if hasLongName || max(len(usedBy), len(dependsOn)) > most {
		return nil
	}
	height := step * max(len(usedBy), len(dependsOn), 1)
	var shapes g.Group
	box := func(column, y int, label, class string) g.Node {
		x := column * (boxWidth + gap)
		return g.Group{shape("rect", attrs{"class": class, "x": x + 1, "y": y - boxHeight/2, "width": boxWidth - 2, "height": boxHeight, "rx": 6}),
			shape("text", attrs{"x": x + boxWidth/2, "y": y + 5, "text-anchor": "middle"}, txt(label))}
	}
	for side, names := range [][]string{usedBy, dependsOn} {
		for i, other := range names {
			y := (height-step*len(names))/2 + step*i + step/2
			from, to, x := y, height/2, boxWidth+side*(boxWidth+gap)
			if side == 1 {
				from, to = to, from
			}
			curve := fmt.Sprintf("M%d %d C%d %d %d %d %d %d m-7 -4 l7 4 l-7 4", x, from, x+gap/2, from, x+gap/2, to, x+gap, to)
			shapes = append(shapes, shape("path", attrs{"class": "edge", "d": curve}), shape("a", attrs{"href": href("/knowledge", "entity", other)}, box(2*side, y, other, "node")))
		}
	}
	return shape("svg", attrs{"class": "graph", "viewBox": fmt.Sprint("0 0 ", 3*boxWidth+2*gap, " ", height), "role": "group", "aria-label": "What uses it, and what it depends on"},
		shapes, box(1, height/2, name, "node own"))
}
