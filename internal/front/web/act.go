package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/app"
	"annals/internal/app/documentcmd"
	"annals/internal/app/itemcmd"
	"annals/internal/app/recordcmd"
	"annals/internal/app/rulecmd"
	"annals/internal/app/sessioncmd"
	"annals/internal/knowledge/ingestion"
	"annals/internal/memory/brief"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/text"
)

// act carries out what a form asks, and goes on to a page that shows the result. A form that is sent twice acts once.
func act(v *visit) (screen, error) {
	if err := v.ParseForm(); err != nil {
		return screen{}, problem.Invalid("bad_request", "read the form: %w", err).WithHint("send less at a time")
	}
	// Going to another page, as to watch a view fill in, does not call off what was asked.
	v.Request = v.WithContext(context.WithoutCancel(v.Context()))
	f := sentForm{visit: v, capability: v.PathValue("capability")}
	o := v.outcomes.once(f.capability+"?"+v.PostForm.Encode(), f.carryOut)
	switch {
	case o.err != nil:
		return f.retryScreen(o.err), nil //nolint:nilerr // the page explains it, and has its status
	case o.fork != nil:
		return screen{redirect: "/forks/" + o.key}, nil
	}
	next, err := url.Parse(cmp.Or(f.next(), o.page, "/"))
	if err != nil {
		next = &url.URL{Path: "/"}
	}
	return screen{redirect: to(next.Path, next.Query(), doneParam, o.key)}, nil
}

// sentForm is a form as it came back.
type sentForm struct {
	*visit
	capability string
}

func (f sentForm) carryOut(o *outcome) error {
	in := input{}
	for _, p := range f.capabilities[f.capability].Params() {
		in[p.Name] = f.valueOf(p)
	}
	var subject event.ItemID // the item whose history will hold the action
	if f.PostForm.Has(statusField) {
		now, err := call[itemcmd.ShowOutput](f.visit, "show", input{"id": f.typed("id")})
		if err != nil {
			return err
		}
		subject, o.page = now.ID, itemURL(now.ID)
		if f.capability != "amend" {
			err = f.checkStatus(now)
		} else {
			in, err = f.amendment(now)
		}
		if err != nil {
			return err
		}
		if in == nil {
			o.said = "Nothing was changed."
			return nil
		}
	}
	began := time.Now().Truncate(time.Microsecond)
	out, err := call[app.Output](f.visit, f.capability, in)
	if err != nil {
		return err
	}
	made := f.describe(o, out)
	if made != "" {
		o.page = itemURL(made)
	}
	o.warnings = f.notices
	if subject = cmp.Or(subject, made); subject != "" {
		o.undo = f.undoingSince(subject, began)
	}
	return nil
}

// describe says what an answer means, and returns the item that it is about, if any.
func (f sentForm) describe(o *outcome, out app.Output) event.ItemID {
	var it itemcmd.Item
	verb := "Recorded"
	switch out := out.(type) {
	case sessioncmd.ForkOutput:
		o.fork = &forked{out, f.typed("instruction")}
		return ""
	case documentcmd.IngestOutput:
		o.said = accountOf(out)
		return ""
	case documentcmd.Reviewed:
		it, verb = out.Item, cmp.Or(map[string]string{"review.confirm": "Confirmed", "review.edit": "Edited"}[f.capability], "Reviewed")
	case recordcmd.AddOutput:
		it = out.Item
	case itemcmd.Changed:
		it, verb = out.Item, out.Said
	case itemcmd.UndoOutput:
		it, verb = out.Item, out.Said
	case rulecmd.DistilOutput:
		if out.Item != nil {
			it = *out.Item
		}
	}
	if it.ID == "" {
		o.said = brief.Label(f.capability) + ": done."
		return ""
	}
	o.said = fmt.Sprintf("%s the %s “%s”.", verb, kindOf(it), text.Line(it.Title, 100))
	hasNewStatus := f.PostForm.Has(statusField) && string(it.ID) == f.typed("id") && it.Status != f.typed(statusField)
	if hasNewStatus && !strings.EqualFold(verb, it.Status) {
		o.said += " It is now " + words(it.Status) + "."
	}
	return it.ID
}

// undoingSince returns what takes back the latest that a person wrote about an item since a time, or nil if nothing can.
func (f sentForm) undoingSince(id event.ItemID, began time.Time) *undoing {
	label := "Undo"
	if f.capability == "undo" {
		label = "Redo"
	}
	shown, _ := call[itemcmd.ShowOutput](f.visit, "show", input{"id": id}) // without it, no undo is offered
	for _, h := range slices.Backward(shown.History) {
		if !h.Time.Before(began) && h.Actor.Kind == event.Person && h.Undoable {
			return &undoing{label, input{"id": id, "event": h.ID}}
		}
	}
	return nil
}

// next returns where the form asks to go afterwards, if that is a page of this site.
func (f sentForm) next() string {
	next := f.PostFormValue(nextField)
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		return ""
	}
	return next
}

func accountOf(out documentcmd.IngestOutput) string {
	if out.Status == ingestion.Unchanged {
		return "No document has changed since they were last read."
	}
	c := out.Counts
	return fmt.Sprintf("Read %s: %s, %s.", text.Plural(c.Read, "file"), text.Plural(c.NewAtoms, "new atom"), text.Plural(c.Contradictions, "new contradiction"))
}

// typed returns the text of one of the form's boxes.
func (f sentForm) typed(name string) string { return tidy(f.PostFormValue(name)) }

// tidy takes out what a browser's box adds to a text or drops from it.
func tidy(s string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s))
}

// valueOf returns a parameter as the form gave it, or "" if it did not. What is of the wrong type is left for the capability to refuse.
func (f sentForm) valueOf(p app.Param) any {
	given := f.typed(p.Name)
	switch p.Type.Kind() {
	case reflect.Map:
		fields := map[string]string{}
		for name := range f.PostForm {
			if field, ours := strings.CutPrefix(name, p.Name+"."); ours && f.typed(name) != "" {
				fields[field] = f.typed(name)
			}
		}
		if len(fields) > 0 {
			return fields
		}
	case reflect.Slice:
		if p.Name == "ids" {
			given = f.typed("id")
		}
		if given != "" {
			return linesOf(given)
		}
	case reflect.Bool:
		return given != ""
	case reflect.Int, reflect.Float64:
		if n, err := strconv.ParseFloat(given, 64); err == nil {
			return n
		}
	case reflect.String:
		if p.File && given != "" {
			return given + "\n" // as a file ends, and a patch must
		}
	}
	return given
}

func linesOf(s string) (lines []string) {
	for line := range strings.Lines(s) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
