package view

import (
	"encoding/json"

	"annals/internal/store/event"
)

// CitedWasPurged is the reason given for purging prose along with an item that it was written from.
const CitedWasPurged = "what it cites was purged"

// Cites returns the items that an event's prose was written from. Any other event has none.
func Cites(e event.Event) (ids []event.ItemID) {
	var written Written
	if e.Op != OpWritten || json.Unmarshal(e.Body, &written) != nil {
		return nil
	}
	for _, s := range written.Sentences {
		ids = append(ids, s.Cites...)
	}
	return ids
}
