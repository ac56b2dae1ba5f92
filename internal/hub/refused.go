package hub

import (
	"context"
	"fmt"
	"slices"
	"time"

	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/text"
)

// refusedTable holds a refusal by its event's id. A hub that is older than this clone may
// refuse what it will take once it is upgraded, so refused events are offered again.
const refusedTable = "hub_refused"

type refusal struct {
	Item    event.ItemID `json:"item"`
	Offered time.Time    `json:"offered"` // last
}

// offerRefused sends the events that were refused before, unless they were offered within the last x.options.RetryAfter.
func (x *exchange) offerRefused(ctx context.Context) error {
	var dropped []string
	for id, r := range x.pending {
		if x.store.Now().Sub(r.Offered).Abs() < x.options.RetryAfter {
			continue
		}
		h, err := x.store.Index.History(ctx, r.Item)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(h.Events, func(e item.Stored) bool { return string(e.ID) == id })
		if i < 0 || h.Events[i].Body == nil || x.served[h.Events[i].ID] { // it was purged, or another clone got it in
			dropped = append(dropped, id)
			delete(x.pending, id)
			continue
		}
		if x.add(h.Events[i].Event) {
			if err := x.flush(ctx); err != nil {
				return err
			}
		}
	}
	if err := x.flush(ctx); err != nil || len(dropped) == 0 {
		return err
	}
	return x.refusals.Change(ctx, nil, dropped)
}

// noteRefusals keeps those of the batch that a receipt refuses, and forgets those that it now takes.
func (x *exchange) noteRefusals(ctx context.Context, receipt Receipt) error {
	reasons := map[int]string{}
	for _, r := range receipt.Refused {
		reasons[r.Line-1] = r.Reason
	}
	refused := map[string]refusal{}
	var taken []string
	for i, e := range x.batch {
		id := string(e.ID)
		_, wasRefused := x.pending[id]
		reason, isRefused := reasons[i]
		switch {
		case isRefused:
			refused[id] = refusal{e.Item, x.store.Now()}
			x.pending[id] = refused[id]
			if !wasRefused {
				x.reportRefused(e, reason)
			}
		case wasRefused:
			taken = append(taken, id)
			delete(x.pending, id)
		}
	}
	if len(refused)+len(taken) == 0 {
		return nil
	}
	return x.refusals.Change(ctx, refused, taken)
}

func (x *exchange) reportRefused(e event.Event, why string) {
	x.did.Refused = append(x.did.Refused, text.Line(fmt.Sprintf("%s of %s: %s", e.Op, e.Item, why), 300))
}
