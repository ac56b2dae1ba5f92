package knowledge

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/contradiction"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/text"
)

// contradict returns the event for a conflict, or none if it is known, whatever was made of it.
// It holds no words of either side, so that none outlasts a purge or leaves the clone unasked.
func (k *Knowledge) contradict(ctx context.Context, a, b statement, p claim.Pair, by event.ItemID) ([]store.Draft, error) {
	if a.id > b.id { // so that every clone has the same a and b
		a, b = b, a
		if swapped, ok := claim.Compare(a.Statement, b.Statement); ok && swapped.Relation == claim.Conflict {
			p = swapped
		}
	}
	id := contradiction.IDOf(a.id, b.id)
	if h, err := k.store.Index.History(ctx, id); err != nil || h.Found {
		return nil, err
	}
	return []store.Draft{{Item: id, Op: contradiction.OpFound, Key: string(id), Body: contradiction.Found{
		Content:  item.Content{Type: contradiction.Type, Title: "Two statements disagree", Links: []item.Link{{Type: "a", To: a.id}, {Type: "b", To: b.id}}},
		Finding:  contradiction.Finding{A: a.id, B: b.id, Severity: p.Severity, Assessment: assess(a, b, p)},
		Compared: []string{digestOf(a.Text), digestOf(b.Text)}, Ingestion: by,
	}}}, nil
}

// assess suggests which side to keep, by the first thing that tells them apart.
func assess(a, b statement, p claim.Pair) contradiction.Assessment {
	for _, ground := range []struct {
		code   string
		weight float64
		holds  func(s, other statement) bool
	}{
		{"verified_by_a_person", 0.9, func(s, _ statement) bool { return s.verified }},
		{"recorded_in_the_ledger", 0.8, func(s, _ statement) bool { return s.recorded }},
		{"later_decision_record", 0.75, func(s, other statement) bool {
			return other.number > 0 && s.number > other.number && path.Dir(s.Source) == path.Dir(other.Source)
		}},
		{"decision_record", 0.7, func(s, _ statement) bool { return s.number != 0 }},
		{"prescribes_and_the_other_describes", 0.6, func(s, _ statement) bool { return s.Kind != string(atom.Claim) }},
		{"stronger_evidence", 0.55, func(s, other statement) bool { return s.confidence >= other.confidence+0.15 }},
	} {
		if forA, forB := ground.holds(a, b), ground.holds(b, a); forA != forB {
			decision := contradiction.KeepB
			if forA {
				decision = contradiction.KeepA
			}
			return assessment(decision, ground.weight*p.Confidence, p, ground.code)
		}
	}
	const doubtful = 0.6
	if p.Confidence < doubtful {
		return assessment(contradiction.KeepBoth, 1-p.Confidence, p, "may_differ_in_scope")
	}
	return assessment(contradiction.Merge, p.Confidence/2, p, "neither_has_more_authority")
}

func assessment(decision string, confidence float64, p claim.Pair, code string) contradiction.Assessment {
	return contradiction.Assessment{Decision: decision, Confidence: math.Round(100*confidence) / 100, ReasonCodes: append(slices.Clip(p.Reasons), code)}
}

// Confront compares a record that has just been written with the statements most like it, and returns the contradictions that are new.
func (k *Knowledge) Confront(ctx context.Context, id event.ItemID) (found []item.Item, err error) {
	const compared, common = 20, 500
	own, err := k.statementsOf(ctx, []event.ItemID{id})
	if err != nil || len(own) == 0 {
		return nil, err
	}
	hits, _, err := k.store.Index.Search(ctx, index.Query{
		Terms: text.Query(own[0].Text), Types: append(slices.Clip(k.records.Types), atom.Type), MaxMatches: common, Window: index.Window{Limit: compared},
	})
	if err != nil {
		return nil, err
	}
	var ids []event.ItemID
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	others, err := k.statementsOf(ctx, slices.DeleteFunc(ids, func(other event.ItemID) bool { return other == id }))
	if err != nil {
		return nil, err
	}
	var drafts []store.Draft
	for _, other := range others {
		p, ok := claim.Compare(own[0].Statement, other.Statement)
		if !ok || !p.Certain || other.isExample {
			continue
		}
		more, err := k.contradict(ctx, own[0], other, p, "")
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, more...)
	}
	if len(drafts) == 0 {
		return nil, nil
	}
	if err := k.store.Note(ctx, drafts...); err != nil {
		return nil, err
	}
	ids = nil
	for _, d := range drafts {
		ids = append(ids, d.Item)
	}
	return k.seeAll(ctx, ids)
}

