package hubserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/store"
	"annals/internal/store/git"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/workspace"
)

// pollInterval is how often a replica looks at the log when nobody asks it anything.
const pollInterval = time.Second

// replica is one project's log in an empty git repository, with the ordinary local store and index,
// so that the hub answers with the very code that a checkout does. It is disposable.
type replica struct {
	db      *db.DB
	project hub.ProjectID
	dir     string
	log     *slog.Logger
	routes  http.Handler
	// files is held for writing while dir is made anew.
	files sync.RWMutex
	wake  chan struct{}

	mu   sync.Mutex
	at   *hub.Cursor // nil unless the last pass succeeded
	next *pass       // the one that has yet to begin
}

// pass is one catching up with the log.
type pass struct {
	done chan struct{}
	err  error
}

func newReplica(d *db.DB, p hub.ProjectID, dir string, log *slog.Logger) *replica {
	offered := slices.DeleteFunc(registry.All(), func(c app.Capability) bool { return !c.OnHub })
	return &replica{
		db: d, project: p, dir: dir, log: log, wake: make(chan struct{}, 1), next: &pass{done: make(chan struct{})},
		routes: httpapi.Routes(app.Caller{Transport: app.HTTP, Dir: dir, Replica: true}, offered),
	}
}

func (r *replica) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.files.RLock()
	defer r.files.RUnlock()
	r.routes.ServeHTTP(w, request)
}

var errBehind = errors.New("the replica is behind the log")

// await returns once the replica holds all that the log did when it was called.
func (r *replica) await(ctx context.Context) error {
	head, err := r.db.Head(ctx, r.project)
	if err != nil || r.isAt(head) {
		return err
	}
	r.mu.Lock()
	next := r.next
	r.mu.Unlock()
	select {
	case r.wake <- struct{}{}:
	default: // it has been woken already
	}
	select {
	case <-next.done:
		return next.err
	case <-ctx.Done():
		return errBehind
	}
}

func (r *replica) isAt(head hub.Cursor) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.at != nil && *r.at == head && r.exists()
}

func (r *replica) exists() bool {
	repo, ok := git.At(r.dir)
	return ok && local.Exists(project.CommonState(repo))
}

// follow makes a pass whenever it is woken, and now and then, until ctx is done.
func (r *replica) follow(ctx context.Context) {
	ticks := time.Tick(pollInterval)
	for failing := false; ctx.Err() == nil; {
		r.mu.Lock()
		this := r.next
		r.next = &pass{done: make(chan struct{})}
		r.mu.Unlock()

		if err := r.catchUp(ctx); err != nil && ctx.Err() == nil {
			this.err = fmt.Errorf("follow the log: %s", err.Error())
			if !failing { // not wrapped: a store's errors are for whoever owns the disk
				r.log.Error("a replica is behind", "error", err)
			}
		} else if err != nil {
			this.err = errBehind
		}
		failing = this.err != nil
		close(this.done)
		select {
		case <-ctx.Done():
		case <-r.wake:
		case <-ticks:
		}
	}
}

func (r *replica) catchUp(ctx context.Context) error {
	head, err := r.db.Head(ctx, r.project)
	if err != nil || r.isAt(head) {
		return err
	}
	at, err := r.extend(ctx)
	if errors.Is(err, os.ErrNotExist) || hub.Is(err, hub.CodeLogChanged) || hub.Is(err, "local_store_damaged") {
		r.log.Info("making a replica anew", "because", err)
		if err = r.reset(ctx); err == nil {
			at, err = r.extend(ctx)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.at = nil
	if err == nil {
		r.at = &at
	}
	return err
}

func (r *replica) extend(ctx context.Context) (at hub.Cursor, err error) {
	repo, ok := git.At(r.dir)
	if !ok {
		return at, os.ErrNotExist
	}
	s, err := store.Open(ctx, project.Open(repo), store.Options{Catalog: workspace.Catalog(), Replica: true})
	if err != nil {
		return at, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if at, err = hub.Follow(ctx, s, func(ctx context.Context, after hub.Cursor) (hub.Page, error) { return r.db.Read(ctx, r.project, after) }); err != nil {
		return at, err
	}
	return at, s.Index.Wrote(ctx, nil) // a process that was killed may have left the index behind, and a new version has none
}

// reset leaves an empty repository.
func (r *replica) reset(ctx context.Context) error {
	r.files.Lock()
	defer r.files.Unlock()
	if err := errors.Join(os.RemoveAll(r.dir), os.MkdirAll(r.dir, 0o700)); err != nil {
		return err
	}
	_, err := git.Repo{Root: r.dir}.Output(ctx, nil, "init", "--quiet", "--template=")
	return err
}
