//go:build unix

package main

import (
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"annals/internal/llm/llmtest"
	"annals/internal/testenv"
)

func TestAChunkIsPaidForOncePerProject(t *testing.T) {
	const chunks = 6
	c := newCrew(t)
	first, token := c.lockers(chunks), c.token("lockers", "--write")
	second := c.clone(first)
	testenv.Write(t, second, "README.md", "# Lockerd\n\nLockerd is a service that runs parcel lockers.\n")
	c.annals(second, "", "ingest", "README.md").ends(0) // so that its project state differs

	c.worker()
	c.worker()
	c.ingest(first, c.token("lockers")).ingested("read_only_token", 0)
	both := []child{c.ingest(second, token), c.ingest(first, token)}
	for _, client := range both {
		client.says("0 chunks answered, 6 waiting for 2 workers")
	}
	response, err := http.Get(c.hub.URL + "/metrics")
	c.check(err)
	defer response.Body.Close()
	if metrics, _ := io.ReadAll(response.Body); !strings.Contains(string(metrics), "\nannals_hub_jobs_queued 6\n") {
		t.Errorf("the metrics lack the queue:\n%s", metrics)
	}
	c.release()
	for _, client := range both {
		if rejected := client.ingested("", chunks); rejected["quote_not_found"] != chunks {
			t.Errorf("the model's inventions were counted as %v", rejected)
		}
	}
	c.ingest(c.clone(first), token).ingested("", chunks)
	c.expectPaid(chunks)
	if slices.ContainsFunc(c.model.Requests(), func(r llmtest.Request) bool { return strings.Contains(r.Body, lockerSecret) }) {
		t.Error("a secret reached the model")
	}
	if n := c.count("SELECT count(*) FROM (SELECT jobs::text FROM jobs UNION SELECT river_job::text FROM river_job) t (row) WHERE row ~ 'for now|zeppelins'"); n > 0 {
		t.Errorf("%d rows hold a chunk's text, or what the model made up", n)
	}

	c.ingest(c.clone(first), c.token("another", "--write")).ingested("", chunks)
	c.expectPaid(2 * chunks)

	c.annals(first, token, "retract", c.atoms(first)[0].ID, "--purge", "--why", "confidential").ends(0)
	c.annals(first, token, "sync").ends(0)
	const held = "SELECT count(*) FROM jobs JOIN projects ON project = projects.id WHERE name = $1"
	if own, others := c.count(held, "lockers"), c.count(held, "another"); own != 0 || others != chunks {
		t.Errorf("a purge left %d of its project's answers and %d of another's, want 0 and %d", own, others, chunks)
	}
}

func TestWhatAHubInventsIsRejected(t *testing.T) {
	c := newCrew(t)
	dir, token := c.lockers(1), c.token("lockers", "--write")
	c.ingest(dir, token).ingested("no_worker", 0)

	const genuine = "Locker L0 must report door D0 to station S0."
	c.count("UPDATE jobs SET chunk = NULL, answer = $1 RETURNING 1", saidOf(genuine, "Parcels must go by zeppelins on weekdays."))
	if rejected := c.ingest(dir, token).ingested("", 1); rejected["quote_not_found"] != 1 || c.atoms(dir)[0].Title != genuine {
		t.Errorf("it kept %v, and rejected %v", c.atoms(dir), rejected)
	}
}

func TestEveryJobOutlastsKills(t *testing.T) {
	const chunks, each = 20, 4 // each worker's concurrency
	c := newCrew(t)
	doomed := c.worker()
	client := c.ingest(c.lockers(chunks), c.token("lockers", "--write"))
	c.until("one worker was busy", func() bool { return c.paid() == each })
	survivor := c.worker()
	c.until("both were", func() bool { return c.paid() == 2*each })
	client.says("waiting for 2 workers")

	c.check(doomed.Process.Kill())
	c.hub.Kill()
	client.says("waiting for the hub")
	c.serve("--listen", strings.TrimPrefix(c.hub.URL, "http://"))

	c.postgres.Crash()
	c.release() // the survivor now has answers, and nowhere to put them
	survivor.says(`"msg":"job done"`)
	survivor.says("waiting for the database")
	c.check(c.postgres.Restart())

	client.ingested("", chunks)
	c.expectPaid(chunks + each) // only the killed worker's calls were lost
}

func TestASlowJobStaysWithItsWorker(t *testing.T) {
	c := newCrew(t)
	busy := c.worker()
	client := c.ingest(c.lockers(1), c.token("lockers", "--write"))
	c.until("it had begun", func() bool { return c.paid() == 1 })
	c.worker()
	c.check(busy.Process.Signal(syscall.SIGTERM))
	c.until("the other worker had looked for jobs to rescue", func() bool {
		return c.count("SELECT count(*) FROM river_job WHERE attempted_at < now() - interval '15s' OR attempt > 1") > 0
	})
	c.release()
	busy.ends(0)
	client.ingested("", 1)
	if c.expectPaid(1); c.count("SELECT count(*) FROM workers") != 1 {
		t.Error("the worker that stopped is still counted")
	}
}

func TestAFailedJobIsReportedAndTriedAgain(t *testing.T) {
	const chunks, tries = 3, 4
	c := newCrew(t)
	dir, token := c.lockers(chunks), c.token("lockers", "--write")
	c.broken.Store(new("Locker L1"))
	c.release()
	c.worker()
	if rejected := c.ingest(dir, token).ingested("job_failed", chunks-1); rejected["answer_missing"] != 1 {
		t.Errorf("it counted %v", rejected)
	}
	c.expectPaid(chunks - 1 + tries)

	c.broken.Store(nil)
	c.ingest(dir, token).ingested("", chunks)
	c.expectPaid(chunks + tries)
}

func TestAStoppedIngestionLosesNothing(t *testing.T) {
	const chunks = 4
	c := newCrew(t)
	dir, token := c.lockers(chunks), c.token("lockers", "--write")
	c.worker()
	c.turns <- struct{}{}
	client := c.ingest(dir, token)
	client.says("1 chunk answered")
	c.check(client.Process.Signal(os.Interrupt))
	client.ingested("interrupted", 1)
	c.release()
	c.ingest(dir, token).ingested("", chunks)
	c.expectPaid(chunks)

	// Nor does one that cannot start lose what the user's own model has read.
	own := c.clone(dir)
	c.start(own, c.model.Env(), "annals", "ingest", "--extractor", "model", "--json").ingested("", chunks)
	c.hub.Kill()
	c.ingest(own, token).ingested("hub_unreachable", chunks)
}

func TestAWorkerAtItsCapHandsItsJobsBack(t *testing.T) {
	c := newCrew(t)
	c.release()
	capped := c.worker("ANNALS_MODEL_TOKEN_CAP=1")
	dir, token := c.lockers(2), c.token("lockers", "--write")
	client := c.ingest(dir, token)
	capped.ends(2)
	capped.says("token_cap")
	c.check(client.Process.Kill())
	c.worker()
	c.until("the jobs were done", func() bool { return c.count("SELECT count(answer) FROM jobs") == 2 })
	c.ingest(dir, token).ingested("", 2)
	c.expectPaid(2)
}
