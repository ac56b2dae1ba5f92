package llm_test

import (
	"encoding/json"
	"strings"
	"testing"

	"annals/internal/llm"
	"annals/internal/llm/llmtest"
)

func TestLimitsLeaveRoomForThinking(t *testing.T) {
	for _, provider := range providers {
		for name, tc := range map[string]struct{ tokenCap, serverTakes, want int }{
			"by default":          {0, 100_000, 8050},
			"within a cap":        {3000, 100_000, 2050},
			"for a short context": {0, 4096, 50},
		} {
			server := llmtest.Func(t, func(r llmtest.Request) reply {
				if r.MaxTokens > tc.serverTakes {
					return reply{Status: 400, Text: "max_tokens is too large"}
				}
				return paris
			})
			s := server.Settings(provider)
			s.ThinkingTokens, s.TokenCap = 8000, tc.tokenCap
			_, err := open(t, s).Complete(t.Context(), capital, new(city))
			sent := server.Requests()
			if err != nil || sent[len(sent)-1].MaxTokens != tc.want {
				t.Errorf("%s, %s: %v after %+v", provider, name, err, sent)
			}
		}
	}
}

func TestAnthropicGetsNoBounds(t *testing.T) {
	server := llmtest.New(t, paris)
	r := capital
	r.Schema = json.RawMessage(`{"type":"object","properties":{"maxItems":{"minItems":2,"maxItems":3,"type":"array","items":{"maximum":9}},"b":{"type":"string","maxLength":4}}}`)
	used, err := open(t, server.Settings(llm.Anthropic)).Complete(t.Context(), r, new(city))
	const want = `"schema":{"type":"object","properties":{"maxItems":{"type":"array","items":{}},"b":{"type":"string"}}}`
	if body := server.Requests()[0].Body; err != nil || !strings.Contains(body, want) || used.Warnings() != nil {
		t.Errorf("%v, %+v: %s", err, used, body)
	}
}

func TestADroppedSchemaIsReported(t *testing.T) {
	c := llmtest.New(t, reply{Status: 400, Text: "bad schema"}, paris).Client(t)
	if _, err := c.Complete(t.Context(), capital, new(city)); err != nil || c.Spent().Warnings() == nil {
		t.Errorf("%v, %+v", err, c.Spent())
	}
}

func TestContentInPartsAndThinkingInTheTotal(t *testing.T) {
	server := llmtest.New(t, reply{Body: `{"error":null,"choices":[{"message":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Lyon?"}]},
		{"type":"text","text":"{\"city\":\"Paris\"}"}]}}],"usage":{"prompt_tokens":100,"completion_tokens":9,"total_tokens":1009}}`})
	var got city
	used, err := server.Client(t).Complete(t.Context(), capital, &got)
	if err != nil || got.City != "Paris" || used.OutputTokens != 909 {
		t.Errorf("got %v, %+v, %v", got, used, err)
	}
}

func TestErrorsAreRetriedByWhatTheySay(t *testing.T) {
	for _, tc := range []struct {
		reply   reply
		retried bool
	}{
		{reply{Body: `{"error":{"code":502,"message":"upstream"}}`}, true},
		{reply{Body: `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`}, true},
		{reply{Body: `{"choices":[{"finish_reason":"error","error":{"code":503}}]}`}, true},
		{reply{Body: `{"error":{"code":401,"message":"no key"}}`}, false},
		{reply{Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}, false},
	} {
		used, err := open(t, llmtest.New(t, tc.reply, paris).Settings(llm.OpenAI)).Complete(t.Context(), capital, new(city))
		if (err == nil) != tc.retried || (used.Requests == 2) != tc.retried {
			t.Errorf("%s: %+v, %v", tc.reply.Body, used, err)
		}
	}
}
