package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/contradiction"
	"annals/internal/problem"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// Review is a person's judgement of atoms or contradictions.
type Review struct {
	Action string
	// Names are the items. For a merge, the first is the one that is kept.
	Names []string
	Why   string
	// Title and Body are an edit's, and Body also a resolution's by merging.
	Title, Body string
	// Keep is a, b, both or merge. Verify also confirms what is kept.
	Keep   string
	Verify bool
	// Confidence is the least that a confirmed atom is to have, or 0 for DefaultFloor.
	Confidence float64
}

// DefaultFloor is the least confidence of an atom that a person has confirmed.
const DefaultFloor = 0.95

// Review writes a review to the ledger, all of it or none, with the atoms that it is about.
// It returns the items that were named. If that would save quotes from outside the repository, it first asks mayQuote.
func (k *Knowledge) Review(ctx context.Context, r Review, mayQuote func(sources []string) bool) (items []item.Item, err error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	// Asking a person must not hold the lock, so the review is worked out twice.
	w, err := k.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(w.outside) > 0 && !mayQuote(w.outside) {
		sources := text.Line(strings.Join(w.outside, ", "), 300)
		return nil, problem.Refused("outside_quotes", "this would save to the ledger a quote from outside the repository: %s", sources).
			WithHint("give --outside if that is what you want")
	}
	err = k.store.Locked(ctx, func() error {
		k.forget()
		if w, err = k.plan(ctx, r); err != nil {
			return err
		}
		if len(w.outside) > 0 {
			if _, err := k.store.SaveOutside(ctx, w.named); err != nil {
				return err
			}
		}
		_, err := k.store.Commit(ctx, w.drafts...)
		return err
	})
	k.forget()
	if err != nil {
		return nil, err
	}
	return k.seeAll(ctx, w.named)
}

func (r Review) check() error {
	usage := func(message, hint string) error { return problem.Invalid("usage", "%s", message).WithHint("%s", hint) }
	switch {
	case len(r.Names) == 0:
		return usage("no id was given", "`annals list --type atom` and `--type contradiction` show them")
	case r.Confidence < 0 || r.Confidence > 1:
		return usage("the confidence is not between 0 and 1", "give a number such as 0.9")
	case r.Action == atom.Merge && len(r.Names) < 2:
		return usage("a merge needs two atoms", "name the one to keep, and then those that say the same")
	case r.Action == atom.Edit && len(r.Names) > 1, r.Action == atom.Edit && strings.TrimSpace(r.Title+r.Body) == "":
		return usage("an edit needs one atom and its new words", "give --body or --title")
	case r.Action == atom.Resolve && resolutions()[r.Keep] == "":
		return usage("--keep is not a, b, both or merge", "`annals show ID` gives the two sides")
	case r.Action == atom.Resolve && strings.TrimSpace(r.Why) == "":
		return usage("a resolution needs its rationale", "give it with --why")
	case r.Action == atom.Resolve && r.Body != "" && r.Keep != "merge":
		return usage("only a merge has new words", "give --keep merge, or use `annals review edit`")
	}
	return nil
}

func resolutions() map[string]string {
	return map[string]string{"a": contradiction.KeepA, "b": contradiction.KeepB, "both": contradiction.KeepBoth, "merge": contradiction.Merge}
}

// reviewing is a review being turned into events.
type reviewing struct {
	*Knowledge
	review  Review
	named   []event.ItemID
	drafts  []store.Draft
	outside []string
}

