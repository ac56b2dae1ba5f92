package hubserver_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/hub"
	"annals/internal/hubserver/hubtest"
	"annals/internal/testenv"
)

var (
	// goEnv is the environment before it is cleared, which the go command needs.
	goEnv = os.Environ()
	// bin returns the folder of annals and annals-hub, which it builds once.
	bin func() string
)

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "annals-bin-"))
	defer os.RemoveAll(dir)
	build := hubtest.Builder(dir)
	bin = func() string { return must(build()) }
	testenv.Main(m)
}

func goCommand(args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = testenv.Module(), goEnv, os.Stderr
	return string(must(cmd.Output()))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// site is a database with a hub in front of it.
type site struct {
	*testing.T
	*hubtest.Hub
	postgres *hubtest.Postgres
	dir      string
}

func newSite(t *testing.T, flags ...string) *site {
	t.Parallel()
	s := &site{T: t, postgres: hubtest.New(t), dir: testenv.Dir(t)}
	s.Hub = s.serve(flags...)
	return s
}

func (s *site) env() []string {
	return append(testenv.Env(s.dir), "ANNALS_HUB_DATABASE="+s.postgres.URL, "ANNALS_HUB_METRICS_TOKEN=scraper")
}

// serve starts one more hub process.
func (s *site) serve(flags ...string) *hubtest.Hub {
	h := must(hubtest.Serve(filepath.Join(bin(), "annals-hub"), s.dir, s.env(), flags...))
	s.Cleanup(h.Kill)
	return h
}

// run runs a program that must succeed, and returns its trimmed output.
func (s *site) run(program string, args ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env(), &stderr
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s %v: %v: %s", program, args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (s *site) admin(args ...string) string {
	return s.run(filepath.Join(bin(), "annals-hub"), args...)
}

func (s *site) token(project string, flags ...string) string {
	return s.admin(append([]string{"token", "add", "--project", project}, flags...)...)
}

func (s *site) sql(statement string) string {
	return s.run(filepath.Join(s.postgres.Bin, "psql"), "-Atc", statement, s.postgres.URL)
}

// reply is an answer of the hub.
type reply struct {
	status int
	header http.Header
	body   string
}

// request calls the hub, for the repository "r" where that matters.
func request(url, method, path, token, body string) reply {
	r := must(http.NewRequest(method, url+path, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set(hub.RepositoryHeader, "r")
	return send(http.DefaultClient, r)
}

func send(client *http.Client, r *http.Request) reply {
	response, err := client.Do(r)
	check(err)
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

// ask calls a capability on the hub.
func (s *site) ask(token, capability, input string) string {
	return request(s.URL, http.MethodPost, "/api/v1/"+capability, token, input).body
}

// has checks that a text holds each of some parts, and none of those that begin with "!".
func has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, not := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == not {
			t.Errorf("want %q in: %.1500s", part, text)
		}
	}
}

// clone is a checkout with a token of the site's.
type clone struct {
	*site
	root, token string
	more        []string // variables
}

// origin returns a new repository in which init has been run and committed.
func (s *site) origin(token string) *clone {
	c := &clone{site: s, root: testenv.Repo(s), token: token}
	c.annals("init", "--agent", "none")
	testenv.Commit(s, c.root, "Begin")
	return c
}

func (c *clone) clone() *clone {
	other := &clone{site: c.site, root: testenv.Dir(c), token: c.token}
	testenv.Git(c, other.root, "clone", "--quiet", c.root, ".")
	return other
}

// try runs annals with --json and some input, and returns its answer whatever its exit code.
func (c *clone) try(stdin string, args ...string) (string, error) {
	if args[0] != "hook" {
		args = append([]string{"--json"}, args...)
	}
	cmd := exec.Command(filepath.Join(bin(), "annals"), args...)
	cmd.Dir, cmd.Stdin = c.root, strings.NewReader(stdin)
	cmd.Env = append(append(testenv.Env(c.dir), "ANNALS_HUB_URL="+c.URL, "ANNALS_HUB_TOKEN="+c.token), c.more...)
	out, err := cmd.Output()
	return string(out), err
}

func (c *clone) annals(args ...string) string {
	c.Helper()
	out, err := c.try(redLog, args...)
	if err != nil {
		c.Fatalf("annals %v: %v: %s", args, err, out)
	}
	return out
}

func (c *clone) sync(sent, fetched int) string {
	c.Helper()
	out := c.annals("sync")
	has(c, out, fmt.Sprintf(`"sent":%d,"fetched":%d,"refused":0`, sent, fetched))
	return out
}

const redLog = "--- FAIL: TestSplit (0.00s)\n    split_test.go:9: got 99, want 100\nFAIL\nFAIL\tshop/refund\t0.01s\n"

// addFailure records the failure in redLog, and returns its id.
func (c *clone) addFailure() string {
	return idOf(c.annals("add", "failure", "--title", "refund loses a cent", "--output", "-", "--path", "refund", "--field", "symptom=a cent short",
		"--field", "trigger=odd sums", "--field", "root_cause=rounding", "--field", "fix=keep the remainder"))
}

func (c *clone) addDecision(title string) string {
	return idOf(c.annals("add", "decision", "--title", title, "--field", "what=this", "--field", "alternatives=none", "--field", "why=reasons"))
}

func idOf(answer string) string {
	var v struct{ ID string }
	check(json.Unmarshal([]byte(answer), &v))
	return v.ID
}

func (c *clone) occurrences(id string) int {
	var v struct{ Occurrences []any }
	check(json.Unmarshal([]byte(c.annals("show", id)), &v))
	return len(v.Occurrences)
}

// bytesUnder returns the content of all the files in a folder.
func bytesUnder(dir string) string {
	var all strings.Builder
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path) // a folder, or a journal that has gone
		all.Write(data)
		return nil
	})
	return all.String()
}
