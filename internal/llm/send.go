package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"annals/internal/text"
)

const (
	maxTries    = 5
	maxResponse = 4 << 20

	// framing covers the tokens that a server puts around the messages.
	framing = 256
)

// send gets one answer. It waits out a busy server, and asks more plainly when
// a server rejects a parameter.
func (c *Client) send(ctx context.Context, call *call) (answer, error) {
	shape := [2]string{call.model.name, string(call.schema)}
	known, _ := c.dialects.Load(shape)
	d, _ := known.(dialect)
	for try := 1; ; {
		a, err := c.metered(ctx, call, d)
		f, failed := errors.AsType[*failure](err)
		if err == nil && d != (dialect{}) {
			c.dialects.Store(shape, d)
		}
		if !failed {
			return a, err
		}
		if ctx.Err() != nil {
			return answer{}, ctx.Err()
		}
		complaint := strings.ToLower(f.detail)
		plainer := c.protocol.adapt(d, complaint)
		if plainer == d && call.limit > call.answerTokens && aboutLength(complaint) {
			plainer.noThinkingRoom = true
		}
		if f.rejected() && plainer != d {
			d = plainer
			continue
		}
		if !f.passing() || try == maxTries || f.retryAfter > maxWait {
			return answer{}, c.explain(f, try)
		}
		if err := c.sleep(ctx, max(f.retryAfter, backOff(try))); err != nil {
			return answer{}, err
		}
		try++
	}
}

// metered makes one request within the budget, and charges it.
func (c *Client) metered(ctx context.Context, call *call, d dialect) (answer, error) {
	// No token is shorter than a byte, so this bounds what any tokenizer counts.
	mostInput := len(call.system) + len(call.user) + len(call.schema) + framing
	call.limit = c.limitFor(call, d, mostInput)
	release, err := c.budget.hold(ctx, call.model.usage(mostInput, call.limit))
	if err != nil {
		return answer{}, err
	}
	a, err := c.post(ctx, c.protocol.body(call, d))

	f, failed := errors.AsType[*failure](err)
	countsMissing := a.input <= 0 || a.output < 0
	var used Usage
	switch {
	case failed && f.mayBeBilled():
		used = call.estimate(mostInput, call.limit)
	case err == nil && countsMissing:
		used = call.estimate(mostInput, min(text.Tokens(a.text), call.limit))
	default:
		used = call.model.usage(a.input, a.output)
	}
	used.SchemaDropped = err == nil && d.noSchema && call.schema != nil
	release(used)
	call.used = call.used.Plus(used)
	return a, err
}

// estimate returns the usage of a request whose tokens the server did not count.
func (c *call) estimate(mostInput, output int) Usage {
	used := c.model.usage(min(text.Tokens(c.system+c.user), mostInput), output)
	used.Estimated = true
	return used
}

// limitFor returns the most tokens that an answer may take. Room for thinking gives way to the caps.
func (c *Client) limitFor(call *call, d dialect, mostInput int) int {
	if d.noThinkingRoom {
		return call.answerTokens
	}
	thinking := call.thinkingTokens
	for thinking > 0 && !c.budget.allows(call.model.usage(mostInput, call.answerTokens+thinking)) {
		thinking /= 2
	}
	return call.answerTokens + thinking
}

// post returns a *failure for whatever goes wrong once the request is built.
func (c *Client) post(ctx context.Context, body object) (answer, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return answer{}, fmt.Errorf("encode the model request: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(data))
	if err != nil {
		return answer{}, fmt.Errorf("build the model request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "annals")
	c.protocol.authorize(request.Header, c.settings.Key)
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, broken(err)
	}
	defer response.Body.Close()

	data, err = io.ReadAll(io.LimitReader(response.Body, maxResponse+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return answer{}, refusal(response, data)
	case err != nil:
		return answer{}, broken(err)
	case len(data) > maxResponse:
		return answer{}, &failure{status: http.StatusOK, detail: fmt.Sprintf("the response is over %d MiB", maxResponse>>20)}
	}
	if f := failureInside(data); f != nil {
		return answer{}, f
	}
	a, err := c.protocol.parse(data)
	if err != nil {
		return answer{}, &failure{status: http.StatusOK, detail: "the response is not in the " + c.settings.Provider + " protocol: " + complaint(data)}
	}
	return a, nil
}

func broken(err error) *failure {
	f := &failure{detail: err.Error()}
	if cause := errors.Unwrap(err); cause != nil {
		f.detail = cause.Error() // without the URL, whose query may hold a secret
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		f.unreached = op.Op == "dial" || op.Op == "proxyconnect"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		f.unreached = true
	}
	if e, ok := errors.AsType[net.Error](err); ok {
		f.timedOut = e.Timeout()
	}
	return f
}
