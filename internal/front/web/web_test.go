package web

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/problem"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// pages is the site of a new repository with no commit, as a browser without script meets it.
type pages struct {
	*testing.T
	dir string
	mux *http.ServeMux
}

func newPages(t *testing.T) pages {
	p := pages{t, testenv.Repo(t), http.NewServeMux()}
	Mount(p.mux, app.Caller{Transport: app.HTTP, Dir: p.dir}, registry.All(), func(*problem.Error) int { return http.StatusBadRequest })
	p.post(t.Context(), "init", "agents=none")
	return p
}

// post sends a form, and returns the page that it leads to.
func (p pages) post(ctx context.Context, capability, form string) string {
	p.Helper()
	r, w := httptest.NewRequestWithContext(ctx, http.MethodPost, "/do/"+capability, strings.NewReader(form)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if p.mux.ServeHTTP(w, r); w.Code != http.StatusSeeOther {
		p.Fatalf("%s: status %d: %s", capability, w.Code, w.Body)
	}
	return w.Header().Get("Location")
}

func (p pages) shows(page string, status int, texts ...string) {
	p.Helper()
	w := httptest.NewRecorder()
	p.mux.ServeHTTP(w, httptest.NewRequestWithContext(p.Context(), http.MethodGet, page, nil))
	for _, text := range texts {
		if w.Code != status || !strings.Contains(html.UnescapeString(w.Body.String()), text) {
			p.Errorf("%s: want status %d and %q, got %d and %.3000s", page, status, text, w.Code, w.Body)
		}
	}
}

func TestOddFilesKeepTheirTree(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for name, content := range map[string]string{"empty": "", "binary": "a\x00b", "crlf.py": "first\r\nsecond\r\n", "héllo 世界": "é\n", "gone": "x\n", "services/billing/main": "deep\n"} {
		testenv.Write(t, p.dir, name, content)
	}
	testenv.Git(t, p.dir, "add", "gone")
	if err := os.Remove(filepath.Join(p.dir, "gone")); err != nil {
		t.Fatal(err)
	}
	const neighbour = `href="/why/crlf.py"`
	p.shows("/why/empty", 200, "This file is empty", neighbour)
	p.shows("/why/crlf.py", 200, "<code>second</code>", "not committed")
	p.shows("/why/"+url.PathEscape("héllo 世界"), 200, "<code>é</code>")
	p.shows("/why/services/billing/main", 200, "<code>deep</code>")
	p.shows("/why/binary", 400, "is binary", neighbour)
	p.shows("/why/gone", 400, "if it was deleted", neighbour)
}

func TestLargeFolderComesInParts(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for i := range filesAtOnce + 1 {
		testenv.Write(t, p.dir, fmt.Sprintf("many/%03d", i), "x\n")
	}
	p.shows("/why/many", 200, `href="/why/many/299"`, `href="/why/many?cursor=300"`)
	p.shows("/why/many?cursor=300", 200, `href="/why/many/300?cursor=300"`, `href="/why/many?cursor=0"`)
	p.shows("/why/many/300?cursor=300", 200, `href="/why/many/300?cursor=300" aria-current`)
}

func TestLeavingThePageDoesNotStopAnIngestion(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	testenv.Write(t, p.dir, "docs/spec.md", "# Spec\n\n## Requirements\n\n- Invoices must name the seller.\n")
	left, leave := context.WithCancel(t.Context())
	leave()
	p.shows(p.post(left, "ingest", "_next=/knowledge"), 200, "1 new atom", "Invoices must name the seller.")
	p.shows("/knowledge?entity=nobody", 400, "no entity is called", `name="entity" value="nobody"`)
}

func TestBoxThatWasShownEmptyChangesNothing(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	page := p.post(t.Context(), "add", "type=question&title=When&fields.asked=Which+day")
	id := "id=" + strings.TrimPrefix(page, "/items/")
	p.post(t.Context(), "answer", id+"&text=Monday")
	p.shows(p.post(t.Context(), "amend", id+"&title=Which+weekday&fields.answer="), 200, "Which weekday", `<span class="kept">Monday`)
}

func TestFormsLeadOnlyToThisSite(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	for next, want := range map[string]string{"/gate?status=done": "/gate?status=done", "//other.test": "/", `/\other.test`: "/", "http://other.test": "/"} {
		if got := p.post(t.Context(), "save", "_next="+url.QueryEscape(next)); got != want {
			t.Errorf("%s leads to %s, want %s", next, got, want)
		}
	}
}
