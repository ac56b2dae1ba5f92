// Package rules finds atoms in a document by its structure and its wording, with no model.
//
// A document is first judged as a whole (its register), then each section by its
// headings (its role), then each sentence. Where the signs are weak, it gives nothing.
// Unfilled placeholders, tables of settings, code blocks and sentences that point elsewhere ("see above") give nothing either.
package rules

import (
	"path"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// Version names the rule set. It changes whenever the same document would give other atoms.
const Version = "rules/6"

const (
	minQuote = 20  // characters
	maxBody  = 700 // bytes
)

// Extract returns the atoms of d in the order of its text. It is deterministic and safe for concurrent use.
func Extract(d *source.Document) []atom.Draft {
	r := &reader{doc: d, seen: map[string]bool{}, taken: map[int]bool{}}
	if d.Role.GivesNothing() && !d.Named {
		return nil
	}
	switch d.Format {
	case source.Code:
		r.readComments()
	case source.Manifest:
		r.readManifest()
	default:
		r.readProse()
	}
	slices.SortStableFunc(r.drafts, func(a, b atom.Draft) int { return a.Quote.Start - b.Quote.Start })
	return r.drafts
}

// reader holds what is known of one document.
type reader struct {
	doc      *source.Document
	title    string // without its number
	register register
	standing standing // of a decision record or a proposal
	isRecord bool
	linewise bool // it has a statement on each line
	names    *glossary

	drafts []atom.Draft
	seen   map[string]bool // bodies, in lower case
	taken  map[int]bool    // the first lines of the blocks that were read whole
}

func (r *reader) readProse() {
	r.title = titleOf(r.doc)
	if r.passedOver() {
		return
	}
	r.names = glossaryOf(r.doc)
	r.standing = r.readStanding()
	if r.isFinishedPlan() {
		return
	}
	role := r.doc.Role
	r.isRecord = role != source.Spec && role != source.Plan && !role.GivesConventions() && r.looksLikeRecord()
	if role == source.Note && countDecisionHeadings(r.doc) == 0 {
		r.isRecord = false // its title would have to stand for a decision
	}
	unnamedNote := role == source.Note && !r.doc.Named
	if role != source.Plan && !role.GivesConventions() && !unnamedNote {
		r.readScenarios()
	}
	proposedSpec := role == source.Proposal && path.Base(r.doc.Path) == "spec.md"
	if role == source.Spec || proposedSpec {
		r.readSpec()
	}
	r.linewise = isLinewise(r.doc)
	units := r.units()
	r.register = r.registerOf(units)

	var taken *unit
	if r.isRecord {
		taken = r.addMainDecision(units)
	} else if role == source.Guide || r.doc.Named {
		taken = r.addPurpose(units)
	}
	for _, u := range units {
		inParentsAtom := u.parent != nil && u.parent.spent
		if u == taken || r.taken[u.block.Start] || inParentsAtom {
			continue
		}
		if draft, ok := r.classifyByRole(u); ok {
			r.addUnit(u, draft)
		}
	}
}

// classify says what sort of atom u is, if any. Its section has the first word, and its wording the second.
func (r *reader) classify(u *unit) (atom.Draft, bool) {
	if u.block.Box != "" && u.role != requirements {
		return r.task(u)
	}
	if draft, ok := r.labelled(u); ok {
		return draft, true
	}
	switch u.role {
	case definitions:
		if draft, ok := r.definition(u); ok {
			return draft, true
		}
	case nonGoals:
		return r.nonGoal(u)
	case questions:
		return r.question(u)
	case plans:
		return r.task(u)
	case risks, drawbacks:
		if draft, ok := r.risk(u); ok || u.role == drawbacks || r.register == guide {
			return draft, ok
		}
	case consequences:
		return r.risk(u)
	case background:
		if r.tellsOfPast(u) {
			return atom.Draft{}, false
		}
	}
	for _, detect := range []func(*unit) (atom.Draft, bool){r.decision, r.requirement, r.warning, r.claim} {
		if draft, ok := detect(u); ok {
			return draft, true
		}
	}
	return atom.Draft{}, false
}

// tellsOfPast reports whether u, in a section of background, only says how things were before.
func (r *reader) tellsOfPast(u *unit) bool {
	switch r.register {
	case design:
		return true
	case guide, specification, statements:
		return false
	}
	return !shouts(u.text)
}

// addUnit adds draft with the words of u, unless they cannot be made to stand alone.
func (r *reader) addUnit(u *unit, draft atom.Draft) {
	body, quote, ok := r.standalone(u)
	if draft.Body != "" {
		body, ok = draft.Body, true
	}
	if !ok {
		return
	}
	if u.whole {
		quote = r.quoteText(u.block, u.block.Text)
		r.taken[u.block.Start] = true
	}
	draft.Body, draft.Quote = body, quote
	draft.Domain = r.featureOf(u.block)
	if r.add(draft) {
		u.spent = u.tail != ""
	}
}

// add completes draft and keeps it, unless it is a repeat, too long, or without a sound quote.
func (r *reader) add(draft atom.Draft) bool {
	draft.Body = finished(draft.Body)
	key := strings.ToLower(draft.Body)
	tooLong := len(draft.Body) > maxBody && !draft.Main && draft.Kind != atom.Entity
	unfilled := !draft.Main && r.hasBlank(draft.Body)
	if r.seen[key] || draft.Body == "" || unfilled || isCutShort(key) || tooLong {
		return false
	}
	if tooShort(draft.Quote) || r.doc.Suspect(draft.Quote.Start, draft.Quote.End) {
		return false
	}
	r.seen[key] = true
	if draft.Polarity == "" {
		draft.Polarity = positive
	}
	if draft.Entities == nil {
		draft.Entities = r.names.mentions(draft.Body)
	}
	draft.Status, draft.StatusQuote = r.standing.status, r.standing.quote
	r.drafts = append(r.drafts, draft)
	return true
}

// isCutShort reports whether a body ends where code or a list must have followed.
func isCutShort(body string) bool {
	return strings.HasSuffix(body, " e.g.") || strings.HasSuffix(body, " i.e.")
}

// The polarities.
const (
	positive = "positive"
	negative = "negative"
)

func draftOf(kind atom.Kind, confidence float64, tags ...string) atom.Draft {
	return atom.Draft{Statement: atom.Statement{Kind: kind, Tags: tags}, Confidence: confidence}
}
