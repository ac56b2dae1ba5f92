package web

import (
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/text"
	"annals/internal/workflow/why"
)

func itemURL(id event.ItemID) string { return href("/items/" + string(id)) }

func commitURL(id string) string { return href("/commits/" + id) }

func sessionURL(id session.ID) string { return href("/sessions/" + string(id)) }

func stepURL(session any, step any) string {
	return href(fmt.Sprintf("/sessions/%v/steps/%v", session, step))
}

func fileURL(path string, line int) string {
	if line == 0 {
		return href("/why/" + path)
	}
	return href("/why/"+path, "line", line) + "#L" + strconv.Itoa(line)
}

// place names a source's line, as a link if it can be opened here, and otherwise with the reason.
func place(path string, line int, outside bool) g.Node {
	name := txtf("%s:%d", path, line)
	reason := ""
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case strings.HasPrefix(path, "stdin:"):
		reason = "it was piped in, so there is no file to open"
	case outside || filepath.IsAbs(path):
		reason = "outside the repository, so it cannot be opened here"
	case extension == ".pdf" || extension == ".docx":
		reason = "a " + extension + " file cannot be shown here"
	default:
		return A(Class("place"), Href(fileURL(path, line)), name)
	}
	return g.Group{Span(Class("place"), name), Span(Class("muted small"), txt(" "+reason))}
}

// chip is a small link to evidence.
func chip(url, label string, attributes ...g.Node) g.Node {
	return g.Group{txt(" "), A(Class("cite"), Href(url), g.Group(attributes), txt(label))}
}

// stepName names a step along with its session.
func stepName(id any, step any) string { return fmt.Sprintf("%.4s · step %v", id, step) }

func isStepCitation(s string) bool {
	id, step, _ := strings.Cut(s, ":")
	_, err := strconv.Atoi(step)
	return event.IsItemID(id) && err == nil
}

// citation links to a step, a commit, an item or a file's line.
func citation(c string) g.Node {
	if file, line, isPlace := why.SplitPlace(c); isPlace {
		number, _ := strconv.Atoi(line) // with none, it is the whole file
		return chip(fileURL(file, number), path.Base(file)+":"+line, Title(text.Safe(c)))
	}
	id, step, isStep := strings.Cut(c, ":")
	switch {
	case c == "":
		return nil
	case isStep && event.IsItemID(id):
		return chip(stepURL(id, step), stepName(id, step), Title("Step "+step+" of session "+id))
	case git.IsID(c):
		return chip(commitURL(c), c[:7], Title("Commit "+c))
	}
	return chip(itemURL(event.ItemID(c)), fmt.Sprintf("%.8s", c))
}
