package hubserver

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"annals/internal/front/httpapi"
	"annals/internal/hub"
	"annals/internal/problem"
)

// exchange is what the log and the metrics learn of one request.
type exchange struct {
	http.ResponseWriter
	status int
	access hub.Access
	fault  error
}

func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController reach the connection.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

// observe counts and logs a route's requests. Neither a URL nor a body is logged, since they hold a project's text.
func (s *Server) observe(route string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, x := time.Now(), &exchange{ResponseWriter: w, status: http.StatusOK}
		next.ServeHTTP(x, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)))
		took, level := time.Since(began), slog.LevelInfo
		s.metrics.count(route, x.status, took)
		facts := []any{"route", route, "status", x.status, "ms", took.Milliseconds(), "project", x.access.Name, "token", x.access.Token, "from", r.RemoteAddr}
		if x.fault != nil && r.Context().Err() == nil {
			level, facts = slog.LevelError, append(facts, "error", x.fault)
		} else if route == "health" || route == "metrics" {
			level = slog.LevelDebug
		}
		s.Log.Log(r.Context(), level, "request", facts...)
	})
}

// bounds are the upper ends of a histogram's buckets, in seconds.
var bounds = [...]float64{0.005, 0.025, 0.1, 0.5, 2.5, 10}

type histogram struct {
	within  [len(bounds)]int
	count   int
	seconds float64
}

type outcome struct {
	route  string
	status int
}

// metrics are one process's totals. They name no project.
type metrics struct {
	stored, repeated, refused, served atomic.Int64

	mu        sync.Mutex
	requests  map[outcome]int
	durations map[string]histogram // by route
}

func (m *metrics) count(route string, status int, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.requests == nil {
		m.requests, m.durations = map[outcome]int{}, map[string]histogram{}
	}
	m.requests[outcome{route, status}]++
	h := m.durations[route]
	h.count, h.seconds = h.count+1, h.seconds+took.Seconds()
	for i, bound := range bounds {
		if took.Seconds() <= bound {
			h.within[i]++
		}
	}
	m.durations[route] = h
}

// serveMetrics answers in Prometheus's text format. While the database is down, it leaves out the jobs.
func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if s.MetricsToken != "" && subtle.ConstantTimeCompare([]byte(bearerToken(r)), []byte(s.MetricsToken)) != 1 {
		w.Header().Set("WWW-Authenticate", bearer.challenge)
		httpapi.Refuse(w, http.StatusUnauthorized, problem.Forbidden("bad_token", "the token is missing or wrong").WithHint("send the hub's ANNALS_HUB_METRICS_TOKEN"))
		return
	}
	var out strings.Builder
	s.metrics.write(&out)
	pool := s.DB.Pool().Stat()
	for _, gauge := range []struct {
		name, help string
		value      int
	}{
		{"replicas", "Projects that this process follows.", s.replicas.count()},
		{"database_connections_in_use", "Connections to PostgreSQL that are in use.", int(pool.AcquiredConns())},
		{"database_connections_limit", "Connections to PostgreSQL that may be.", int(pool.MaxConns())},
		{"goroutines", "Goroutines in this process.", runtime.NumGoroutine()},
	} {
		family(&out, gauge.name, "gauge", gauge.help)("", gauge.value)
	}
	if s.Jobs != nil {
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		if queued, workers, err := s.Jobs.Load(ctx); err == nil {
			family(&out, "jobs_queued", "gauge", "Chunks that are waiting or being read, in the whole database.")("", queued)
			family(&out, "workers", "gauge", "Workers that are alive, in the whole database.")("", workers)
		}
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, out.String()) // the next scrape will do
}

func (m *metrics) write(w io.Writer) {
	sample := family(w, "events_total", "counter", "Events, by what became of them.")
	sample(`{result="stored"}`, m.stored.Load())
	sample(`{result="repeated"}`, m.repeated.Load())
	sample(`{result="refused"}`, m.refused.Load())
	sample(`{result="served"}`, m.served.Load())

	m.mu.Lock()
	defer m.mu.Unlock()
	sample = family(w, "requests_total", "counter", "Requests that were answered.")
	for _, o := range slices.SortedFunc(maps.Keys(m.requests), func(a, b outcome) int { return cmp.Or(cmp.Compare(a.route, b.route), a.status-b.status) }) {
		sample(fmt.Sprintf(`{route=%q,status="%d"}`, o.route, o.status), m.requests[o])
	}
	sample = family(w, "request_seconds", "histogram", "How long requests took.")
	for _, route := range slices.Sorted(maps.Keys(m.durations)) {
		h := m.durations[route]
		for i, bound := range bounds {
			sample(fmt.Sprintf(`_bucket{route=%q,le="%g"}`, route, bound), h.within[i])
		}
		sample(fmt.Sprintf(`_bucket{route=%q,le="+Inf"}`, route), h.count)
		sample(fmt.Sprintf(`_sum{route=%q}`, route), h.seconds)
		sample(fmt.Sprintf(`_count{route=%q}`, route), h.count)
	}
}

// family begins a metric, and returns the function that adds a sample to it.
func family(w io.Writer, name, kind, help string) func(suffix string, value any) {
	name = "annals_hub_" + name
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return func(suffix string, value any) { fmt.Fprintf(w, "%s%s %v\n", name, suffix, value) }
}
