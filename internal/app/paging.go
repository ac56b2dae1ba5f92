package app

import (
	"strconv"

	"annals/internal/app/page"
	"annals/internal/problem"
	"annals/internal/store/index"
)

// DefaultLimit is how many entries a list gives unless it is asked for another number.
const DefaultLimit = 25

// Paging is the input of every list.
type Paging struct {
	Limit  *int   `json:"limit,omitempty" cli:",N" jsonschema:"how many to give; 0 for all (default 25)"`
	Cursor string `json:"cursor,omitempty" jsonschema:"next, from the previous answer"`
}

// Window returns the part of a list that was asked for.
func (p Paging) Window() (index.Window, error) {
	w := index.Window{Limit: DefaultLimit}
	if p.Limit != nil {
		w.Limit = *p.Limit
	}
	var err error
	if p.Cursor != "" {
		w.Offset, err = strconv.Atoi(p.Cursor)
	}
	if err != nil || w.Offset < 0 || w.Limit < 0 {
		return w, problem.Invalid("usage", "the limit or the cursor is not valid").
			WithHint("the limit is 0 or more, and the cursor is the value of next in the previous answer")
	}
	return w, nil
}

// Page is part of a list.
type Page[T any] struct {
	Items []T     `json:"items"`
	Total int     `json:"total"`
	Next  *string `json:"next" jsonschema:"the cursor of the next part, or null at the end"`
}

// PageOf returns the items in a window as a page of a longer list.
func PageOf[T any](items []T, total int, w index.Window) Page[T] {
	p := Page[T]{Items: OrEmpty(items), Total: total}
	if end := w.Offset + len(items); end < total && len(items) > 0 {
		p.Next = new(strconv.Itoa(end))
	}
	return p
}

// SlicePage returns the part of a whole list that was asked for.
func SlicePage[T any](all []T, in Paging) (Page[T], error) {
	w, err := in.Window()
	if err != nil {
		return Page[T]{}, err
	}
	part := all[min(w.Offset, len(all)):]
	if w.Limit > 0 {
		part = part[:min(w.Limit, len(part))]
	}
	return PageOf(part, len(all), w), nil
}

// RenderRest says how to get what a page left out.
func (l Page[T]) RenderRest(p *page.Page) {
	if l.Next != nil {
		p.Line("%v", page.Faint(strconv.Itoa(len(l.Items))+" of "+strconv.Itoa(l.Total)+"; --cursor "+*l.Next+" goes on, and --limit 0 gives all"))
	}
}
