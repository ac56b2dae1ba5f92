package memory

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"annals/internal/memory/exchange"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
)

// Imported says what an import did. With any faults, it did nothing.
type Imported struct {
	Imported, Skipped int
	Faults            []exchange.Fault
}

// planned is a row that has been checked and given its id.
type planned struct {
	row  *exchange.Row
	id   event.ItemID
	body failure.Added // of which other records use only the Content, and Report as their key
}

// Import writes a batch of rows to the ledger, all or none. A row that is
// there already, or was retracted since, is skipped, so importing twice adds nothing.
func (m Memory) Import(ctx context.Context, batch exchange.Batch) (Imported, error) {
	result := Imported{Faults: batch.Faults}
	plans := make([]planned, 0, len(batch.Rows))
	named := map[string]event.ItemID{}
	for i := range batch.Rows {
		row := &batch.Rows[i]
		p, faults := m.plan(row)
		if len(faults) > 0 {
			result.Faults = append(result.Faults, exchange.Fault{File: row.File, Line: row.Line, Message: strings.Join(faults, "; ")})
		} else {
			plans = append(plans, p)
			if row.ID != "" {
				named[row.ID] = p.id
			}
		}
		row.Fields, row.Output = nil, "" // the plan has its own copy
	}
	if len(result.Faults) > 0 {
		slices.SortStableFunc(result.Faults, func(a, b exchange.Fault) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
		return result, nil
	}
	err := m.store.Locked(ctx, func() error {
		im := importer{Memory: m, named: named, taken: map[string]bool{}}
		for i := range plans {
			added, err := im.take(ctx, &plans[i])
			if err != nil {
				return err
			}
			if added {
				result.Imported++
			}
		}
		result.Skipped = len(plans) - result.Imported
		_, err := m.store.Commit(ctx, append(im.drafts, im.verdicts...)...)
		return err
	})
	return result, err
}

// plan checks a row and derives its id. A row that Annals exported keeps its
// id; another tool's id becomes an alias.
func (m Memory) plan(row *exchange.Row) (planned, []string) {
	c := item.Content{Type: row.Type, Title: row.Title, Fields: row.Fields, Aliases: row.Aliases, CreatedAt: row.CreatedAt.UTC()}
	var faults []string
	for _, p := range row.Paths {
		p = path.Clean(strings.ReplaceAll(p, `\`, "/"))
		if path.IsAbs(p) || p == ".." || strings.HasPrefix(p, "../") || strings.ContainsAny(p, "\n\x00") {
			faults = append(faults, fmt.Sprintf("path %q is not relative to the repository's root and inside it", p))
		}
		c.Paths = append(c.Paths, p)
	}
	if row.ID != "" && !event.IsItemID(row.ID) {
		c.Aliases = append([]string{row.ID}, c.Aliases...)
	}
	c = m.clean(c)
	p := planned{row: row, body: failure.Added{Content: c, Report: record.Digest(c)}}
	p.id = event.ItemID(p.body.Report)
	if c.Type == record.Failure {
		m.planFailure(&p)
	}
	if event.IsItemID(row.ID) {
		p.id = event.ItemID(row.ID)
	}
	return p, append(record.Faults(c), faults...)
}

func (m Memory) planFailure(p *planned) {
	row, body, redact := p.row, &p.body, m.store.Redactor().Text
	for _, s := range row.Signatures {
		body.Signatures = append(body.Signatures, failure.Signature{
			Version: s.Version, Class: redact(s.Class), Module: redact(s.Module), Operation: redact(s.Operation), Excerpt: s.Excerpt,
		})
	}
	if len(body.Signatures) == 0 && row.Output != "" {
		seen, _ := m.Parse(row.Output)
		seen = particular(seen)
		for _, f := range seen[:min(len(seen), maxSignatures)] {
			body.Signatures = append(body.Signatures, failure.SignatureOf(f))
		}
	}
	if len(body.Signatures) == 0 {
		body.Signatures = []failure.Signature{failure.Described(body.Content)}
	} else {
		body.Report = event.Digest(body.Report, redact(body.Signatures[0].Excerpt))
	}
	p.id = event.ItemID(body.Signatures[0].Fingerprint())
	body.Discriminator = row.Discriminator
	for _, o := range row.Occurrences {
		body.Occurrences = append(body.Occurrences, failure.Occurrence{
			Date: o.Date, Source: redact(cmp.Or(o.Source, failure.SourceImport)), Note: redact(o.Note), Checkout: o.Checkout, Key: o.Key,
		}.Keyed())
	}
	if len(body.Occurrences) == 0 {
		date := cmp.Or(body.CreatedAt, m.store.Now()).Format(time.DateOnly)
		body.Occurrences = []failure.Occurrence{{Date: date, Source: failure.SourceImport, Key: body.Report}}
	}
}

// importer turns planned rows into drafts.
type importer struct {
	Memory
	named    map[string]event.ItemID // the batch's rows, by the id that they came with
	taken    map[string]bool
	drafts   []store.Draft
	verdicts []store.Draft // written last, after the failures that they are about
}

func (im *importer) take(ctx context.Context, p *planned) (bool, error) {
	h, err := im.store.Index.History(ctx, p.id)
	if err != nil {
		return false, err
	}
	// A failure that is here may still gain an occurrence from a row that tells of it in other words.
	facts := failure.FactsOf(h.Item)
	news := facts != nil && !event.IsItemID(p.row.ID) && !slices.Contains(facts.Reports, p.body.Report)
	here := h.Found && h.Item.Place != item.Unmerged
	key := string(p.id) + p.body.Report
	addsNothing := here && !news
	if im.taken[key] || h.Item.Removed() || addsNothing {
		return false, nil
	}
	im.taken[key] = true

	for _, link := range p.row.Links {
		if to, ok := im.resolve(ctx, link.To); ok {
			p.body.Links = append(p.body.Links, item.Link{Type: record.FieldName(link.Type), To: to})
		} else { // kept as text, since there is nothing to point at
			name := record.FieldName("link " + link.Type)
			p.body.Fields[name] = strings.TrimPrefix(p.body.Fields[name]+", "+link.To, ", ")
		}
	}
	draft := store.Draft{Item: p.id, Op: failure.OpAdded, Key: p.body.Report, Body: &p.body}
	if p.body.Type != record.Failure {
		draft.Op, draft.Body = record.OpAdded, &p.body.Content
	}
	im.drafts = append(im.drafts, draft)

	if p.row.Flaky && p.body.Type == record.Failure {
		im.verdicts = append(im.verdicts, flaked(p.id))
	}
	if d := p.row.Distilled; d != nil && p.body.Type == record.Failure {
		decision, _ := im.resolve(ctx, d.Decision)
		im.addVerdict(p.id, failure.Distilled{As: d.As, Why: d.Why, Decision: string(decision)})
	}
	if s := p.row.Settles; s != nil {
		if id, ok := im.resolve(ctx, s.Failure); ok {
			im.addVerdict(id, failure.Distilled{As: s.As, Why: p.body.Fields["why"], Decision: string(p.id)})
		}
	}
	return true, nil
}

func (im *importer) addVerdict(id event.ItemID, d failure.Distilled) {
	im.verdicts = append(im.verdicts, store.Draft{Item: id, Op: failure.OpDistilled, Key: event.Digest(d.As, d.Decision), Body: d})
}

// resolve finds the item that a row refers to: in the batch, or by an alias from an earlier import.
func (im *importer) resolve(ctx context.Context, name string) (event.ItemID, bool) {
	if id, ok := im.named[name]; ok {
		return id, true
	}
	if event.IsItemID(name) {
		return event.ItemID(name), true
	}
	h, err := im.store.Find(ctx, name)
	if err != nil || !slices.Contains(h.Item.Aliases, name) {
		return "", false
	}
	return h.Item.ID, true
}
