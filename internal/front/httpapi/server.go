// Package httpapi offers the capabilities over HTTP, with the pages that show them, on loopback and behind a token.
package httpapi

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"annals/internal/app"
	"annals/internal/front/web"
	"annals/internal/hub"
	"annals/internal/problem"
)

const shutdownGrace = 10 * time.Second

// Server is a server that is listening.
type Server struct {
	listener net.Listener
	token    string
	handler  http.Handler
	warmUp   func(context.Context)
}

// Listen binds a loopback address. With no token, it makes a random one.
func Listen(ctx context.Context, addr, token string, caller app.Caller, capabilities []app.Capability) (*Server, error) {
	host, port, err := net.SplitHostPort(addr)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if err != nil || !hub.IsLoopback(host) {
		return nil, problem.Invalid("not_loopback", "%q is not a loopback address and port", addr).
			WithHint("give one such as 127.0.0.1:7707; reach it from another machine through an SSH tunnel")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, problem.Unavailable("cannot_listen", "%w", err).WithHint("give another port with --listen, or port 0 for a free one")
	}
	if token == "" {
		token = rand.Text()
	}
	return &Server{
		listener: listener, token: token, handler: guard(token, cookieFor(listener.Addr()), Routes(caller, capabilities)),
		warmUp: func(ctx context.Context) { web.WarmUp(ctx, caller, capabilities) },
	}, nil
}

// URL returns the server's address, with the token in it.
func (s *Server) URL() string {
	return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), url.QueryEscape(s.token))
}

// Serve answers requests until ctx is done, and then lets those under way finish.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s.handler, ReadHeaderTimeout: 10 * time.Second}
	var warming sync.WaitGroup
	defer warming.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	warming.Go(func() { s.warmUp(ctx) })

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		return server.Shutdown(grace)
	}
}

const specPath = "/openapi.json"

// Routes serves the capabilities, their OpenAPI document and their pages to anyone: it belongs behind a guard.
func Routes(caller app.Caller, capabilities []app.Capability) http.Handler {
	mux := http.NewServeMux()
	for _, c := range capabilities {
		if c.OfferedOn(app.HTTP) {
			mux.HandleFunc("POST "+c.Route(), handle(c, caller))
			mux.HandleFunc(c.Route(), func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Allow", http.MethodPost)
				Refuse(w, http.StatusMethodNotAllowed, problem.Invalid("wrong_method", "%s takes POST", c.Route()).WithHint("send its input as JSON"))
			})
		}
	}
	spec := func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, openAPI(capabilities)) }
	mux.HandleFunc("GET "+specPath, spec)
	mux.HandleFunc("GET "+app.RoutePrefix+specPath[1:], spec)
	web.Mount(mux, caller, capabilities, status)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		turnAway(w, r, http.StatusNotFound, problem.NotFound("no_such_route", "there is nothing at %s", r.URL.Path).WithHint("%s lists the routes", specPath),
			"There is no such page", "Its address may be mistyped.")
	})
	return mux
}

func handle(c app.Capability, caller app.Caller) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, ok := ReadBody(w, r, app.MaxTextBytes)
		if !ok {
			return
		}
		if wantsStream(r) {
			stream(w, r, c, caller, body)
			return
		}
		answer := c.InvokeJSON(r.Context(), caller, body)
		writeJSON(w, status(answer.Err), answer.JSON())
	}
}

// status is 200 for any answer, "no" included.
func status(err *problem.Error) int {
	if err == nil {
		return http.StatusOK
	}
	switch err.Kind {
	case problem.KindInvalid:
		return http.StatusBadRequest
	case problem.KindNotFound:
		return http.StatusNotFound
	case problem.KindRefused:
		return http.StatusConflict
	case problem.KindForbidden:
		return http.StatusForbidden
	default:
		return http.StatusServiceUnavailable
	}
}

// Fail answers with an error, under the status of its kind.
func Fail(w http.ResponseWriter, err error) { Refuse(w, status(problem.From(err)), err) }

// Reply answers with v as JSON.
func Reply(w http.ResponseWriter, v any) {
	body, err := json.Marshal(v)
	if err != nil {
		Fail(w, err)
		return
	}
	writeJSON(w, http.StatusOK, body)
}

// ReadBody returns a request's body. If that is cut short or longer than limit, it has answered, and ok is false.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if over, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		Refuse(w, http.StatusRequestEntityTooLarge,
			problem.Invalid("too_large", "the request is larger than the limit of %d MB", over.Limit>>20).WithHint("send less at a time"))
	} else if err != nil {
		Fail(w, problem.Invalid("bad_request", "read the request: %w", err).WithHint("send it again"))
	}
	return body, err == nil
}

// Refuse answers with an error, under a status of the caller's choice.
func Refuse(w http.ResponseWriter, status int, err error) {
	writeJSON(w, status, app.Failed(err).JSON())
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s\n", body)
}
