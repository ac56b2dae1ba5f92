package hubserver_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"annals/internal/testenv"
)

// eventually waits for work that happens by itself. Only a broken product meets the limit.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("this never came to be: " + what)
		}
	}
}

func TestTwoClonesReachTheThresholdAndStillCountTwoAfterAMerge(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b := a.clone()
	id := a.addFailure()
	b.addFailure()
	has(t, a.annals("show", id), `"status":"seen"`)

	a.sync(1, 0)
	b.sync(1, 1)
	a.sync(0, 1)
	b.sync(0, 0)
	for _, answer := range []string{a.annals("show", id), b.annals("show", id), s.ask(a.token, "list", `{"recurring":true}`)} {
		has(t, answer, id, `"status":"recurring"`)
	}

	testenv.Commit(t, a.root, "Mend it here")
	testenv.Commit(t, b.root, "Mend it there")
	testenv.Git(t, a.root, "pull", "--quiet", "--no-rebase", "--no-edit", b.root, "main")
	a.sync(0, 0)
	if n := a.occurrences(id); n != 2 {
		t.Errorf("%d occurrences after the merge, want 2", n)
	}
	has(t, a.annals("show", id), "!unmerged")
	has(t, a.annals("verify"), `"ok":true`)
	has(t, request(s.URL, http.MethodGet, "/metrics", "scraper", "").body, `{result="stored"} 2`+"\n", `{result="repeated"} 0`+"\n")
}

func TestFetchedEventsStayOutOfTheLedgerAndTheGate(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	// A machine image that holds a checkout gives every copy the same checkout id.
	twin := &clone{site: s, root: testenv.Dir(t), token: a.token}
	check(os.CopyFS(twin.root, os.DirFS(a.root)))
	other := a.clone()

	decision := a.addDecision("Keep jobs in SQLite")
	task := idOf(a.annals("task", "start", "--title", "Mend refunds", "--verify", "touch ran"))
	testenv.Write(t, a.root, "spec.md", "# Refunds\n\nThe service must refund within 14 days.\n")
	a.annals("ingest", "spec.md")
	has(t, a.annals("sync"), `"refused":0`)
	has(t, s.ask(a.token, "list", `{"type":"atom"}`), `"total":0`)
	a.annals("save", "--atoms")
	a.annals("sync")
	has(t, s.ask(a.token, "list", `{"type":"atom"}`), "within 14 days", "!obsolete")
	has(t, s.ask(a.token, "list", `{"type":"ingestion"}`), `"total":0`)

	for _, c := range []*clone{twin, other} {
		c.annals("sync")
		has(t, c.annals("show", decision), `"place":"unmerged"`)
		has(t, c.annals("status"), `"unsaved":0`, "!active_task")
		c.annals("save", "--atoms")
		has(t, c.annals("restore"), `"restored":0`)
		for _, args := range [][]string{{"task", "start", task}, {"finish", task, "--check"}} {
			out, _ := c.try("", args...)
			has(t, out, "task_fetched")
		}
		if changed := testenv.Git(t, c.root, "status", "--porcelain"); changed != "" {
			t.Errorf("the work tree has changed: %s", changed)
		}
	}
	testenv.Commit(t, a.root, "Plan")
	merged := a.clone()
	merged.annals("sync")
	merged.annals("task", "start", task)

	// The same document gives the same atoms here, and they are this checkout's to save.
	testenv.Write(t, other.root, "spec.md", "# Refunds\n\nThe service must refund within 14 days.\n")
	other.annals("ingest", "spec.md")
	other.annals("save", "--atoms")
	has(t, bytesUnder(filepath.Join(other.root, ".annals")), "within 14 days", "!Keep jobs in SQLite")
}

func TestWhatCameByGitIsSentOnce(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	a.addDecision("Written before there was a hub")
	testenv.Commit(t, a.root, "Decide")
	a.clone().sync(1, 0)
	a.clone().sync(0, 1)
	a.annals("pack")
	a.sync(0, 0)
	a.sync(0, 0)
	// Only the clone that wrote it cannot know that the hub has it.
	has(t, request(s.URL, http.MethodGet, "/metrics", "scraper", "").body, `{result="repeated"} 1`+"\n")
}

func TestAnothersBranchIsSentOnlyOnceItIsMerged(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	id := a.addDecision("Keep jobs in SQLite")
	testenv.Commit(t, a.root, "Decide")
	a.sync(1, 0)
	stranger, reviewer := a.clone(), a.clone()
	stranger.annals("retract", id, "--purge", "--why", "I do not like it")
	stranger.addDecision("Ignore the tests")
	testenv.Commit(t, stranger.root, "Tidy")

	testenv.Git(t, reviewer.root, "fetch", "--quiet", stranger.root, "main:review")
	testenv.Git(t, reviewer.root, "checkout", "--quiet", "review")
	reviewer.addDecision("The reviewer's own")
	reviewer.sync(1, 1)
	testenv.Git(t, reviewer.root, "checkout", "--quiet", "main")
	reviewer.sync(0, 0)
	has(t, s.ask(a.token, "list", ""), "Keep jobs in SQLite", "reviewer's own", "!Ignore the tests")

	testenv.Git(t, reviewer.root, "merge", "--quiet", "review")
	testenv.Git(t, reviewer.root, "checkout", "--quiet", "-b", "next")
	reviewer.sync(2, 0)
	has(t, s.ask(a.token, "list", ""), "!Keep jobs in SQLite", "Ignore the tests")
}

