package llm_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"annals/internal/llm"
	"annals/internal/llm/llmtest"
	"annals/internal/problem"
)

func busy(retryAfter string) reply {
	return reply{Status: 429, Header: map[string]string{"Retry-After": retryAfter, "Date": "Mon, 02 Jan 2006 15:04:05 GMT"}}
}

func TestPassingFailuresAreRetried(t *testing.T) {
	const ms = time.Millisecond
	for name, tc := range map[string]struct {
		reply       reply
		least, most time.Duration
	}{
		"500":         {llmtest.Fail(500), 500 * ms, 750 * ms},
		"529":         {llmtest.Fail(529), 500 * ms, 750 * ms},
		"dropped":     {reply{Drop: true}, 500 * ms, 750 * ms},
		"seconds":     {busy("7"), 7000 * ms, 7000 * ms},
		"date":        {busy("Mon, 02 Jan 2006 15:04:35 GMT"), 30000 * ms, 30000 * ms},
		"a past date": {busy("Mon, 02 Jan 2006 15:00:00 GMT"), 500 * ms, 750 * ms},
		"nonsense":    {busy("NaN"), 500 * ms, 750 * ms},
	} {
		for _, provider := range providers {
			c := open(t, llmtest.New(t, tc.reply, paris).Settings(provider))
			var waited time.Duration
			c.SetSleep(func(_ context.Context, d time.Duration) error { waited += d; return nil })
			if _, err := c.Complete(t.Context(), capital, new(city)); err != nil || waited < tc.least || waited > tc.most {
				t.Errorf("%s, %s: waited %v, %v", name, provider, waited, err)
			}
		}
	}
}

func TestLastingFailuresAreExplained(t *testing.T) {
	other := llmtest.New(t, paris)
	for want, tc := range map[string]struct {
		reply    reply
		requests int
	}{
		"answered 503 on try 5":      {llmtest.Fail(503), 5},
		"try again in 1h0m0s":        {busy("3600"), 1},
		"bad key [key] for [secret]": {reply{Status: 401, Text: "bad key " + llmtest.Key + " for hunter2"}, 1},
		"400: prompt is too long":    {reply{Status: 400, Text: "prompt is too long"}, 1},
		"404: no such model":         {reply{Status: 404, Body: `{"error":"no such model"}`}, 1},
		"redirects are not followed": {reply{Status: 307, Header: map[string]string{"Location": other.URL + "/v1/messages"}}, 1},
		"over 4 MiB":                 {reply{Body: strings.Repeat(" ", 5<<20)}, 1},
		"protocol: <html>":           {reply{Body: "<html>"}, 1},
	} {
		for _, provider := range providers {
			used, err := open(t, llmtest.New(t, tc.reply).Settings(provider)).Complete(t.Context(), capital, new(city))
			if err == nil {
				t.Fatalf("%s: no error", want)
			}
			said := err.Error() + problem.From(err).Hint
			if !strings.Contains(said, want) || strings.Contains(said, llmtest.Key) || used.Requests != tc.requests {
				t.Errorf("%s, %s: %s, %+v", want, provider, said, used)
			}
		}
	}
	if len(other.Requests()) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestStoppedServerFailsAtOnceAndCostsNothing(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	used, err := open(t, llm.Settings{URL: server.URL + "/v1?key=in-query", Name: "m"}).Complete(t.Context(), capital, new(city))
	if err == nil || !strings.Contains(err.Error(), "cannot be reached") || strings.Contains(err.Error(), "in-query") || used != (llm.Usage{Requests: 1}) {
		t.Errorf("got %+v, %v", used, err)
	}
}

func TestCancellingEndsTheCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := llmtest.Func(t, func(llmtest.Request) reply { cancel(); return busy("60") })
	if used, err := server.Client(t).Complete(ctx, capital, new(city)); !errors.Is(err, context.Canceled) || used.Requests != 1 {
		t.Errorf("got %+v, %v", used, err)
	}
}
