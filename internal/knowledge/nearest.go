package knowledge

import (
	"context"
	"math"
	"slices"
	"strings"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/compare"
	"annals/internal/knowledge/passage"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/index"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/text"
)

// side is one text of a comparison: an atom, a record, or some lines of a document. It is stored without its words.
type side struct {
	Item   event.ItemID `json:"item,omitempty"`
	Path   string       `json:"path,omitempty"`
	Start  int          `json:"start,omitempty"`
	End    int          `json:"end,omitempty"`
	Digest string       `json:"digest"` // of its words

	heading, text, keywords string
}

func (s side) overlaps(other side) bool {
	return s.Path != "" && s.Path == other.Path && s.Start <= other.End && other.Start <= s.End
}

// pairKey names two sides as they now read, in either order.
func pairKey(a, b side) string { return event.Digest(min(a.Digest, b.Digest), max(a.Digest, b.Digest)) }

// question is a comparison that was given out.
type question struct {
	Statement side   `json:"statement"`
	Others    []side `json:"others"`
}

func (q question) id() string {
	parts := []string{q.Statement.Digest}
	for _, other := range q.Others {
		parts = append(parts, other.Digest)
	}
	return event.Digest(parts...)[:10]
}

func (k *Knowledge) comparison(ctx context.Context, q question) compare.Comparison {
	textOf := func(id string, s side) compare.Text {
		return compare.Text{ID: id, Path: s.Path, Line: s.Start, Heading: s.heading, LeadIn: k.leadIn(ctx, s), Text: s.text}
	}
	c := compare.Comparison{ID: q.id(), Statement: textOf("", q.Statement)}
	for i, other := range q.Others {
		c.Others = append(c.Others, textOf(string(rune('a'+i)), other))
	}
	return c
}

// leadIn returns the sentence that opens the list which a side is an item of, or "".
func (k *Knowledge) leadIn(ctx context.Context, s side) string {
	if s.Path == "" {
		return ""
	}
	if d := k.document(ctx, s.Path); d != nil {
		return d.LeadIn(s.Start)
	}
	return ""
}

// progress lists the statements that have nothing left to be compared with, while the documents have some digest.
type progress struct {
	Documents string          `json:"documents"`
	Done      map[string]bool `json:"done"`
}

func (k *Knowledge) questions() local.Table[question] {
	return local.NewTable[question](k.store.Local, "comparison")
}

// judged holds the pairs that a judge has seen, by pairKey.
func (k *Knowledge) judged() local.Table[bool] {
	return local.NewTable[bool](k.store.Local, "judged pair")
}

func (k *Knowledge) comparing() local.Table[progress] {
	return local.NewTable[progress](k.store.Local, "compared")
}

// nextComparisons gives out the first comparisons that await a judge, the weightiest statements first, within a number of bytes.
// Remaining counts the statements that may yet need one. Only statements from the sources that covers admits are looked at.
func (k *Knowledge) nextComparisons(ctx context.Context, budget int, covers func(path string) bool) (batch []compare.Comparison, remaining int, err error) {
	ix, err := k.openPassages(ctx)
	if ix == nil {
		return nil, 0, err
	}
	defer ix.Close()
	statements, err := k.comparable(ctx, covers)
	if err != nil {
		return nil, 0, err
	}
	p, err := k.progressNow(ctx, ix)
	if err != nil {
		return nil, 0, err
	}
	nearby := &paragraphs{Knowledge: k, index: ix}
	asked, given := map[string]bool{}, map[string]question{}
	for _, s := range statements {
		if p.Done[s.Digest] {
			continue
		}
		if budget <= 0 {
			remaining++
			continue
		}
		open, err := k.unjudgedNear(ctx, nearby, s)
		if err != nil {
			return nil, 0, err
		}
		if len(open) == 0 {
			p.Done[s.Digest] = true
			continue
		}
		remaining++
		q := question{s, slices.DeleteFunc(open, func(other side) bool { return asked[pairKey(s, other)] })}
		if len(q.Others) == 0 {
			continue
		}
		for _, other := range q.Others {
			asked[pairKey(s, other)] = true
		}
		c := k.comparison(ctx, q)
		batch = append(batch, c)
		given[c.ID] = q
		budget -= len(c.String())
	}
	if err := k.questions().Change(ctx, given, nil); err != nil {
		return nil, 0, err
	}
	return batch, remaining, k.comparing().Put(ctx, k.store.Checkout, p)
}

