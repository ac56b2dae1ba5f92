package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"annals/internal/store/event"
)

// Fetch returns the events after a cursor, and whether this client may send.
// The error is CodeLogChanged unless the log holds both after and seen.
func (c *Client) Fetch(ctx context.Context, after, seen Cursor) (page Page, mayWrite bool, err error) {
	query := url.Values{"after": {after.String()}, "seen": {seen.String()}}
	a, err := c.do(ctx, http.MethodGet, EventsRoute+"?"+query.Encode(), "", nil)
	if err != nil {
		return page, false, err
	}
	if a.header.Get("Content-Type") != LinesType || page.End.UnmarshalText([]byte(a.header.Get(CursorHeader))) != nil {
		return page, false, c.notAHub("something other than events")
	}
	page.Lines = SplitLines(a.body)
	page.More = a.header.Get(MoreHeader) == "true" && page.End.Seq > after.Seq
	return page, a.header.Get(WriteHeader) == "true", nil
}

// Push sends one batch of events. Seen is the cursor of the last receipt: the error is CodeLogChanged
// unless the log still holds it, so the new receipt vouches for the earlier ones too. Retrying is safe.
func (c *Client) Push(ctx context.Context, seen Cursor, events []event.Event) (r Receipt, err error) {
	var body []byte
	for _, e := range events {
		body = append(append(body, e.Line...), '\n')
	}
	a, err := c.do(ctx, http.MethodPost, EventsRoute+"?"+url.Values{"seen": {seen.String()}}.Encode(), LinesType, body)
	if err != nil {
		return r, err
	}
	unreadable := json.Unmarshal(a.body, &r) != nil
	lacksCursor := r.Cursor == Cursor{} && len(r.Refused) < len(events)
	if unreadable || lacksCursor {
		err = c.notAHub("something other than a receipt")
	}
	return r, err
}

// SplitLines returns the lines of a body, without their ends.
func SplitLines(body []byte) (lines [][]byte) {
	for line := range bytes.Lines(body) {
		lines = append(lines, bytes.TrimSpace(line))
	}
	return lines
}
