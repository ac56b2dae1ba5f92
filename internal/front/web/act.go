package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"annals/internal/app"
	"annals/internal/app/documentcmd"
	"annals/internal/app/itemcmd"
	"annals/internal/app/recordcmd"
	"annals/internal/app/rulecmd"
	"annals/internal/app/sessioncmd"
	"annals/internal/knowledge/ingestion"
	"annals/internal/problem"
	"annals/internal/store/item"
	"annals/internal/text"
)

// A form's own fields, beside the capability's parameters.
const (
	// nextField says where to go afterwards. Without it, that is the item which the form made.
	nextField = "_next"
	// Each of these names a box that was shown with text in it. If that comes back
	// empty, its value is removed, or becomes unknown. Any other empty box changes nothing.
	unsetField, unknownField = "_unset", "_unknown"
)

// noticeParam carries what a form has to tell to the page that follows it.
const noticeParam = "notice"

// act carries out what a form asks, and goes on to a page that shows the result.
func act(v *visit) (screen, error) {
	if err := v.ParseForm(); err != nil {
		return screen{}, problem.Invalid("bad_request", "read the form: %w", err).WithHint("send less at a time")
	}
	// Going to another page, as to watch a view fill in, does not call off what was asked.
	v.Request = v.WithContext(context.WithoutCancel(v.Context()))
	v.readEmptied()
	name := v.PathValue("capability")
	in := input{}
	if c, known := v.capabilities[name]; known {
		for _, p := range c.Params() {
			in[p.Name] = v.formValue(p)
		}
	}
	out, err := call[app.Output](v, name, in)
	if err != nil {
		return screen{}, err
	}
	made := "/"
	switch out := out.(type) {
	case sessioncmd.ForkOutput:
		return forkedScreen(out), nil
	case documentcmd.IngestOutput:
		v.notices = append([]string{accountOf(out)}, v.notices...)
	case recordcmd.AddOutput:
		made = itemURL(out.ID)
	case itemcmd.Changed:
		made = itemURL(out.ID)
	case rulecmd.DistilOutput:
		if out.Item != nil {
			made = itemURL(out.ID)
		}
	}
	return screen{redirect: withNotices(cmp.Or(v.next(), made), v.notices)}, nil
}

// next returns where the form asks to go afterwards, if that is a page of this site.
func (v *visit) next() string {
	next := v.PostFormValue(nextField)
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		return ""
	}
	return next
}

func withNotices(page string, notices []string) string {
	const most, longest = 5, 400
	u, err := url.Parse(page)
	if err != nil || len(notices) == 0 {
		return page
	}
	query := u.Query()
	for _, notice := range notices[:min(len(notices), most)] {
		query.Add(noticeParam, text.Line(notice, longest))
	}
	return to(u.Path, query)
}

func accountOf(out documentcmd.IngestOutput) string {
	if out.Status == ingestion.Unchanged {
		return "No document has changed since they were last read."
	}
	c := out.Counts
	return fmt.Sprintf("Read %s: %s, %s.", text.Plural(c.Read, "file"), text.Plural(c.NewAtoms, "new atom"), text.Plural(c.Contradictions, "new contradiction"))
}

// readEmptied puts what the boxes that were emptied mean in the terms of amend.
func (v *visit) readEmptied() {
	for _, box := range v.PostForm[unknownField] {
		v.PostForm.Set(box, cmp.Or(v.typed(box), item.Unknown))
	}
	for _, box := range v.PostForm[unsetField] {
		if v.typed(box) == "" {
			v.PostForm.Set("unset", v.typed("unset")+"\n"+strings.TrimPrefix(box, "fields."))
		}
	}
}

// typed returns the text of one of the form's boxes.
func (v *visit) typed(box string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.PostFormValue(box), "\r\n", "\n"))
}

// formValue returns a parameter as the form gave it, or "" if it did not. What is of the wrong type is left for the capability to refuse.
func (v *visit) formValue(p app.Param) any {
	given := v.typed(p.Name)
	switch p.Type.Kind() {
	case reflect.Map:
		fields := map[string]string{}
		for box := range v.PostForm {
			if field, ours := strings.CutPrefix(box, p.Name+"."); ours && v.typed(box) != "" {
				fields[field] = v.typed(box)
			}
		}
		if len(fields) > 0 {
			return fields
		}
	case reflect.Slice:
		var lines []string
		for line := range strings.Lines(given) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, line)
			}
		}
		if len(lines) > 0 {
			return lines
		}
	case reflect.Bool:
		return given != ""
	case reflect.Int, reflect.Float64:
		if n, err := strconv.ParseFloat(given, 64); err == nil {
			return n
		}
	}
	return given
}
