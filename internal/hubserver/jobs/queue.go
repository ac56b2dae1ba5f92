// Package jobs has workers on any number of machines read chunks for a hub's projects.
//
// The table jobs is what clients see: one row for each chunk of each project, so
// that it is paid for once. River hands that row's key to a worker, and retries it.
package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/knowledge/extract"
	"annals/internal/store/redact"
)

const (
	// maxQueued is how many chunks of one project may wait at once.
	maxQueued = 10_000
	// retention is how long a chunk waits for a worker, and then how long its answer is kept.
	retention = 7 * 24 * time.Hour
)

// key names a row of jobs. It is all that River stores.
type key struct {
	Project hub.ProjectID `json:"project"`
	ID      string        `json:"id"`
}

// Kind implements river.JobArgs.
func (key) Kind() string { return "extract" }

const idLength = 2 * sha256.Size

// idOf names a chunk by what it says and the prompt that reads it. The state of
// the project is left out: it differs between clones, and is only a hint.
func idOf(prompt string, chunk extract.Question) string {
	chunk.Project = extract.State{}
	data, _ := json.Marshal(chunk) // plain data always encodes
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(prompt+"\n"), data...)))
}

// queueOf names the River queue of a prompt's version, so that old and new workers can run side by side.
func queueOf(prompt string) string { return strings.ReplaceAll(prompt, "/", "_") }

// Queue is the side of the jobs that a server offers. It is safe for concurrent use.
type Queue struct {
	db    *db.DB
	log   *slog.Logger
	river *river.Client[pgx.Tx]
}

// NewQueue returns the queue in d.
func NewQueue(d *db.DB, log *slog.Logger) (*Queue, error) {
	client, err := river.NewClient(riverpgxv5.New(d.Pool()), &river.Config{Logger: log})
	return &Queue{d, log, client}, err
}

// answer does what a valid request asks.
func (q *Queue) answer(ctx context.Context, p hub.ProjectID, r hub.JobsRequest) (report hub.JobsReport, err error) {
	var ids []string
	for _, chunk := range r.Submit {
		ids = append(ids, idOf(r.Prompt, chunk))
	}
	ids = append(ids, r.Await...)
	if report.Jobs, err = q.look(ctx, p, ids); err != nil {
		return report, err
	}
	var wanted []string
	var chunks [][]byte
	for i, chunk := range r.Submit {
		if s := report.Jobs[i].Status; (s == hub.JobAbsent || s == hub.JobFailed) && !slices.Contains(wanted, ids[i]) {
			wanted, chunks = append(wanted, ids[i]), append(chunks, redacted(chunk))
		}
	}
	if len(wanted) > 0 {
		if err := q.db.Transact(ctx, func(tx pgx.Tx) error { return q.start(ctx, tx, p, r.Prompt, wanted, chunks) }); err != nil {
			return report, err
		}
		if report.Jobs, err = q.look(ctx, p, ids); err != nil {
			return report, err
		}
	}
	err = q.db.Pool().QueryRow(ctx, "SELECT count(*) FROM workers WHERE prompt = $1 AND alive_to > now()", r.Prompt).Scan(&report.Workers)
	return report, err
}

// redacted returns a chunk as it is stored. The hub does not take a client's word that it holds no secret.
func redacted(chunk extract.Question) []byte {
	r := redact.New()
	each := func(all []string) (clean []string) {
		for _, s := range all {
			clean = append(clean, r.Text(s))
		}
		return clean
	}
	chunk.Text, chunk.Headings = r.Text(chunk.Text), each(chunk.Headings)
	chunk.Project = extract.State{Purpose: r.Text(chunk.Project.Purpose), Entities: each(chunk.Project.Entities)}
	data, _ := json.Marshal(chunk) // plain data always encodes
	return data
}

// look returns a project's jobs, one for each id.
func (q *Queue) look(ctx context.Context, p hub.ProjectID, ids []string) ([]hub.Job, error) {
	rows, _ := q.db.Pool().Query(ctx, `SELECT asked.id, jobs.chunk IS NOT NULL, jobs.answer, jobs.failure
		FROM unnest($2::text[]) WITH ORDINALITY AS asked (id, n) LEFT JOIN jobs ON jobs.project = $1 AND jobs.id = asked.id
		ORDER BY n`, pgx.QueryExecModeCacheDescribe, p, ids) // planned afresh, as the table grows; the rows carry the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (hub.Job, error) {
		job, queued := hub.Job{Status: hub.JobAbsent}, false
		err := row.Scan(&job.ID, &queued, &job.Answer, &job.Error)
		switch {
		case queued:
			job.Status = hub.JobQueued
		case job.Answer != nil:
			job.Status = hub.JobDone
		case job.Error != nil:
			job.Status = hub.JobFailed
		}
		return job, err
	})
}

// start queues as many chunks as there is room for, leaving out those that someone else has just queued.
func (q *Queue) start(ctx context.Context, tx pgx.Tx, p hub.ProjectID, prompt string, ids []string, chunks [][]byte) error {
	// A purge holds the same lock, so the two cannot deadlock over rows.
	if _, err := tx.Exec(ctx, "SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE", p); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `INSERT INTO jobs (project, id, chunk)
		SELECT $1, * FROM unnest($2::text[], $3::json[])
		LIMIT (SELECT greatest($4 - count(*), 0) FROM jobs WHERE project = $1 AND chunk IS NOT NULL)
		ON CONFLICT (project, id) DO UPDATE SET chunk = excluded.chunk, failure = NULL, changed_at = now() WHERE jobs.failure IS NOT NULL
		RETURNING id`, p, ids, chunks, maxQueued) // the rows carry the error
	started, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (river.InsertManyParams, error) {
		k := key{Project: p}
		err := row.Scan(&k.ID)
		return river.InsertManyParams{Args: k, InsertOpts: &river.InsertOpts{Queue: queueOf(prompt), Priority: firstPriority}}, err
	})
	if err == nil && len(started) > 0 {
		_, err = q.river.InsertManyTx(ctx, tx, started)
	}
	return err
}

// Load returns how many chunks are queued and how many workers are alive, over all projects.
func (q *Queue) Load(ctx context.Context) (queued, workers int64, err error) {
	err = q.db.Pool().QueryRow(ctx, `SELECT (SELECT count(*) FROM jobs WHERE chunk IS NOT NULL),
		(SELECT count(*) FROM workers WHERE alive_to > now())`).Scan(&queued, &workers)
	return queued, workers, err
}

// Expire deletes what is past its time, at once and then every hour, until ctx ends.
func (q *Queue) Expire(ctx context.Context) {
	for ctx.Err() == nil {
		var batch pgx.Batch
		batch.Queue("DELETE FROM jobs WHERE changed_at < now() - $1::interval", retention)
		batch.Queue("DELETE FROM workers WHERE alive_to < now() - $1::interval", retention)
		batch.Queue("DELETE FROM river_job WHERE state = 'available' AND created_at < now() - $1::interval", retention) // no worker had their prompt
		if err := q.db.Pool().SendBatch(ctx, &batch).Close(); err != nil && ctx.Err() == nil {
			q.log.Error("expire jobs", "error", err)
		}
		sleep(ctx, time.Hour)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
