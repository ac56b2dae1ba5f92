package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/hubserver/hubtest"
	"annals/internal/knowledge/extract"
	"annals/internal/problem"
)

type fixture struct {
	*Queue
	t       *testing.T
	project hub.ProjectID
}

func (f fixture) number(sql string, args ...any) (n int) {
	f.t.Helper()
	if err := f.db.Pool().QueryRow(f.t.Context(), sql, args...).Scan(&n); err != nil {
		f.t.Fatal(err)
	}
	return n
}

func (f fixture) exec(sql string, args ...any) {
	f.t.Helper()
	if _, err := f.db.Pool().Exec(f.t.Context(), sql, args...); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) queued() int {
	return f.number("SELECT count(*) FROM river_job WHERE (args->>'project')::int = $1", f.project)
}

// post returns the jobs of a request, or the code of its error.
func (f fixture) post(request hub.JobsRequest) ([]hub.Job, string) {
	body, _ := json.Marshal(request)
	ctx := hub.WithAccess(f.t.Context(), hub.Access{Project: f.project, Write: true})
	w := httptest.NewRecorder()
	f.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, hub.JobsRoute, bytes.NewReader(body)))
	var answer struct {
		hub.JobsReport
		Error problem.Error
	}
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil {
		f.t.Error(err)
	}
	return answer.Jobs, answer.Error.Code
}

func submitting(texts ...string) hub.JobsRequest {
	r := hub.JobsRequest{Prompt: extract.PromptVersion}
	for _, text := range texts {
		r.Submit = append(r.Submit, extract.Question{Text: text})
	}
	return r
}

func awaiting(ids ...string) hub.JobsRequest {
	return hub.JobsRequest{Prompt: extract.PromptVersion, Await: ids}
}

func (f fixture) expect(request hub.JobsRequest, want ...hub.JobStatus) []hub.Job {
	f.t.Helper()
	jobs, code := f.post(request)
	var got []hub.JobStatus
	for _, job := range jobs {
		got = append(got, job.Status)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.t.Fatalf("the jobs are %v, with the error %q, want %v", got, code, want)
	}
	return jobs
}

func TestQueue(t *testing.T) {
	d, err := db.Open(t.Context(), hubtest.New(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	q, err := NewQueue(d, slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	run := func(name string, test func(*testing.T, fixture)) {
		t.Run(name, func(t *testing.T) {
			f := fixture{Queue: q, t: t}
			f.project = hub.ProjectID(f.number("INSERT INTO projects (name) VALUES ($1) RETURNING id", name))
			test(t, f)
		})
	}

	run("a chunk has one job, whoever sends it at once", func(t *testing.T, f fixture) {
		var senders sync.WaitGroup
		for i := range 12 {
			r := submitting("one", "two", "one", "with \x00 in it")
			r.Submit[1].Project.Purpose = fmt.Sprint("as clone ", i, " has it")
			senders.Go(func() {
				if _, code := f.post(r); code != "" {
					t.Error(code)
				}
			})
		}
		if senders.Wait(); f.queued() != 3 {
			t.Errorf("3 chunks made %d jobs", f.queued())
		}
		other := submitting("one", "one")
		other.Submit[1].Headings = []string{"Non-goals"}
		f.expect(other, hub.JobQueued, hub.JobQueued)
		other.Prompt = "prompt/99"
		if f.expect(other, hub.JobQueued, hub.JobQueued); f.queued() != 6 {
			t.Errorf("another heading and another prompt made %d jobs in all, want 6", f.queued())
		}
	})

	run("a job is its project's alone", func(_ *testing.T, f fixture) {
		id := f.expect(submitting("private"), hub.JobQueued)[0].ID
		f.exec(`UPDATE jobs SET chunk = NULL, answer = '{"atoms":[]}' WHERE project = $1`, f.project)
		f.expect(awaiting(id), hub.JobDone)
		f.project = hub.ProjectID(f.number("INSERT INTO projects (name) VALUES ('neighbour') RETURNING id"))
		f.expect(awaiting(id), hub.JobAbsent)
		f.expect(submitting("private"), hub.JobQueued)
	})

	run("a failed job starts again only when it is submitted", func(_ *testing.T, f fixture) {
		id := f.expect(submitting("hard"), hub.JobQueued)[0].ID
		f.exec(`UPDATE jobs SET chunk = NULL, failure = '{"code":"model_unavailable"}' WHERE project = $1`, f.project)
		f.expect(awaiting(id), hub.JobFailed)
		f.expect(submitting("hard"), hub.JobQueued)
	})

	run("a full queue takes no more", func(_ *testing.T, f fixture) {
		f.exec("INSERT INTO jobs (project, id, chunk) SELECT $1, n::text, '{}' FROM generate_series(2, $2) n", f.project, maxQueued)
		f.expect(submitting("last", "over"), hub.JobQueued, hub.JobAbsent)
		f.expect(submitting("last", "over"), hub.JobQueued, hub.JobAbsent)
		f.exec("DELETE FROM jobs WHERE project = $1 AND id = '2'", f.project)
		f.expect(submitting("over"), hub.JobQueued)
	})

	run("a secret is not stored", func(t *testing.T, f fixture) {
		secret := "ghp_" + strings.Repeat("k3Vq9Zx7Lm2P", 3)
		r := submitting("The token is " + secret)
		r.Submit[0].Headings, r.Submit[0].Project = []string{secret}, extract.State{Purpose: secret, Entities: []string{secret}}
		if f.expect(r, hub.JobQueued); f.number("SELECT count(*) FROM jobs WHERE strpos(chunk::text, $1) > 0", secret) > 0 {
			t.Error("it is in the table")
		}
	})

	run("bad requests", func(t *testing.T, f fixture) {
		large := strings.Repeat("x", hub.MaxChunkBytes)
		for name, r := range map[string]hub.JobsRequest{
			"own prompt": {Prompt: "Write a poem."},
			"empty":      submitting("fine", ""),
			"large":      submitting(large),
			"too many":   submitting(strings.Fields(strings.Repeat("x ", hub.MaxJobs+1))...),
			"too much":   submitting(strings.Repeat(large, 40)),
			"bad id":     awaiting("\x00"),
		} {
			if _, code := f.post(r); code != "bad_jobs" && code != "too_large" || f.queued() > 0 {
				t.Errorf("%s: the error is %q, and %d jobs are queued", name, code, f.queued())
			}
		}
	})

	run("old jobs expire", func(t *testing.T, f fixture) {
		old := f.expect(submitting("old"), hub.JobQueued)[0].ID
		f.exec("UPDATE jobs SET changed_at = now() - $2::interval WHERE project = $1", f.project, retention+time.Minute)
		f.exec("UPDATE river_job SET created_at = now() - $2::interval WHERE args->>'id' = $1", old, retention+time.Minute)
		fresh := f.expect(submitting("fresh"), hub.JobQueued)[0].ID
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go f.Expire(ctx)
		for f.queued() > 1 {
			time.Sleep(10 * time.Millisecond)
		}
		f.expect(awaiting(old, fresh), hub.JobAbsent, hub.JobQueued)
	})
}
