package web

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/whycmd"
	"annals/internal/problem"
	"annals/internal/provenance/commit"
	"annals/internal/store/project"
	"annals/internal/text"
	"annals/internal/text/unidiff"
	"annals/internal/workflow/why"
)

func commitPage(v *visit) (screen, error) {
	s := screen{area: "Why"}
	only := v.param("path")
	c, err := call[whycmd.CommitOutput](v, "commit.show", v.paged(input{"rev": v.PathValue("rev"), "path": only}))
	if err != nil {
		return s, err
	}
	if only != "" && c.Total == 0 && len(c.Files) > 0 { // the file had another name then
		return screen{redirect: commitURL(c.ID)}, nil
	}
	s.title, s.body = c.Subject, Div(Class("commit"),
		H1(prose(c.Subject)),
		P(Class("muted"), dotted(txt(c.Author), minute(c.Time), Span(Class("unbroken"), txt(length(time.Since(c.Time))+" ago")))),
		card("", g.If(c.Body != "", commitMessage(c.Body)), v.commitFacts(c)),
		g.If(c.Total < len(c.Files), P(txt("Only "+only+" is shown. "), link(commitURL(c.ID), txt("Show all "+text.Plural(len(c.Files), "file"))))),
		g.If(len(c.Files) == 0, card("", empty("This commit changes no file.", ""))),
		Div(g.If(len(c.Items) > 3, contents(c.Items)), Div(changedFiles(c, only))),
		v.pager(len(c.Items), c.Total, c.Next))
	return s, nil
}

// contents leads to each of the files on show.
func contents(files []commit.File) g.Node {
	var sum commit.File
	for _, f := range files {
		sum.Added, sum.Removed = sum.Added+f.Added, sum.Removed+f.Removed
	}
	return Nav(Class("card contents"), Aria("label", "Changed files"), H2(txt(text.Plural(len(files), "file")), lineCounts(sum)),
		Ul(Class("rows"), g.Map(files, func(f commit.File) g.Node {
			folder, name := path.Split(f.Path)
			return Li(A(Class("grow place"), Href("#"+url.PathEscape("file-"+f.Path)), muted(txt(folder)), Wbr(), txt(name)), lineCounts(f))
		})))
}

// commitMessage shows a message's body. Its paragraphs were wrapped for a terminal, so those of plain prose flow again.
func commitMessage(body string) g.Node {
	return Div(Class("message"), g.Map(strings.Split(body, "\n\n"), func(paragraph string) g.Node {
		const wrappedAt = 50 // a shorter line was ended on purpose
		lines := strings.Split(paragraph, "\n")
		if len(lines) > 1 && slices.ContainsFunc(lines, hasColumns) {
			return preformatted(paragraph)
		}
		isLaidOut := slices.ContainsFunc(lines[:len(lines)-1], func(line string) bool { return len(line) < wrappedAt }) ||
			slices.ContainsFunc(lines, startsItem)
		return P(g.If(isLaidOut, Class("kept")), prose(paragraph))
	}))
}

// hasColumns reports whether a line is spaced out, as in a table.
func hasColumns(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Contains(line, "   ") || strings.Contains(line, "\t")
}

// startsItem reports whether a line of a commit message is indented, one of a list, or a trailer such as "Signed-off-by: …".
func startsItem(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	isNumbered := strings.TrimLeft(first, "0123456789") == "." && first != "."
	isTrailer := strings.HasSuffix(first, ":") && strings.Contains(first, "-")
	return strings.IndexAny(line, " \t-*|>") == 0 || isNumbered || isTrailer
}

func (v *visit) commitFacts(c whycmd.CommitOutput) g.Node {
	var pull g.Node
	if p := c.PullRequest; p != nil {
		pull = txt(strings.TrimSpace(fmt.Sprintf("#%d %s", p.Number, p.Title)))
		if p.URL != "" {
			pull = webLink(p.URL, g.Group{pull, txt(" ↗")})
		}
		pull = g.Group{pull, g.If(p.Merge != c.ID, g.Group{muted(txt(" merged in")), citation(p.Merge)})}
	}
	var forge g.Node
	if u, err := url.Parse(c.URL); err == nil && c.URL != "" {
		forge = g.Group{txt(" "), webLink(c.URL, txt("on "+u.Host+" ↗"))}
	}
	return Dl(Class("facts"),
		row("Commit", Code(txt(c.ID)), forge),
		g.If(len(c.Parents) > 0, row("Follows", g.Map(c.Parents, citation), g.If(len(c.Parents) > 1, muted(txt(" and is compared with the first"))))),
		row("Pull request", pull),
		g.If(len(c.Sessions) > 0, row("Sessions", g.Map(c.Sessions, v.shareLine))))
}

