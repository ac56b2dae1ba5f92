package why_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/agent/payload"
	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/app/whycmd"
	"annals/internal/llm/llmtest"
	"annals/internal/provenance/ask"
	"annals/internal/testenv"
	"annals/internal/workflow/hook"
	"annals/internal/workflow/route"
)

const (
	reason       = "The balancer hangs up after 45 seconds."
	commitSecret = "letmein99"
	promptSecret = "opensesame77"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func invoke(t *testing.T, dir, name string, input map[string]any) app.Answer {
	t.Helper()
	all := registry.All()
	body, _ := json.Marshal(input)
	answer := all[slices.IndexFunc(all, func(c app.Capability) bool { return c.Name == name })].InvokeJSON(t.Context(), app.Caller{Transport: app.CLI, Dir: dir}, body)
	if answer.Err != nil {
		t.Fatalf("%s: %v", name, answer.Err)
	}
	return answer
}

// repository returns one whose first line is a person's and whose second an agent's, and the person's commit.
func repository(t *testing.T) (dir, commit string) {
	t.Helper()
	dir = testenv.Repo(t)
	invoke(t, dir, "init", map[string]any{"agents": []string{"none"}})
	testenv.Write(t, dir, "pay.py", "TIMEOUT = 30\n")
	testenv.Commit(t, dir, "Shorten the timeout\n\n"+reason+" Tried with DB_PASSWORD="+commitSecret)

	const after = "TIMEOUT = 30\nRETRIES = tries_allowed(bank)\n"
	hook := func(event string, fields map[string]any) {
		fields["session_id"], fields["cwd"] = "s", dir
		stdin, _ := json.Marshal(fields)
		e, err := payload.Parse("claude", event, stdin)
		if err == nil {
			_, err = hook.Handle(t.Context(), route.Existing(t.Context(), dir), e, func(time.Duration) {})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	hook("prompt", map[string]any{"hook_event_name": "UserPromptSubmit", "prompt": "Retry the calls. Log in with API_TOKEN=" + promptSecret})
	write := map[string]any{"tool_name": "Write", "tool_use_id": "1", "tool_input": map[string]any{"file_path": filepath.Join(dir, "pay.py"), "content": after}}
	write["hook_event_name"] = "PreToolUse"
	hook("pre-tool", write)
	testenv.Write(t, dir, "pay.py", after)
	write["hook_event_name"] = "PostToolUse"
	hook("post-tool", write)
	return dir, strings.TrimSpace(testenv.Git(t, dir, "rev-parse", "HEAD"))
}

func use(t *testing.T, server *llmtest.Server) {
	t.Helper()
	for _, entry := range server.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func askWhy(t *testing.T, dir string) (whycmd.WhyOutput, []string) {
	t.Helper()
	answer := invoke(t, dir, "why", map[string]any{"target": "pay.py", "ask": "why is the timeout 30?"})
	return answer.Output.(whycmd.WhyOutput), answer.Warnings
}

func quotesReason(out whycmd.WhyOutput) bool {
	return out.Model == "" && slices.ContainsFunc(out.Answer, func(s ask.Sentence) bool { return s.Text == reason })
}

func TestAModelSeesNoSecretAndKeepsOnlyCitedSentences(t *testing.T) {
	dir, commit := repository(t)
	const cited = "It stays below the 45 seconds after which the balancer hangs up."
	server := llmtest.New(t, llmtest.JSON(map[string]any{"sentences": []ask.Sentence{
		{Text: cited, Citations: []string{commit}},
		{Text: "The balancer hangs up on Sundays.", Citations: []string{}},
		{Text: "The balancer hangs up at night.", Citations: []string{"invented"}},
	}}))
	use(t, server)
	if out, _ := askWhy(t, dir); len(out.Answer) != 1 || out.Answer[0].Text != cited || out.Model == "" {
		t.Errorf("got %+v", out.Answer)
	}
	sent := server.Requests()[0].Body
	if !strings.Contains(sent, reason) || !strings.Contains(sent, "Retry the calls") || strings.Contains(sent, commitSecret) || strings.Contains(sent, promptSecret) {
		t.Errorf("sent %s", sent)
	}
}

func TestAFailingModelLeavesTheQuotes(t *testing.T) {
	dir, _ := repository(t)
	use(t, llmtest.New(t, llmtest.Fail(http.StatusUnauthorized)))
	if out, warnings := askWhy(t, dir); !quotesReason(out) || len(warnings) != 1 {
		t.Errorf("got %+v, with warnings %q", out.Answer, warnings)
	}
}

func TestARepositoryCannotNameTheEndpoint(t *testing.T) {
	dir, _ := repository(t)
	server := llmtest.New(t, llmtest.Fail(http.StatusUnauthorized))
	config, err := os.ReadFile(filepath.Join(dir, ".annals", "config.toml"))
	if err != nil {
		t.Fatal(err)
	}
	model := "\n[model]\nname = \"fake\"\nurl = \"" + server.URL + "\"\n"
	testenv.Write(t, dir, ".annals/config.toml", string(config)+model)
	testenv.Write(t, dir, ".annals/settings.toml", model)
	testenv.Write(t, dir, ".env", strings.Join(server.Env(), "\n"))
	t.Chdir(dir)
	if out, _ := askWhy(t, dir); !quotesReason(out) || len(server.Requests()) > 0 {
		t.Errorf("got %+v, after %d requests", out.Answer, len(server.Requests()))
	}
}
