package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"annals/internal/llm/llmtest"
	"annals/internal/testenv"
)

const (
	gatewayQuote  = "The gateway must respond within 500 ms."
	inventedQuote = "Deliveries must be made by zeppelins on weekdays."
	gatewaySpec   = "# Gateway\n\n## Requirements\n\n" + gatewayQuote + "\n"
)

func requirement(quote, body string) object {
	return object{"kind": "requirement", "quote": quote, "body": body, "status": "active", "severity": "none", "entities": []string{}, "confidence": 0.9}
}

func saying(atoms ...object) llmtest.Reply { return llmtest.JSON(object{"atoms": atoms}) }

func byModel(dir string, model *llmtest.Server, env ...string) *exec.Cmd {
	cmd := command(dir, "ingest", "--extractor", "model")
	cmd.Env = append(append(cmd.Env, model.Env()...), env...)
	return cmd
}

func documented(t *testing.T, spec string) string {
	t.Helper()
	dir := initialized(t)
	testenv.Write(t, dir, "spec.md", spec)
	return dir
}

func storedNowhere(t *testing.T, dir, text string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ".md" {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(text)) {
			t.Errorf("%q is in %s", text, path)
		}
		return err
	}))
}

func TestModelIsCheckedAndPaidOnce(t *testing.T) {
	t.Parallel()
	secret := "ghp_" + strings.Repeat("k3Vq9Zx7Lm2P", 3)
	dir := documented(t, gatewaySpec+"\nThe deploy token is "+secret+" for now.\n")
	model := llmtest.New(t, llmtest.Fail(429), llmtest.Fail(500), saying(
		requirement(gatewayQuote, gatewayQuote), requirement(inventedQuote, inventedQuote),
		requirement(gatewayQuote, "The gateway must not respond within 500 ms."),
	))
	dry := byModel(dir, model)
	dry.Args = append(dry.Args, "--dry-run")
	v, _ := answer(t, dry)
	expect(t, v, "counts.pending_chunks", 1)
	expect(t, v, "usage.requests", 0)

	v, _ = answer(t, byModel(dir, model))
	expect(t, v, "counts.new_atoms", 1)
	expect(t, v, "rejected", `{"not_in_quote":1,"quote_not_found":1}`)
	expect(t, v, "usage.requests", 3)
	expect(t, v, "usage.input_tokens", llmtest.InputTokens)

	// The same chunk in another file is answered from the cache.
	must(t, os.Rename(filepath.Join(dir, "spec.md"), filepath.Join(dir, "moved.md")))
	v, _ = answer(t, byModel(dir, model))
	expect(t, v, "counts.atoms", 1)
	expect(t, v, "usage.requests", 0)

	annals(t, dir, "save", "--atoms")
	storedNowhere(t, dir, "zeppelins")
	storedNowhere(t, dir, secret)
	for _, r := range model.Requests() {
		if strings.Contains(r.Body, secret) || !strings.Contains(r.Body, "deploy token") {
			t.Errorf("the model was sent %s", r.Body)
		}
	}
}

func TestModelIsAskedAgainAfterFailing(t *testing.T) {
	t.Parallel()
	dir := documented(t, gatewaySpec)
	cut := llmtest.Reply{Text: `{"atoms":[{"kind":"requirement","quote":"` + inventedQuote, CutOff: true}
	model := llmtest.New(t, cut, cut, llmtest.Fail(401), saying(requirement(gatewayQuote, gatewayQuote)))

	v, exit := answer(t, byModel(dir, model, "ANNALS_MODEL_TOKEN_CAP=10"))
	expect(t, v, "error.code", "model_cap")
	if exit != 3 || len(model.Requests()) > 0 {
		t.Errorf("over the cap: exit %d after %d requests", exit, len(model.Requests()))
	}
	v, _ = answer(t, byModel(dir, model))
	expect(t, v, "rejected.answer_cut_off", 1)
	expect(t, v, "counts.pending_chunks", 1)
	if _, exit = answer(t, byModel(dir, model)); exit == 0 {
		t.Error("a refused key passed for success")
	}
	v, _ = answer(t, byModel(dir, model))
	expect(t, v, "status", "completed")
	expect(t, v, "counts.new_atoms", 1)
	expect(t, v, "counts.pending_chunks", 0)
	storedNowhere(t, dir, "zeppelins")
}

