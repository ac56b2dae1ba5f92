package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"annals/internal/knowledge/extract"
	"annals/internal/problem"
	"annals/internal/text"
)

const (
	// The pause between requests grows while nothing happens.
	shortestPause, longestPause = 100 * time.Millisecond, time.Second
	// workerGrace is the wait for a first worker, and outageGrace that for a hub or workers that were there before.
	workerGrace, outageGrace = 5 * time.Second, time.Minute
	// mostFailures is how many chunks may fail in a row before the fault is taken to be no chunk's own.
	mostFailures = 16
)

// Extraction has a hub's workers read the chunks of one ingestion. All its questions share one
// request at a time, which outlasts a restart of the hub. It is safe for concurrent use.
type Extraction struct {
	client   *Client
	progress func(string)
	asked    chan *question
	stop     context.CancelFunc
	stopped  chan struct{}

	// These are the loop's own until stopped is closed.
	open                     []*question
	answered, failed, inARow int
	failure                  *problem.Error // of the last chunk that failed
	reached, staffed         bool           // the hub has answered; it has had a worker
	wellAt, toldAt           time.Time
	err                      error
}

type question struct {
	chunk extract.Question
	size  int
	id    string // "" until the hub has a job for it

	ended  chan struct{}
	answer *extract.Cached // set before ended is closed, unless the job failed
}

// Extraction begins one, which uses the network only once it is asked something. Close it.
func (c *Client) Extraction(ctx context.Context, progress func(string)) *Extraction {
	e := &Extraction{client: c, progress: progress, asked: make(chan *question), stopped: make(chan struct{})}
	ctx, e.stop = context.WithCancel(ctx)
	go func() {
		defer close(e.stopped)
		e.err = e.loop(ctx)
	}()
	return e
}

// Concurrency implements extract.Remote.
func (*Extraction) Concurrency() int { return MaxJobs }

