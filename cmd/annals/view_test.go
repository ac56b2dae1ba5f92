package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"annals/internal/llm/llmtest"
	"annals/internal/testenv"
)

const lockerSpec = `# Parcel lockers

## Collection

The locker must open within 3 seconds.
A collection code shall expire after 72 hours.

## Billing

Invoices must be numbered
without gaps.
Refunds must be paid to the same card.
`

func withModel(t *testing.T, dir string, model *llmtest.Server, args ...string) (any, int) {
	t.Helper()
	cmd := command(dir, args...)
	cmd.Env = append(cmd.Env, model.Env()...)
	return answer(t, cmd)
}

// writer is a model that rewords each statement, and adds two sentences that nothing supports.
func writer(t *testing.T) *llmtest.Server {
	t.Helper()
	numbered := regexp.MustCompile(`(?m)^(\d+)\. (.*)$`)
	return llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		said := []object{{"text": "Zeppelins deliver.", "statements": []int{}}, {"text": "Zeppelins land.", "statements": []int{99}}}
		for _, m := range numbered.FindAllStringSubmatch(r.User, -1) {
			n, _ := strconv.Atoi(m[1])
			said = append(said, object{"text": "Plainly: " + m[2], "statements": []int{n}})
		}
		return llmtest.JSON(object{"sentences": said})
	})
}

func TestProseIsWrittenOnceAndTravels(t *testing.T) {
	t.Parallel()
	dir, model := documented(t, lockerSpec), writer(t)
	publish := func(wantAsked int) any {
		t.Helper()
		before := len(model.Requests())
		v, exit := withModel(t, dir, model, "view", "prd", "--write")
		if asked := len(model.Requests()) - before; exit != 0 || asked != wantAsked || strings.Contains(at(v, "markdown"), "Zeppelins") {
			t.Fatalf("exit %d after %d requests: %v", exit, asked, v)
		}
		return v
	}
	expect(t, publish(2), "sections.0.statements.1.text", "Plainly: A collection code shall expire after 72 hours.")
	publish(0)

	testenv.Write(t, dir, "spec.md", strings.Replace(lockerSpec, "72", "48", 1))
	v := publish(1)
	expect(t, v, "sections.0.recomputed", true)
	expect(t, v, "sections.1.recomputed", false)
	if asked := model.Requests()[2].User; !strings.Contains(asked, "48 hours") || strings.Contains(asked, "Invoices") {
		t.Errorf("the model was asked %q", asked)
	}

	// Prose that cites a dismissed atom is not used, even with no model to write other.
	annals(t, dir, "review", "dismiss", at(v, "sections.1.statements.1.cites.0"), "--why", "untrue")
	if page := at(annals(t, dir, "view", "prd"), "markdown"); strings.Contains(page, "Refunds") || !strings.Contains(page, "Plainly: The locker") {
		t.Errorf("after a dismissal:\n%s", page)
	}
	v = publish(1)

	testenv.Commit(t, dir, "Publish")
	clone := filepath.Join(testenv.Dir(t), "clone")
	testenv.Git(t, dir, "clone", "--quiet", ".", clone)
	expect(t, annals(t, clone, "view", "prd", "--check"), "markdown", at(v, "markdown"))
	expect(t, annals(t, clone, "view", "prd", "--quoted"), "sections.0.prose", false)
}

func TestAPurgeReachesProse(t *testing.T) {
	t.Parallel()
	dir := documented(t, lockerSpec)
	v, _ := withModel(t, dir, writer(t), "view", "prd", "--write")
	testenv.Write(t, dir, "spec.md", strings.Replace(lockerSpec, "Refunds must be paid to the same card.\n", "", 1))
	purged := annals(t, dir, "retract", at(v, "sections.1.statements.1.cites.0"), "--why", "private", "--purge")
	if warnings := at(purged, "warnings.0"); !strings.Contains(warnings, "view NAME --write") {
		t.Errorf("the purge warns %q, and not of the published view", warnings)
	}
	if page := at(annals(t, dir, "view", "prd", "--write"), "markdown"); !strings.Contains(page, "Plainly: The locker") {
		t.Errorf("the other section has lost its prose:\n%s", page)
	}
	storedNowhere(t, dir, "Refunds must be paid")
	expect(t, annals(t, dir, "verify"), "ok", true)
}

func TestAFailingModelLeavesTheQuotes(t *testing.T) {
	t.Parallel()
	dir, model := documented(t, lockerSpec), llmtest.New(t, llmtest.Fail(401))
	annals(t, dir, "ingest")
	v, exit := withModel(t, dir, model, "view", "prd")
	expect(t, v, "sections.1.statements.1.text", "Refunds must be paid to the same card.")
	if exit != 0 || len(model.Requests()) != 1 {
		t.Errorf("exit %d after %d requests", exit, len(model.Requests()))
	}
}

