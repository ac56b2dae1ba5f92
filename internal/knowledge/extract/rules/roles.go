package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// classifyByRole is classify for what the document's role lets it give.
func (r *reader) classifyByRole(u *unit) (atom.Draft, bool) {
	role := r.doc.Role
	switch {
	case role.GivesConventions():
		return r.convention(u)
	case role == source.Plan && !r.doc.Named:
		return r.fromPlan(u)
	case r.isFrontPage() && u.role == features:
		if draft, ok := wholeItem(u, atom.Claim, atom.TagFeature); ok {
			return draft, true
		}
	case r.isFrontPage() && u.role == principles:
		if draft, ok := wholeItem(u, atom.Requirement, atom.TagPrinciple); ok {
			return draft, true
		}
	}
	draft, ok := r.classify(u)
	switch role {
	case source.Spec:
		readAlready := draft.Kind == atom.Requirement || draft.Kind == atom.Claim || draft.Kind == atom.ActionItem // whole, by readSpec
		wanted := !readAlready || u.role == nonGoals
		return draft, ok && wanted
	case source.Note: // what it requires or fears was so at the time
		lasts := r.doc.Named || draft.Kind == atom.Decision || u.label != ""
		return draft, ok && lasts
	}
	return draft, ok
}

// convention finds a rule for those who work on the project, in a file that is there to give them.
func (r *reader) convention(u *unit) (atom.Draft, bool) {
	draft := draftOf(atom.Requirement, 0.75, atom.TagConvention)
	w := u.words
	isDetail := u.parent != nil && !u.completes && u.block.Level > 1
	if len(w) < 5 || u.cells != nil || u.asks() || u.block.Box != "" || isDetail || courtesies.in(w) {
		return draft, false
	}
	at, _ := obligations.find(w)
	forbids := bans.opens(w)
	listedUse := w[0] == "use" && u.block.Kind == source.Item && u.first && len(w) >= 7
	orders := forbids || listedUse || w[0] == "always" || w[0] == "prefer"
	binds := at > 0 && !isReported(w, at) && !hedges.in(w) && !guesses.in(w) && !subordinators.in(w[1:at])
	if forbids || prohibitions.in(w) {
		draft.Polarity = negative
	}
	if orders && !u.leadsIn() {
		draft.Body = u.text // an order needs no lead-in
	}
	switch {
	case r.isForSomeFiles():
		draft.Confidence = 0.65 // too little to be told unasked
	case !forbids && !binds && w[0] != "always":
		draft.Confidence = 0.7 // advice goes after rules
	}
	isRule := orders || binds
	return draft, isRule && capitalised(u.text) && !dangles(w) && !pointsAway(w)
}

// courtesies put a newcomer at ease. They are worded like bans, and forbid nothing.
var courtesies = &lexicon{list: `don't hesitate, do not hesitate, never hesitate, don't worry, do not worry, don't be afraid, do not be afraid,
	don't be shy, do not be shy, don't be discouraged, do not be discouraged, don't get discouraged, don't be intimidated, don't despair, don't fret,
	don't feel, do not feel, never mind, feel free`}

var bans = &lexicon{list: `never, don't, avoid, do not`}

// isForSomeFiles reports whether the front matter of an agent's rules keeps them to some files or occasions.
func (r *reader) isForSomeFiles() bool {
	narrowed := false
	for _, b := range r.doc.Blocks {
		if b.Kind != source.Field {
			break
		}
		switch strings.ToLower(b.Key) {
		case "alwaysapply":
			return valueOf(b) != "true"
		case "globs", "applyto", "paths", "filematchpattern":
			narrowed = !slices.Contains([]string{"**", "**/*"}, strings.Trim(valueOf(b), `"'`))
		}
	}
	return narrowed
}

// fromPlan finds what a plan that is under way asks for and leaves open. What it says of the system was so when it was written.
func (r *reader) fromPlan(u *unit) (atom.Draft, bool) {
	draft, ok := r.classify(u)
	ok = ok && u.words.at(0) != "step"
	switch draft.Kind {
	case atom.Claim, atom.Entity:
		return draft, false
	case atom.Requirement:
		firm := draft.Confidence > 0.7 || u.role == nonGoals
		return draft, ok && firm
	}
	return draft, ok
}

// isFinishedPlan reports whether a plan says that it is done. A dated one is the script of one session, whose boxes nobody ticks.
func (r *reader) isFinishedPlan() bool {
	if r.doc.Role != source.Plan || r.doc.Named {
		return false
	}
	has := func(box string) bool {
		return slices.ContainsFunc(r.doc.Blocks, func(b source.Block) bool { return b.Box == box })
	}
	allTicked := has("x") && !has(" ")
	return r.standing.finished || source.IsDated(r.doc.Path) || allTicked
}

// isFrontPage reports whether the document is the README of the whole project.
func (r *reader) isFrontPage() bool {
	dir, name := path.Split(strings.ToLower(r.doc.Path))
	return strings.HasPrefix(name, "readme") && slices.Contains([]string{"", "docs/", ".github/"}, dir)
}

// wholeItem takes all of the item or run-in paragraph that u opens, in a README's list of features or principles.
func wholeItem(u *unit, kind atom.Kind, tag string) (atom.Draft, bool) {
	b := u.block
	draft := draftOf(kind, 0.8, tag)
	name, _, hasName := strings.Cut(b.Text, ": ")
	isRunIn := b.Kind == source.Paragraph && hasName && len(wordsOf(name)) <= 4
	isEntry := u.inTopItem() || isRunIn
	if !u.first || !isEntry || len(wordsOf(b.Text)) < 4 || strings.HasSuffix(b.Text, ":") || pointsAway(u.words) {
		return draft, false
	}
	isPicture := func(r rune) bool { return !isWordRune(r) && r != '`' }
	draft.Body = strings.TrimLeftFunc(b.Text, isPicture)
	u.whole = true
	return draft, true
}
