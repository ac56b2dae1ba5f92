package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"annals/internal/app"
)

const eventStream = "text/event-stream"

func wantsStream(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), eventStream) }

// stream answers with server-sent events: any number named progress, and then one named answer. An error is in the answer, since the status has gone by then.
func stream(w http.ResponseWriter, r *http.Request, c app.Capability, caller app.Caller, body []byte) {
	w.Header().Set("Content-Type", eventStream)
	var mu sync.Mutex // progress comes from any goroutine
	send := func(event string, data []byte) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, data)
		_ = http.NewResponseController(w).Flush() // a client that has gone ends the request's context
	}
	caller.Progress = func(what string) {
		data, _ := json.Marshal(map[string]string{"message": what}) // strings always encode
		send("progress", data)
	}
	caller.Progress("started")
	send("answer", c.InvokeJSON(r.Context(), caller, body).JSON())
}