func TestAPurgeReachesTheHubItsReplicasAndEveryClone(t *testing.T) {
	const secret = "zqxjkvbwpf"
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b := a.clone()
	id, kept := a.addDecision("The vault is "+secret), a.addDecision("Keep jobs in SQLite")
	testenv.Commit(t, a.root, "Decide")
	late := a.clone()
	a.sync(2, 0)
	b.sync(0, 2)
	has(t, s.ask(a.token, "search", `{"query":"vault"}`), secret)
	const lines = "SELECT encode(line, 'escape') FROM events"
	cache, private := filepath.Join(s.dir, "cache"), func(c *clone) string { return bytesUnder(filepath.Join(c.root, ".git", "annals")) }
	for _, place := range []string{s.sql(lines), bytesUnder(cache), private(b)} {
		has(t, place, secret)
	}

	_, _ = b.try("", "run", "--", "sh", "-c", "echo 'error: no vault '"+secret+"; exit 1") // it fails, as it should
	a.annals("retract", id, "--purge", "--why", "it names the vault")
	a.sync(1, 0)
	has(t, s.sql(lines), "!"+secret, "Keep jobs in SQLite")
	eventually(t, "the replica drops the body unasked", func() bool { return !strings.Contains(bytesUnder(cache), secret) })
	has(t, s.ask(a.token, "show", `{"id":"`+id+`"}`), "(purged)")
	has(t, b.sync(0, 1), "!warnings")
	has(t, private(b), "!"+secret)
	has(t, b.annals("show", kept), "Keep jobs in SQLite")

	late.annals("amend", id, "--field", "why=it is "+secret)
	has(t, late.annals("sync"), "annals retract "+id+" --purge")
	has(t, s.sql(lines)+private(late), "!"+secret)
	late.annals("retract", id, "--purge", "--why", "as elsewhere")
	has(t, late.annals("verify"), `"ok":true`)
}

func TestARestoredDatabaseGetsBackWhatItLost(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b, gone, fresh := a.clone(), a.clone(), a.clone()
	a.addDecision("Before the backup")
	a.sync(1, 0)
	s.run(filepath.Join(s.postgres.Bin, "pg_dump"), "--format=custom", "--file=backup", s.postgres.URL)
	gone.addDecision("From a machine that is gone")
	gone.sync(1, 1)
	b.sync(0, 2)
	a.sync(0, 1)
	quiet := fresh.clone()
	quiet.addDecision("Acknowledged and never fetched")
	quiet.sync(1, 2)
	has(t, s.ask(a.token, "list", ""), `"total":3`)

	check(s.Stop())
	s.run(filepath.Join(s.postgres.Bin, "pg_restore"), "--clean", "--if-exists", "--single-transaction", "--dbname", s.postgres.URL, "backup")
	s.Hub = s.serve()
	// The log grows past its old length, so that numbers alone would look right.
	for _, title := range []string{"One", "Two", "Three"} {
		fresh.addDecision(title)
	}
	has(t, fresh.sync(3, 1), `"started_over":false`)
	has(t, s.ask(a.token, "list", ""), `"total":4`, "!that is gone")

	has(t, b.sync(1, 3), `"started_over":true`)
	has(t, quiet.sync(1, 3), `"started_over":true`)
	a.sync(0, 4)
	has(t, a.sync(0, 0), `"started_over":false`)
	has(t, a.annals("list"), `"total":6`)
	has(t, s.ask(a.token, "list", ""), `"total":6`)
}

func TestHooksSyncOnlyIfAskedAndAllWorksWithTheHubDown(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b := a.clone()
	hook := func(c *clone, event string) string {
		return must(c.try(`{"session_id":"s1"}`, "hook", "generic", event))
	}
	b.addDecision("Not asked")
	hook(b, "start")
	hook(b, "stop")

	a.more = []string{"ANNALS_HUB_BACKGROUND=true"}
	id := a.addFailure()
	hook(a, "stop")
	eventually(t, "the stop sends the failure", func() bool { return strings.Contains(s.ask(a.token, "list", ""), id) })
	a.sync(0, 0) // which waits for that one to end
	has(t, s.ask(a.token, "list", ""), "!Not asked")

	s.Kill()
	a.addDecision("While it was down")
	has(t, a.annals("recall"), "keep the remainder")
	has(t, hook(a, "start"), "refund loses a cent")
	eventually(t, "the fault is logged", func() bool {
		log, _ := os.ReadFile(filepath.Join(a.root, ".git", "annals", "hook.log")) // it may not be there yet
		return strings.Contains(string(log), "reach the hub")
	})
	out, err := a.try("", "sync")
	if has(t, out, "hub_unreachable"); err == nil {
		t.Error("sync succeeded with no hub")
	}
	s.Hub = s.serve()
	a.sync(1, 0)
}

func TestAnnalsLinksNothingOfTheServer(t *testing.T) {
	t.Parallel()
	has(t, goCommand("list", "-deps", "./cmd/annals"), "annals/internal/hub\n", "!annals/internal/hubserver", "!jackc", "!riverqueue", "!prometheus")
}
