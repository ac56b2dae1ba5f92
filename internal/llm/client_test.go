package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"annals/internal/llm"
	"annals/internal/llm/llmtest"
)

type reply = llmtest.Reply

type city struct{ City string }

var (
	providers = []string{llm.OpenAI, llm.Anthropic}
	paris     = reply{Text: `{"city":"Paris"}`}
	capital   = llm.Request{
		System: "Be brief.", User: "What is the capital of France?", MaxTokens: 50,
		Schema: json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}`),
	}
)

// open returns a client that redacts "hunter2" and does not wait between tries.
func open(t *testing.T, s llm.Settings) *llm.Client {
	t.Helper()
	c, err := llm.New(s, strings.NewReplacer("hunter2", "[secret]").Replace)
	if err != nil {
		t.Fatal(err)
	}
	c.SetSleep(func(context.Context, time.Duration) error { return nil })
	return c
}

func TestCompleteSpeaksEachProtocol(t *testing.T) {
	for provider, want := range map[string]struct{ header, value, format string }{
		llm.OpenAI:    {"Authorization", "Bearer " + llmtest.Key, `"response_format":{"json_schema":{"name":"answer","schema":{"type":"object","properties"`},
		llm.Anthropic: {"X-Api-Key", llmtest.Key, `"output_config":{"format":{"schema":{"type":"object","properties"`},
	} {
		server := llmtest.New(t, paris)
		s := server.Settings(provider)
		s.Stronger, s.InputPrice, s.OutputPrice, s.StrongerInputPrice, s.StrongerOutputPrice = "big", 1, 5, 10, 50
		c := open(t, s)
		var got city
		used, err := c.Complete(t.Context(), capital, &got)
		if err != nil || got.City != "Paris" || used != (llm.Usage{Requests: 1, InputTokens: 100, OutputTokens: 20, Cost: 0.0002}) {
			t.Fatalf("%s: got %v, %+v, %v", provider, got, used, err)
		}
		sent := server.Requests()[0]
		if sent.Provider != provider || sent.Header.Get(want.header) != want.value || !strings.Contains(sent.Body, want.format) ||
			sent.User != capital.User || !strings.HasPrefix(sent.System, capital.System) || sent.MaxTokens != 50 {
			t.Errorf("%s: sent %+v", provider, sent)
		}
		var plain string
		_, err = c.Complete(t.Context(), llm.Request{User: "Hello", Stronger: true}, &plain)
		if err != nil || plain != paris.Text || server.Requests()[1].Model != "big" || math.Abs(c.Spent().Cost-0.0022) > 1e-9 {
			t.Errorf("%s, stronger: got %q, %v, spent %+v", provider, plain, err, c.Spent())
		}
	}
}

func TestAnswers(t *testing.T) {
	cut := reply{Text: `{"city":"Par`, CutOff: true}
	for name, tc := range map[string]struct {
		first, then reply
		requests    int
		want        error
	}{
		"fenced":          {first: reply{Text: "Here:\n```json\n" + paris.Text + "\n```"}, requests: 1},
		"after thinking":  {first: reply{Text: `<think>{"city":"Lyon"}?</think>` + paris.Text}, requests: 1},
		"cut off once":    {cut, paris, 2, nil},
		"cut off twice":   {cut, cut, 2, llm.ErrCutOff},
		"malformed once":  {reply{Text: "Paris"}, paris, 2, nil},
		"lacks a field":   {reply{Text: "{}"}, reply{Text: "null"}, 2, llm.ErrMalformed},
		"wrong type":      {reply{Text: `{"city":1}`}, reply{Text: `{"city":null}`}, 2, llm.ErrMalformed},
		"broken, in part": {reply{Text: `[` + paris.Text + `,`}, reply{}, 2, llm.ErrMalformed},
		"declined":        {reply{Declined: true}, paris, 1, llm.ErrDeclined},
	} {
		for _, provider := range providers {
			got, want := city{"unchanged"}, "Paris"
			if tc.want != nil {
				want = got.City
			}
			used, err := open(t, llmtest.New(t, tc.first, tc.then).Settings(provider)).Complete(t.Context(), capital, &got)
			if !errors.Is(err, tc.want) || got.City != want || used.Requests != tc.requests || used.InputTokens != 100*tc.requests {
				t.Errorf("%s, %s: got %v, %+v, %v", name, provider, got, used, err)
			}
		}
	}
}

func TestRejectedParametersAreDroppedAndRemembered(t *testing.T) {
	for provider, requests := range map[string]int{llm.OpenAI: 5, llm.Anthropic: 2} {
		server := llmtest.Func(t, func(r llmtest.Request) reply {
			if provider == llm.OpenAI && strings.Contains(r.Body, `"max_tokens"`) {
				return reply{Status: 400, Text: "Use 'max_completion_tokens' instead."}
			}
			for _, name := range []string{"temperature", "response_format", "output_config"} {
				if strings.Contains(r.Body, name) {
					return reply{Status: 400, Text: "unsupported: " + name}
				}
			}
			return paris
		})
		c := open(t, server.Settings(provider))
		for _, want := range []int{requests, 1} {
			if used, err := c.Complete(t.Context(), capital, new(city)); err != nil || used.Requests != want {
				t.Errorf("%s: %+v, %v; want %d requests", provider, used, err, want)
			}
		}
		if last := server.Requests()[requests]; !strings.Contains(last.System, `"required":["city"]`) || last.MaxTokens != 50 {
			t.Errorf("%s: the schema or the limit was lost: %s", provider, last.Body)
		}
	}
}

func TestAllTextIsRedacted(t *testing.T) {
	if _, err := llm.New(llm.Settings{Provider: llm.OpenAI, Name: "m"}, nil); err == nil {
		t.Error("made a client with no redact function")
	}
	for _, provider := range providers {
		server := llmtest.New(t, reply{Text: "not JSON"}, paris)
		r := llm.Request{System: "a hunter2", User: "b hunter2 " + llmtest.Key, Schema: json.RawMessage(`{"description":"c \"hunter2\""}`)}
		if _, err := open(t, server.Settings(provider)).Complete(t.Context(), r, new(city)); err != nil {
			t.Fatal(err)
		}
		for _, sent := range server.Requests() {
			if strings.Contains(sent.Body, "hunter2") || strings.Contains(sent.Body, llmtest.Key) || !strings.Contains(sent.User, "b [secret]") {
				t.Errorf("%s: sent %s", provider, sent.Body)
			}
		}
	}
}

func TestCapsHoldUnderConcurrentCalls(t *testing.T) {
	for _, caps := range []llm.Settings{{TokenCap: 3000}, {CostCap: 0.003}} {
		server := llmtest.New(t, paris)
		s := server.Settings(llm.OpenAI)
		s.TokenCap, s.CostCap, s.InputPrice, s.OutputPrice, s.Concurrency = caps.TokenCap, caps.CostCap, 1, 1, 40
		c := open(t, s)
		var calls sync.WaitGroup
		for range 40 {
			calls.Go(func() {
				if _, err := c.Complete(t.Context(), capital, new(city)); err != nil && !errors.Is(err, llm.ErrCap) {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		// Calls wait for holds to end, so all but about one hold's worth gets used.
		if spent := c.Spent(); spent.Tokens() > 3000 || spent.Tokens() < 2200 || spent.Requests != len(server.Requests()) {
			t.Errorf("spent %+v", spent)
		}
	}
}

func TestMissingCountsAreEstimated(t *testing.T) {
	server := llmtest.New(t, reply{Body: `{"choices":[{"message":{"content":"{\"city\":\"Paris\"}"}}]}`})
	used, err := server.Client(t).Complete(t.Context(), capital, new(city))
	if err != nil || !used.Estimated || used.InputTokens == 0 || used.OutputTokens == 0 {
		t.Errorf("got %+v, %v", used, err)
	}
}

func TestLiveServer(t *testing.T) {
	s := llmtest.Live(t)
	for _, s.Provider = range providers {
		var got string
		used, err := open(t, s).Complete(t.Context(), llm.Request{User: "What is the capital of France? Answer in one word.", MaxTokens: 100}, &got)
		if err != nil || !strings.Contains(got, "Paris") || used.Estimated || used.OutputTokens == 0 {
			t.Errorf("%s: got %q, %+v, %v", s.Provider, got, used, err)
		}
	}
	s.Provider = llm.OpenAI
	var got city
	if _, err := open(t, s).Complete(t.Context(), capital, &got); err != nil || got.City == "" {
		t.Errorf("with a schema: got %v, %v", got, err)
	}
	short := capital
	short.MaxTokens = 1
	if _, err := open(t, s).Complete(t.Context(), short, &got); !errors.Is(err, llm.ErrCutOff) {
		t.Errorf("with room for one token: got %v", err)
	}
	s.Key = "mistyped-key"
	if _, err := open(t, s).Complete(t.Context(), capital, &got); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with a wrong key: got %v", err)
	}
}
