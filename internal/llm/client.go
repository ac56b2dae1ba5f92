// Package llm calls a language model over the OpenAI chat protocol (which
// llama.cpp, Ollama and vLLM also speak) or Anthropic's Messages protocol.
// It redacts all that it sends, and keeps within the user's spending caps.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"annals/internal/problem"
)

// The errors that a caller may branch on, with errors.Is.
var (
	ErrCutOff    = errors.New("the model's answer was cut off")
	ErrMalformed = errors.New("the model's answer is not the JSON that was asked for")
	ErrDeclined  = errors.New("the model declined to answer")
	ErrCap       = errors.New("the spending cap is reached")
)

const defaultMaxTokens = 1024

// Request is one question to a model.
type Request struct {
	System, User string

	// Schema is the JSON Schema of the answer. Every server takes an object at
	// the root, with all properties required and additionalProperties false.
	// Without a schema the answer is plain text.
	Schema json.RawMessage

	MaxTokens int  // of the answer, without any thinking; 1,024 if zero
	Stronger  bool // use the stronger model, if the user named one
}

// Client calls one endpoint. It is safe for concurrent use.
type Client struct {
	settings Settings
	endpoint *url.URL
	protocol protocol
	redact   func(string) string
	http     *http.Client
	slots    chan struct{}
	budget   *budget
	dialects sync.Map // model and schema → the dialect that last worked
	sleep    func(context.Context, time.Duration) error
}

// New returns a client that passes all the text it sends through redact.
func New(s Settings, redact func(string) string) (*Client, error) {
	if redact == nil {
		return nil, errors.New("llm: a client needs a redact function")
	}
	endpoint, err := s.resolve()
	if err != nil {
		return nil, err
	}
	c := &Client{
		settings: s,
		endpoint: endpoint,
		protocol: openAI{},
		redact:   redact,
		slots:    make(chan struct{}, s.Concurrency),
		budget:   newBudget(s.TokenCap, s.CostCap),
		sleep:    sleep,
		http: &http.Client{
			Timeout: time.Duration(s.TimeoutSeconds) * time.Second,
			// A redirect would carry the key and the text to a place that the user did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	if s.Provider == Anthropic {
		c.protocol = anthropic{}
	}
	return c, nil
}

// Model names the model that answers a Request with the given Stronger.
func (c *Client) Model(stronger bool) string { return c.model(stronger).name }

// Concurrency is how many calls run at once. Further ones wait their turn.
func (c *Client) Concurrency() int { return c.settings.Concurrency }

// Spent returns the usage of all calls so far, failed ones included.
func (c *Client) Spent() Usage { return c.budget.total() }

func (c *Client) model(stronger bool) model {
	s := c.settings
	if stronger && s.Stronger != "" {
		return model{s.Stronger, s.StrongerInputPrice, s.StrongerOutputPrice}
	}
	return model{s.Name, s.InputPrice, s.OutputPrice}
}

// Complete asks the model and decodes its answer into the value that into
// points to, which is a string if r has no Schema. The answer has the types and
// required properties of the schema; its values are the caller's to check.
//
// An answer that is cut off or malformed is asked for once more (a cut-off one
// with twice the room) before ErrCutOff or ErrMalformed is returned. The usage
// covers every try, also when there is an error. After an error, into is unchanged.
func (c *Client) Complete(ctx context.Context, r Request, into any) (Usage, error) {
	decode, err := decoder(r.Schema, into)
	if err != nil {
		return Usage{}, err
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return Usage{}, ctx.Err()
	}
	call := c.prepare(r)
	for second := false; ; second = true {
		a, err := c.send(ctx, call)
		if err != nil {
			return call.used, err
		}
		hint := "try again, or name a more capable model"
		switch {
		case a.declined:
			return call.used, problem.Unavailable("model_declined", "%w", ErrDeclined).WithHint("%s", hint)
		case a.cutOff:
			err = problem.Unavailable("model_cut_off", "%w at %d tokens", ErrCutOff, call.limit).
				WithHint("raise thinking_tokens in your model settings, or name a more capable model")
			call.answerTokens *= 2
			call.thinkingTokens *= 2
			call.user += "\n\nKeep the answer short."
		default:
			err = decode(a.text)
			if err == nil {
				return call.used, nil
			}
			err = problem.Unavailable("model_malformed", "%w: %s", ErrMalformed, c.quote(err.Error())).WithHint("%s", hint)
			call.user += "\n\nAnswer with JSON that fits the schema, and nothing else."
		}
		if second {
			return call.used, err
		}
	}
}

// call is a redacted request, and what it has used so far.
type call struct {
	model        model
	system, user string
	schema       json.RawMessage
	// answerTokens and thinkingTokens are the room that is wanted, and limit what the last request gave for both.
	answerTokens, thinkingTokens, limit int
	used                                Usage
}

func (c *Client) prepare(r Request) *call {
	call := &call{
		model:          c.model(r.Stronger),
		system:         c.Redact(r.System),
		user:           c.Redact(r.User),
		answerTokens:   cmp.Or(max(r.MaxTokens, 0), defaultMaxTokens),
		thinkingTokens: c.settings.ThinkingTokens,
	}
	if len(r.Schema) > 0 {
		call.schema = mapStrings(r.Schema, c.Redact)
		// Local servers enforce a schema without showing it to the model, and some ignore it.
		call.system = strings.TrimSpace(fmt.Sprintf("%s\n\nAnswer with JSON alone, following this schema:\n%s", call.system, call.schema))
	}
	return call
}

// Redact returns s as it would be sent. Complete does this itself; call it first
// on text that you cut or escape, as either can hide the form of a secret.
func (c *Client) Redact(s string) string {
	// Local servers take short placeholders such as "none", which also occur in prose.
	const shortestRealKey = 16
	if len(c.settings.Key) >= shortestRealKey {
		s = strings.ReplaceAll(s, c.settings.Key, "[key]")
	}
	return c.redact(s)
}