func TestStrongerModelDecidesOnlyBorderlineCases(t *testing.T) {
	t.Parallel()
	const upheld, overruled = "Uploads must be scanned for viruses.", "Refunds must be paid to the same card."
	dir := documented(t, gatewaySpec+upheld+"\n"+overruled+"\n")
	doubtful := func(quote string) object {
		said := requirement(quote, quote)
		said["confidence"] = 0.45
		return said
	}
	model := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		if r.Model == "strong" {
			return llmtest.JSON(object{"supported": strings.Contains(r.User, upheld)})
		}
		return saying(requirement(gatewayQuote, gatewayQuote), doubtful(upheld), doubtful(overruled))
	})
	v, _ := answer(t, byModel(dir, model, "ANNALS_MODEL_STRONGER=strong"))
	expect(t, v, "counts.new_atoms", 2)
	expect(t, v, "rejected", `{"overruled":1}`)
	expect(t, v, "usage.requests", 3)
}

func TestReviewOutlastsOtherWords(t *testing.T) {
	t.Parallel()
	dir := documented(t, gatewaySpec)
	annals(t, dir, "ingest")
	annals(t, dir, "review", "dismiss", at(annals(t, dir, "list", "--type", "atom"), "items.0.id"))
	v, _ := answer(t, byModel(dir, llmtest.New(t, saying(requirement(gatewayQuote, "Responses of the gateway take 500 ms at most.")))))
	expect(t, v, "counts.new_atoms", 1)
	expect(t, annals(t, dir, "list", "--type", "atom", "--status", "active"), "total", 0)
}

// slowProject has three files, and a model that holds its answer about the last until it is released.
func slowProject(t *testing.T) (dir string, model *llmtest.Server, reached <-chan struct{}, release func()) {
	t.Helper()
	dir = initialized(t)
	quotes := []string{gatewayQuote, "Uploads must be scanned for viruses.", "Refunds must be paid to the same card."}
	for i, quote := range quotes {
		testenv.Write(t, dir, fmt.Sprintf("spec%d.md", i), "# Spec\n\n"+quote+"\n")
	}
	var first atomic.Bool
	arrived, released := make(chan struct{}), make(chan struct{})
	model = llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		_, chunk, _ := strings.Cut(r.User, "# Spec\n\n")
		quote, _, _ := strings.Cut(chunk, "\n")
		if quote == quotes[2] && first.CompareAndSwap(false, true) {
			close(arrived)
			<-released
		}
		return saying(requirement(quote, quote))
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return dir, model, arrived, release
}

func TestIngestionResumes(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]os.Signal{"kill": os.Kill, "interrupt": os.Interrupt} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if signal == os.Interrupt && runtime.GOOS == "windows" {
				t.Skip("Windows cannot send it")
			}
			dir, model, reached, _ := slowProject(t)
			var stderr strings.Builder
			cmd := byModel(dir, model, "ANNALS_MODEL_CONCURRENCY=1")
			cmd.Stderr = &stderr
			must(t, cmd.Start())
			<-reached
			for at(annals(t, dir, "list", "--type", "atom"), "total") != "2" { // until a checkpoint
				must(t, t.Context().Err())
			}
			must(t, cmd.Process.Signal(signal))
			if err := cmd.Wait(); err == nil || signal == os.Interrupt && !strings.Contains(stderr.String(), "goes on from there") {
				t.Errorf("it ended with %v: %s", err, &stderr)
			}

			v, _ := answer(t, byModel(dir, model))
			expect(t, v, "status", "completed")
			expect(t, v, "counts.unchanged", 2)
			expect(t, v, "counts.new_atoms", 1)
			expect(t, v, "usage.requests", 1)
			expect(t, annals(t, dir, "show", at(v, "resumes")), "status", "interrupted")
			expect(t, annals(t, dir, "verify"), "ok", true)
		})
	}
}

// signalling is a writer that closes its channel when first written to.
type signalling struct {
	once    sync.Once
	written chan struct{}
}

func (s *signalling) Write(p []byte) (int, error) {
	s.once.Do(func() { close(s.written) })
	return len(p), nil
}

func TestSecondIngestionWaits(t *testing.T) {
	t.Parallel()
	dir, model, reached, release := slowProject(t)
	first, second := byModel(dir, model), byModel(dir, model)
	var said strings.Builder
	waiting := &signalling{written: make(chan struct{})}
	second.Stdout, second.Stderr = &said, waiting
	must(t, first.Start())
	<-reached
	must(t, second.Start())
	<-waiting.written
	annals(t, dir, addArgs("question", "Do other writes go on meanwhile?")...)
	release()
	must(t, first.Wait())
	must(t, second.Wait())
	if n := len(model.Requests()); n != 3 || !strings.Contains(said.String(), "Nothing has changed") {
		t.Errorf("after %d requests, the second said %q", n, &said)
	}
	expect(t, annals(t, dir, "list", "--type", "ingestion", "--status", "interrupted"), "total", 0)
}

