package hubserver_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"annals/internal/hub"
	"annals/internal/knowledge/extract"
	"annals/internal/llm/llmtest"
	"annals/internal/memory/record"
	"annals/internal/store"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/testenv"
	"annals/internal/workspace"
)

// Each client is a checkout of its own, with the real stores and the code of `annals sync`.
func TestAFleetConvergesThoughAHubAWorkerAndTheDatabaseAreKilled(t *testing.T) {
	const rounds = 2
	clients := 200
	if testing.Short() {
		clients = 20
	}
	s := newSite(t)
	token, template := s.token("fleet", "--write"), testenv.Repo(t, "--template=")
	testenv.Commit(t, template, "Begin")
	steady := s.serve()
	var doomed atomic.Value
	doomed.Store(s.URL)
	for _, url := range []string{s.URL, steady.URL} { // so that both have replicas to keep up
		has(t, request(url, http.MethodPost, "/api/v1/list", token, "").body, `"total":0`)
	}

	model := llmtest.Func(t, func(llmtest.Request) llmtest.Reply {
		time.Sleep(50 * time.Millisecond) // so that a worker is killed at work
		return llmtest.JSON(map[string]any{"atoms": []any{}})
	})
	doomedWorker := s.work(model)
	s.work(model)
	// job submits a client's chunk until that is acknowledged, and says how it stands. A fault makes that "".
	jobs := make([]string, clients)
	job := func(i int) hub.JobStatus {
		var report hub.JobsReport
		asked := hub.JobsRequest{Prompt: extract.PromptVersion, Submit: []extract.Question{{Text: fmt.Sprintf("Locker %d must lock.", i)}}}
		if jobs[i] != "" {
			asked.Submit, asked.Await = nil, jobs[i:i+1]
		}
		if err := must(hub.New(hub.Settings{URL: steady.URL, Token: token}, "r")).Call(t.Context(), http.MethodPost, hub.JobsRoute, asked, &report); err != nil {
			return ""
		}
		jobs[i] = report.Jobs[0].ID
		return report.Jobs[0].Status
	}

	var acknowledged, failed atomic.Int64
	// exchange syncs until it succeeds, through one hub and then the other.
	exchange := func(st *store.Store, turn int) {
		for limit := time.Now().Add(5 * time.Minute); ; turn++ {
			url := []string{doomed.Load().(string), steady.URL}[turn%2]
			did, err := hub.Sync(t.Context(), st, must(hub.New(hub.Settings{URL: url, Token: token}, "r")), hub.Options{})
			if did.StartedOver || len(did.Refused) > 0 || err != nil && time.Now().After(limit) {
				t.Errorf("the hub lost or refused something: %+v, %v", did, err)
				return
			}
			if err == nil {
				return
			}
			failed.Add(1)
			time.Sleep(200 * time.Millisecond)
		}
	}
	stores, root := make([]*store.Store, clients), testenv.Dir(t)
	everyone := func(do func(i int)) {
		var all sync.WaitGroup
		for i := range stores {
			all.Go(func() { do(i) })
		}
		all.Wait()
	}
	everyone(func(i int) {
		dir := filepath.Join(root, fmt.Sprint(i))
		check(os.CopyFS(dir, os.DirFS(template)))
		check(os.Mkdir(filepath.Join(dir, project.Dir), 0o755))
		stores[i] = must(store.Open(t.Context(), must(project.Find(t.Context(), dir)), store.Options{Catalog: workspace.Catalog(), Actor: event.Actor{Kind: event.Agent}}))
		t.Cleanup(func() { stores[i].Close() })
	})
	var restarting sync.Mutex // a hub does not start while the database is down
	written := make([]string, clients*rounds)
	everyone(func(i int) {
		for round := range rounds {
			c := item.Content{Type: record.Decision, Title: fmt.Sprint("Decision ", i, " ", round), Fields: map[string]string{"what": "a", "why": "b", "alternatives": "c"}}
			written[i*rounds+round] = record.Digest(c)
			check(stores[i].Note(t.Context(), store.Draft{Item: event.ItemID(record.Digest(c)), Op: record.OpAdded, Body: record.Added{Content: c}}))
			job(i)
			exchange(stores[i], i)
			switch int(acknowledged.Add(1)) {
			case clients / 4:
				restarting.Lock()
				s.Kill()
				doomed.Store(s.serve().URL)
				restarting.Unlock()
			case clients / 2:
				check(doomedWorker.Kill())
			case clients * 3 / 4:
				restarting.Lock()
				s.postgres.Crash()
				check(s.postgres.Restart())
				restarting.Unlock()
			}
		}
	})
	if failed.Load() == 0 {
		t.Error("no client met a fault")
	}

	slices.Sort(written)
	if stored := strings.Fields(s.sql("SELECT item FROM events ORDER BY item")); !slices.Equal(stored, written) {
		t.Errorf("the log holds %d events, and %d were acknowledged", len(stored), len(written))
	}
	everyone(func(i int) {
		exchange(stores[i], i)
		if held := must(stores[i].Index.Every(t.Context())); fmt.Sprint(held) != fmt.Sprint(written) {
			t.Errorf("client %d holds %d items of %d", i, len(held), len(written))
		}
	})
	for i := range clients {
		eventually(t, fmt.Sprint("job ", i, " is done"), func() bool { return job(i) == hub.JobDone })
	}
	for _, url := range []string{doomed.Load().(string), steady.URL} {
		has(t, request(url, http.MethodPost, "/api/v1/list", token, `{"limit":1}`).body, fmt.Sprintf(`"total":%d,`, len(written)))
	}
	t.Logf("%d clients met %d faults", clients, failed.Load())
}

// work starts a worker.
func (s *site) work(model *llmtest.Server) *os.Process {
	cmd := exec.Command(filepath.Join(bin(), "annals-hub"), "worker")
	cmd.Dir, cmd.Env = s.dir, append(s.env(), model.Env()...)
	check(cmd.Start())
	s.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // it may have been killed already
	return cmd.Process
}
