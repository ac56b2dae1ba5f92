package lesson

import (
	"context"
	"path"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Work describes a task, or the change that it made.
type Work struct {
	Paths []string
	Tags  []string
	Query string
}

// Bounds on the search for advisory lessons, so that its cost does not follow the ledger's size.
const (
	perLook   = 8
	mostLooks = 32
)

// Advise adds the lessons that share the work's tags or words, or a required lesson's tags, and then the user's own.
func (r *Resolver) Advise(ctx context.Context, w Work, global []Lesson) error {
	tags, phrases := r.cues(w)
	var ids []event.ItemID
	for _, tag := range tags {
		more, err := r.source.Keyed(ctx, tagged(tag.text), perLook)
		if err != nil {
			return err
		}
		ids = append(ids, more...)
	}
	for _, phrase := range phrases {
		more, err := r.source.Worded(ctx, phrase.text, perLook)
		if err != nil {
			return err
		}
		ids = append(ids, more...)
	}
	slices.Sort(ids)
	found, err := r.source.Get(ctx, slices.Compact(ids))
	for _, l := range found.Lessons {
		r.advise(l, tags, phrases)
	}
	for _, l := range global {
		if r.matches[l.ID] == nil {
			r.add(l, Advisory, 0, "promoted to your global store")
			r.advise(l, tags, phrases)
			r.matches[l.ID].Global = true
		}
	}
	return err
}

// cue is a tag or some words to look for.
type cue struct {
	text, origin string
	weight       float64
	needed       int // how many of its words a lesson must hold
}

func (r *Resolver) cues(w Work) (tags, phrases []cue) {
	note := func(list *[]cue, c cue) {
		if len(*list) < mostLooks && !slices.ContainsFunc(*list, func(o cue) bool { return o.text == c.text }) {
			*list = append(*list, c)
		}
	}
	for _, tag := range splitList(strings.ToLower(strings.Join(w.Tags, ","))) {
		note(&tags, cue{text: tag, origin: "which was asked for", weight: 3})
	}
	for _, m := range r.Matches() {
		for _, tag := range m.Tags() {
			if m.Class == Required {
				note(&tags, cue{text: tag, origin: "as on required lesson " + string(m.ID), weight: 1})
			}
		}
	}
	for _, word := range text.LowerWords(w.Query, "-") {
		note(&tags, cue{text: word, origin: "a word of the query", weight: 2})
	}
	if words := len(text.SetOf(w.Query)); words > 0 {
		note(&phrases, cue{text: w.Query, origin: "the query", weight: 2, needed: min(1+words/3, 3)})
	}
	for _, p := range w.Paths {
		for _, word := range text.LowerWords(p, "-") {
			note(&tags, cue{text: word, origin: "a word of " + p, weight: 1})
		}
		name, _, _ := strings.Cut(path.Base(item.Stem(p)), ".")
		if words := len(text.SetOf(name)); words > 0 && !isStockName(name) {
			note(&phrases, cue{text: name, origin: "the name of " + p, weight: 1, needed: words})
		}
	}
	return tags, phrases
}

func (r *Resolver) advise(l Lesson, tags, phrases []cue) {
	own, words := l.Tags(), text.SetOf(l.prose())
	for _, tag := range tags {
		if slices.Contains(own, tag.text) {
			r.add(l, Advisory, tag.weight, "tag %s, %s", tag.text, tag.origin)
		}
	}
	for _, phrase := range phrases {
		wanted := text.SetOf(phrase.text)
		if shared := words.Shared(wanted); shared >= phrase.needed {
			r.add(l, Advisory, phrase.weight*float64(shared)/float64(len(wanted)), "its text matches %s", phrase.origin)
		}
	}
}

// isStockName reports whether a file's name says nothing of its subject.
func isStockName(name string) bool {
	return len(name) < 3 || slices.Contains(strings.Fields(
		"main index lib src app mod init util utils common core test tests doc docs readme types internal pkg cmd file"), strings.Trim(strings.ToLower(name), "_"))
}
