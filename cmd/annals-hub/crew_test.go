//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"annals/internal/hubserver/hubtest"
	"annals/internal/llm/llmtest"
	"annals/internal/testenv"
)

// build makes annals and annals-hub once, and returns their folder.
var build func() (string, error)

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "annals-bin-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(bin)
	build = hubtest.Builder(bin)
	testenv.Main(m)
}

// crew is a database, a hub, a model, and what a test starts beside them.
type crew struct {
	*testing.T
	postgres *hubtest.Postgres
	hub      *hubtest.Hub
	model    *llmtest.Server
	home     string
	bin      string
	// turns has a value for each answer that the model may give, and is closed to let it give all.
	turns   chan struct{}
	release func()
	broken  atomic.Pointer[string] // the model fails on a chunk that holds this
}

func newCrew(t *testing.T) *crew {
	t.Parallel()
	c := &crew{T: t, postgres: hubtest.New(t), home: t.TempDir(), turns: make(chan struct{}, 100)}
	bin, err := build()
	c.check(err)
	c.bin = bin
	c.release = sync.OnceFunc(func() { close(c.turns) })
	c.model = llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		if <-c.turns; c.broken.Load() != nil && strings.Contains(r.User, *c.broken.Load()) {
			return llmtest.Fail(http.StatusNotFound)
		}
		lines := strings.Split(r.User, "\n")
		return llmtest.JSON(saidOf(lines[len(lines)-2], "Poems must be written about zeppelins."))
	})
	t.Cleanup(c.release)
	c.serve()
	return c
}

// saidOf is an answer with a requirement for each quote.
func saidOf(quotes ...string) map[string]any {
	var atoms []any
	for _, q := range quotes {
		atoms = append(atoms, map[string]any{"kind": "requirement", "quote": q, "body": q, "status": "active", "severity": "none", "entities": []string{"zeppelins"}, "confidence": 0.9})
	}
	return map[string]any{"atoms": atoms}
}

func (c *crew) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *crew) serve(flags ...string) {
	var err error
	c.hub, err = hubtest.Serve(filepath.Join(c.bin, "annals-hub"), c.home, testenv.Env(c.home), append(flags, "--database", c.postgres.URL)...)
	c.check(err)
	c.Cleanup(c.hub.Kill)
}

func (c *crew) until(what string, holds func() bool) {
	c.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			c.Fatalf("it never happened that %s", what)
		}
	}
}

func (c *crew) count(sql string, args ...any) (n int) {
	c.Helper()
	conn, err := pgx.Connect(c.Context(), c.postgres.URL)
	c.check(err)
	defer conn.Close(c.Context())
	c.check(conn.QueryRow(c.Context(), sql, args...).Scan(&n))
	return n
}

func (c *crew) paid() int { return len(c.model.Requests()) }

func (c *crew) expectPaid(want int) {
	c.Helper()
	if c.paid() != want {
		c.Errorf("the model was asked %d times, want %d", c.paid(), want)
	}
}

// child is a process whose output can be read while it runs.
type child struct {
	*exec.Cmd
	c *crew
}

func (c *crew) start(dir string, env []string, args ...string) child {
	cmd := exec.Command(filepath.Join(c.bin, args[0]), args[1:]...)
	cmd.Dir, cmd.Env = dir, append(testenv.Env(c.home), env...)
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		f, err := os.CreateTemp(c.home, "output")
		c.check(err)
		defer f.Close()
		*stream = f
	}
	c.check(cmd.Start())
	c.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // it may have ended already
	return child{cmd, c}
}

func (p child) wrote(stream io.Writer) string {
	data, err := os.ReadFile(stream.(*os.File).Name())
	p.c.check(err)
	return string(data)
}

func (p child) says(words string) {
	p.c.Helper()
	p.c.until(fmt.Sprintf("%v said %q", p.Args[1:2], words), func() bool { return strings.Contains(p.wrote(p.Stderr), words) })
}

// ends waits for an exit code, and returns what was printed.
func (p child) ends(exit int) string {
	p.c.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != exit {
		p.c.Fatalf("%v: %v, want exit %d\n%s%s", p.Args[1:2], err, exit, p.wrote(p.Stdout), p.wrote(p.Stderr))
	}
	return strings.TrimSpace(p.wrote(p.Stdout))
}

func (c *crew) worker(env ...string) child {
	w := c.start(c.home, append(c.model.Env(), env...), "annals-hub", "worker", "--database", c.postgres.URL)
	w.says(`"msg":"working"`)
	return w
}

func (c *crew) token(project string, flags ...string) string {
	return c.start(c.home, nil, append([]string{"annals-hub", "token", "add", "--database", c.postgres.URL, "--project", project}, flags...)...).ends(0)
}

func (c *crew) annals(dir, token string, args ...string) child {
	return c.start(dir, []string{"ANNALS_HUB_URL=" + c.hub.URL, "ANNALS_HUB_TOKEN=" + token}, append([]string{"annals"}, args...)...)
}

func (c *crew) ingest(dir, token string) child {
	return c.annals(dir, token, "ingest", "--hub", "--json", "spec.md")
}

// ingested waits for an ingestion, and expects its error's code and the atoms that are then in force.
func (p child) ingested(code string, atoms int) (rejected map[string]int) {
	p.c.Helper()
	var answer struct {
		Error    struct{ Code, Hint string }
		Rejected map[string]int
	}
	_ = p.Wait() // the answer says how it ended
	p.c.check(json.Unmarshal([]byte(p.wrote(p.Stdout)), &answer))
	if got := p.c.atoms(p.Dir); answer.Error.Code != code || len(got) != atoms || (code == "") != (answer.Error.Hint == "") {
		p.c.Fatalf("it left %d atoms, want %d and the error %q\n%s%s", len(got), atoms, code, p.wrote(p.Stdout), p.wrote(p.Stderr))
	}
	return answer.Rejected
}

func (c *crew) atoms(dir string) []struct{ ID, Title string } {
	var list struct{ Items []struct{ ID, Title string } }
	c.check(json.Unmarshal([]byte(c.annals(dir, "", "list", "--type", "atom", "--kind", "requirement", "--status", "active", "--limit", "0", "--json").ends(0)), &list))
	return list.Items
}

var lockerSecret = "ghp_" + strings.Repeat("k3Vq9Zx7Lm2P", 3)

// lockers returns a repository whose spec.md has some chunks, each with a requirement on its last line.
func (c *crew) lockers(chunks int) string {
	var spec strings.Builder
	for i := range chunks {
		fmt.Fprintf(&spec, "## Locker %d\n\nIts key is %s for now.\n\nLocker L%[1]d must report door D%[1]d to station S%[1]d.\n\n", i, lockerSecret)
	}
	dir := testenv.Repo(c)
	c.annals(dir, "", "init", "--agent", "none", "--no-learn").ends(0)
	testenv.Write(c, dir, "spec.md", spec.String())
	testenv.Commit(c, dir, "Specify the lockers")
	return dir
}

func (c *crew) clone(origin string) string {
	dir := filepath.Join(testenv.Dir(c), "clone")
	testenv.Git(c, origin, "clone", "--quiet", ".", dir)
	return dir
}