// Ask implements extract.Remote. A job goes on when its asker has gone, and the hub keeps its answer.
func (e *Extraction) Ask(ctx context.Context, chunk extract.Question) (extract.Cached, error) {
	data, _ := json.Marshal(chunk) // plain data always encodes
	if len(data) > MaxChunkBytes {
		return extract.Cached{Rejected: map[string]int{"chunk_too_large": 1}}, nil
	}
	q := &question{chunk: chunk, size: len(data), ended: make(chan struct{})}
	var err error
	for asked := e.asked; err == nil; {
		select {
		case asked <- q:
			asked = nil
		case <-q.ended:
			return q.result()
		case <-e.stopped:
			err = e.err
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	select {
	case <-q.ended: // at the same moment, and worth keeping
		return q.result()
	default:
		return extract.Cached{}, err
	}
}

func (q *question) result() (extract.Cached, error) {
	if q.answer == nil {
		return extract.Cached{}, extract.ErrUnanswered
	}
	return *q.answer, nil
}

// Close ends the extraction, and reports the chunks whose jobs failed, if any did.
func (e *Extraction) Close() error {
	e.stop()
	<-e.stopped
	return e.failures()
}

func (e *Extraction) failures() error {
	const longest = 500
	if e.failed == 0 {
		return nil
	}
	return problem.Unavailable("job_failed", "the hub's workers failed on %s: %s", text.Plural(e.failed, "chunk"), text.Line(e.failure.Message, longest)).
		WithHint("the rest is kept, and `annals ingest --hub` tries these again; if they fail again, see the workers' logs and model settings")
}

func (e *Extraction) loop(ctx context.Context) error {
	for pause := shortestPause; ; {
		if err := e.gather(ctx, pause); err != nil {
			return err
		}
		before := len(e.open)
		workers, err := e.exchange(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := e.judge(workers, err); err != nil {
			return err
		}
		pause = min(pause*5/4, longestPause)
		if len(e.open) < before {
			pause = shortestPause
		}
	}
}

// gather takes questions, while there is room, until there is one and a pause has passed.
func (e *Extraction) gather(ctx context.Context, pause time.Duration) error {
	var over <-chan time.Time
	for idle := len(e.open) == 0; ; {
		asked := e.asked
		if len(e.open) == MaxJobs {
			asked = nil
		}
		if len(e.open) > 0 && over == nil {
			over = time.After(pause)
			if idle {
				e.wellAt = time.Now()
			}
		}
		select {
		case q := <-asked:
			e.open = append(e.open, q)
		case <-over:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// exchange makes one request, and hands out the jobs that have ended.
func (e *Extraction) exchange(ctx context.Context) (workers int, err error) {
	request, room := JobsRequest{Prompt: extract.PromptVersion}, MaxJobsBytes/2
	var submitted, awaited []*question
	for _, q := range e.open {
		if q.id != "" {
			awaited, request.Await = append(awaited, q), append(request.Await, q.id)
		} else if room -= q.size; room > 0 {
			submitted, request.Submit = append(submitted, q), append(request.Submit, q.chunk)
		}
	}
	var report JobsReport
	if err := e.client.Call(ctx, http.MethodPost, JobsRoute, request, &report); err != nil {
		return 0, err
	}
	if len(report.Jobs) != len(submitted)+len(awaited) {
		return 0, e.client.notAHub("a report on other jobs")
	}
	for i, q := range slices.Concat(submitted, awaited) {
		switch job := report.Jobs[i]; {
		case job.Status == JobQueued:
			q.id = job.ID
		case job.Status == JobAbsent:
			q.id = ""
		case job.Status == JobDone && job.Answer != nil:
			e.answered, e.inARow = e.answered+1, 0
			e.end(q, job.Answer)
		case job.Status == JobFailed && job.Error != nil:
			e.failed, e.inARow, e.failure = e.failed+1, e.inARow+1, job.Error
			e.end(q, nil)
		default:
			return 0, e.client.notAHub("a job that cannot be read")
		}
	}
	return report.Workers, nil
}

func (e *Extraction) end(q *question, answer *extract.Cached) {
	q.answer = answer
	close(q.ended)
	e.open = slices.DeleteFunc(e.open, func(other *question) bool { return other == q })
}

// judge says how an exchange went, and returns an error if it is no use going on.
func (e *Extraction) judge(workers int, err error) error {
	e.reached = e.reached || err == nil
	e.staffed = e.staffed || workers > 0
	waited := time.Since(e.wellAt)
	mayComeBack := e.reached && waited <= outageGrace
	neverStaffed := !e.staffed && waited > workerGrace
	switch {
	case e.inARow >= mostFailures:
		return e.failures()
	case err != nil && (!mayComeBack || !passing(err)):
		return err
	case err != nil:
		e.tell("waiting for the hub: %v", err)
	case workers > 0 || len(e.open) == 0:
		e.wellAt = time.Now()
		e.tell("%s answered, %d waiting for %s", text.Plural(e.answered, "chunk"), len(e.open), text.Plural(workers, "worker"))
	case waited > outageGrace || neverStaffed:
		return problem.Unavailable("no_worker", "the hub at %s has no worker for %s", e.client.address, extract.PromptVersion).
			WithHint("start `annals-hub worker` of this version and run this again, since nothing is lost; or use --extractor model without --hub")
	default:
		e.tell("waiting for the hub to have a worker")
	}
	return nil
}

// passing reports whether an error may be gone in a moment, as when the hub or its database restarts.
func passing(err error) bool {
	e, ok := errors.AsType[*problem.Error](err)
	return ok && e.Kind == problem.KindUnavailable && e.Code != "not_a_hub"
}

func (e *Extraction) tell(format string, args ...any) {
	e.toldAt = cmp.Or(e.toldAt, time.Now())
	if time.Since(e.toldAt) > 2*time.Second {
		e.toldAt = time.Now()
		e.progress(fmt.Sprintf(format, args...))
	}
}