// seeContradiction gives a contradiction the words of its sides as they now stand.
func (k *Knowledge) seeContradiction(ctx context.Context, it item.Item) (item.Item, error) {
	f := *contradiction.FactsOf(it)
	f.Sides = nil
	it.Detail = &f
	live := true
	var said [2]claim.Statement
	for i, id := range []event.ItemID{f.A, f.B} {
		side, inForce, err := k.side(ctx, id, &said[i])
		if err != nil {
			return it, err
		}
		f.Sides = append(f.Sides, side)
		live = live && inForce
		if side.Path != "" && !slices.Contains(it.Paths, side.Path) {
			it.Paths = append(slices.Clip(it.Paths), side.Path)
		}
	}
	it.Title = text.Line(said[0].Text, 90) + " ↔ " + text.Line(said[1].Text, 90)
	pair, _ := claim.Compare(said[0], said[1])
	switch {
	case pair.Relation == claim.Conflict:
		f.Explanation = pair.Explanation
	case !slices.Equal(f.Compared, []string{digestOf(said[0].Text), digestOf(said[1].Text)}):
		live = false // a side was reworded, and no longer disagrees
	case live || it.Status == contradiction.Resolved:
		var err error
		if f.Explanation, _, err = k.explanations().Get(ctx, string(it.ID)); err != nil {
			return it, err
		}
	}
	if !live && contradiction.AwaitsReview(it.Status) {
		it.Status = atom.Obsolete
	}
	return it, nil
}

// Loss says that a record lost a contradiction.
type Loss struct {
	Contradiction event.ItemID `json:"contradiction"`
	To            event.ItemID `json:"to" jsonschema:"the side that was kept"`
	Why           string       `json:"why"`
}

// Lost returns the resolved contradictions in which an item was not the side that was kept.
func (k *Knowledge) Lost(ctx context.Context, id event.ItemID) (losses []Loss, err error) {
	const most = 50
	filter := index.Filter{Types: []string{contradiction.Type}, Status: contradiction.Resolved, Keys: []item.Key{index.LinkingTo(id)}}
	ids, _, err := k.store.Index.List(ctx, filter, index.Window{Limit: most})
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	found, err := k.seeAll(ctx, ids)
	for _, it := range found {
		f := contradiction.FactsOf(it)
		if hasLost(f, id) {
			losses = append(losses, Loss{Contradiction: it.ID, To: f.Other(id), Why: f.Rationale})
		}
	}
	return losses, err
}

// hasLost reports whether a contradiction was resolved against one of its sides.
func hasLost(f *contradiction.Facts, id event.ItemID) bool {
	switch f.Resolution {
	case contradiction.KeepA:
		return id == f.B
	case contradiction.KeepB:
		return id == f.A
	case contradiction.Merge:
		own := f.Sides[slices.IndexFunc(f.Sides, func(s contradiction.Side) bool { return s.ID == id })]
		isSecondOfTwoRecords := id == f.B && f.Sides[0].Path == "" && own.Path == ""
		return own.Status == atom.Merged || isSecondOfTwoRecords
	}
	return false
}

func digestOf(statement string) string { return event.Digest(atom.Canonical(statement)) }

// side returns one side of a contradiction, and sets what it says.
func (k *Knowledge) side(ctx context.Context, id event.ItemID, said *claim.Statement) (side contradiction.Side, inForce bool, err error) {
	it, err := k.item(ctx, id)
	if err == nil {
		it, err = k.See(ctx, it)
	}
	if err != nil {
		return side, false, err
	}
	side = contradiction.Side{ID: id, Status: it.Status}
	if f := atom.FactsOf(it); f != nil && !it.Removed() {
		*said = statementOf(it).Statement
		inForce = it.Status == atom.Active
		side.Path, side.Line = f.Evidence[0].Path, f.Evidence[0].Start
	} else {
		var statement string
		statement, err = k.records.Statement(ctx, it)
		*said = claim.Statement{Kind: it.Type, Text: cmp.Or(statement, it.Title, "(gone)")}
		inForce = statement != ""
	}
	side.Kind, side.Text = said.Kind, said.Text
	return side, inForce, err
}
