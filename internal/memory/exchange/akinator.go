package exchange

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	// placeholder is what Akinator writes for a field that it was not given.
	placeholder = "_not recorded_"
	// unknown stands in for a required field that another tool's record lacks.
	unknown = "_Unknown - ask the owner and record the answer._"
)

// requiredFields returns the fields that Akinator requires of a kind of record,
// and nil if it has no such kind.
func requiredFields(kind string) []string {
	switch kind {
	case "failure":
		return []string{"symptom", "trigger", "root_cause", "fix"}
	case "question":
		return []string{"asked", "answer", "answered_by"}
	case "decision":
		return []string{"what", "alternatives", "why"}
	case "surprise":
		return []string{"behavior", "misleading_symptom", "why"}
	case "requirement":
		return []string{"statement", "status", "source"}
	case "drift":
		return []string{"area", "before", "after", "why"}
	}
	return nil
}

// isAkinator reports whether text has front matter with one of Akinator's kinds.
func isAkinator(text string) bool {
	entries, _ := frontMatter(&cursor{text, 1})
	return slices.ContainsFunc(entries, func(e entry) bool {
		return e.key == "kind" && requiredFields(strings.ToLower(e.value)) != nil
	})
}

// readAkinator reads the one record that a file holds.
func (b *Batch) readAkinator(text string) {
	c := cursor{text, 1}
	entries, ok := frontMatter(&c)
	if !ok {
		b.fault(1, errors.New("no front matter: put kind, id and title between two --- lines, or move the file out of the ledger"))
		return
	}
	var row Row
	faults := len(b.Faults)
	for _, e := range entries {
		if err := row.setEntry(e); err != nil {
			b.fault(e.line, err)
		}
	}
	for _, s := range sections(&c) {
		if err := row.setSection(s); err != nil {
			b.fault(s.line, err)
		}
	}
	if len(b.Faults) > faults {
		return
	}
	for _, module := range splitList(row.Fields["module"]) {
		module = strings.Trim(module, "`")
		if looksLikePath(module) {
			row.Paths = append(row.Paths, module)
		}
	}
	row.linkToFailure()
	b.add(1, row, nil)
}

func (r *Row) setEntry(e entry) error {
	switch e.key {
	case "kind":
		return r.setText(column{"type", true}, e.value)
	case "id", "title":
		return r.setText(column{e.key, true}, e.value)
	case "occurrences":
		return r.addOccurrence(e.value)
	case "sources": // They repeat the occurrences'.
		return nil
	}
	return r.extendField(e.key, ", ", e.value)
}

func (r *Row) setSection(s entry) error {
	if s.value == placeholder {
		if !slices.Contains(requiredFields(r.Type), s.key) {
			return nil
		}
		s.value = unknown
	}
	return r.extendField(s.key, "\n\n", s.value)
}

// extendField sets a field, or adds value to what it holds.
func (r *Row) extendField(name, separator, value string) error {
	if old, ok := r.Fields[name]; ok && value != "" {
		r.Fields[name] = old + separator + value
		return nil
	}
	return r.setField(name, value)
}

// addOccurrence adds "DATE (source) - note", in which only the date is required
// and the source may hold brackets of its own.
func (r *Row) addOccurrence(text string) error {
	if text == "" || text == "[]" {
		return nil
	}
	date, rest, _ := strings.Cut(text, " ")
	inner, hasSource := strings.CutPrefix(rest, "(")
	if !hasSource {
		return r.sight("occurrence date", Occurrence{Date: date, Note: strings.TrimPrefix(rest, "- ")})
	}
	source, note, closed := strings.Cut(inner, ") - ")
	if !closed {
		source, closed = strings.CutSuffix(inner, ")")
	}
	if !closed {
		return fmt.Errorf("occurrence %.60q cannot be read: write it as YYYY-MM-DD (source) - note", text)
	}
	return r.sight("occurrence date", Occurrence{Date: date, Source: source, Note: note})
}

// sight adds an occurrence, and dates the row by its earliest.
func (r *Row) sight(what string, o Occurrence) (err error) {
	if o.Date, err = parseDay(what, o.Date); err != nil {
		return err
	}
	r.Occurrences = append(r.Occurrences, o)
	if day, _ := parseAny(o.Date, time.DateOnly); r.CreatedAt.IsZero() || day.Before(r.CreatedAt) {
		r.CreatedAt = day
	}
	return nil
}

// linkToFailure ties a decision called distil-<id> to that failure. Its title ends with
// "-> rule", and its What with "becomes: rule".
func (r *Row) linkToFailure() {
	failure, ok := strings.CutPrefix(r.ID, "distil-")
	if !ok || failure == "" || r.Type != "decision" {
		return
	}
	for _, text := range []string{r.Title, r.Fields["what"]} {
		verdict := text[strings.LastIndexAny(text, ">→:")+1:]
		if as := strings.ToLower(strings.TrimFunc(verdict, func(r rune) bool { return !unicode.IsLetter(r) })); isDistillation(as) {
			r.Settles = &Settles{Failure: failure, As: as}
			r.Links = append(r.Links, Link{Type: "settles", To: failure})
			return
		}
	}
}

// looksLikePath reports whether module names a file or folder inside a
// repository, rather than a package, an address or a phrase.
func looksLikePath(module string) bool {
	if strings.ContainsAny(module, ` :\`) || strings.Contains(module, "..") || strings.IndexAny(module, "/~") == 0 {
		return false
	}
	ext := path.Ext(module)
	hasExtension := len(ext) > 1 && len(ext) <= len(".json") && ext == strings.ToLower(ext)
	return hasExtension || strings.Contains(module, "/")
}
