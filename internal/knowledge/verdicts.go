package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/claim"
	"annals/internal/knowledge/compare"
	"annals/internal/knowledge/contradiction"
	"annals/internal/knowledge/extract"
	"annals/internal/knowledge/source"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/local"
	"annals/internal/text"
)

// The reasons for which a finding is rejected, beside those of a quote.
const (
	unknownComparison = "unknown_comparison"
	unknownOther      = "unknown_other"
	unknownRelation   = "unknown_relation"
	sideChanged       = "side_changed"
	notTheSame        = "differ_in_number_or_negation"
)

// byJudge stands as the extractor of an atom that was made of a passage which a judge quoted.
const byJudge = "judge"

const explanationsTable = "judge's explanation"

// explanations holds, by contradiction, why its judge found it. That retells both sides, so it stays in this clone.
func (k *Knowledge) explanations() local.Table[string] {
	return local.NewTable[string](k.store.Local, explanationsTable)
}

// takeAnswer applies a judge's findings, and keeps the verdict on every pair but those whose finding was rejected.
func (r *run) takeAnswer(ctx context.Context, answer compare.Answer) (verdicts []Verdict, err error) {
	q, known, err := r.questions().Get(ctx, answer.ID)
	if err != nil || !known {
		r.facts.Rejected[unknownComparison]++
		return []Verdict{{Comparison: text.Line(answer.ID, 40), Reason: unknownComparison}}, err
	}
	judged := map[string]bool{}
	for _, other := range q.Others {
		judged[pairKey(q.Statement, other)] = true
	}
	for _, f := range answer.Findings {
		v := Verdict{Comparison: answer.ID, Quote: text.Line(r.store.Redactor().Text(f.OtherQuote), 80), Reason: unknownOther}
		i := -1
		if len(f.Other) == 1 {
			i = int(f.Other[0]) - 'a'
		}
		if i < 0 || i >= len(q.Others) {
			clear(judged) // it may have meant any of them
		} else {
			v.ID, v.Reason, err = r.takeFinding(ctx, q.Statement, q.Others[i], f)
			if err != nil {
				return verdicts, err
			}
			if v.Reason != "" && v.Reason != notTheSame {
				delete(judged, pairKey(q.Statement, q.Others[i]))
			}
		}
		if v.Reason != "" {
			r.facts.Rejected[v.Reason]++
		}
		verdicts = append(verdicts, v)
	}
	if r.Extractor == extract.ByModel { // asked the same again, it would answer the same
		for _, other := range q.Others {
			judged[pairKey(q.Statement, other)] = true
		}
	}
	r.facts.Counts.Compared++
	return verdicts, r.judged().Change(ctx, judged, nil)
}

// takeFinding returns the contradiction that a finding opened or the atom that it kept, or else the reason to reject it.
func (r *run) takeFinding(ctx context.Context, own, other side, f compare.Finding) (id event.ItemID, reason string, err error) {
	if f.Relation != compare.Conflict && f.Relation != compare.Same {
		return "", unknownRelation, nil
	}
	_, reason, err = r.checkQuote(ctx, own, f.Quote)
	if reason != "" || err != nil {
		return "", reason, err
	}
	quote, reason, err := r.checkQuote(ctx, other, f.OtherQuote)
	if reason != "" || err != nil {
		return "", reason, err
	}
	if other.Item == "" {
		if f.Relation == compare.Same {
			return own.Item, "", nil // a passage is in no view, so there is nothing to merge
		}
		other.Item, reason, err = r.atomOf(ctx, other.Path, quote)
		if reason != "" || err != nil {
			return "", reason, err
		}
		if err := r.judgeAlso(ctx, own, other.Item); err != nil {
			return "", "", err
		}
	}
	both, err := r.statementsOf(ctx, []event.ItemID{own.Item, other.Item})
	if err != nil || len(both) < 2 || own.Item == other.Item {
		return "", sideChanged, err
	}
	if f.Relation == compare.Same {
		return r.takeSame(ctx, both[0], both[1])
	}
	return r.takeConflict(ctx, both[0], both[1], f.Why)
}

// judgeAlso extends the verdict on a passage to the atom quoted from it, so that the pair is not asked about twice.
func (r *run) judgeAlso(ctx context.Context, own side, quoted event.ItemID) error {
	sides, err := r.sidesOf(ctx, []event.ItemID{quoted})
	if err != nil || len(sides) == 0 {
		return err
	}
	return r.judged().Put(ctx, pairKey(own, sides[0]), true)
}

// checkQuote finds a judge's quote in the side that it is said to be from.
func (r *run) checkQuote(ctx context.Context, s side, quote string) (q source.Quote, reason string, err error) {
	whole := ""
	if s.Item != "" {
		now, err := r.sidesOf(ctx, []event.ItemID{s.Item})
		if err != nil || len(now) == 0 || now[0].Digest != s.Digest {
			return q, sideChanged, err
		}
		s, whole = now[0], now[0].text
	}
	isFragment := utf8.RuneCountInString(oneLine(quote)) < extract.MinQuote && atom.Canonical(quote) != atom.Canonical(whole)
	if isFragment || quote == "" {
		return q, extract.QuoteTooShort, nil
	}
	d := &source.Document{Lines: []string{whole}}
	if s.Item == "" {
		d = r.document(ctx, s.Path)
	}
	if d == nil {
		return q, sideChanged, nil
	}
	q, found := d.Find(quote, s.Start)
	onItsLines := s.Start <= q.Start && q.End <= s.End
	leavesPassage := s.Item == "" && !onItsLines
	if !found || leavesPassage {
		return q, extract.QuoteNotFound, nil
	}
	return q, "", nil
}

