package llmtest

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"annals/internal/llm"
)

// Live starts llama.cpp on loopback, from the folder that .ci/model/install
// filled and ANNALS_TEST_MODEL names, and returns settings that point at it.
// It skips the test if the variable is not set, and stops the server when the
// test ends. The model is tiny: it shows that a path works, not how well.
//
//	.ci/model/install /tmp/model
//	ANNALS_TEST_MODEL=/tmp/model go test -count=1 -p 1 -run Live ./internal/llm ./internal/provenance/ask ./internal/knowledge
func Live(tb testing.TB) llm.Settings {
	tb.Helper()
	dir := os.Getenv("ANNALS_TEST_MODEL")
	if dir == "" {
		tb.Skip("set ANNALS_TEST_MODEL to a folder made by .ci/model/install")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	host, port, _ := net.SplitHostPort(free.Addr().String())
	free.Close()

	// One thread, because several spin while they wait for each other on a busy machine.
	server := exec.CommandContext(tb.Context(), filepath.Join(dir, "llama", "bin", "llama-server"),
		"--model", filepath.Join(dir, "model.gguf"), "--host", host, "--temp", "0", "--port", port, "--api-key", Key,
		"--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--repeat-penalty", "1.1", "--no-warmup")
	server.Env = []string{"HOME=" + tb.TempDir(), "OMP_NUM_THREADS=1"}
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	if err := server.Start(); err != nil {
		tb.Fatalf("%v: run .ci/model/install %s", err, dir)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it ends by being killed
		close(exited)
	}()
	tb.Cleanup(func() { <-exited })

	url := "http://" + net.JoinHostPort(host, port)
	starting, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	defer cancel()
	for !healthy(starting, url) {
		select {
		case <-exited:
			tb.Fatalf("llama-server ended:\n%s", &log)
		case <-starting.Done():
			tb.Fatal("llama-server did not become ready")
		case <-time.After(100 * time.Millisecond):
		}
	}
	return llm.Settings{URL: url, Name: "smollm2", Key: Key, Concurrency: 1, TimeoutSeconds: 300}
}

// LiveClient is a client of Live's server that redacts nothing.
func LiveClient(tb testing.TB) *llm.Client { return client(tb, Live(tb)) }

func healthy(ctx context.Context, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/health", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
