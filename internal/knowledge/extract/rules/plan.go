package rules

import (
	"path"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// labelled takes a sentence at its word when it opens with "Warning:", "TODO:", "Decision:" or the like.
func (r *reader) labelled(u *unit) (atom.Draft, bool) {
	if len(u.words) < 4 {
		return atom.Draft{}, false
	}
	switch strings.ToLower(u.label) {
	case "risk":
		return riskOf(u, 0.85), true
	case "warning", "caution", "danger":
		return riskOf(u, 0.7), harms.in(u.words) && u.role != usage && !imperatives.opens(u.words)
	case "todo", "fixme", "action":
		return draftOf(atom.ActionItem, 0.7, "todo"), actionable(u.words)
	case "open question", "tbd":
		return draftOf(atom.Unknown, 0.8), true
	case "decision":
		return draftOf(atom.Decision, 0.85), true
	case "requirement":
		return draftOf(atom.Requirement, 0.85), true
	case "assumption":
		return draftOf(atom.Claim, 0.7, "assumption"), true
	case "non-goal":
		return r.nonGoal(u)
	}
	return atom.Draft{}, false
}

// nonGoal gives a negative requirement. The body says that it is one, or "Offline mode" would read as a wish.
func (r *reader) nonGoal(u *unit) (atom.Draft, bool) {
	draft := draftOf(atom.Requirement, 0.85, "non-goal")
	draft.Polarity = negative
	name, _, _ := strings.Cut(u.text, ": ")
	switch {
	case u.leadsIn() || len(u.words) < 2:
		return draft, false
	case u.first && u.block.Kind == source.Item && name != u.text && len(wordsOf(name)) <= 10 && capitalised(name):
		draft.Body = "Not a goal: " + name // what follows explains it
		return draft, true
	case excludes(u.words) && !dangles(u.words) && !hedges.in(u.words) && (u.completes || isSentence(u)):
		return draft, true
	case u.first && (u.block.Kind == source.Item && u.block.Level <= 1 || u.cells != nil || u.label != "") && !dangles(u.words) && !pointsAway(u.words):
		draft.Body = "Not a goal: " + strings.TrimRight(withoutConnective(u.text), " -–—")
		return draft, true
	}
	return draft, false
}

// excludes reports whether w itself says that something is left out. A "no" in its reason does not.
func excludes(w words) bool {
	at, _ := exclusions.find(w)
	return at >= 0 && w[0] != "to" && !imperatives.opens(w) && !subordinators.in(w[min(at, 1):at])
}

var exclusions = &lexicon{list: `not, no, never, won't, doesn't, don't, isn't, aren't, out of scope, outside, non-goal, excluded`}

// question finds what is left open, in a section of open questions.
func (r *reader) question(u *unit) (atom.Draft, bool) {
	asked := u.asks() && !afterthoughts.opens(u.words)
	listed := u.first && u.block.Kind == source.Item && u.block.Level <= 1
	answered := answers.in(u.context()) || r.isStruckOut(u)
	return draftOf(atom.Unknown, 0.8), len(u.words) >= 4 && !answered && (asked || doubts.in(u.words) || listed && capitalised(u.text) && !conditions.opens(u.words) && !strings.Contains(u.block.Text, "?"))
}

var (
	afterthoughts = &lexicon{list: `or, and, if so, if not, but, what about`}
	answers       = &lexicon{list: `resolved, answered, answer`}
	doubts        = &lexicon{list: `unclear, undecided, not yet decided, not decided, to be decided, to be determined, tbd, open question, don't know, do not know, not clear`}
)

// task finds work to do: an unticked box, or an item of a roadmap.
func (r *reader) task(u *unit) (atom.Draft, bool) {
	draft := draftOf(atom.ActionItem, 0.8)
	w := u.words
	if r.isRoutine() || !u.first && u.block.Kind == source.Item || len(w) < 3 || r.isDone(u) {
		return draft, false
	}
	if u.asks() || theReader.in(w) || strings.ContainsAny(u.text, "{}\\") {
		return draft, false
	}
	if u.block.Box == "" {
		draft.Confidence, draft.Tags = 0.7, []string{"roadmap"}
		tellsOfRollout := r.isRecord && u.block.Kind == source.Item && !imperatives.opens(w)
		if !isPlanned(u) || tellsOfRollout {
			return draft, false
		}
	}
	if area := r.domain(u.block.Under); len(w) < 6 && !dangles(w) && u.parent == nil && area != "" && len(area) < 30 {
		draft.Body = area + ": " + u.text
	}
	return draft, true
}

// isRoutine reports whether the document's boxes are for each reader to tick, as those of a guide to installing are.
func (r *reader) isRoutine() bool {
	name := strings.TrimSuffix(path.Base(r.doc.Path), path.Ext(r.doc.Path))
	return routines.in(wordsOf(r.title)) || frontPage.is(wordsOf(strings.ReplaceAll(name, "-", " ")))
}

func (r *reader) isDone(u *unit) bool {
	return u.block.Box == "x" || finishedWork.has(u.context().last()) || finishedWork.in(u.context()) && !imperatives.opens(u.words) && u.block.Box == "" || strings.Contains(u.block.Text, "✅") || r.isStruckOut(u)
}

func (r *reader) isStruckOut(u *unit) bool {
	return strings.Contains(r.doc.Lines[u.block.Start-1], "~~")
}

// isPlanned reports whether u, which stands in a roadmap, names work and does not just remark on it.
func isPlanned(u *unit) bool {
	w := u.words
	switch {
	case u.block.Kind != source.Item:
		return aims.in(w.head(8)) && len(w) >= 6
	case imperatives.opens(w):
		return len(w) >= 4
	}
	return u.block.Level <= 1 && u.parent == nil && len(w) >= 6 && !auxiliary.in(w)
}

var (
	// routines have boxes that are ticked anew each time.
	routines     = &lexicon{list: `process, checklist, procedure, runbook, onboarding, offboarding, releasing, how to`}
	finishedWork = &lexicon{list: `done, complete, completed, implemented, shipped`}
	aims         = &lexicon{list: `we plan to, we intend to, we will, is planned, are planned, we want to, we aim to, will be added`}
)

// readComments finds the TODOs in code that a stranger could act on.
func (r *reader) readComments() {
	for _, b := range r.doc.Blocks {
		if b.Kind != source.Comment {
			continue
		}
		for rest := b.Text; ; {
			marked, note, after := nextTodo(b.Text, rest)
			if marked == "" {
				break
			}
			rest = after
			if !actionable(wordsOf(note)) || strings.ContainsAny(note, "{};") || strings.Contains(note, ":=") || strings.HasSuffix(note, "?") || strings.Count(note, "(") != strings.Count(note, ")") {
				continue
			}
			draft := draftOf(atom.ActionItem, 0.6, "todo")
			draft.Body, draft.Quote = note, r.quoteText(b, marked)
			if n := len(b.Under); n > 0 && len(b.Under[n-1]) < 60 {
				draft.Body = strings.TrimRight(note, ".:, ") + " (in `" + b.Under[n-1] + "`)"
			}
			r.add(draft)
		}
	}
}

// nextTodo finds the first TODO or FIXME in rest, which is the end of comment.
// It returns its first sentence with and without the marker, and what follows that.
func nextTodo(comment, rest string) (marked, note, after string) {
	for {
		at, size := todoMarker(rest)
		if at < 0 {
			return "", "", ""
		}
		before := strings.TrimSpace(comment[:len(comment)-len(rest)+at])
		marked, rest = rest[at:], rest[at+size:]
		owned := strings.HasPrefix(rest, "(") && strings.Contains(rest, ")")
		if !owned && !strings.HasPrefix(rest, ":") && (before != "" && !strings.HasSuffix(before, ".") || !strings.HasPrefix(rest, " ")) {
			continue // the word, and not the marker
		}
		if owned {
			_, rest, _ = strings.Cut(rest, ")")
		}
		rest = strings.TrimLeft(rest, ":-–, ")
		note = rest
		if next, _ := todoMarker(note); next >= 0 {
			note = note[:next]
		}
		if all := sentences(note); len(all) > 0 && strings.HasPrefix(rest, all[0]) {
			return marked[:len(marked)-len(rest)+len(all[0])], all[0], rest[len(all[0]):]
		}
	}
}

func todoMarker(s string) (at, size int) {
	at, size = strings.Index(s, "TODO"), len("TODO")
	if i := strings.Index(s, "FIXME"); i >= 0 && (at < 0 || i < at) {
		return i, len("FIXME")
	}
	return at, size
}

// actionable reports whether a note says what to do, and to what, without the code beside it.
func actionable(w words) bool {
	w = w[todoOpeners.match(w, 0):]
	if len(w) < 4 || len(w) > 45 || !imperatives.opens(w) || vagueness.in(w) {
		return false
	}
	if at, _ := objectPronouns.find(w); at >= 0 && at <= 3 && w[at] != "that" {
		return false
	}
	telling := 0
	for _, word := range w[1:] {
		if len(word) > 3 && !fillers.has(word) || word == codeWord {
			telling++
		}
	}
	return telling >= 4 || telling == 3 && len(w) <= 5
}

var (
	todoOpeners = &lexicon{list: `we should, we need to, need to, should, we must, also, eventually, we should also`}
	vagueness   = &lexicon{list: `this, these, those, here, above, below, the following, somehow, something, stuff, maybe, perhaps, i, etc`}
	fillers     = &lexicon{list: `that, with, when, once, more, better, later, code, properly, correctly, from, into, some, them, also, case, cases, other, instead, possible, needed, test, tests`}
)