func (k *Knowledge) progressNow(ctx context.Context, ix *passage.Index) (progress, error) {
	documents, err := ix.Digest(ctx)
	if err != nil {
		return progress{}, err
	}
	p, _, err := k.comparing().Get(ctx, k.store.Checkout)
	if p.Documents != documents {
		p = progress{Documents: documents, Done: map[string]bool{}}
	}
	return p, err
}

// comparable returns the records in force, and then the atoms that could be contradicted.
func (k *Knowledge) comparable(ctx context.Context, covers func(path string) bool) ([]side, error) {
	ids, _, err := k.store.Index.List(ctx, index.Filter{Types: k.records.Types}, index.Window{})
	if err != nil {
		return nil, err
	}
	atoms, err := k.store.Index.Top(ctx, index.OfType(atom.Type), math.MaxInt32)
	if err != nil {
		return nil, err
	}
	sides, err := k.sidesOf(ctx, append(ids, atoms...))
	return slices.DeleteFunc(sides, func(s side) bool { return !covers(s.Path) }), err
}

// sidesOf returns those of some atoms and records that are in force and assert something of the project.
func (k *Knowledge) sidesOf(ctx context.Context, ids []event.ItemID) (sides []side, err error) {
	var failure error
	err = k.each(ctx, ids, func(it item.Item) bool {
		s := side{Item: it.ID}
		if f := atom.FactsOf(it); f == nil {
			s.text, failure = k.records.Statement(ctx, it)
		} else if it.Status == atom.Active && asserts(f) {
			e := f.Evidence[0]
			s.Path, s.Start, s.End = e.Path, e.Start, e.End
			s.heading = innermost(e.Under)
			s.text = oneLine(e.Snippet)
			s.keywords = strings.Join(f.Keywords, " ")
		}
		if s.text != "" && !source.Instructs(s.text) {
			s.Digest = event.Digest(string(it.ID), s.text)
			sides = append(sides, s)
		}
		return failure == nil
	})
	if failure != nil {
		return nil, failure
	}
	return sides, err
}

func asserts(f *atom.Facts) bool {
	binds := f.Kind == atom.Claim || f.Kind == atom.Decision || f.Kind == atom.Requirement
	if !binds || f.Has(atom.TagScenario) {
		return false
	}
	return f.Verified || source.RoleOf(f.Evidence[0].Path).Weight() == 1
}

func innermost(headings []string) string {
	if len(headings) == 0 {
		return ""
	}
	return text.Line(headings[len(headings)-1], 60)
}

// oneLine returns a quote without its line ends, its bullet and its bold marks, all of which a judge's quote may lack too.
func oneLine(s string) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(strings.ReplaceAll(s, "**", "")), " "), "- ")
}

// unjudgedNear returns the statements and passages elsewhere that are nearest to a statement, less those that have been judged with it.
func (k *Knowledge) unjudgedNear(ctx context.Context, nearby *paragraphs, s side) (open []side, err error) {
	about := s.text
	it, err := k.item(ctx, s.Item)
	if err != nil {
		return nil, err
	}
	if f := atom.FactsOf(it); f != nil {
		about += " " + f.Body + " " + strings.Join(f.Keywords, " ") // which name the subject where the quote does not
	}
	terms := termsOf(about)
	for term := range text.Terms("must shall no never always use system") {
		delete(terms, term)
	}
	near, err := k.nearStatements(ctx, s, terms)
	if err != nil {
		return nil, err
	}
	if near, err = nearby.addNear(ctx, s, terms, near); err != nil {
		return nil, err
	}
	for _, other := range near {
		_, judged, err := k.judged().Get(ctx, pairKey(s, other))
		if err != nil {
			return nil, err
		}
		if !judged {
			open = append(open, other)
		}
	}
	return open, nil
}

// leastShared is how many terms two texts must share to be worth a judge's time.
const leastShared = 2

func (k *Knowledge) nearStatements(ctx context.Context, s side, terms text.Set) ([]side, error) {
	const most, lookedAt = 2, 12
	query := index.Query{Terms: map[string]float64{}, Types: append(slices.Clip(k.records.Types), atom.Type), Window: index.Window{Limit: lookedAt}}
	for term := range terms {
		query.Terms[term] = 1
	}
	hits, _, err := k.store.Index.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	var ids []event.ItemID
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	near, err := k.sidesOf(ctx, ids)
	near = slices.DeleteFunc(near, func(other side) bool {
		sameSection := s.Path != "" && other.Path == s.Path && other.heading == s.heading
		return other.Item == s.Item || sameSection || terms.Shared(text.SetOf(other.text+" "+other.keywords)) < leastShared
	})
	near = slices.CompactFunc(near, func(a, b side) bool { return a.Path != "" && a.Path == b.Path })
	return near[:min(len(near), most)], err
}
