package hubserver_test

import (
	"bufio"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"annals/internal/hub"
	"annals/internal/store/event"
	"annals/internal/testenv"
)

func TestATokenReadsOneProjectAndAProjectHoldsOneRepository(t *testing.T) {
	s := newSite(t)
	shop, bank := s.origin(s.token("shop", "--write")), s.origin(s.token("bank", "--write"))
	reader := shop.clone()
	reader.token = s.token("shop", "--note", "dashboards")
	// A token that may only read does not bind its project.
	has(t, (&clone{site: s, root: bank.root, token: reader.token}).sync(0, 0), `"read_only":true`)
	id := shop.addFailure()
	shop.annals("task", "start", "--title", "Mend refunds")
	shop.annals("sync")
	bank.sync(0, 0)

	for capability, input := range map[string]string{
		"list": "", "search": `{"query":"cent"}`, "show": `{"id":"` + id + `"}`, "brief": `{"paths":["refund"]}`,
		"recall": string(must(json.Marshal(map[string]string{"output": redLog}))),
	} {
		has(t, s.ask(reader.token, capability, input), "loses a cent", `!"error"`)
		has(t, s.ask(bank.token, capability, input), "!loses a cent")
	}
	has(t, s.ask(reader.token, "caught", ""), `"observed":true`, `"path":"hub"`, "!"+s.dir)
	has(t, s.ask(bank.token, "caught", ""), `"observed":false`)
	has(t, request(s.URL, http.MethodGet, "/items/"+id, bank.token, "").body, "!loses a cent")
	has(t, request(s.URL, http.MethodGet, "/metrics", "scraper", "").body+s.Logged(), "!loses a cent", "!"+shop.token)

	reader.addDecision("Not for the hub")
	has(t, reader.annals("sync"), `"sent":0`, `"read_only":true`)
	has(t, reader.annals("recall"), "keep the remainder")

	bank.token = shop.token
	bank.addDecision("The bank's own")
	out, _ := bank.try("", "sync")
	has(t, out, "wrong_repository")
	has(t, bank.annals("list")+s.ask(shop.token, "search", `{"query":"bank"}`), `"total":1`, `"total":0`, "!loses a cent")

	early := &clone{site: s, root: bank.root, token: s.token("depot", "--write", "--repository", "another")}
	out, _ = early.try("", "sync")
	has(t, out, "wrong_repository")

	tokenID := strings.Split(reader.token, "_")[1]
	s.admin("token", "revoke", tokenID)
	has(t, s.admin("token", "list", "--project", "shop"), tokenID, "revoked", "dashboards", "!bank", "!"+reader.token)
	out, _ = reader.try("", "sync")
	has(t, out+s.ask(reader.token, "list", ""), "bad_token", "!items")
}

func TestStalledUploadsHoldUpNoQuestion(t *testing.T) {
	s := newSite(t)
	token := s.token("shop")
	has(t, s.ask(token, "list", ""), `"total":0`)
	for range 2*runtime.GOMAXPROCS(0) + 1 {
		conn := must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))
		defer conn.Close()
		must(fmt.Fprintf(conn, "POST /api/v1/recall HTTP/1.1\r\nHost: hub\r\nAuthorization: Bearer %s\r\nContent-Length: 99\r\nExpect: 100-continue\r\n\r\n", token))
		has(t, must(bufio.NewReader(conn).ReadString('\n')), "100 Continue")
	}
	has(t, s.ask(token, "list", ""), `"total":0`)
}

func TestPagesShowTheFleetAndOfferNothingThatNeedsACheckout(t *testing.T) {
	s := newSite(t)
	a := s.origin(s.token("shop", "--write"))
	id := a.addFailure()
	a.annals("occurred", id, "--source", "ci")
	task := idOf(a.annals("task", "add", "--title", "Mend refunds", "--verify", "touch "+filepath.Join(s.dir, "ran")))
	a.annals("sync")
	browse := func(method, path, password string) reply {
		r := must(http.NewRequest(method, s.URL+path, nil))
		r.SetBasicAuth("", password)
		return send(http.DefaultClient, r)
	}
	// Every link that can be followed from the first page leads somewhere.
	pages, links := map[string]string{}, regexp.MustCompile(`(?:href|src)="(/[^"#]*)`)
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		if _, met := pages[queue[0]]; met {
			continue
		}
		page := browse(http.MethodGet, queue[0], a.token)
		if pages[queue[0]] = page.body; page.status != http.StatusOK || strings.Contains(page.body, `method="post"`) {
			t.Errorf("%s has status %d, or a form", queue[0], page.status)
		}
		for _, link := range links.FindAllStringSubmatch(page.body, -1) {
			queue = append(queue, strings.ReplaceAll(link[1], "&amp;", "&"))
		}
	}
	has(t, pages["/ledger/recurring"], "loses a cent")
	has(t, pages["/items/"+id], "Seen 2 times")
	has(t, pages["/gate"]+pages["/gate/caught"], task, "caught by finish")

	has(t, browse(http.MethodGet, "/ledger", "wrong").header.Get("WWW-Authenticate"), "Basic")
	has(t, browse(http.MethodPost, hub.EventsRoute, a.token).body, "bad_token") // or another site's form could post with it
	for _, capability := range []string{"finish", "add", "import", "sync", "rule.prove", "blame"} {
		has(t, s.ask(a.token, capability, `{}`), "no_such_route")
	}
	has(t, s.ask(a.token, "list", `{"path":"../.."}`), "outside_repository")
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("a stored command was run")
	}

	check(os.RemoveAll(filepath.Join(s.dir, "cache", "process-1", "1")))
	has(t, s.ask(a.token, "list", ""), id)
}

