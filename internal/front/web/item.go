package web

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/app/whycmd"
	"annals/internal/gate/task"
	"annals/internal/knowledge"
	"annals/internal/knowledge/passage"
	"annals/internal/memory/brief"
	"annals/internal/memory/candidate"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/memory/rule"
	"annals/internal/problem"
	"annals/internal/provenance/rejected"
	"annals/internal/provenance/session"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/text"
)

func itemPage(v *visit) (screen, error) {
	out, err := call[itemcmd.ShowOutput](v, "show", input{"id": v.PathValue("id")})
	if err != nil {
		return screen{area: "Ledger"}, absentItem(err)
	}
	it, s := out.Item, screen{title: out.Title, area: "Ledger"}
	if facts := passage.FactsOf(it.Item); facts != nil {
		e := facts.Evidence[0]
		content := Div(Class("whole"), Pre(TabIndex("0"), txt(e.Snippet)))
		if slices.Contains([]string{".md", ".markdown", ".mdx", ".mdc"}, strings.ToLower(path.Ext(e.Path))) {
			content = markdown(e.Snippet)
		}
		s.area, s.body = "Knowledge", g.Group{H1(prose(it.Title)), P(Class("muted"), place(e.Path, e.Start, false), txt(", as it reads now")), card("", content)}
		return s, nil
	}
	var own g.Node
	switch {
	case it.Removed():
	case knowledge.Owns(it.Type) && !v.offers("excerpts"): // whether it still stands is for a checkout to say
	case it.Extracted != nil:
		own, err = v.atomDetail(it)
	case it.Disputed != nil:
		own = contradictionCard(it, itemURL(it.ID))
	case it.Named != nil:
		own = entityDetail(it)
	case it.Standing != nil:
		own, s.area = v.taskDetail(out), "Gate"
	case it.Facts != nil:
		own = v.failureDetail(it)
	case it.Guarding != nil:
		own = v.ruleDetail(it)
	case !v.offers("amend"): // what follows are forms
	case it.Type == record.Question && it.Status == record.StatusOpen:
		own = card("Can you answer it?", action("answer", about(it), longBox("text", "", "", Required()), box("by", "if not by you", ""), primary("Record the answer")))
	case awaitsAcceptance(it):
		own = card("Is it worth recording?", action("accept", about(it), primary("Accept it as a record")),
			fold("Dismiss it", action("dismiss", about(it), box("why", "", "", Required()), submit("Dismiss"))))
	}
	if knowledge.Owns(it.Type) {
		s.area = "Knowledge"
	}
	s.body = g.Group{
		H1(prose(it.Title)),
		Div(Class("about"), badge(it.Status), Span(Class("muted grow"), dotted(txtf("%s %s", kindOf(it), it.ID), day(it.CreatedAt), g.If(it.Place == item.Unsaved, txt("not in the ledger")))), v.reopenButton(out)),
		g.If(statusNote(it) != "", P(Class("muted"), txt(statusNote(it)))),
		g.If(it.Place == item.Unmerged, P(Class("notice"), txt(unmergedNote(it)+"."))),
		g.Map(it.Lost, func(loss knowledge.Loss) g.Node {
			return P(Class("notice"), txt("This is not in force: it lost "), link(itemURL(loss.Contradiction), txt("a contradiction")), txt(". "+loss.Why))
		}),
		v.fieldsCard(it), own, v.commitOfCandidate(it), linksCard(out), v.historyCard(out),
	}
	return s, err
}

func awaitsAcceptance(it itemcmd.Item) bool {
	unanswered := map[string][]string{candidate.Type: {candidate.StatusOpen, candidate.StatusShelved}, rejected.Type: {rejected.Noticed, rejected.Confirmed}}
	return slices.Contains(unanswered[it.Type], it.Status)
}

// statusNote explains a status whose name does not.
func statusNote(it itemcmd.Item) string {
	return map[string]string{
		candidate.StatusShelved: "Annals no longer asks about this, since it is old, has a record or has left the history.",
		failure.StatusLapsed:    "This has stopped being true. Agents are not told of it unless it happens again.",
		failure.StatusFlaky:     "This has failed and passed on the same code, so its count proves nothing.",
	}[it.Status]
}

