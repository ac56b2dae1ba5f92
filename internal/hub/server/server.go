// Package server is the hub's HTTP side.
package server

import (
	"log/slog"
	"net/http"
	"strings"

	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/hub/db"
	"annals/internal/problem"
)

// Options is what a server needs.
type Options struct {
	DB  *db.DB
	Log *slog.Logger
	// Jobs, if set, serves /hub/v1/jobs and all below it. Its requests have shown a token: see hub.AccessOf.
	Jobs http.Handler
}

// Server answers for every project in one database.
type Server struct {
	Options
	mux *http.ServeMux
}

// New returns a server.
func New(o Options) *Server {
	s := &Server{Options: o, mux: http.NewServeMux()}
	if o.Jobs != nil {
		s.mux.Handle(hub.RoutePrefix+"jobs", o.Jobs)
		s.mux.Handle(hub.RoutePrefix+"jobs/", o.Jobs)
	}
	return s
}

// Close releases what the server holds.
func (s *Server) Close() {}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	access, ok, err := s.DB.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if err == nil && !ok {
		err = problem.Forbidden("bad_token", "the token is missing, wrong or revoked")
	}
	if err != nil {
		httpapi.Fail(w, err)
		return
	}
	s.mux.ServeHTTP(w, r.WithContext(hub.WithAccess(r.Context(), access)))
}
