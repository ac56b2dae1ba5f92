package jobs

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"annals/internal/hubserver/db"
	"annals/internal/knowledge/extract"
	"annals/internal/llm"
	"annals/internal/problem"
)

const (
	// tries is how often a job is begun. Each try has the model client's own retries.
	tries = 4
	// A further try goes ahead of first ones, or a broken model would be reported only after the whole queue had met it thrice.
	retryPriority, firstPriority = 1, 2
	// jobTimeout only bounds what the model's own timeout has missed.
	jobTimeout = 30 * time.Minute
	// stopTimeout is how long running jobs get to end when the worker is told to stop.
	stopTimeout = 25 * time.Second
)

type worker struct {
	river.WorkerDefaults[key]
	db      *db.DB
	model   *llm.Client
	log     *slog.Logger
	stop    context.CancelCauseFunc
	running sync.Map // of River's ids
}

// Work has model read queued chunks, and outlasts the database's absence. When ctx ends it lets running jobs
// end, hands back those that take too long, and returns nil. At the model's spending cap it does so with that error.
func Work(ctx context.Context, d *db.DB, model *llm.Client, log *slog.Logger) error {
	w := &worker{db: d, model: model}
	ctx, w.stop = context.WithCancelCause(ctx)
	defer w.stop(nil)
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	client, err := river.NewClient(riverpgxv5.New(d.Pool()), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{queueOf(extract.PromptVersion): {MaxWorkers: model.Concurrency()}},
		FetchCooldown: 10 * time.Millisecond, JobTimeout: jobTimeout, SoftStopTimeout: stopTimeout, Logger: log,
	})
	if err != nil {
		return err
	}
	w.log = log.With("worker", client.ID())

	// The pulse goes on while the last jobs end, or they would be taken for a dead worker's.
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	var pulse sync.WaitGroup
	defer pulse.Wait()
	defer die()
	pulse.Go(func() { w.pulse(alive, client.ID()) })

	if err := client.Start(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	w.log.Info("working", "model", model.Model(false), "prompt", extract.PromptVersion, "concurrency", model.Concurrency())
	<-client.Stopped()
	w.log.Info("stopped", "usage", model.Spent())
	if err := context.Cause(ctx); errors.Is(err, llm.ErrCap) {
		return err
	}
	return nil
}

// NextRetry implements river.Worker: it waits 1, 2 and 4 seconds.
func (*worker) NextRetry(job *river.Job[key]) time.Time {
	return time.Now().Add(time.Second << (min(job.Attempt, tries) - 1))
}

// Work implements river.Worker. It returns nil once the job's row holds an answer or a failure, or is gone.
func (w *worker) Work(ctx context.Context, job *river.Job[key]) error {
	w.running.Store(job.ID, nil)
	defer w.running.Delete(job.ID)
	k, began := job.Args, time.Now()
	log := w.log.With("project", k.Project, "job", k.ID, "try", job.Attempt)

	var chunk *extract.Question
	err := w.insist(ctx, func() error {
		return w.db.Pool().QueryRow(ctx, "SELECT (SELECT chunk FROM jobs WHERE project = $1 AND id = $2)", k.Project, k.ID).Scan(&chunk)
	})
	if err != nil || chunk == nil {
		return err
	}
	if job.Attempt > tries {
		return w.fail(ctx, log, k, problem.Unavailable("worker_lost", "the worker was lost on the last of %d tries", tries))
	}
	answer, err := extract.Ask(ctx, w.model, *chunk)
	switch {
	case err == nil:
		log.Info("job done", "atoms", len(answer.Atoms), "seconds", time.Since(began).Seconds())
		return w.end(ctx, k, answer, nil)
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, llm.ErrCap): // no fault of the chunk's, and another worker may have room
		w.stop(err)
		return river.JobSnooze(0)
	case job.Attempt == tries || extract.Unreadable(err) != "": // the model has had a second chance at an unreadable answer
		return w.fail(ctx, log, k, problem.From(err))
	}
	log.Warn("job will be tried again", "error", err)
	_, _ = w.db.Pool().Exec(ctx, "UPDATE river_job SET priority = $2 WHERE id = $1", job.ID, retryPriority) // or else it waits its turn
	// River stores the error out of a purge's reach, and a model's complaint may quote the chunk.
	return errors.New(problem.From(err).Code)
}

func (w *worker) fail(ctx context.Context, log *slog.Logger, k key, failure *problem.Error) error {
	log.Error("job failed", "error", failure.Message, "hint", failure.Hint)
	// Where the model runs, and what its provider says, is for whoever runs the worker.
	return w.end(ctx, k, nil, problem.Unavailable(failure.Code, "%s, of which a worker's log says more", failure.Code))
}

// end puts an answer or a failure in the place of a chunk, unless that has been done or the chunk purged.
func (w *worker) end(ctx context.Context, k key, answer any, failure *problem.Error) error {
	return w.insist(ctx, func() error {
		_, err := w.db.Pool().Exec(ctx, `UPDATE jobs SET chunk = NULL, answer = $3, failure = $4, changed_at = now()
			WHERE project = $1 AND id = $2 AND chunk IS NOT NULL`, k.Project, k.ID, answer, failure)
		return err
	})
}

// insist repeats a statement until it succeeds or ctx ends, so that a restart of the database costs no try and no paid answer.
func (w *worker) insist(ctx context.Context, do func() error) error {
	for {
		err := do()
		if err == nil || ctx.Err() != nil {
			return err
		}
		w.log.Warn("waiting for the database", "error", err)
		sleep(ctx, time.Second)
	}
}
