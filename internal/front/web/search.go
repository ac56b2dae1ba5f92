package web

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/app/sessioncmd"
	"annals/internal/app/whycmd"
	"annals/internal/gate/task"
	"annals/internal/knowledge/passage"
	"annals/internal/memory/record"
	"annals/internal/provenance/session"
	"annals/internal/text"
	"annals/internal/workflow/search"
)

// searchPage finds whatever a reader may have in hand: an id, a file's name, or words of a record, a document or a session.
func searchPage(v *visit) (screen, error) {
	const fewFiles = 5
	query, typ := strings.TrimSpace(v.param("q")), v.param("type")
	s := screen{title: "Search"}
	head := g.Group{H1(txt("Search")), v.filters(v.filter("Words, a file's name or an id", "q", Type("search")), g.If(typ != "", hidden("type", typ)))}
	if query == "" {
		s.body = head
		return s, nil
	}
	var pills []entry
	current := ""
	for _, kind := range []entry{{"Everything", ""}, {"Sessions", search.SessionType}, {"Documents", passage.Type}, {"Failures", record.Failure}, {"Decisions", record.Decision}, {"Tasks", task.Type}} {
		pills = append(pills, entry{kind.label, href("/search", "q", query, "type", kind.url)})
		if kind.url == typ {
			current = kind.label
		}
	}
	var named g.Group
	var files whycmd.FileList
	if typ == "" && v.number("cursor") == 0 {
		named = v.namedBy(query)
		files, _ = call[whycmd.FileList](v, "files", input{"query": query, "limit": fewFiles}) // the rest stands without them
	}
	l, err := call[itemcmd.ItemList](v, "search", v.paged(input{"query": query, "type": typ}))
	s.title, s.body = query, g.Group{
		head, bar("pills", "Kind", current, pills...),
		g.If(len(named) > 0, card("Named by that", Ul(Class("rows"), named))),
		g.If(files.Total > 0, card("Files", fileRows(files.Items), g.If(files.Next != nil, P(link(href("/why", "find", query), txtf("%d more", files.Total-fewFiles)))))),
		g.If(l.Total > 0, card(text.Plural(l.Total, "result"), itemRows(l.Items, query))),
		g.If(l.Total+files.Total+len(named) == 0, card("", empty("Nothing matches.", ""))),
		v.pager(len(l.Items), l.Total, l.Next),
	}
	return s, err
}

// namedBy returns a row for each item, session, step, commit or line that a query is the name of.
func (v *visit) namedBy(query string) (rows g.Group) {
	const shortestID, shortestCommit = 4, 7
	add := func(kind, url, title string) {
		rows = append(rows, Li(Span(Class("kind"), txt(kind)), link(url, prose(title))))
	}
	if strings.ContainsAny(query, " \t") {
		return nil
	}
	name, suffix, _ := strings.Cut(query, ":")
	number, _ := strconv.Atoi(suffix)
	if number > 0 {
		files, _ := call[whycmd.FileList](v, "files", input{"query": name, "limit": 1})
		if len(files.Items) > 0 && strings.HasSuffix(files.Items[0].Path, name) {
			add("line", fileURL(files.Items[0].Path, number), files.Items[0].Path+":"+suffix)
		}
	}
	isHex := strings.Trim(name, "0123456789abcdef") == ""
	isPlainWord := !isHex && !strings.ContainsAny(name, "0123456789-_")
	if len(name) < shortestID || isPlainWord {
		return rows
	}
	if it, err := call[itemcmd.ShowOutput](v, "show", input{"id": name}); err == nil {
		add(kindOf(it.Item), itemURL(it.ID), it.Title)
	}
	if s, err := call[sessioncmd.SessionOutput](v, "session.show", input{"id": name}); err == nil && number > 0 {
		add("step "+suffix, stepURL(s.ID, number), session.Name(s.Title))
	} else if err == nil {
		add("session", sessionURL(s.ID), session.Name(s.Title))
	}
	if len(name) >= shortestCommit && isHex {
		if c, err := call[whycmd.CommitOutput](v, "commit.show", input{"rev": name, "limit": 1}); err == nil {
			add("commit", commitURL(c.ID), c.Subject)
		}
	}
	return rows
}
