package jobs

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/problem"
)

// ServeHTTP serves hub.JobsRoute to requests that have shown a token. Each sees its own project's jobs alone.
func (q *Queue) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	access := hub.AccessOf(r.Context())
	if err := access.CheckWrite(); err != nil {
		httpapi.Fail(w, err)
		return
	}
	body, ok := httpapi.ReadBody(w, r, hub.MaxJobsBytes)
	if !ok {
		return
	}
	request, err := parse(body)
	if err != nil {
		httpapi.Fail(w, err)
		return
	}
	report, err := q.answer(r.Context(), access.Project, request)
	if err != nil {
		if r.Context().Err() == nil {
			q.log.Error("answer for jobs", "project", access.Project, "error", err)
		}
		httpapi.Fail(w, problem.Unavailable("hub_unavailable", "its database did not answer").WithHint("nothing is lost; try again later"))
		return
	}
	httpapi.Reply(w, report)
}

func parse(body []byte) (r hub.JobsRequest, err error) {
	invalid := func(format string, args ...any) (hub.JobsRequest, error) {
		return r, problem.Invalid("bad_jobs", format, args...).WithHint("docs/hub-workers.md describes the request")
	}
	if err := json.Unmarshal(body, &r); err != nil {
		return invalid("read the request: %w", err)
	}
	version, ok := strings.CutPrefix(r.Prompt, "prompt/")
	if _, err := strconv.ParseUint(version, 10, 8); !ok || err != nil {
		return invalid("%.40q is no version of the built-in prompt", r.Prompt)
	}
	if n := len(r.Submit) + len(r.Await); n > hub.MaxJobs {
		return invalid("the request is about %d jobs, over the limit of %d", n, hub.MaxJobs)
	}
	for i, chunk := range r.Submit {
		if data, _ := json.Marshal(chunk); chunk.Text == "" || len(data) > hub.MaxChunkBytes { // plain data always encodes
			return invalid("chunk %d is empty, or over the limit of %d KiB", i+1, hub.MaxChunkBytes>>10)
		}
	}
	for _, id := range r.Await {
		if len(id) != idLength || strings.Trim(id, "0123456789abcdef") != "" {
			return invalid("%.70q is no job's id", id)
		}
	}
	return r, nil
}
