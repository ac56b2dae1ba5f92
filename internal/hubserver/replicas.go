package hubserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/problem"
)

// readPatience is how long a question waits for its replica.
const readPatience = 20 * time.Second

// read answers a capability or a page, from a replica that holds all that was acknowledged before the request came.
func (s *Server) read(w http.ResponseWriter, r *http.Request) {
	// The body is read before a slot is taken, so that one client's slow upload holds up no other's question.
	body, ok := httpapi.ReadBody(w, r, hub.MaxBatchBytes)
	if !ok {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	replica := s.replicas.of(hub.AccessOf(r.Context()).Project)
	ctx, cancel := context.WithTimeout(r.Context(), readPatience)
	defer cancel()
	switch err := replica.await(ctx); {
	case errors.Is(err, errBehind):
		comeBack(w, http.StatusServiceUnavailable, problem.Unavailable("catching_up", "this process is still indexing the project's events").WithHint("try again shortly"))
	case err != nil:
		s.fail(w, r, err)
	default:
		s.limits.reads.around(replica.ServeHTTP)(w, r)
	}
}

// replicas is this process's part of the cache. A project gets a replica at the first question about it, so a process that only syncs indexes nothing.
type replicas struct {
	db   *db.DB
	log  *slog.Logger
	dir  string
	lock *flock.Flock

	// start follows a replica until close.
	start func(*replica)
	close func()

	mu  sync.Mutex
	all map[hub.ProjectID]*replica
}

// openReplicas takes the first part of the cache that no other process holds, and goes on
// following the replicas in it, so that a purge reaches them whether or not anyone asks.
func openReplicas(d *db.DB, cache string, log *slog.Logger) (*replicas, error) {
	rs := &replicas{db: d, log: log, all: map[hub.ProjectID]*replica{}}
	if err := rs.claim(cache); err != nil {
		return nil, problem.Unavailable("no_cache", "open the cache: %w", err).WithHint("give a folder that can be written with --cache")
	}
	ctx, stop := context.WithCancel(context.Background())
	var following sync.WaitGroup
	rs.start = func(r *replica) { following.Go(func() { r.follow(ctx) }) }
	rs.close = func() {
		stop()
		following.Wait()
		rs.lock.Close()
	}
	entries, _ := os.ReadDir(rs.dir) // what cannot be listed is made again when asked for
	for _, entry := range entries {
		if id, err := strconv.ParseInt(entry.Name(), 10, 32); err == nil {
			rs.of(hub.ProjectID(id))
		}
	}
	return rs, nil
}

func (rs *replicas) claim(cache string) (err error) {
	if cache, err = filepath.Abs(cache); err != nil {
		return err
	}
	for n := 1; ; n++ {
		rs.dir = filepath.Join(cache, "process-"+strconv.Itoa(n))
		if err := os.MkdirAll(rs.dir, 0o700); err != nil {
			return err
		}
		rs.lock = flock.New(filepath.Join(rs.dir, "lock"))
		if free, err := rs.lock.TryLock(); free || err != nil {
			return err
		}
	}
}

func (rs *replicas) of(p hub.ProjectID) *replica {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.all[p] == nil {
		rs.all[p] = newReplica(rs.db, p, filepath.Join(rs.dir, strconv.Itoa(int(p))), rs.log.With("project_id", p))
		rs.start(rs.all[p])
	}
	return rs.all[p]
}

func (rs *replicas) count() int {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return len(rs.all)
}
