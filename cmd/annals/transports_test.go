package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/testenv"
)

const redLog = "--- FAIL: TestSplit (0.00s)\n    split_test.go:9: got 99, want 100\nFAIL\nFAIL\tshop/refund\t0.01s\n"

type object = map[string]any

// server is a running `annals serve`.
type server struct{ origin, token string }

func serve(t *testing.T, dir string) server {
	t.Helper()
	cmd := command(dir, "serve", "--no-open")
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	u, err := url.Parse(strings.TrimSpace(line))
	must(t, err)
	return server{"http://" + u.Host, u.Query().Get("token")}
}

func (s server) request(t *testing.T, method, path string, input any) (v any) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.origin+path, strings.NewReader(encode(t, input)))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, json.Unmarshal(body, &v))
	if failed := at(v, "error") != "absent"; failed != (response.StatusCode != http.StatusOK) {
		t.Errorf("%s: status %d for %s", path, response.StatusCode, body)
	}
	return v
}

// connect starts `annals mcp`, and returns the SDK's client of it.
func connect(t *testing.T, dir string, flags ...string) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "tester", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: command(dir, append([]string{"mcp"}, flags...)...)}, nil)
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func callTool(t *testing.T, session *mcp.ClientSession, name string, input object) (v any) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: input})
	must(t, err)
	must(t, json.Unmarshal([]byte(result.Content[0].(*mcp.TextContent).Text), &v))
	if !reflect.DeepEqual(v, result.StructuredContent) || result.IsError != (at(v, "error") != "absent") {
		t.Errorf("%s: the text %v disagrees with the result %+v", name, v, result)
	}
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encode(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	return string(data)
}

