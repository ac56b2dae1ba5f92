package memory

import (
	"context"
	"io"
	"maps"
	"slices"

	"annals/internal/memory/exchange"
	"annals/internal/memory/failure"
	"annals/internal/memory/record"
	"annals/internal/store/index"
	"annals/internal/store/item"
)

// Export writes this checkout's records, oldest first, and returns how many.
// Retracted and unmerged ones are left out. Importing the result gives the same records.
func (m Memory) Export(ctx context.Context, w io.Writer, format exchange.Format) (int, error) {
	ids, _, err := m.store.Index.List(ctx, index.Filter{Types: record.Types()}, index.Window{})
	if err != nil {
		return 0, err
	}
	slices.Reverse(ids)
	each := func(visit func(item.Item) error) error {
		for ids := range slices.Chunk(ids, 1000) {
			items, err := m.store.Index.Items(ctx, ids)
			if err != nil {
				return err
			}
			for _, it := range slices.DeleteFunc(items, func(it item.Item) bool { return it.Place == item.Unmerged }) {
				if err := visit(it); err != nil {
					return err
				}
			}
		}
		return nil
	}

	columns := map[string]string{}
	if format == exchange.CSV {
		err := each(func(it item.Item) error {
			maps.Copy(columns, it.Fields)
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	out, err := exchange.NewWriter(w, format, slices.Sorted(maps.Keys(columns)))
	if err != nil {
		return 0, err
	}
	exported := 0
	err = each(func(it item.Item) error {
		exported++
		return out.Write(rowOf(it))
	})
	if err != nil {
		return 0, err
	}
	return exported, out.Close()
}

func rowOf(it item.Item) exchange.Row {
	row := exchange.Row{
		ID: string(it.ID), Type: it.Type, Title: it.Title, Fields: it.Fields, Paths: it.Paths, CreatedAt: it.CreatedAt, Aliases: it.Aliases,
	}
	for _, link := range it.Links {
		row.Links = append(row.Links, exchange.Link{Type: link.Type, To: string(link.To)})
	}
	facts := failure.FactsOf(it)
	if facts == nil {
		return row
	}
	row.Flaky = facts.Flaky
	row.Discriminator = facts.Discriminator
	row.Distilled = (*exchange.Distilled)(facts.Distilled)
	for _, s := range facts.Signatures {
		row.Signatures = append(row.Signatures, exchange.Signature(s))
	}
	for _, o := range facts.Occurrences {
		row.Occurrences = append(row.Occurrences, exchange.Occurrence{Date: o.Date, Source: o.Source, Note: o.Note, Checkout: o.Checkout, Key: o.Key})
	}
	return row
}
