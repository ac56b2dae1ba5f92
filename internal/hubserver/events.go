package hubserver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/text"
)

// cursors reads a request's parameters after and seen.
func cursors(r *http.Request) (after, seen hub.Cursor, err error) {
	query := r.URL.Query()
	err = cmp.Or(after.UnmarshalText([]byte(query.Get("after"))), seen.UnmarshalText([]byte(query.Get("seen"))))
	return after, seen, err
}

func (s *Server) fetch(w http.ResponseWriter, r *http.Request) {
	ctx, access := r.Context(), hub.AccessOf(r.Context())
	after, seen, err := cursors(r)
	if err == nil {
		err = s.DB.Check(ctx, access.Project, seen)
	}
	var page hub.Page
	if err == nil && access.Repository == "" { // whatever has come since is not known to be this repository's
		err = s.DB.Check(ctx, access.Project, after)
	} else if err == nil {
		page, err = s.DB.Read(ctx, access.Project, after)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	body := bytes.Join(append(page.Lines, nil), []byte("\n"))
	w.Header().Set("Content-Type", hub.LinesType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body))) // so that a page which is cut short shows it
	w.Header().Set(hub.CursorHeader, page.End.String())
	w.Header().Set(hub.MoreHeader, strconv.FormatBool(page.More))
	w.Header().Set(hub.WriteHeader, strconv.FormatBool(access.Write))
	_, _ = w.Write(body) // a client that has gone will ask again
	s.metrics.served.Add(int64(len(page.Lines)))
}

func (s *Server) push(w http.ResponseWriter, r *http.Request) {
	ctx, access := r.Context(), hub.AccessOf(r.Context())
	_, seen, err := cursors(r)
	if err := cmp.Or(access.CheckWrite(), err); err != nil {
		s.fail(w, r, err)
		return
	}
	body, ok := httpapi.ReadBody(w, r, hub.MaxBatchBytes)
	if !ok {
		return
	}
	if n := bytes.Count(bytes.TrimSpace(body), []byte("\n")) + 1; n > hub.MaxBatchEvents {
		httpapi.Refuse(w, http.StatusRequestEntityTooLarge,
			problem.Invalid("too_large", "the request has %d lines, and the limit is %d", n, hub.MaxBatchEvents).WithHint("send less at a time"))
		return
	}
	var receipt hub.Receipt
	var events []event.Event
	for i, line := range hub.SplitLines(bytes.TrimRight(body, " \t\r\n")) {
		if e, err := s.admit(line); err == nil {
			events = append(events, e)
		} else {
			receipt.Refused = append(receipt.Refused, hub.Refusal{Line: i + 1, Reason: text.Line(err.Error(), 200)})
		}
	}
	tombstones, err := s.proseTombstones(ctx, access.Project, events)
	if err == nil && len(tombstones) > 0 { // first, so that prose which they cover is never stored
		_, _, err = s.DB.Append(ctx, access.Project, tombstones)
	}
	if err == nil {
		receipt.Stored, receipt.Cursor, err = s.DB.Append(ctx, access.Project, events)
	}
	if err == nil {
		// Checked last: had the log been replaced between a check and the write, the new cursor would vouch for what it lacks.
		err = s.DB.Check(ctx, access.Project, seen)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.metrics.stored.Add(int64(receipt.Stored))
	s.metrics.repeated.Add(int64(len(events) - receipt.Stored))
	s.metrics.refused.Add(int64(len(receipt.Refused)))
	httpapi.Reply(w, receipt)
}

// admit checks a line as a writer would have. Like a ledger, the hub keeps what a newer version wrote.
func (s *Server) admit(line []byte) (event.Event, error) {
	e, err := event.Parse(line)
	if err != nil {
		return e, err
	}
	op, known := s.catalog.Op(e.Op)
	switch {
	case len(line) > hub.MaxLineBytes || len(e.Body) > event.MaxBodyBytes:
		return e, errors.New("it is too large")
	case e.Private || op.Private:
		return e, errors.New("it is private")
	case e.Body == nil: // it would stand in for the whole event, with no tombstone to say why
		return e, errors.New("it has no body")
	case !known || e.Version != event.Version:
		return e, nil
	}
	body := op.New()
	if _, err := event.Decode(e.Body, body); err != nil {
		return e, fmt.Errorf("its body is not one of %s", e.Op)
	}
	if checked, ok := body.(interface{ Check() error }); ok {
		return e, checked.Check()
	}
	return e, nil
}