func line(head event.Head, body string) string {
	head.Item, head.Time = "00000000000000aa", time.Now()
	return string(must(event.Seal(head, []byte(body))).Line)
}

func TestTheHubChecksEachLine(t *testing.T) {
	s := newSite(t)
	token := s.token("shop", "--write")
	push := func(lines ...string) reply {
		return request(s.URL, http.MethodPost, hub.EventsRoute, token, strings.Join(lines, "\n")+"\n")
	}
	sound := line(event.Head{Op: "item.retracted"}, `{"why":"wrong"}`)
	for want, bad := range map[string]string{
		"not a whole event":         sound[:40],
		"not the hash of its head":  strings.Replace(sound, "retracted", "purged", 1),
		"does not match its hash":   strings.Replace(sound, "wrong", "right", 1),
		"has no body":               string(must(event.Parse([]byte(sound))).WithoutBody().Line),
		"it is private":             line(event.Head{Op: "item.retracted", Private: true}, `{}`),
		"is private":                line(event.Head{Op: "candidate.noticed"}, `{}`),
		"not one of record.added":   line(event.Head{Op: "record.added"}, `[]`),
		"a link needs a type":       line(event.Head{Op: "item.linked"}, `{"to":"nowhere"}`),
		`"reason":"it is too large`: line(event.Head{Op: "item.retracted"}, `{"why":"`+strings.Repeat("x", event.MaxBodyBytes)+`"}`),
	} {
		has(t, push(bad).body, `"stored":0`, want)
	}
	newer := line(event.Head{Op: "wish.made"}, `{"for":"peace"}`)
	has(t, push(sound, "junk", newer, sound).body, `"stored":2`, `"refused":[{"line":2,`)
	has(t, push(sound).body, `"stored":0`, "!refused")
	if got := request(s.URL, http.MethodGet, hub.EventsRoute, token, "").body; got != sound+"\n"+newer+"\n" {
		t.Errorf("the log is %s", got)
	}

	has(t, push(strings.Repeat("x", hub.MaxBatchBytes)).body, "too_large")
	has(t, push(strings.Repeat("x\n", hub.MaxBatchEvents+1)).body, "too_large")
	has(t, request(s.URL, http.MethodGet, hub.EventsRoute+"?after=soon", token, "").body, "bad_cursor")
	has(t, request(s.URL, http.MethodPost, hub.EventsRoute+"?seen=1-f", token, sound).body, hub.CodeLogChanged)
	has(t, request(s.URL, http.MethodPost, hub.EventsRoute, s.token("shop"), sound).body, hub.CodeReadOnly)
}

func TestRateHealthMetricsAndShutdown(t *testing.T) {
	s := newSite(t, "--rate", "1")
	greedy, other := s.token("shop", "--write"), s.token("shop")
	get := func(path, token string) reply { return request(s.URL, http.MethodGet, path, token, "") }
	var last reply
	eventually(t, "a request is refused", func() bool {
		last = get(hub.EventsRoute, greedy)
		return last.status == http.StatusTooManyRequests
	})
	if last.header.Get("Retry-After") == "" || get(hub.EventsRoute, other).status != http.StatusOK {
		t.Error("no Retry-After, or another token is refused too")
	}
	if _, _, err := must(hub.New(hub.Settings{URL: s.URL, Token: greedy}, "r")).Fetch(t.Context(), hub.Cursor{}, hub.Cursor{}); err != nil {
		t.Errorf("the client did not wait its turn: %v", err)
	}

	has(t, get("/healthz", "").body, `"ok":true`)
	s.postgres.Crash()
	has(t, get("/healthz", "").body+get(hub.EventsRoute, other).body, "hub_unavailable", "!127.0.0.1", "!bad_token")
	has(t, get("/metrics", other).body, "bad_token")
	has(t, get("/metrics", "scraper").body, `annals_hub_requests_total{route="fetch",status="429"}`, `annals_hub_request_seconds_bucket{route="health",le="+Inf"} 2`, "!shop")
	check(s.postgres.Restart())
	eventually(t, "it is healthy again", func() bool { return get("/healthz", "").status == http.StatusOK })

	if err := s.Stop(); err != nil {
		t.Errorf("stopping: %v", err)
	}
	for entry := range strings.Lines(s.Logged()) {
		if !json.Valid([]byte(entry)) {
			t.Errorf("the log holds %q", entry)
		}
	}
	has(t, s.Logged(), `"level":"ERROR"`, `"project":"shop"`, `"msg":"stopping"`)
}

func TestTLS(t *testing.T) {
	s := newSite(t)
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	lender.Close()
	pair := lender.TLS.Certificates[0]
	testenv.Write(t, s.dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	testenv.Write(t, s.dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})))
	s.Hub = s.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem")
	has(t, s.URL+send(lender.Client(), must(http.NewRequest(http.MethodGet, s.URL+"/healthz", nil))).body, "https://", `"ok":true`)
	out, _ := s.origin(s.token("shop", "--write")).try("", "sync")
	has(t, out, "hub_unreachable", "certificate")
}