// atomOf returns the atom that a quote from a passage states, and makes one if there is none.
func (r *run) atomOf(ctx context.Context, path string, q source.Quote) (id event.ItemID, reason string, err error) {
	known, err := r.In(ctx, path, q.Start, q.End)
	for _, it := range known {
		f := atom.FactsOf(it)
		if asserts(f) && slices.ContainsFunc(f.Evidence, func(e atom.Evidence) bool { return sameQuote(e.Snippet, q.Snippet) }) {
			return it.ID, "", nil
		}
	}
	if err != nil {
		return "", "", err
	}
	body := strings.TrimLeft(strings.ReplaceAll(q.Snippet, "**", ""), "-* ")
	if leadIn := r.document(ctx, path).LeadIn(q.Start); leadIn != "" {
		body = leadIn + " " + body
	}
	one := reading{path: path, state: sourceState{Blob: r.blobOf(path)}}
	draft := atom.Draft{Statement: atom.Statement{Kind: atom.Claim, Body: body}, Confidence: 0.7, Quote: q}
	v := one.take(r.document(ctx, path), []atom.Draft{draft}, byJudge, r.id)[0]
	drafts, err := r.absorb(ctx, one.atoms)
	if err == nil && len(drafts) > 0 {
		err = r.note(ctx, drafts)
	}
	return v.ID, v.Reason, err
}

// sameQuote reports whether one quote is the other, or most of it.
func sameQuote(a, b string) bool {
	a, b = atom.Canonical(a), atom.Canonical(b)
	if len(a) < len(b) {
		a, b = b, a
	}
	return strings.Contains(a, b) && 5*len(b) >= 3*len(a)
}

func (r *run) takeConflict(ctx context.Context, a, b statement, why string) (event.ItemID, string, error) {
	pair := claim.Pair{Relation: claim.Conflict, Severity: "medium", Confidence: 0.8, Reasons: []string{"judged_by_" + r.Extractor}}
	if a.Kind != string(atom.Claim) && b.Kind != string(atom.Claim) {
		pair.Severity = "high"
	}
	id := contradiction.IDOf(a.id, b.id)
	drafts, err := r.contradict(ctx, a, b, pair, r.id)
	if err != nil || len(drafts) == 0 {
		return id, "", err
	}
	r.facts.Counts.Contradictions++
	why = text.Line(r.store.Redactor().Text(why), 300)
	if !source.Instructs(why) {
		err = r.explanations().Put(ctx, string(id), why)
	}
	return id, "", cmp.Or(err, r.note(ctx, drafts))
}

// takeSame merges the lesser of two atoms into the other. What a person wrote or confirmed is never merged away.
func (r *run) takeSame(ctx context.Context, a, b statement) (event.ItemID, string, error) {
	pair, _ := claim.Compare(a.Statement, b.Statement)
	if pair.Relation == claim.Conflict || !text.HasNumbersOf(a.Text, b.Text) || !text.HasNumbersOf(b.Text, a.Text) {
		return "", notTheSame, nil
	}
	if b.isKeptOver(a) {
		a, b = b, a
	}
	link := item.Link{Type: atom.Duplicates, To: a.id}
	if a.recorded || b.verified || b.number != 0 || a.wasMergedInto(b.id) {
		link.Type = atom.Supports
	} else {
		r.facts.Counts.Merged++
	}
	if b.recorded {
		return a.id, "", nil
	}
	defer r.forget()
	return a.id, "", r.note(ctx, r.related(b.id, b.related, link, ""))
}

// isKeptOver says which of two statements that a judge found the same is kept. Between equals, every clone keeps the lower id.
func (s statement) isKeptOver(other statement) bool {
	switch {
	case s.recorded || other.recorded:
		return s.recorded
	case s.outranks(other):
		return true
	case other.outranks(s):
		return false
	}
	return s.id < other.id
}

// judgeByModel has the model judge all that awaits a judge among the statements of this ingestion's sources.
func (r *run) judgeByModel(ctx context.Context) error {
	const batchBytes = 40_000
	covers := func(path string) bool {
		if r.isWholeRepository() {
			return true
		}
		return path != "" && slices.ContainsFunc(r.Paths, func(p string) bool { return item.Covers(p, path) })
	}
	for {
		r.forget()
		batch, remaining, err := r.nextComparisons(ctx, batchBytes, covers)
		if err != nil || len(batch) == 0 {
			return err
		}
		r.Progress(fmt.Sprintf("comparing %s", text.Plural(remaining, "statement")))
		answers, errs := make([]compare.Answer, len(batch)), make([]error, len(batch))
		asking, stop := context.WithCancelCause(ctx)
		var calls sync.WaitGroup
		for i, c := range batch {
			calls.Go(func() {
				answers[i], errs[i] = compare.Ask(asking, r.Client, c)
				if errs[i] != nil && extract.Unreadable(errs[i]) == "" {
					stop(errs[i])
				}
			})
		}
		calls.Wait()
		failure := context.Cause(asking)
		stop(nil)
		answered, err := r.takeModelAnswers(context.WithoutCancel(ctx), answers, errs)
		if err := cmp.Or(failure, err); err != nil || 2*answered <= len(batch) { // the unanswered would come again and again
			return err
		}
	}
}

func (r *run) takeModelAnswers(ctx context.Context, answers []compare.Answer, errs []error) (answered int, err error) {
	if err := r.note(ctx, nil); err != nil { // so that the ingestion accounts for the tokens
		return 0, err
	}
	for i, answer := range answers {
		if reason := extract.Unreadable(errs[i]); reason != "" {
			r.facts.Rejected[reason]++
		}
		if errs[i] != nil {
			continue
		}
		if _, err := r.takeAnswer(ctx, answer); err != nil {
			return answered, err
		}
		answered++
	}
	return answered, nil
}
