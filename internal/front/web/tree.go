package web

import (
	"cmp"
	"path"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/whycmd"
	"annals/internal/problem"
	"annals/internal/text"
)

// How many of a folder's entries, and of the files that match a name, one page shows.
const filesAtOnce, matchesAtOnce = 300, 30

// parent returns the folder that holds a path, which is "" at the top.
func parent(name string) string { return name[:max(strings.LastIndex(name, "/"), 0)] }

func crumbs(name string) g.Node {
	nodes, at := g.Group{link("/why", txt("Files"))}, ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		if part != "" {
			nodes = append(nodes, muted(txt("/")), link(fileURL(at, 0), txt(part)))
		}
	}
	return H1(Class("crumbs"), nodes)
}

// tree lists a part of a folder, below the file finder. If the project has no such folder, it holds only the way up.
func (v *visit) tree(dir, current string) (_ g.Node, found bool, err error) {
	l, err := call[whycmd.FileList](v, "files", input{"dir": dir, "limit": filesAtOnce, "cursor": v.param("cursor")})
	if err != nil && problem.From(err).Code != "no_such_folder" {
		return nil, false, err
	}
	var up, earlier, later g.Node
	if dir != "" {
		up = Li(link(fileURL(parent(dir), 0), txt("↑ Up to "+path.Base(cmp.Or(parent(dir), "the top")))))
	}
	if at := v.number("cursor"); at > 0 {
		earlier = Li(link(v.with("cursor", max(at-filesAtOnce, 0)), txt("Earlier…")))
	}
	if l.Next != nil {
		later = Li(link(v.with("cursor", *l.Next), txt("More…")))
	}
	entries := g.Map(l.Items, func(e whycmd.Entry) g.Node {
		url := fileURL(e.Path, 0)
		if !e.Folder {
			url = href("/why/"+e.Path, "cursor", v.param("cursor")) // it is shown beside this same part
		}
		return Li(A(Href(url), Title(text.Safe(path.Base(e.Path))), g.If(e.Path == current, Aria("current", "page")),
			Span(Class("grow"), txt(path.Base(e.Path)), g.If(e.Folder, muted(txt("/")))), agentsDot(e)))
	})
	return Nav(Class("tree"), ID("tree"), Data("scroll", ""), Aria("label", "Files"), Ul(up, earlier, entries, later)), err == nil, nil
}

func agentsDot(e whycmd.Entry) g.Node {
	return g.If(e.Agents, Span(Class("dot"), Role("img"), Title("Changed by agents"), Aria("label", "changed by agents")))
}

// finder is the box that finds a file by its name, with the files that match.
func (v *visit) finder() g.Node {
	query := strings.TrimSpace(v.param("find"))
	var matches g.Node
	if query != "" {
		l, err := call[whycmd.FileList](v, "files", input{"query": query, "limit": matchesAtOnce})
		matches = g.Group{
			fileRows(l.Items),
			g.If(err == nil && l.Total == 0, P(Class("muted"), txt("No file has such a name."))),
			g.If(l.Next != nil, P(Class("muted"), txtf("And %d more.", l.Total-len(l.Items)))),
		}
		if err != nil {
			matches = v.failure(nil, err)
		}
	}
	return Form(Class("finder"), Method("get"), Action("/why"), Role("search"),
		Input(Type("search"), ID("find"), Name("find"), Value(query), Placeholder("Go to file  t"), Aria("label", "Go to file"), AutoComplete("off")),
		Div(ID("found"), matches))
}

func fileRows(files []whycmd.Entry) g.Node {
	return Ul(Class("files"), g.Map(files, func(e whycmd.Entry) g.Node {
		folder, name := path.Split(e.Path)
		return Li(link(fileURL(e.Path, 0), Span(Class("grow"), muted(txt(folder)), txt(name)), agentsDot(e)))
	}))
}
