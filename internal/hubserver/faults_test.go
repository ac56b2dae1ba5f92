package hubserver_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"annals/internal/hub"
	"annals/internal/llm/llmtest"
	"annals/internal/store/event"
	"annals/internal/testenv"
)

// through has a clone reach the hub by way of a relay, which hands each push to intercept. That may pass a body on with forward.
func (c *clone) through(intercept func(body []byte, forward func([]byte) reply) reply) {
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forward := func(body []byte) reply {
			onward := must(http.NewRequest(r.Method, c.URL+r.URL.RequestURI(), bytes.NewReader(body)))
			onward.Header = r.Header
			return send(http.DefaultClient, onward)
		}
		var answer reply
		if r.Method == http.MethodPost {
			answer = intercept(must(io.ReadAll(r.Body)), forward)
		} else {
			answer = forward(nil)
		}
		maps.Copy(w.Header(), answer.header)
		w.WriteHeader(answer.status)
		must(io.WriteString(w, answer.body))
	}))
	c.Cleanup(relay.Close)
	c.more = []string{"ANNALS_HUB_URL=" + relay.URL}
}

func TestWhatAnOlderHubRefusedIsSentOnceItIsUpgraded(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b := a.clone()
	a.through(func(body []byte, forward func([]byte) reply) reply {
		lines := hub.SplitLines(body)
		for i, line := range lines {
			if bytes.Contains(line, []byte("novel")) {
				lines[i] = []byte("unheard of")
			}
		}
		return forward(bytes.Join(lines, []byte("\n")))
	})
	a.addDecision("An ordinary one")
	novel := a.addDecision("A novel one")
	has(t, a.annals("sync"), `"sent":1`, `"refused":1,"waiting":1`, novel)
	has(t, a.annals("sync"), `"refused":0,"waiting":1`, "!warnings")

	a.more = nil
	has(t, a.annals("sync", "--background"), `"sent":0`, `"waiting":1`)
	has(t, a.sync(1, 0), "!waiting")
	b.sync(0, 2)
	has(t, b.annals("show", novel), "A novel one")
}

func TestAHubThatIsKilledInTheMiddleOfASyncLosesAndDoublesNothing(t *testing.T) {
	const records = hub.MaxBatchEvents + 50
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	b := a.clone()
	var rows strings.Builder
	for i := range records {
		fmt.Fprintf(&rows, `{"type":"decision","title":"Decision %d","fields":{"what":"w","alternatives":"a","why":"y"}}`+"\n", i)
	}
	must(a.try(rows.String(), "import", "-"))
	count := func() string { return s.sql("SELECT count(*) FROM events") }
	gone := reply{status: http.StatusBadGateway}

	// It dies once the first batch is committed, before the client hears of that.
	a.through(func(body []byte, forward func([]byte) reply) reply {
		forward(body)
		s.Kill()
		return gone
	})
	out, _ := a.try("", "sync")
	has(t, out, "hub_unreachable")
	committed := count()
	has(t, committed, fmt.Sprint(hub.MaxBatchEvents))

	// Then it dies between the two batches.
	s.Hub = s.serve()
	var pushes atomic.Int32
	a.through(func(body []byte, forward func([]byte) reply) reply {
		if pushes.Add(1) == 1 {
			return forward(body)
		}
		s.Kill()
		return gone
	})
	out, _ = a.try("", "sync")
	has(t, out, "hub_unreachable")

	s.Hub, a.more = s.serve(), nil
	has(t, a.annals("sync"), `"started_over":false`)
	has(t, count(), fmt.Sprint(records))
	b.sync(0, records)
	a.sync(0, 0)
}

func TestOneProjectCannotTakeAllTheSyncSlots(t *testing.T) {
	const share, clients = 64, 140
	s := newSite(t)
	crowd, other := s.token("crowd", "--write"), s.token("other")
	served := make(chan struct{}, clients)
	for range clients {
		conn := must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))
		defer conn.Close()
		must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: hub\r\nAuthorization: Bearer %s\r\n%s: r\r\nContent-Length: 99\r\nExpect: 100-continue\r\n\r\n",
			hub.EventsRoute, crowd, hub.RepositoryHeader))
		go func() { // the hub asks for the body once the upload has a slot, and never gets it
			if status, _ := bufio.NewReader(conn).ReadString('\n'); strings.Contains(status, "100 Continue") {
				served <- struct{}{}
			}
		}()
	}
	for range share {
		<-served
	}
	if got := request(s.URL, http.MethodGet, hub.EventsRoute, other, ""); got.status != http.StatusOK || len(served) > 0 {
		t.Errorf("the other project got %d %s, while the crowd held %d slots", got.status, got.body, share+len(served))
	}
}

func TestAPurgeReachesProseThatOtherClonesWrote(t *testing.T) {
	const secret = "zqxjkvbwpf"
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	testenv.Write(t, a.root, "spec.md", "# Lockers\n\n## Collection\n\nThe locker must open within 3 seconds.\nA code shall expire after 72 hours.\n")
	a.annals("ingest")
	a.annals("save", "--atoms")
	testenv.Commit(t, a.root, "Specify")
	numbered := regexp.MustCompile(`(?m)^1\. (.*)$`)
	model := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		said := map[string]any{"text": secret + ": " + numbered.FindStringSubmatch(r.User)[1], "statements": []int{1}}
		return llmtest.JSON(map[string]any{"sentences": []any{said}})
	})
	var view struct {
		Sections []struct {
			Statements []struct {
				Text  string
				Cites []string
			}
		}
	}
	writer := func(flags ...string) *clone {
		c := a.clone()
		c.more = model.Env()
		check(json.Unmarshal([]byte(c.annals(append([]string{"view", "prd"}, flags...)...)), &view))
		has(t, view.Sections[0].Statements[0].Text, secret)
		return c
	}
	early, late, private := writer("--write"), writer("--write"), writer()
	onHub := func() string { return s.sql("SELECT encode(line, 'escape') FROM events") }
	early.annals("sync")
	has(t, onHub(), secret)

	// The one who purges has never seen the prose.
	a.annals("retract", view.Sections[0].Statements[0].Cites[0], "--purge", "--why", "private")
	a.annals("sync")
	has(t, onHub(), "!"+secret)
	has(t, late.annals("sync"), "still in this checkout's ledger")
	has(t, onHub(), "!"+secret)
	private.annals("sync")
	has(t, bytesUnder(filepath.Join(private.root, ".git", "annals")), "!"+secret)
}

func TestProseThatArrivesAfterThePurgeIsNotStored(t *testing.T) {
	s := newSite(t)
	token := s.token("shop", "--write")
	seal := func(op event.Op, id event.ItemID, body string) string {
		return string(must(event.Seal(event.Head{Op: op, Item: id, Time: time.Now()}, []byte(body))).Line)
	}
	prose := func(id event.ItemID, words, cites string) string {
		return seal("prose.written", id, `{"type":"prose","title":"t","sentences":[{"text":"`+words+`","cites":["`+cites+`"]}]}`)
	}
	for _, line := range []string{
		seal("item.purged", "00000000000000aa", `{"why":"private"}`),
		prose("00000000000000bb", "of the purged", "00000000000000aa"), prose("00000000000000cc", "of another", "00000000000000dd"),
	} {
		has(t, request(s.URL, http.MethodPost, hub.EventsRoute, token, line).body, `"stored":1`)
	}
	has(t, s.sql("SELECT encode(line, 'escape') FROM events"), "!of the purged", "of another")
}
