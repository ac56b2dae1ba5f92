// Package web is the pages that `annals serve` shows. They are rendered on the
// server from the answers of the same capabilities that the command line calls.
// Every page has its own URL and works without script; the scripts in static only make them smoother.
package web

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/app"
	"annals/internal/problem"
	"annals/internal/workspace"
)

//go:embed static
var static embed.FS

// Policy is the content security policy of a page: its own script and styles, and nothing inline.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type site struct {
	caller       app.Caller
	capabilities map[string]app.Capability
	status       func(*problem.Error) int
	outcomes     outcomes
	slow         slowAnswers
}

// Mount adds the pages to a mux. Status maps an error to its HTTP status.
func Mount(mux *http.ServeMux, caller app.Caller, capabilities []app.Capability, status func(*problem.Error) int) {
	caller.Blames = &workspace.BlameCache{}
	s := &site{caller: caller, capabilities: map[string]app.Capability{}, status: status}
	for _, c := range capabilities {
		s.capabilities[c.Name] = c
	}
	for pattern, show := range map[string]func(*visit) (screen, error){
		"GET /{$}":                        home,
		"GET /why":                        whyPage,
		"GET /why/{path...}":              whyPage,
		"GET /told":                       toldPage,
		"GET /mistakes":                   mistakesPage,
		"GET /search":                     searchPage,
		"GET /commits":                    historyPage,
		"GET /commits/{rev}":              commitPage,
		"GET /commits/{rev}/before":       beforeCommit,
		"GET /forks/{key}":                forkPage,
		"GET /sessions":                   sessionsPage,
		"GET /sessions/{id}":              sessionPage,
		"GET /sessions/{id}/steps/{step}": stepPage,
		"GET /ledger":                     ledgerPage,
		"GET /ledger/new":                 newRecordPage,
		"GET /ledger/recurring":           recurringPage,
		"GET /items/{id}":                 itemPage,
		"GET /knowledge":                  atomsPage,
		"GET /knowledge/contradictions":   contradictionsPage,
		"GET /knowledge/outdated":         outdatedPage,
		"GET /knowledge/entities":         entitiesPage,
		"GET /knowledge/views/{name}":     viewPage,
		"GET /gate":                       tasksPage,
		"GET /gate/caught":                caughtPage,
		"POST /do/{capability}":           act,
	} {
		if caller.Replica && !onHub(pattern) {
			show = needsCheckout
		}
		mux.HandleFunc(pattern, s.serve(show))
	}
	mux.Handle("GET /static/", http.FileServerFS(static))
}

// WarmUp brings up to date the indexes that a file's page and a search read, which after a large import takes seconds.
// It reports nothing: a page that needs an index meets any fault again, and shows it.
func WarmUp(ctx context.Context, caller app.Caller, capabilities []app.Capability) {
	for _, first := range []struct{ name, input string }{{"files", `{"limit": 1}`}, {"search", `{"query": "index", "limit": 1}`}} {
		if i := slices.IndexFunc(capabilities, func(c app.Capability) bool { return c.Name == first.name }); i >= 0 {
			capabilities[i].InvokeJSON(ctx, caller, []byte(first.input))
		}
	}
}

// onHub reports whether a hub, which has events and no files, has the page of a route.
func onHub(pattern string) bool {
	return slices.Contains([]string{"GET /ledger", "GET /ledger/recurring", "GET /items/{id}", "GET /gate", "GET /gate/caught"}, pattern)
}

func needsCheckout(v *visit) (screen, error) {
	if v.URL.Path == "/" {
		return screen{redirect: "/ledger"}, nil
	}
	return screen{}, problem.NotFound("no_such_route", "a hub has no such page").WithHint("run `annals serve` in a checkout")
}

// offers reports whether the site has a capability. What would lead to one that it lacks is left out.
func (s *site) offers(capability string) bool {
	_, ok := s.capabilities[capability]
	return ok
}

// screen is a page's own part.
type screen struct {
	title string
	area  string // the entry of the top bar that it lies under
	body  g.Node
	// wide uses the whole window, and live looks again every few seconds.
	wide, live bool
	// redirect, if set, is where to go instead.
	redirect string
}

// visit is one request for a page.
type visit struct {
	*site
	*http.Request
	notices []string // shown above the page
	code    int      // the HTTP status
}

func (s *site) serve(show func(*visit) (screen, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 10<<20)
		v := &visit{site: s, Request: r, code: http.StatusOK}
		page, err := show(v)
		if err != nil {
			const title = "That did not work"
			page = screen{title: title, area: page.area, body: v.failure(H1(txt(title)), err)}
		}
		if page.redirect != "" {
			http.Redirect(w, r, page.redirect, http.StatusSeeOther)
			return
		}
		var out bytes.Buffer
		_ = v.layout(page).Render(&out) // a buffer takes all
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", Policy)
		w.WriteHeader(v.code)
		_, _ = w.Write(bytes.ToValidUTF8(out.Bytes(), []byte("\uFFFD"))) // the browser may have gone
	}
}

// input is a capability's input, by its JSON names.
type input map[string]any

// call invokes a capability as any HTTP client would. Inputs that are empty strings are left out.
func call[Out app.Output](v *visit, name string, in input) (out Out, err error) {
	maps.DeleteFunc(in, func(_ string, value any) bool { return value == "" })
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	c, known := v.capabilities[name]
	if !known {
		return out, problem.NotFound("no_such_route", "there is no capability %q", name).WithHint("`annals capabilities` lists them")
	}
	answer := c.InvokeJSON(v.Context(), v.caller, body)
	for _, warning := range answer.Warnings {
		if !slices.Contains(v.notices, warning) {
			v.notices = append(v.notices, warning)
		}
	}
	if answer.Err != nil {
		return out, answer.Err
	}
	out, ok := answer.Output.(Out)
	if !ok {
		return out, fmt.Errorf("%s answered with a %T", name, answer.Output)
	}
	return out, nil
}

// part returns the part of the page that a script has asked for, or "" for all of it.
func (v *visit) part() string { return v.Header.Get("Annals-Part") }

func (v *visit) param(name string) string { return v.URL.Query().Get(name) }

// number returns a parameter that is a number, or 0.
func (v *visit) number(name string) int {
	n, _ := strconv.Atoi(v.param(name))
	return max(n, 0)
}

// with returns this page's URL with some parameters set, given as names and values. An empty value removes one.
func (v *visit) with(pairs ...any) string {
	query := v.URL.Query()
	query.Del("token")
	query.Del(doneParam)
	return to(v.URL.Path, query, pairs...)
}

// href returns the URL of a path with some parameters.
func href(path string, pairs ...any) string { return to(path, url.Values{}, pairs...) }

func to(path string, query url.Values, pairs ...any) string {
	for pair := range slices.Chunk(pairs, 2) {
		if name, value := fmt.Sprint(pair[0]), fmt.Sprint(pair[1]); value == "" {
			query.Del(name)
		} else {
			query.Set(name, value)
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}