// conforms checks an answer against the schema that the OpenAPI document gives for it.
func conforms(t *testing.T, spec any, name string, v any) {
	t.Helper()
	text := at(spec, "components.schemas.Error")
	if at(v, "error") == "absent" {
		text = at(spec.(object)["paths"].(object)[app.RoutePrefix+name], "post.responses.200.content.application/json.schema")
	}
	var schema jsonschema.Schema
	must(t, json.Unmarshal([]byte(text), &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	if err := resolved.Validate(v); err != nil {
		t.Errorf("%s breaks its schema: %v", name, err)
	}
}

func TestTransportsAgree(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	testenv.Commit(t, dir, "Begin")
	testenv.Write(t, dir, "red.log", redLog)
	testenv.Write(t, dir, "bad.jsonl", `{"type":"decision","title":"bare"}`)
	web, agent := serve(t, dir), connect(t, dir, "--all")
	spec := web.request(t, http.MethodGet, "/openapi.json", nil)
	expect(t, spec, "openapi", "3.1.0")

	// Each transport writes while the others are running.
	fields := object{"symptom": "a cent short", "trigger": "odd sums", "root_cause": "rounding", "fix": "keep the remainder"}
	added := callTool(t, agent, "add", object{"type": "failure", "title": "lost cent", "fields": fields, "output": redLog, "paths": []string{"refund"}})
	asked := web.request(t, http.MethodPost, "/api/v1/add", object{"type": "question", "title": "Round up?", "fields": object{"asked": "who pays"}})
	conforms(t, spec, "add", added)
	conforms(t, spec, "add", asked)
	failure, question := at(added, "id"), at(asked, "id")
	annals(t, dir, "occurred", failure, "--source", "ci")
	annals(t, dir, "link", question, "about", failure)
	expect(t, annals(t, dir, "show", failure), "history.0.actor", `{"kind":"agent","name":"tester"}`)

	if err := newPlayer(dir, "s1").write(filepath.Join(dir, "a.txt"), "written"); err != nil {
		t.Fatal(err)
	}
	annals(t, dir, "session", "list") // seals it, so that the store's size stays put

	// The writes are ones that give the same answer when repeated.
	cases := []struct {
		args       []string
		input      object
		path, want string
	}{
		{[]string{"recall", "red.log"}, object{"output": redLog}, "failures.0.known.0.fix", "keep the remainder"},
		{[]string{"brief", "--path", "refund", "--explain"}, object{"paths": []string{"refund"}, "explain": true}, "items.0.id", failure},
		{[]string{"search", "lost", "cents"}, object{"query": "lost cents"}, "items.0.id", failure},
		{[]string{"list"}, nil, "total", "2"},
		{[]string{"list", "--limit", "1"}, object{"limit": 1}, "next", "1"},
		{[]string{"show", failure[:6]}, object{"id": failure[:6]}, "backlinks.0.from", question},
		{[]string{"show", question}, object{"id": question}, "links.0.to", failure},
		{[]string{"status"}, nil, "awaiting.len", "2"},
		{[]string{"verify"}, nil, "ok", "true"},
		{[]string{"doctor"}, nil, "ok", "true"},
		{[]string{"export"}, nil, "exported", "2"},
		{[]string{"capabilities"}, nil, "items.0.name", "add"},
		{[]string{"blame", "a.txt"}, object{"file": "a.txt"}, "lines.0.agent_session", "s1"},
		{[]string{"why", "a.txt:1"}, object{"target": "a.txt:1"}, "bands.0.attempt.agent", "claude"},
		{[]string{"files"}, nil, "items.0.by_agent", "true"},
		{[]string{"excerpts", failure}, object{"id": failure}, "error.code", "not_an_atom"},
		{[]string{"lessons", "a.txt"}, object{"paths": []string{"a.txt"}}, "freshness", "live"},
		{[]string{"rejected"}, nil, "total", "0"},
		{[]string{"session", "list"}, nil, "items.0.agent_session", "s1"},
		{[]string{"session", "show", "s1"}, object{"id": "s1"}, "steps.0.path", "a.txt"},
		{[]string{"session", "file", "s1", "a.txt", "--step", "1"}, object{"id": "s1", "path": "a.txt", "step": 1}, "content", "written"},
		{[]string{"caught"}, nil, "observed", "false"},
		{[]string{"report", "--base", "HEAD"}, object{"base": "HEAD"}, "error", "absent"},
		{[]string{"told"}, nil, "total", "0"},
		{[]string{"commit", "show", "nothing"}, object{"rev": "nothing"}, "error.code", "missing_commit"},
		{[]string{"commit", "list", "--rev", "nothing"}, object{"rev": "nothing"}, "error.code", "missing_commit"},
		{[]string{"outdated"}, nil, "total", "0"},
		{[]string{"version"}, nil, "format", "1"},
		{[]string{"amend", failure, "--title", "a lost cent"}, object{"id": failure, "title": "a lost cent"}, "title", "a lost cent"},
		{[]string{"answer", question, "we", "do", "--by", "Ann"}, object{"id": question, "text": "we do", "by": "Ann"}, "status", "answered"},
		{[]string{"occurred", failure, "--source", "ci"}, object{"id": failure, "source": "ci"}, "sources.1", "ci"},
		{[]string{"save"}, nil, "saved", "0"},
		{[]string{"restore"}, nil, "restored", "0"},
		{[]string{"show", "nothing"}, object{"id": "nothing"}, "error.code", "not_found"},
		{[]string{"add", "drift", "--title", "x"}, object{"type": "drift", "title": "x"}, "error.code", "invalid_record"},
		{[]string{"import", "bad.jsonl"}, object{"path": "bad.jsonl"}, "errors.0.line", "1"},
	}
	compared := map[string]bool{}
	for _, c := range cases {
		name := c.args[0]
		if name == "session" || name == "commit" {
			name += "." + c.args[1]
		}
		compared[name] = true
		want, _ := answer(t, command(dir, c.args...))
		expect(t, want, c.path, c.want)
		conforms(t, spec, name, want)
		for transport, got := range map[string]any{
			"HTTP": web.request(t, http.MethodPost, app.RoutePrefix+name, c.input),
			"MCP":  callTool(t, agent, strings.ReplaceAll(name, ".", "_"), c.input),
		} {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%v over %s:\n got %v\nwant %v", c.args, transport, got, want)
			}
		}
	}
	for _, c := range registry.All() {
		if !c.Writes && c.OfferedOn(app.MCP) && !compared[c.Name] {
			t.Errorf("%s reads, and has no case here", c.Name)
		}
	}

	expect(t, callTool(t, agent, "retract", object{"id": failure, "why": "leak", "purge": true}), "error.code", "not_offered")
	expect(t, callTool(t, agent, "list", object{"typ": "failure"}), "error.code", "bad_request")
	expect(t, annals(t, dir, "show", failure), "status", "recurring")
}

func TestToolsListed(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t) // an agent may start the server outside any repository
	agent := connect(t, dir)
	everyday, err := agent.ListTools(t.Context(), nil)
	must(t, err)
	if n, size := len(everyday.Tools), len(encode(t, everyday)); n < 8 || n > 12 || size > 9500 {
		t.Errorf("%d tools in %d bytes, want about ten in at most 9.5 KB", n, size)
	}
	expect(t, callTool(t, agent, "list", nil), "error.code", "not_a_repository")

	all, err := connect(t, dir, "--all").ListTools(t.Context(), nil)
	must(t, err)
	for _, c := range registry.All() {
		listed := slices.ContainsFunc(all.Tools, func(tool *mcp.Tool) bool { return tool.Name == c.Tool() })
		if listed != (c.Audience == app.Anyone) {
			t.Errorf("%s, for the audience %q: listed is %v", c.Name, c.Audience, listed)
		}
	}
	if strings.Contains(encode(t, all), `"purge"`) {
		t.Error("a tool's schema offers purge")
	}
}
