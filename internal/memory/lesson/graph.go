package lesson

import (
	"fmt"
	"maps"
	"slices"

	"annals/internal/memory/rule"
	"annals/internal/store/event"
)

// The kinds of node.
const (
	kindLesson = "lesson"
	kindFile   = "file" // or folder, or glob
	kindSymbol = "symbol"
	kindRule   = "rule"
	kindTag    = "tag"
)

type node struct {
	ID     string  `json:"id"`
	Kind   string  `json:"kind"`
	Name   string  `json:"name"`
	Lesson *Lesson `json:"lesson,omitempty"`
	Rule   *Rule   `json:"rule,omitempty"`
}

type edge struct {
	From string `json:"from"`
	Type string `json:"type"`
	To   string `json:"to"`
}

// graph renders the nodes, and the edges that have both their ends among them.
func (s *Snapshot) graph() []byte {
	nodes := map[string]node{}
	put := func(n node) string {
		n.ID = s.namespace + ":" + n.Kind + "/" + n.Name
		nodes[n.ID] = n
		return n.ID
	}
	items := map[event.ItemID]string{}
	for _, l := range s.all.Lessons {
		items[l.ID] = put(node{Kind: kindLesson, Name: string(l.ID), Lesson: &l})
	}
	for _, r := range s.all.Rules {
		items[r.ID] = put(node{Kind: kindRule, Name: string(r.ID), Rule: &r})
	}

	var edges [][]byte
	link := func(from event.ItemID, typ, to string) {
		if to != "" {
			edges = append(edges, encode(edge{items[from], typ, to}))
		}
	}
	linkAll := func(from event.ItemID, typ, kind string, names []string) {
		for _, name := range names {
			link(from, typ, put(node{Kind: kind, Name: name}))
		}
	}
	for _, l := range s.all.Lessons {
		linkAll(l.ID, "concerns", kindFile, l.routes())
		linkAll(l.ID, "concerns", kindSymbol, l.Symbols)
		linkAll(l.ID, "tagged", kindTag, l.Tags())
		for _, to := range l.Links {
			link(l.ID, to.Type, items[to.To])
		}
	}
	for _, r := range s.all.Rules {
		linkAll(r.ID, "covers", kindFile, r.Paths)
		for _, id := range r.Guards {
			link(r.ID, rule.LinkGuards, items[id])
		}
	}

	var lines [][]byte
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		lines = append(lines, encode(nodes[id]))
	}
	return fmt.Appendf(s.head(GraphFile), "\"nodes\": [%s],\n\"edges\": [%s]\n}\n", perLine(lines), perLine(edges))
}
