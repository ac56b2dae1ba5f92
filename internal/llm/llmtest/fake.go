// Package llmtest gives tests a model to call on loopback: a fake that follows
// a script, or a real llama.cpp server.
package llmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"annals/internal/llm"
)

// What the fake expects and reports.
const (
	Key          = "fake-key-of-the-test-server"
	InputTokens  = 100
	OutputTokens = 20
)

// Reply is what the fake does with one request.
type Reply struct {
	Text   string // the model's answer, or with Status the error's message
	Status int    // an error status; zero for success
	Header map[string]string
	Body   string // if set, the whole response body, in place of a well-formed one

	CutOff   bool // the answer ran into its token limit
	Declined bool
	Drop     bool // the connection is closed with no response
}

// JSON is a reply whose answer is v.
func JSON(v any) Reply {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return Reply{Text: string(data)}
}

// Fail is an error reply, such as 429 or 500. The client waits half a second or more before it retries.
func Fail(status int) Reply { return Reply{Status: status, Text: http.StatusText(status)} }

// Request is what the fake received.
type Request struct {
	Provider            string // by the path that was called
	Model, System, User string
	MaxTokens           int
	Header              http.Header
	Body                string
}

// Server is a fake that speaks both protocols. It stops when its test ends.
type Server struct {
	URL string

	answer   func(n int, r Request) Reply
	mu       sync.Mutex
	requests []Request
}

// New starts a server that gives the replies in order, and then repeats the last.
func New(tb testing.TB, first Reply, more ...Reply) *Server {
	script := append([]Reply{first}, more...)
	return start(tb, func(n int, _ Request) Reply { return script[min(n, len(script)-1)] })
}

// Func starts a server that replies as answer says. It may be called concurrently.
func Func(tb testing.TB, answer func(Request) Reply) *Server {
	return start(tb, func(_ int, r Request) Reply { return answer(r) })
}

func start(tb testing.TB, answer func(int, Request) Reply) *Server {
	s := &Server{answer: answer}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	tb.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Settings returns settings that point at s, for llm.New.
func (s *Server) Settings(provider string) llm.Settings {
	return llm.Settings{Provider: provider, URL: s.URL, Name: "fake", Key: Key}
}

// Client returns a client of s that speaks the OpenAI protocol and redacts nothing.
func (s *Server) Client(tb testing.TB) *llm.Client { return client(tb, s.Settings(llm.OpenAI)) }

// Env returns the variables that point a child process at s.
func (s *Server) Env() []string {
	return []string{"ANNALS_MODEL_URL=" + s.URL, "ANNALS_MODEL=fake", "ANNALS_MODEL_KEY=" + Key}
}

// Requests returns what s has received, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func client(tb testing.TB, settings llm.Settings) *llm.Client {
	tb.Helper()
	c, err := llm.New(settings, func(s string) string { return s })
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request, ok := read(r)
	if !ok {
		http.Error(w, "not a request in either protocol", http.StatusNotFound)
		return
	}
	s.mu.Lock()
	n := len(s.requests)
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	reply := s.answer(n, request)
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, cmp.Or(reply.Body, JSON(reply.in(request.Provider)).Text))
}

func read(r *http.Request) (Request, bool) {
	var body struct {
		Model, System string
		Messages      []struct{ Role, Content string }
		MaxTokens     int `json:"max_tokens"`
		MaxCompletion int `json:"max_completion_tokens"`
	}
	provider := map[string]string{"/v1/chat/completions": llm.OpenAI, "/v1/messages": llm.Anthropic}[r.URL.Path]
	data, err := io.ReadAll(r.Body)
	if err != nil || provider == "" || json.Unmarshal(data, &body) != nil {
		return Request{}, false
	}
	byRole := map[string][]string{}
	for _, m := range body.Messages {
		byRole[m.Role] = append(byRole[m.Role], m.Content)
	}
	return Request{
		Provider:  provider,
		Model:     body.Model,
		System:    cmp.Or(body.System, strings.Join(byRole["system"], "\n")),
		User:      strings.Join(byRole["user"], "\n"),
		MaxTokens: cmp.Or(body.MaxTokens, body.MaxCompletion),
		Header:    r.Header,
		Body:      string(data),
	}, true
}

// in returns the reply's body in a provider's protocol.
func (r Reply) in(provider string) any {
	type object = map[string]any
	if r.Status != 0 {
		return object{"type": "error", "error": object{"type": "api_error", "message": r.Text}}
	}
	finish, stop := "stop", "end_turn"
	switch {
	case r.CutOff:
		finish, stop = "length", "max_tokens"
	case r.Declined:
		finish, stop = "content_filter", "refusal"
	}
	if provider == llm.Anthropic {
		return object{
			"type": "message", "role": "assistant", "stop_reason": stop,
			"content": []object{{"type": "text", "text": r.Text}},
			"usage":   object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
		}
	}
	return object{
		"object":  "chat.completion",
		"choices": []object{{"finish_reason": finish, "message": object{"role": "assistant", "content": r.Text}}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
	}
}