func TestEachCitationLeadsToItsLines(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	testenv.Write(t, dir, "docs/spec.md", lockerSpec)
	v := annals(t, dir, "view", "prd", "--write")
	cited := regexp.MustCompile(`(?m)^- (.*) \(\[.*\]\((.*)\?plain=1#L(\d+)(?:-L(\d+))?\)\)$`).FindAllStringSubmatch(at(v, "markdown"), -1)
	if len(cited) != 4 {
		t.Fatalf("%d citations in %v", len(cited), v)
	}
	for _, m := range cited {
		source, err := os.ReadFile(filepath.Join(dir, filepath.Dir(at(v, "file")), m[2]))
		must(t, err)
		start, _ := strconv.Atoi(m[3])
		end, _ := strconv.Atoi(m[4])
		if there := strings.Join(strings.Split(string(source), "\n")[start-1:max(start, end)], " "); there != m[1] {
			t.Errorf("%q leads to %q", m[1], there)
		}
	}
}

func TestViewsNeitherWaitForAnIngestionNorLoseIt(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	dir, model, reached, _ := slowProject(t)
	// The file that the model holds up is then the deep lane's.
	must(t, os.Rename(filepath.Join(dir, "spec2.md"), filepath.Join(dir, "tour.md")))
	cmd := byModel(dir, model)
	must(t, cmd.Start())
	<-reached
	during := annals(t, dir, "view", "prd")
	expect(t, during, "state", "preview_stable")
	expect(t, during, "sections.0.statements.len", 2)
	expect(t, annals(t, dir, "view", "prd", "--write"), "state", "preview_stable")

	must(t, cmd.Process.Signal(os.Interrupt))
	if cmd.Wait() == nil {
		t.Error("an interrupted ingestion passed for whole")
	}
	after := annals(t, dir, "view", "prd")
	expect(t, after, "markdown", at(during, "markdown"))
	expect(t, after, "state", "preview_stable")

	answer(t, byModel(dir, model))
	expect(t, annals(t, dir, "view", "prd"), "state", "stable")
}

func TestProgressIsStreamed(t *testing.T) {
	t.Parallel()
	dir := documented(t, lockerSpec)
	for i := range 100 { // enough for a deep lane
		testenv.Write(t, dir, "note"+strconv.Itoa(i)+".md", "A note.\n")
	}
	s := serve(t, dir)
	post := func(input string) (progress string, answer any) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.origin+"/api/v1/ingest", strings.NewReader(input))
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+s.token)
		request.Header.Set("Accept", "text/event-stream")
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(t, err)
		m := regexp.MustCompile(`^((?:event: progress\ndata: \{.*\}\n\n)+)event: answer\ndata: (.*)\n\n$`).FindSubmatch(body)
		if m == nil || response.Header.Get("Content-Type") != "text/event-stream" {
			t.Fatalf("%v\n%q", response.Header, body)
		}
		must(t, json.Unmarshal(m[2], &answer))
		return string(m[1]), answer
	}
	progress, v := post(`{}`)
	if expect(t, v, "counts.new_atoms", 4); !strings.Contains(progress, "read the main documents") {
		t.Errorf("the progress was %s", progress)
	}
	_, v = post(`{"lane":"fast"}`)
	expect(t, v, "error.code", "usage")
}

func TestAPromptIsTriedOnTheModel(t *testing.T) {
	t.Parallel()
	const quote = "The locker must open within 3 seconds of a valid code being entered."
	dir := documented(t, gatewaySpec)
	model := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.User, quote) && !strings.Contains(r.System, "Find nothing.") {
			return saying(requirement(quote, quote))
		}
		return llmtest.JSON(object{"atoms": []object{}})
	})
	try := func(prompt string, wantExit int) string {
		t.Helper()
		testenv.Write(t, dir, "candidate.toml", "prompt = '"+prompt+"'")
		v, exit := withModel(t, dir, model, "regress", "run", "--candidate", "candidate.toml")
		if exit != wantExit {
			t.Fatalf("%q: exit %d: %v", prompt, exit, v)
		}
		return at(v, "id")
	}
	v, _ := answer(t, command(dir, "regress", "promote", try("Find nothing.", 1)))
	expect(t, v, "error.code", "worse")
	annals(t, dir, "regress", "promote", try("Find everything.", 0))

	before := len(model.Requests())
	answer(t, byModel(dir, model))
	if asked := model.Requests()[before:]; len(asked) != 1 || !strings.HasPrefix(asked[0].System, "Find everything.") {
		t.Errorf("the next ingestion asked %+v", asked)
	}
}
