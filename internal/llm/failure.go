package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/text"
)

const (
	firstWait = 500 * time.Millisecond
	maxWait   = time.Minute
)

// failure is a request that brought no answer. Its detail is the server's own
// text, which may echo the key, so only explain shows it.
type failure struct {
	status              int // zero if no whole response came
	detail              string
	retryAfter          time.Duration
	unreached, timedOut bool
	outOfCredit         bool
}

func (f *failure) Error() string { return "model request failed" }

// rejected reports whether the server may have objected to a parameter. Some
// report a schema that they cannot compile as their own fault.
func (f *failure) rejected() bool {
	switch f.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented:
		return true
	}
	return false
}

// passing reports whether the same request may succeed in a moment.
func (f *failure) passing() bool {
	if f.outOfCredit {
		return false
	}
	if f.status == 0 {
		return !f.unreached && !f.timedOut
	}
	serverFault := f.status >= 500 && f.status != http.StatusNotImplemented
	return serverFault || f.status == http.StatusRequestTimeout || f.status == http.StatusTooManyRequests
}

// mayBeBilled reports whether the model may have done the work all the same.
func (f *failure) mayBeBilled() bool {
	if f.status == 0 {
		return !f.unreached
	}
	return f.status == http.StatusOK
}

func refusal(response *http.Response, body []byte) *failure {
	return &failure{
		status: response.StatusCode, detail: complaint(body), retryAfter: retryAfter(response.Header),
		outOfCredit: bytes.Contains(body, []byte(`"insufficient_quota"`)),
	}
}

// failureInside returns the error that a gateway reports in a response with status 200, or nil.
// One that names no status of its own counts as a bad gateway, and so is tried again.
func failureInside(body []byte) *failure {
	type reported struct{ Error json.RawMessage }
	var reply struct {
		reported
		Choices []reported
	}
	_ = json.Unmarshal(body, &reply) // a body of another shape reports nothing
	for _, r := range append(reply.Choices, reply.reported) {
		if len(r.Error) == 0 || string(r.Error) == "null" {
			continue
		}
		var inner struct{ Code int }
		_ = json.Unmarshal(r.Error, &inner) // the code may also be a word
		f := &failure{status: http.StatusBadGateway, detail: complaint(r.Error)}
		if inner.Code >= 400 && inner.Code < 600 {
			f.status = inner.Code
		}
		return f
	}
	return nil
}

// complaint finds the message in an error body, whose shape differs by server.
func complaint(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message string }
	_ = json.Unmarshal(body, &nested) // a body of another shape leaves the fields empty
	_ = json.Unmarshal(body, &flat)
	return cmp.Or(nested.Error.Message, flat.Error, flat.Message, string(body))
}

// retryAfter reads seconds or a date. A date is taken against the server's own
// clock where it gives one.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return at.Sub(now)
	}
	return time.Until(at)
}

// backOff doubles with each try, with jitter so that concurrent calls drift apart.
func backOff(try int) time.Duration {
	wait := firstWait << (try - 1)
	return wait + rand.N(wait/2)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// explain turns the last failure into an error for the user.
func (c *Client) explain(f *failure, tries int) error {
	what, hint := fmt.Sprintf("answered %d", f.status), "check url, provider and name in your model settings"
	switch {
	case f.unreached:
		what, hint = "cannot be reached", "start the server, or correct url in your model settings"
	case f.timedOut:
		what, hint = "gave no answer in time", "raise timeout_seconds in your model settings"
	case f.status == 0:
		what, hint = "dropped the connection", "try again later"
	case f.outOfCredit:
		hint = "add credit to your account with the provider"
	case f.status == http.StatusUnauthorized || f.status == http.StatusForbidden:
		hint = "check key or key_env in your model settings, or ANNALS_MODEL_KEY"
	case f.status/100 == 3:
		hint = "redirects are not followed: put the final address in your model settings"
	case f.passing() && f.retryAfter > maxWait:
		hint = "try again in " + f.retryAfter.Round(time.Second).String()
	case f.passing():
		hint = "try again later, or lower concurrency in your model settings"
	}
	if tries > 1 {
		what += fmt.Sprintf(" on try %d", tries)
	}
	return problem.Unavailable("model_unavailable", "the model at %s %s: %s", c.endpoint.Host, what, cmp.Or(c.quote(f.detail), "no reason given")).
		WithHint("%s", hint)
}

// quote makes a server's text fit for an error. It cuts last, so that no part of a secret is left.
func (c *Client) quote(s string) string {
	if c.settings.Key != "" {
		s = strings.ReplaceAll(s, c.settings.Key, "[key]")
	}
	return text.Line(c.redact(s), 300)
}
