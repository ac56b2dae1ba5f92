// Package hubserver is the hub's HTTP side: it takes and gives each project's events, and answers
// questions about them from a replica. It keeps nothing that cannot be made again from the
// database, so any number may run. It never runs a stored command.
package hubserver

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"annals/internal/app"
	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/hubserver/db"
	"annals/internal/hubserver/jobs"
	"annals/internal/problem"
	"annals/internal/store/item"
	"annals/internal/workspace"
)

// Options is what a server needs.
type Options struct {
	DB  *db.DB
	Log *slog.Logger
	// Cache is the folder for replicas. Several processes may share one.
	Cache string
	// Rate is how many requests a second one token may make of this process. Zero is no limit.
	Rate int
	// MetricsToken, if set, is the bearer token that /metrics asks for.
	MetricsToken string
	// Jobs, if set, serves hub.JobsRoute. Its requests have shown a token: see hub.AccessOf.
	Jobs *jobs.Queue
}

// Server answers for every project in one database.
type Server struct {
	Options
	mux      *http.ServeMux
	catalog  *item.Catalog
	limits   limits
	metrics  metrics
	replicas *replicas
}

// New returns a server, which follows the log into the replicas that its cache holds until it is closed.
func New(o Options) (*Server, error) {
	s := &Server{Options: o, mux: http.NewServeMux(), catalog: workspace.Catalog(), limits: newLimits(o.Rate)}
	var err error
	if s.replicas, err = openReplicas(o.DB, o.Cache, o.Log); err != nil {
		return nil, err
	}
	// A route's name is its label in the metrics.
	handle := func(name, pattern string, h http.Handler) { s.mux.Handle(pattern, s.observe(name, h)) }
	handle("health", "GET /healthz", http.HandlerFunc(s.health))
	handle("metrics", "GET /metrics", http.HandlerFunc(s.serveMetrics))
	handle("fetch", "GET "+hub.EventsRoute, s.guard(bearer, s.limits.batches.around(s.fetch)))
	handle("push", "POST "+hub.EventsRoute, s.guard(bearer, s.limits.batches.around(s.push)))
	if o.Jobs != nil {
		handle("jobs", "POST "+hub.JobsRoute, s.guard(bearer, o.Jobs))
	}
	handle("api", "POST "+app.RoutePrefix, s.guard(bearer, http.HandlerFunc(s.read)))
	handle("page", "GET /", s.guard(bearerOrPassword, http.HandlerFunc(s.read)))
	handle("other", "/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		httpapi.Fail(w, problem.NotFound("no_such_route", "the hub takes no %s there", r.Method).WithHint("docs/hub.md lists the routes"))
	}))
	return s, nil
}

// Close stops following the log.
func (s *Server) Close() { s.replicas.close() }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	httpapi.Harden(w)
	r.Body = http.MaxBytesReader(w, r.Body, max(hub.MaxBatchBytes, hub.MaxJobsBytes))
	s.mux.ServeHTTP(w, r)
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if err := s.DB.Pool().Ping(ctx); err != nil {
		s.fail(w, r, err)
		return
	}
	httpapi.Reply(w, map[string]bool{"ok": true})
}

// fail answers with an error. One that was not written for clients goes to the log alone, since it may name hosts and folders.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	if _, forClients := errors.AsType[*problem.Error](err); !forClients {
		exchangeOf(r).fault = err
		err = problem.Unavailable("hub_unavailable", "its database or its disk did not answer").WithHint("nothing is lost; try again later")
	}
	httpapi.Fail(w, err)
}
