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
	isWhole := u.completes || isSentence(u)
	opensLabelled := u.first && u.label != ""
	isEntry := u.opensEntry() || opensLabelled
	switch {
	case u.leadsIn() || len(u.words) < 2:
		return draft, false
	case u.first && u.block.Kind == source.Item && name != u.text && len(wordsOf(name)) <= 10 && capitalised(name):
		draft.Body = "Not a goal: " + name // what follows explains it
		return draft, true
	case isWhole && excludes(u.words) && !dangles(u.words) && !hedges.in(u.words):
		return draft, true
	case isEntry && !dangles(u.words) && !pointsAway(u.words):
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
	listed := u.first && u.inTopItem() && capitalised(u.text) && !conditions.opens(u.words) && !strings.Contains(u.block.Text, "?")
	isOpen := asked || listed || doubts.in(u.words)
	answered := answers.in(u.context()) || r.isStruckOut(u)
	return draftOf(atom.Unknown, 0.8), len(u.words) >= 4 && isOpen && !answered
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
	laterInItem := !u.first && u.block.Kind == source.Item
	if r.isRoutine() || laterInItem || len(w) < 3 || r.isDone(u) {
		return draft, false
	}
	if u.asks() || theReader.in(w) || strings.ContainsAny(u.text, "{}\\") {
		return draft, false
	}
	if u.block.Box == "" {
		draft = draftOf(atom.ActionItem, 0.7, "roadmap")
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
	if u.block.Box == "x" || strings.Contains(u.block.Text, "✅") || r.isStruckOut(u) {
		return true
	}
	w := u.context()
	toldAsDone := u.block.Box == "" && finishedWork.in(w) && !imperatives.opens(u.words)
	return toldAsDone || finishedWork.has(w.last())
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