func (k *Knowledge) plan(ctx context.Context, r Review) (*reviewing, error) {
	w := &reviewing{Knowledge: k, review: r}
	for _, name := range r.Names {
		h, err := k.store.Find(ctx, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(w.named, h.Item.ID) {
			continue
		}
		w.named = append(w.named, h.Item.ID)
		it, err := w.look(ctx, h.Item)
		switch isAtom := atom.FactsOf(it) != nil && !it.Removed(); {
		case err != nil:
		case isAtom && r.Action == atom.Merge && len(w.named) == 1 && it.Status != atom.Active && it.Status != atom.Merged:
			err = problem.Invalid("not_in_force", "%s is %s, so the others would be lost in it", it.ID, it.Status).WithHint("name first an atom that is active")
		case isAtom && r.Action != atom.Investigate && r.Action != atom.Resolve:
			w.reviewAtom(it)
			if r.Action == atom.Confirm {
				err = w.reopenLost(ctx, it.ID)
			}
		case contradiction.FactsOf(it) != nil && !it.Removed() && slices.Contains([]string{atom.Investigate, atom.Resolve, atom.Dismiss}, r.Action):
			err = w.reviewContradiction(ctx, it)
		default:
			err = problem.Invalid("not_reviewable", "review %s does not apply to the %s %s %s", r.Action, it.Status, it.Type, it.ID).
				WithHint("an atom takes confirm, edit, dismiss, obsolete or merge, and a contradiction takes investigate, resolve or dismiss")
		}
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

// look returns an item as it stands, and notes what saving it would quote from outside, itself or by its links.
func (w *reviewing) look(ctx context.Context, it item.Item) (item.Item, error) {
	queue, met := []item.Item{it}, map[event.ItemID]bool{it.ID: true}
	for i := 0; i < len(queue); i++ {
		for _, path := range OutsideSources(queue[i]) {
			if !slices.Contains(w.outside, path) {
				w.outside = append(w.outside, path)
			}
		}
		for _, link := range queue[i].Links {
			if !met[link.To] && Owns(queue[i].Type) {
				linked, err := w.item(ctx, link.To)
				if err != nil {
					return it, err
				}
				queue = append(queue, linked)
				met[link.To] = true
			}
		}
	}
	return w.See(ctx, it)
}

// change adds the event that takes an atom from how it stands to what edit makes of that.
func (w *reviewing) change(it item.Item, action string, edit func(*atom.State)) {
	f := atom.FactsOf(it)
	before := atom.State{Status: it.Status, Title: it.Title, Body: f.Body, Confidence: f.Confidence, Verified: f.Verified, By: f.By}
	for _, d := range w.drafts { // one review may change an atom twice
		if earlier, ok := d.Body.(atom.Reviewed); ok && d.Item == it.ID {
			before = earlier.After
		}
	}
	after := before
	edit(&after)
	if after != before {
		w.drafts = append(w.drafts, store.Draft{Item: it.ID, Op: atom.OpReviewed, Body: atom.Reviewed{
			Action: action, Why: w.review.Why, Before: before, After: after, To: after.By, Ingestion: f.Ingestion,
		}})
	}
}

func (w *reviewing) confirm(it item.Item) {
	w.change(it, atom.Confirm, func(s *atom.State) {
		if s.Status != atom.Stale {
			s.Status = atom.StatusBy(atom.FactsOf(it).Evidence)
		}
		s.Verified = true
		s.By = ""
		s.Confidence = max(s.Confidence, cmp.Or(w.review.Confidence, DefaultFloor))
	})
}

func (w *reviewing) edit(it item.Item) {
	w.change(it, atom.Edit, func(s *atom.State) {
		body := strings.Join(strings.Fields(w.review.Body), " ")
		if body != "" && strings.HasPrefix(s.Body, strings.TrimSuffix(s.Title, "…")) { // the title was only the body's start
			s.Title = text.Line(body, 120)
		}
		s.Title = cmp.Or(text.Line(w.review.Title, 200), s.Title)
		s.Body = cmp.Or(body, s.Body)
	})
}

func (w *reviewing) retire(it item.Item, action, status string, by event.ItemID) {
	w.change(it, action, func(s *atom.State) { s.Status, s.By = status, by })
}

func (w *reviewing) reviewAtom(it item.Item) {
	switch action := w.review.Action; {
	case action == atom.Confirm, action == atom.Merge && it.ID == w.named[0] && it.Status == atom.Merged:
		w.confirm(it)
	case action == atom.Edit:
		w.edit(it)
	case action == atom.Dismiss:
		w.retire(it, action, atom.Dismissed, "")
	case action == atom.MakeOld:
		w.retire(it, action, atom.Obsolete, "")
	case it.ID != w.named[0]:
		w.retire(it, action, atom.Merged, w.named[0])
	}
}

// reopenLost adds the events that open again the contradictions which an atom lost, since confirming it brings it back.
func (w *reviewing) reopenLost(ctx context.Context, id event.ItemID) error {
	losses, err := w.Lost(ctx, id)
	for _, loss := range losses {
		w.drafts = append(w.drafts, store.Draft{Item: loss.Contradiction, Op: contradiction.OpReviewed, Body: contradiction.Reviewed{
			Action: atom.Confirm, Why: w.review.Why,
			Before: contradiction.State{Status: contradiction.Resolved}, After: contradiction.State{Status: contradiction.Open},
		}})
	}
	return err
}

func (w *reviewing) reviewContradiction(ctx context.Context, it item.Item) error {
	f, r := contradiction.FactsOf(it), w.review
	after := contradiction.State{Status: map[string]string{atom.Investigate: contradiction.Investigating, atom.Dismiss: contradiction.Dismissed}[r.Action]}
	switch {
	case it.Status == after.Status:
		return nil
	case it.Status == atom.Obsolete && r.Action != atom.Dismiss:
		return problem.Invalid("obsolete", "%s is obsolete: a side is no longer in force, or no longer disagrees", it.ID).
			WithHint("`annals show %s` gives the two sides", it.ID)
	case it.Status == contradiction.Resolved:
		return problem.Invalid("resolved", "%s is resolved already, as %s", it.ID, f.Resolution).
			WithHint("`annals review confirm ID` brings back the atom that lost, and opens it again")
	}
	if r.Action == atom.Resolve {
		after = contradiction.State{Status: contradiction.Resolved, Resolution: resolutions()[r.Keep]}
		if err := w.resolve(ctx, f); err != nil {
			return err
		}
	}
	w.drafts = append(w.drafts, store.Draft{Item: it.ID, Op: contradiction.OpReviewed, Body: contradiction.Reviewed{
		Action: r.Action, Why: r.Why, Before: contradiction.State{Status: it.Status}, After: after, Ingestion: f.Ingestion,
	}})
	return nil
}

// resolve adds the events that retire the side which is not kept.
func (w *reviewing) resolve(ctx context.Context, f *contradiction.Facts) error {
	sides, err := w.seeAll(ctx, []event.ItemID{f.A, f.B})
	if err != nil {
		return err
	}
	if len(sides) < 2 {
		return problem.NotFound("not_found", "this branch lacks one of the two sides").WithHint("resolve it where both are")
	}
	kept, lost := sides[0], sides[1]
	isAtom := func(it item.Item) bool { return atom.FactsOf(it) != nil }
	mergesIntoRecord := w.review.Keep == "merge" && !isAtom(lost) && isAtom(kept)
	if w.review.Keep == "b" || mergesIntoRecord {
		kept, lost = lost, kept
	}
	switch {
	case w.review.Body != "" && !isAtom(kept):
		return problem.Invalid("usage", "%s is a record, whose words a review does not change", kept.ID).
			WithHint("`annals amend %s` does; then resolve without --body", kept.ID)
	case w.review.Keep == "both":
	case !isAtom(lost):
		w.drafts = append(w.drafts, store.Draft{Item: kept.ID, Op: item.OpLinked, Body: item.Link{Type: atom.Supersedes, To: lost.ID}})
	case w.review.Keep == "merge":
		w.retire(lost, atom.Resolve, atom.Merged, kept.ID)
	default:
		w.retire(lost, atom.Resolve, atom.Superseded, kept.ID)
	}
	if w.review.Body != "" {
		w.edit(kept)
	}
	confirms := w.review.Verify || w.review.Confidence > 0
	for _, it := range sides {
		isKept := it.ID == kept.ID || w.review.Keep == "both"
		if confirms && isKept && isAtom(it) {
			w.confirm(it)
		}
	}
	return nil
}
