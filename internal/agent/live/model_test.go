package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// object is a JSON object.
type object = map[string]any

// A move is one answer in a story, in terms that fit every agent. One that uses no tool ends the turn.
type move struct {
	think, say string
	read       string // a file to read
	run        string // a command to run
	edit       *edit
}

// edit replaces one whole line of a file.
type edit struct{ path, old, new string }

// answer is a move in the terms of one client's tools.
type answer struct {
	id         string // unique within the story
	think, say string
	tool       string // "" for none
	input      any    // an object, or a string for a tool that takes free text
}

// model is a server that gives its answers in order, and remembers what it was asked.
type model struct {
	api     api
	answers []answer

	mu       sync.Mutex
	requests []string
}

// ServeHTTP gives the next answer to a request that offers tools. Any other is a client's
// errand, such as finding a title, and does not move the story on.
func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !strings.HasSuffix(r.URL.Path, m.api.path) {
		http.NotFound(w, r)
		return
	}
	a := answer{id: "errand", say: "Nothing to add."}
	if bytes.Contains(body, []byte(`"tools":[{`)) {
		m.mu.Lock()
		if n := len(m.requests); n < len(m.answers) {
			a = m.answers[n]
		}
		m.requests = append(m.requests, string(body))
		m.mu.Unlock()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.api.stream(a) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	fmt.Fprint(w, m.api.trailer)
}

// asked returns the bodies of the story's requests so far: number n came after n answers.
func (m *model) asked() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}
