package httpapi

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/problem"
	"annals/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// post hands h a request that holds the token, after edit has had its way, and
// returns the status and the error's code.
func post(t *testing.T, h http.Handler, name, body string, edit func(*http.Request)) (int, string) {
	t.Helper()
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://127.0.0.1:7707"+app.RoutePrefix+name, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer secret")
	if edit != nil {
		edit(r)
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	var answer struct{ Error struct{ Code string } }
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil {
		t.Fatalf("%v in %s", err, w.Body)
	}
	return w.Code, answer.Error.Code
}

func TestGuard(t *testing.T) {
	h := guard("secret", "cookie", Routes(app.Caller{Transport: app.HTTP}, registry.All()))
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for name, c := range map[string]struct {
		edit   func(*http.Request)
		status int
		code   string
	}{
		"bearer token":     {nil, 200, ""},
		"token in the URL": {func(r *http.Request) { r.Header, r.URL.RawQuery = nil, "token=secret" }, 200, ""},
		"no token":         {func(r *http.Request) { r.Header = nil }, 401, "bad_token"},
		"wrong token":      {header("Authorization", "Bearer secre"), 401, "bad_token"},
		"localhost":        {func(r *http.Request) { r.Host = "localhost:7707" }, 200, ""},
		"foreign host":     {func(r *http.Request) { r.Host = "localhost.example:7707" }, 403, "foreign_host"},
		"own origin":       {header("Origin", "http://127.0.0.1:7707"), 200, ""},
		"foreign origin":   {header("Origin", "https://site.example"), 403, "foreign_origin"},
		"another port":     {header("Origin", "http://127.0.0.1:3000"), 403, "foreign_origin"},
		"GET":              {func(r *http.Request) { r.Method = http.MethodGet }, 405, "wrong_method"},
		"run":              {func(r *http.Request) { r.URL.Path = app.RoutePrefix + "run" }, 404, "no_such_route"},
	} {
		if status, code := post(t, h, "version", "", c.edit); status != c.status || code != c.code {
			t.Errorf("%s: got %d %q, want %d %q", name, status, code, c.status, c.code)
		}
	}
}

func TestListenRefusesAllButLoopback(t *testing.T) {
	// No port is valid, so nothing is bound even if the check is broken.
	for _, addr := range []string{"0.0.0.0:-1", "[::]:-1", "192.0.2.1:-1", "7707"} {
		if _, err := Listen(t.Context(), addr, "", app.Caller{}, nil); err == nil || problem.From(err).Code != "not_loopback" {
			t.Errorf("%s: got %v", addr, err)
		}
	}
}

func TestImportStaysInsideTheRepository(t *testing.T) {
	const row = `{"type":"question","title":"Why?","fields":{"asked":"why"}}`
	dir, outside := testenv.Repo(t), testenv.Dir(t)
	testenv.Write(t, dir, "rows.jsonl", row)
	testenv.Write(t, outside, "rows.jsonl", row)
	h := Routes(app.Caller{Transport: app.HTTP, Dir: dir}, registry.All())
	post(t, h, "init", "", nil)

	want := map[string]int{"rows.jsonl": 200, filepath.Join(outside, "rows.jsonl"): 400, "../" + filepath.Base(outside) + "/rows.jsonl": 400}
	if os.Symlink(outside, filepath.Join(dir, "link")) == nil {
		want["link/rows.jsonl"] = 400
	}
	for path, status := range want {
		if got, code := post(t, h, "import", `{"path":`+strconv.Quote(path)+`}`, nil); got != status {
			t.Errorf("%s: got %d %q, want %d", path, got, code, status)
		}
	}
}

func TestStoredCommandsNeedLeave(t *testing.T) {
	capabilities := registry.All()
	for i := range capabilities {
		capabilities[i].RunsStored = true
	}
	for allowed, want := range map[bool]string{false: "commands_not_allowed", true: ""} {
		h := Routes(app.Caller{Transport: app.HTTP, MayRunStored: allowed}, capabilities)
		if _, code := post(t, h, "version", "", nil); code != want {
			t.Errorf("allowed %v: got %q, want %q", allowed, code, want)
		}
	}
}
