package jobs

import (
	"context"
	"time"

	"annals/internal/knowledge/extract"
)

// River rescues a job by its age alone, which must allow for the slowest model.
// So each worker says at every beat which jobs it has, and they are its own for a lease.
const (
	beat  = 2 * time.Second
	lease = 10 * time.Second
)

// pulse shows that the worker is alive and rescues the jobs of those that are not, until ctx ends.
func (w *worker) pulse(ctx context.Context, id string) {
	for steadySince := time.Now(); ctx.Err() == nil; sleep(ctx, beat) {
		err := w.renew(ctx, id)
		// After the database has been away every lease has run out, so the others first get the time to renew theirs.
		if err == nil && time.Since(steadySince) > lease {
			err = w.rescue(ctx)
		}
		if err != nil && ctx.Err() == nil {
			steadySince = time.Now()
			w.log.Warn("waiting for the database", "error", err)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), beat)
	defer cancel()
	_, _ = w.db.Pool().Exec(ctx, "DELETE FROM workers WHERE id = $1", id) // or else its lease runs out
}

func (w *worker) renew(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, lease/2)
	defer cancel()
	running := []int64{}
	for job := range w.running.Range {
		running = append(running, job.(int64))
	}
	_, err := w.db.Pool().Exec(ctx, `INSERT INTO workers (id, prompt, running, alive_to) VALUES ($1, $2, $3, now() + $4::interval)
		ON CONFLICT (id) DO UPDATE SET running = excluded.running, alive_to = excluded.alive_to`, id, extract.PromptVersion, running, lease)
	return err
}

// rescue puts back the running jobs that no live worker claims. They keep their place at the front of the queue.
func (w *worker) rescue(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lease/2)
	defer cancel()
	done, err := w.db.Pool().Exec(ctx, `UPDATE river_job SET state = 'available' WHERE id IN (
		SELECT id FROM river_job WHERE state = 'running' AND attempted_at < now() - $1::interval
			AND id NOT IN (SELECT unnest(running) FROM workers WHERE alive_to > now())
		FOR UPDATE SKIP LOCKED)`, lease)
	if n := done.RowsAffected(); n > 0 {
		w.log.Warn("rescued jobs that had lost their worker", "jobs", n)
	}
	return err
}