// shownFields returns the fields that a person would read, with any diff last.
// The others are how Annals finds again what it noticed by itself.
func shownFields(it itemcmd.Item) []string {
	var keys []string
	switch {
	case failure.IsLearnt(it.Item):
		keys = []string{failure.FieldLearnt, failure.FieldFiles}
	case it.Type == candidate.Type, it.Type == rejected.Type:
		keys = []string{candidate.FieldSource}
	case it.Type == record.Failure && strings.HasPrefix(it.Fields["operation"], "change "): // which stands in for an output
		keys = []string{"operation"}
	}
	names := slices.DeleteFunc(record.FieldOrder(it.Item), func(name string) bool { return slices.Contains(keys, name) })
	isDiff := func(name string) bool { return strings.Contains(it.Fields[name], "\n@@") }
	diffs := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isDiff(name) })
	return append(slices.DeleteFunc(names, isDiff), diffs...)
}

// absentItem says why an item that is cited cannot be opened.
func absentItem(err error) error {
	if e := problem.From(err); e.Code == "not_found" {
		return e.WithHint("it may be on a branch that is not merged here, or have been kept only in another clone")
	}
	return err
}

func unmergedNote(it itemcmd.Item) string {
	if it.Branch == "" {
		return "This was recorded in another checkout, and is not merged here"
	}
	return "This was recorded on the branch " + it.Branch + ", which is not merged here"
}

// reopenButton brings back an item that was closed. A failure and a contradiction have theirs beside the answer.
func (v *visit) reopenButton(out itemcmd.ShowOutput) g.Node {
	closed := []string{item.StatusRetracted, record.StatusAnswered, candidate.StatusDismissed, rule.Retired}
	purged := slices.ContainsFunc(out.History, func(h itemcmd.Happening) bool { return h.Op == item.OpPurged })
	if !v.offers("reopen") || out.Disputed != nil || purged || !slices.Contains(closed, out.Status) {
		return nil
	}
	return action("reopen", about(out.Item), submit("Reopen"))
}

func (v *visit) fieldsCard(it itemcmd.Item) g.Node {
	isRecord := record.Required(it.Type) != nil
	isPlanned := it.Type == task.Type && it.Wave > 0
	writable := v.offers("amend") && !it.Removed()
	amendable := writable && (isRecord || isPlanned || it.Guarding != nil)
	if len(it.Fields) == 0 && !amendable {
		return nil
	}
	return card("",
		Dl(Class("facts"),
			g.Map(shownFields(it), func(name string) g.Node { return row(brief.Label(name), v.fieldValue(it, name)) }),
			g.If(len(it.Paths) > 0, row("Paths", g.Map(it.Paths, v.pathLine))),
			g.Map(it.Conflicts, func(c item.Conflict) g.Node {
				return row("Conflict", txtf("%s was also set to %q. Amending it settles this.", c.Field, c.Values[1:]))
			})),
		g.If(amendable, amendForm(it)),
		g.If(writable && isRecord, fold("Retract", action("retract", about(it), box("why", "it leaves every answer, and stays in the history", "", Required()), submit("Retract")))))
}

func (v *visit) pathLine(p string) g.Node {
	if item.IsGlob(p) || !v.offers("blame") {
		return Div(Code(txt(p)))
	}
	return Div(link(fileURL(p, 0), Code(txt(p))))
}

func (v *visit) fieldValue(it itemcmd.Item, name string) g.Node {
	value := it.Fields[name]
	tried, isRejected := rejected.Of(it.Item)
	switch {
	case value == item.Unknown:
		return muted(txt("unknown"))
	case isRejected && value == tried.Diff:
		return givenUp(tried.Path, value)
	case strings.HasPrefix(value, "--- a/"):
		return diff("", value, "")
	case name == candidate.FieldOutput, name == rule.FieldCommand, name == rule.FieldForbid:
		return Pre(Class("command"), TabIndex("0"), txt(value))
	case name == candidate.FieldPassing, it.Type == task.Type && name == "verify":
		return Code(txt(value))
	case !v.offers("commit.show"): // what follows are links
	case git.IsID(value), isStepCitation(value):
		return citation(value)
	case name == "session" && event.IsItemID(value):
		return link(sessionURL(session.ID(value)), prose(cmp.Or(v.sessionTitle(session.ID(value)), value)))
	case name == "step" && event.IsItemID(it.Fields["session"]):
		return citation(it.Fields["session"] + ":" + value)
	}
	return Span(Class("kept"), prose(value))
}