func TestAgentExtracts(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"CLI", "MCP"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			dir := documented(t, gatewaySpec)
			testenv.Write(t, dir, "tour.md", "# Tour\n\nA pleasant walk through the storefront and its shelves.\n")
			next := func() any { return annals(t, dir, "extract", "next") }
			submit := func(chunks ...object) any {
				cmd := command(dir, "extract", "submit", "-")
				cmd.Stdin = strings.NewReader(encode(t, object{"chunks": chunks}))
				v, _ := answer(t, cmd)
				return v
			}
			if transport == "MCP" {
				agent := connect(t, dir, "--all")
				next = func() any { return callTool(t, agent, "extract_next", nil) }
				submit = func(chunks ...object) any { return callTool(t, agent, "extract_submit", object{"chunks": chunks}) }
			}
			batch := next()
			expect(t, batch, "remaining", 2)
			expect(t, batch, "chunks.0.path", "spec.md")
			expect(t, next(), "chunks.0.id", at(batch, "chunks.0.id"))

			v := submit(object{"id": at(batch, "chunks.0.id"), "atoms": []object{
				requirement(gatewayQuote, gatewayQuote), requirement(inventedQuote, inventedQuote),
			}}, object{"id": "nothing"})
			expect(t, v, "accepted.len", 1)
			expect(t, v, "rejected.0.reason", "quote_not_found")
			expect(t, v, "rejected.1.reason", "unknown_chunk")
			expect(t, v, "remaining", 1)
			expect(t, annals(t, dir, "show", at(v, "accepted.0.id")), "evidence.0.extractor", "agent")
			expect(t, submit(object{"id": at(batch, "chunks.1.id")}), "remaining", 0)
			expect(t, next(), "chunks.len", 0)
			expect(t, submit(), "error.code", "bad_answer")
			storedNowhere(t, dir, "zeppelins")

			// Only the chunk that has changed is asked about again.
			testenv.Write(t, dir, "spec.md", gatewaySpec+"\n# Uploads\n\n"+strings.Repeat("Uploads are scanned for viruses as they arrive. ", 60)+"\n")
			expect(t, annals(t, dir, "ingest", "--extractor", "agent"), "status", "waiting")
			expect(t, annals(t, dir, "list", "--type", "atom", "--status", "active"), "total", 1)
			expect(t, next(), "remaining", 1)
		})
	}
}

func TestAgentsAtomGoesWithItsChunk(t *testing.T) {
	t.Parallel()
	uploads := "\n# Uploads\n\n" + strings.Repeat("Uploads are scanned for viruses as they arrive. ", 60) + "\n"
	dir := documented(t, gatewaySpec+uploads)
	batch := annals(t, dir, "extract", "next")
	submit := command(dir, "extract", "submit", "-")
	submit.Stdin = strings.NewReader(encode(t, object{"chunks": []object{
		{"id": at(batch, "chunks.0.id"), "atoms": []object{requirement(gatewayQuote, gatewayQuote)}}, {"id": at(batch, "chunks.1.id")},
	}}))
	v, _ := answer(t, submit)
	id := at(v, "accepted.0.id")

	testenv.Write(t, dir, "spec.md", "# Gateway\n\nThe gateway has gone.\n"+uploads)
	expect(t, annals(t, dir, "show", id), "status", "stale")
	annals(t, dir, "ingest", "--extractor", "agent")
	expect(t, annals(t, dir, "show", id), "status", "obsolete")
}

func TestAgentCannotIngestWhatGitIgnores(t *testing.T) {
	t.Parallel()
	dir := documented(t, gatewaySpec)
	testenv.Write(t, dir, ".gitignore", "*.private.md\n")
	testenv.Write(t, dir, "notes/plan.private.md", gatewaySpec)
	agent := connect(t, dir, "--all")
	for _, path := range []string{"notes/plan.private.md", "notes"} {
		expect(t, callTool(t, agent, "ingest", object{"paths": []string{path}}), "error.code", "ignored_file")
	}
	expect(t, callTool(t, agent, "ingest", object{"paths": []string{"spec.md"}}), "counts.new_atoms", 1)
}
