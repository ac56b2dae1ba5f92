package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app/itemcmd"
	"annals/internal/memory/record"
	"annals/internal/problem"
	"annals/internal/store/item"
	"annals/internal/text"
)

// amendForm holds each box beside the text that it was shown with, so that only what was changed is sent on.
func amendForm(it itemcmd.Item) g.Node {
	boxes := g.Group{box("title", "", it.Title, Required()), hidden(wasPrefix+"title", it.Title)}
	for _, field := range record.FieldOrder(it.Item) {
		name := "fields." + field
		isFixed := it.Type == record.Failure && field == "symptom" && it.Fields[field] != item.Unknown // it stays as it was first seen
		if !isFixed {
			unknown := g.If(slices.Contains(record.Required(it.Type), field), Placeholder("unknown"))
			boxes = append(boxes, recordBox(it.Type, field, boxText(it, name), unknown), hidden(wasPrefix+name, boxText(it, name)))
		}
	}
	boxes = append(boxes, longBox("paths", "one a line", boxText(it, "paths")), hidden(wasPrefix+"paths", boxText(it, "paths")))
	return fold("Amend", action("amend", about(it), boxes, primary("Save")))
}

// recordBox is the box for one of an item's fields.
func recordBox(typ, field, value string, attributes ...g.Node) g.Node {
	if typ == record.Requirement && field == "status" {
		return choice("Status", "fields.status", value, record.RequirementStatuses()...)
	}
	help := map[string]string{
		"symptom": "what you saw", "trigger": "what brings it on", "root_cause": "why it happens, or “unknown”", "fix": "what cured it, or “unknown”",
		"asked": "the question in full", "what": "was decided", "alternatives": "that were turned down",
		"behavior": "what really happens", "misleading_symptom": "what it looks like", "area": "the part of the project that has changed",
	}[field]
	return longBox("fields."+field, help, value, attributes...)
}

// boxText returns what a box of the amend form shows for an item.
func boxText(it itemcmd.Item, name string) string {
	value := it.Fields[strings.TrimPrefix(name, "fields.")]
	switch {
	case name == "title":
		return it.Title
	case name == "paths":
		return strings.Join(it.Paths, "\n")
	case value == item.Unknown:
		return ""
	}
	return tidy(value)
}

// amendment returns amend's input for the boxes that were changed, or nil if none was.
// It is refused if someone else has changed one of those meanwhile.
func (f sentForm) amendment(now itemcmd.ShowOutput) (input, error) {
	in, fields, unset := input{"id": now.ID}, map[string]string{}, []string{}
	var clashes, kept []string
	changed := false
	for _, was := range slices.Sorted(maps.Keys(f.PostForm)) {
		name, isBox := strings.CutPrefix(was, wasPrefix)
		if !isBox {
			continue
		}
		field := strings.TrimPrefix(name, "fields.")
		shown, typed, present := f.typed(was), f.typed(name), boxText(now.Item, name)
		// Saving a field that two branches set differently settles it, though the box is as it was.
		disputed := slices.ContainsFunc(now.Conflicts, func(c item.Conflict) bool { return c.Field == field }) && present == shown
		switch {
		case typed == shown && !disputed:
			if present != shown {
				kept = append(kept, "“"+labelOf(name)+"”")
			}
			continue
		case present != shown && present != typed:
			clashes = append(clashes, fmt.Sprintf("“%s” to “%s”", labelOf(name), text.Line(present, 300)))
			f.PostForm.Set(was, present) // so that sending it again replaces that
		case name == "title":
			in[name] = cmp.Or(typed, " ") // which is refused, where none would be passed over
		case name == "paths" && typed != "":
			in[name] = linesOf(typed)
		case typed == "" && !slices.Contains(record.Required(now.Type), field):
			unset = append(unset, field)
		default:
			fields[field] = cmp.Or(typed, item.Unknown)
		}
		changed = true
	}
	switch {
	case len(clashes) > 0:
		return nil, problem.Refused("changed_meanwhile", "while you were typing, %s changed %s", lastWriter(now), strings.Join(clashes, ", and ")).
			WithHint("nothing was saved; save again to replace that with your text")
	case !changed:
		return nil, nil
	case len(kept) > 0:
		f.notices = append(f.notices, fmt.Sprintf("meanwhile %s changed %s, and that was kept", lastWriter(now), strings.Join(kept, " and ")))
	}
	in["fields"], in["unset"] = fields, unset
	return in, nil
}

// checkStatus refuses a form about an item that someone has dealt with since it was shown.
func (f sentForm) checkStatus(now itemcmd.ShowOutput) error {
	if now.Status == f.typed(statusField) {
		return nil
	}
	f.PostForm.Set(statusField, now.Status)
	return problem.Refused("changed_meanwhile", "since this page was shown, the %s has become %s; the last to change it was %s", now.Type, words(now.Status), lastWriter(now)).
		WithHint("nothing was done; reload to see it, or send this again if it still applies")
}

func lastWriter(it itemcmd.ShowOutput) string {
	if len(it.History) == 0 {
		return "someone"
	}
	return it.History[len(it.History)-1].Actor.String()
}