// commitOfCandidate shows the commit in which a candidate was noticed, since that is what it is judged by.
func (v *visit) commitOfCandidate(it itemcmd.Item) g.Node {
	id := it.Fields[candidate.FieldCommit]
	if it.Type != candidate.Type || id == "" || !v.offers("commit.show") {
		return nil
	}
	c, err := call[whycmd.CommitOutput](v, "commit.show", input{"rev": id, "limit": few})
	if err != nil { // it has left the history
		return nil
	}
	return Div(Class("commit"),
		H2(Class("section"), txt("The commit"), muted(txt("by "+c.Author))),
		g.If(c.Body != "", commitMessage(c.Body)), changedFiles(c, ""),
		g.If(c.Next != nil, P(link(commitURL(id), txt("Show all "+text.Plural(c.Total, "file"))))))
}

// linkWords says what a link means, seen from the item that has it or from its target.
func linkWords(linkType string, fromTarget bool) string {
	meanings, known := map[string][2]string{
		"a": {"First side", "Disputed in"}, "b": {"Second side", "Disputed in"},
		"after": {"Waits for", "Holds up"}, "became": {"Became", "Came from"}, "caused_by": {"Caused by", "Caused"},
		"contradicts": {"Contradicts", "Contradicts"}, "derived_from": {"Derived from", "Gave rise to"}, "duplicates": {"Repeats", "Repeated by"},
		"guards": {"Guards against", "Guarded by"}, "meets": {"Meets", "Met by"}, "related": {"Related to", "Related to"},
		"settles": {"Settles", "Settled by"}, "split_from": {"Split from", "Split off"}, "supersedes": {"Replaces", "Replaced by"},
		"superseded_by": {"Replaced by", "Replaces"}, "supports": {"Supports", "Supported by"}, "task": {"Arose in", "Gave rise to"},
	}[linkType]
	if !known {
		meanings = [2]string{brief.Label(linkType), "Linked as “" + words(linkType) + "” from"}
	}
	if fromTarget {
		return meanings[1]
	}
	return meanings[0]
}

func linksCard(out itemcmd.ShowOutput) g.Node {
	one := func(label string, id event.ItemID) g.Node {
		title, here := out.TitleOf(id)
		if !here {
			return row(label, muted(txtf("%s, which this branch lacks", id)))
		}
		return row(label, link(itemURL(id), prose(title)))
	}
	return g.If(len(out.Links)+len(out.Backlinks) > 0 && out.Disputed == nil, card("Links", Dl(Class("facts"), ID("links"),
		g.Map(out.Links, func(l item.Link) g.Node { return one(linkWords(l.Type, false), l.To) }),
		g.Map(out.Backlinks, func(l itemcmd.Backlink) g.Node { return one(linkWords(l.Type, true), l.From) }))))
}

// isAutomatic reports whether Annals did something by itself, though in the name of the person who happened to run it.
func isAutomatic(it itemcmd.Item, h itemcmd.Happening) bool {
	_, verb, _ := strings.Cut(string(h.Op), ".")
	verbs := []string{"noticed", "shelved", "found", "extracted"}
	if failure.IsLearnt(it.Item) {
		verbs = []string{"added", "cleared"}
	}
	return h.Actor.Kind == event.Person && slices.Contains(verbs, verb)
}

func (v *visit) historyCard(out itemcmd.ShowOutput) g.Node {
	history := slices.Clone(out.History)
	slices.Reverse(history)
	shown, pager := partOf(v, history, pageSize)
	// What a person wrote last can be undone from here, long after the note that said so has gone.
	var undoable event.ID
	if v.offers("undo") && len(history) > 1 && history[0].Undoable && history[0].Actor.Kind == event.Person && !isAutomatic(out.Item, history[0]) {
		undoable = history[0].ID
	}
	return card("History", Ul(Class("rows"), g.Map(shown, func(h itemcmd.Happening) g.Node {
		_, verb, _ := strings.Cut(string(h.Op), ".")
		by := h.Actor.String()
		if isAutomatic(out.Item, h) {
			by = "Annals"
		}
		body, _ := json.MarshalIndent(h.Body, "", "  ") // it was decoded from JSON
		return Li(Details(Class("fold grow"), Summary(Strong(txt(verb)), txt(" by "+by), muted(txt(" · "), minute(h.Time))), preformatted(string(body))),
			g.If(h.Undone, badge("taken back")), g.If(h.Place != out.Place, badge(string(h.Place))),
			g.If(h.ID == undoable, Div(Class("inline"), action("undo", about(out.Item, "event", h.ID), submit("Undo")))))
	})), pager)
}
