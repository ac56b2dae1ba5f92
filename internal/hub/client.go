package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"annals/internal/problem"
	"annals/internal/text"
)

const (
	requestTimeout = time.Minute
	// patience is how long one call will wait in all for a hub that says to come back later.
	patience       = 30 * time.Second
	maxAnswerBytes = 64 << 20
)

// Client calls one hub for one repository. It is safe for concurrent use.
type Client struct {
	address, token, repository string
	http                       *http.Client
}

// FromSettings returns a client of the hub that the user's settings name, and an error if they name none.
func FromSettings(repository string) (*Client, error) {
	s, err := ReadSettings()
	if err != nil {
		return nil, err
	}
	return New(s, repository)
}

// New returns a client for the repository that has this repository_id. It does not use the network.
func New(s Settings, repository string) (*Client, error) {
	address, err := s.address()
	if err != nil {
		return nil, err
	}
	return &Client{address, s.Token, repository, &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // the token is for this address alone
	}}, nil
}

// URL returns the hub's address.
func (c *Client) URL() string { return c.address }

// Call sends in as JSON, unless it is nil, and decodes the answer into out, unless that is.
// It waits out a Retry-After, for a while. The hub's errors keep their codes.
func (c *Client) Call(ctx context.Context, method, route string, in, out any) (err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return fmt.Errorf("encode a request to the hub: %w", err)
		}
	}
	a, err := c.do(ctx, method, route, "application/json", body)
	if err != nil || out == nil {
		return err
	}
	if err := json.Unmarshal(a.body, out); err != nil {
		return c.notAHub("an answer that cannot be read")
	}
	return nil
}

// answer is a response that has been read whole.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) do(ctx context.Context, method, route, mediaType string, body []byte) (answer, error) {
	for waited := time.Duration(0); ; {
		a, err := c.send(ctx, method, route, mediaType, body)
		if err != nil || a.status/100 == 2 {
			return a, err
		}
		seconds, err := strconv.ParseUint(a.header.Get("Retry-After"), 10, 16)
		wait := time.Duration(seconds)*time.Second + rand.N(time.Second) // a fleet must not come back all at once
		waited += wait
		if err != nil || waited > patience {
			return a, c.refusal(a)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return a, ctx.Err()
		}
	}
}

func (c *Client) send(ctx context.Context, method, route, mediaType string, body []byte) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.address+route, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set(RepositoryHeader, c.repository)
	if body != nil {
		request.Header.Set("Content-Type", mediaType)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, c.unreachable(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return answer{}, c.unreachable(err)
	}
	return answer{response.StatusCode, response.Header, data}, nil
}

// refusal returns the error that an answer stands for.
func (c *Client) refusal(a answer) error {
	var envelope struct {
		Error *problem.Error `json:"error"`
	}
	if json.Unmarshal(a.body, &envelope) != nil || envelope.Error == nil {
		if a.status >= http.StatusInternalServerError { // a proxy with no hub behind it
			return c.unreachable(fmt.Errorf("HTTP %d", a.status))
		}
		return c.notAHub(fmt.Sprint("HTTP ", a.status))
	}
	const longest = 500
	e := envelope.Error
	e.Message, e.Hint = "the hub says: "+text.Line(e.Message, longest), text.Line(e.Hint, longest)
	switch a.status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		e.Kind = problem.KindInvalid
	case http.StatusUnauthorized, http.StatusForbidden:
		e.Kind = problem.KindForbidden
	case http.StatusNotFound:
		e.Kind = problem.KindNotFound
	case http.StatusConflict:
		e.Kind = problem.KindRefused
	}
	return e
}

func (c *Client) unreachable(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // it only repeats the address
	}
	return problem.Unavailable("hub_unreachable", "reach the hub at %s: %w", c.address, err).
		WithHint("nothing is lost, and all else works without it; try again later")
}

func (c *Client) notAHub(what string) error {
	return problem.Unavailable("not_a_hub", "%s does not answer as a hub: it gave %s", c.address, what).
		WithHint("check the hub's url; a redirect is never followed")
}

// Is reports whether err is a problem with this code.
func Is(err error, code string) bool {
	e, ok := errors.AsType[*problem.Error](err)
	return ok && e.Code == code
}
