package web

import (
	"cmp"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/sessioncmd"
	"annals/internal/app/whycmd"
	"annals/internal/provenance/commit"
)

func historyURL(path, rev string) string { return href("/commits", "path", path, "rev", rev) }

// historyPage lists the commits of a file, a folder or the whole branch.
func historyPage(v *visit) (screen, error) {
	name := v.param("path")
	s := screen{title: "History of " + cmp.Or(name, "this branch"), area: "Why"}
	l, err := call[whycmd.CommitList](v, "commit.list", v.paged(input{"path": name, "rev": v.param("rev")}))
	rows := commitRows(l.Items, name)
	if len(l.Items) == 0 {
		rows = empty("No commit has changed it.", "")
	}
	s.body = g.Group{
		H1(txt("History of "), link(fileURL(name, 0), txt(cmp.Or(name, "this branch")))),
		card("", rows), v.pager(len(l.Items), unknownTotal, l.Next),
	}
	return s, err
}

// commitRows lists commits. Each leads to what it changed in a path, or with "" to all that it changed.
func commitRows(commits []commit.Entry, path string) g.Node {
	return Ul(Class("rows"), g.Map(commits, func(c commit.Entry) g.Node {
		return Li(
			Div(Class("grow"), A(Class("quiet"), Href(href("/commits/"+c.ID, "path", path)), prose(c.Subject))),
			muted(txt(c.Author)), muted(day(c.Time)), citation(c.ID))
	}))
}

// lately shows the latest sessions and commits that changed a folder or a file, or nothing if none did.
func (v *visit) lately(path string) g.Node {
	const fewCommits = 12
	// Without either list, the rest of the page still stands.
	sessions, _ := call[sessioncmd.SessionList](v, "session.list", input{"path": path, "limit": few})
	commits, _ := call[whycmd.CommitList](v, "commit.list", input{"path": path, "limit": fewCommits})
	if len(sessions.Items)+len(commits.Items) == 0 {
		return nil
	}
	return Div(Class("lately"),
		g.If(len(sessions.Items) > 0, latestSessions(sessions, path)),
		g.If(len(commits.Items) > 0, Section(Class("card"),
			H2(link(historyURL(path, ""), txt("The latest commits"))),
			commitRows(commits.Items, path),
			g.If(commits.Next != nil, P(link(historyURL(path, ""), txt("The whole history")))))))
}