func (v *visit) shareLine(share commit.Share) g.Node {
	wrote := muted(txtf(" · %s wrote %s", agentName(share.Agent), text.Plural(share.Lines, "line")))
	title := v.sessionTitle(share.Session)
	if title == "" {
		return Div(txtf("%.8s", share.Session), wrote, muted(txt("; it cannot be opened, since this clone has only its summary")))
	}
	return Div(link(sessionURL(share.Session), prose(title)), wrote, citation(why.Cite(share.Session, share.Step)))
}

func lineCounts(f commit.File) g.Node {
	return Span(Class("counts"), g.If(f.Added > 0, Span(Class("good"), txtf("+%d", f.Added))), g.If(f.Removed > 0, Span(Class("bad"), txtf("−%d", f.Removed))))
}

// changedFiles shows the files of a commit's answer. A long diff is cut, unless it is of the one file that was asked for.
func changedFiles(c whycmd.CommitOutput, asked string) g.Node {
	return g.Map(c.Items, func(f commit.File) g.Node {
		if f.Path == asked {
			return changedFile(c.Commit, f, "")
		}
		return changedFile(c.Commit, f, href("/commits/"+c.ID, "path", f.Path))
	})
}

func changedFile(c commit.Commit, f commit.File, wholeURL string) g.Node {
	if strings.HasPrefix(f.Path, project.LedgerDir+"/") { // hashes, which are no reading
		return card("", fold(f.Path+", of Annals' own ledger", diff(f.Path, f.Diff, wholeURL)))
	}
	name := txt(f.Path)
	isListed := !strings.HasPrefix(f.Path, project.Dir+"/")
	if isListed && f.Change != commit.Deleted {
		name = A(Href(href("/why/"+f.Path, "rev", c.ID)), Title("The file at this commit"), name)
	}
	var before g.Node
	if isListed && f.Change != commit.Added && len(c.Parents) > 0 {
		before = link(href("/commits/"+c.ID+"/before", "path", f.Path), txt("Blame before"))
	}
	return Section(Class("card file"), ID("file-"+f.Path),
		H2(Span(Class("place"), g.If(f.Was != "", muted(txt(f.Was+" → "))), name), g.If(f.Change != commit.Changed, badge(f.Change)), lineCounts(f), Span(Class("grow")), before),
		g.If(f.NoDiff != "", P(Class("muted"), prose("No diff is shown: "+f.NoDiff+"."))),
		g.If(f.Diff != "", diff(f.Path, f.Diff, wholeURL)))
}

// longestSought is how much of a line a link carries, to find it by in a diff.
const longestSought = 200

// beforeCommit leads to a file as it was just before a commit, at the place of one of the lines that the commit put in.
func beforeCommit(v *visit) (screen, error) {
	s := screen{area: "Why"}
	c, err := call[whycmd.CommitOutput](v, "commit.show", input{"rev": v.PathValue("rev"), "path": v.param("path"), "limit": 1})
	if err != nil {
		return s, err
	}
	if len(c.Items) == 0 || len(c.Parents) == 0 || c.Items[0].Change == commit.Added {
		return s, problem.NotFound("no_such_file", "there was no file %s before commit %.7s", v.param("path"), c.ID).
			WithHint("that commit began it, or this clone's history ends there")
	}
	f := c.Items[0]
	s.redirect = href("/why/"+cmp.Or(f.Was, f.Path), "rev", c.Parents[0], "line", lineBefore(f.Diff, v.param("text")))
	return s, nil
}

// lineBefore returns the line of the earlier version that a diff replaced with a line which begins
// with some text, or else the line before that one. If the diff adds no such line, it is the place of the first change.
func lineBefore(unified, sought string) int {
	fallback := 0
	for _, file := range unidiff.Parse(unified) {
		grown := 0
		for _, hunk := range file.Hunks {
			// Within a run of changes, removed and added count the lines that have gone by.
			start, removed, added := max(hunk.NewStart-grown, 1), 0, 0
			for _, line := range hunk.Lines {
				switch line.Op {
				case unidiff.Kept:
					start, removed, added = start+removed+1, 0, 0
					continue
				case unidiff.Removed:
					removed, grown = removed+1, grown-1
				case unidiff.Added:
					added, grown = added+1, grown+1
					if sought != "" && text.Cut(line.Text, longestSought) == sought {
						return max(start+min(added, removed)-1, 1)
					}
				}
				fallback = cmp.Or(fallback, start)
			}
		}
	}
	return max(fallback, 1)
}
