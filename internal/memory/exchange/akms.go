package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// maxTitleRunes bounds a title that is made from a symptom.
const maxTitleRunes = 120

// isAKMS reports whether text starts with an AKMS registry or lesson.
func isAKMS(text string) bool {
	v := jsonValue{text: text[:valueLen(text)]}
	return v.isObject() && !v.has("type", "title") && v.has("lessons", "_field_spec", "date_found", "found_by")
}

// addLessons adds the lessons of a version 1 registry, or one lesson of version
// 2, whose own registry holds none.
func (b *Batch) addLessons(v jsonValue) {
	version, versioned := v.member("schema_version")
	if versioned && version.String() != "1" && version.String() != "2" {
		b.fault(version.line, fmt.Errorf("schema_version %.20s is not 1 or 2: a newer annals may read it", version))
		return
	}
	lessons, ok := v.member("lessons")
	switch {
	case ok && !lessons.isList():
		b.fault(lessons.line, shapeError("lessons", `[{"id":"L001","symptom":"…"}]`))
	case ok:
		for lesson := range lessons.elements() {
			b.addLesson(lesson)
			if b.full {
				return
			}
		}
	case !versioned || v.has("id", "symptom"):
		b.addLesson(v)
	}
}

func (b *Batch) addLesson(v jsonValue) {
	if !v.has("id", "symptom") {
		b.fault(v.line, errors.New("not an AKMS lesson: give it an id and a symptom, or remove it"))
		return
	}
	if len(v.text) > maxRowBytes {
		b.fault(v.line, errLongRow)
		return
	}
	var (
		row   = Row{Type: "failure"}
		found string
		errs  []error
	)
	for key, value := range v.members() {
		key = snakeCase(key)
		if key == "date_found" {
			found = value.String()
		} else {
			errs = append(errs, row.setLesson(key, value))
		}
	}
	if found != "" {
		errs = append(errs, row.sight("date_found", Occurrence{Date: found, Source: cmp.Or(row.Fields["found_by"], "akms")}))
	}
	row.Title = cmp.Or(headline(row.Fields["symptom"]), "Lesson "+row.ID)
	for _, name := range requiredFields(row.Type) {
		if strings.TrimSpace(row.Fields[name]) == "" {
			delete(row.Fields, name)
			errs = append(errs, row.setField(name, unknown))
		}
	}
	b.add(v.line, row, errors.Join(errs...))
}

// setLesson sets one member of a lesson.
func (r *Row) setLesson(key string, v jsonValue) error {
	switch {
	case key == "schema_version":
	case key == "id":
		r.ID = v.String()
	case key == "related":
		for _, id := range splitList(v.String()) {
			r.Links = append(r.Links, Link{Type: "related", To: id})
		}
	case key == "references" && v.isObject():
		var references []string
		for kind, target := range v.members() {
			if text := target.String(); text != "" {
				references = append(references, kind+": "+text)
			}
		}
		return r.setField(key, joinReadably(references))
	case key == "location" && v.isObject(), key == "found_by" && v.isObject():
		var errs []error
		for name, value := range v.members() {
			name = snakeCase(name)
			if name == "type" {
				name = key
			}
			errs = append(errs, r.setLessonText(name, value.String()))
		}
		return errors.Join(errs...)
	default:
		return r.setLessonText(key, v.String())
	}
	return nil
}

// setLessonText sets a field, or the paths from a lesson's "a.py and b.py".
func (r *Row) setLessonText(name, text string) error {
	if name != "file" {
		return r.setField(name, text)
	}
	for file := range strings.SplitSeq(text, " and ") {
		r.Paths = append(r.Paths, splitList(file)...)
	}
	return nil
}

// headline returns text on one line, cut at a word if it is too long for a title.
func headline(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	runes := []rune(line)
	if len(runes) <= maxTitleRunes {
		return line
	}
	line = string(runes[:maxTitleRunes-1])
	if i := strings.LastIndexByte(line, ' '); i > len(line)/2 {
		line = line[:i]
	}
	return line + "…"
}
