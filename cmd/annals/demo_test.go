package main

import (
	"bufio"
	"bytes"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"annals/internal/front/demo"
	"annals/internal/testenv"
)

func needPython(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("the demo takes seconds")
	}
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the demo needs python3")
	}
}

// startDemo starts a command that serves the demo, and waits until it listens.
func startDemo(t *testing.T, cmd *exec.Cmd) server {
	t.Helper()
	needPython(t)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the demo ended: %v\n%s", cmd.Wait(), &stderr)
	}
	u, err := url.Parse(strings.TrimSpace(line))
	must(t, err)
	return server{"http://" + u.Host, u.Query().Get("token")}
}

// keptDemo returns the command that builds the demo in dir and serves it. Its scratch home goes with the test, even if it is killed.
func keptDemo(t *testing.T, dir string) *exec.Cmd {
	t.Helper()
	tmp := testenv.Dir(t)
	cmd := command(tmp, "demo", "--no-open", "--dir", dir)
	cmd.Env = append(cmd.Env, "TMPDIR="+tmp)
	return cmd
}

func names(t *testing.T, dir string) (all []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

// lineOf returns the number of the line of the demo's file that holds a text.
func lineOf(t *testing.T, dir, text string) int {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(dir, demo.File))
	must(t, err)
	before, _, found := strings.Cut(string(source), text)
	if !found {
		t.Fatalf("%s does not hold %q", demo.File, text)
	}
	return strings.Count(before, "\n") + 1
}

func TestDemoTellsTheStory(t *testing.T) {
	t.Parallel()
	needPython(t)
	// Were the demo to use this user's settings, it could not commit, or would do so elsewhere.
	home, other := testenv.Dir(t), testenv.Repo(t)
	testenv.Write(t, home, ".gitconfig", "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
	testenv.Write(t, home, ".claude/settings.json", "{}")
	cmd := command(other, "demo", "--dir", "kept", "--no-serve")
	cmd.Env = append(cmd.Env, "HOME="+home, "GIT_DIR="+filepath.Join(other, ".git"), "CLAUDECODE=1")
	built, exit := answer(t, cmd)
	dir := filepath.Join(other, "kept")
	if exit != 0 || at(built, "dir") != dir {
		t.Fatalf("exit %d: %v", exit, built)
	}
	if got := names(t, home); !slices.Equal(got, []string{".claude", ".gitconfig"}) {
		t.Errorf("the home now holds %v", got)
	}
	if slices.Contains(names(t, dir), ".claude") || testenv.Git(t, other, "rev-list", "--all") != "" {
		t.Error("the demo wired the user's agent, or committed to the user's repository")
	}
	if status := testenv.Git(t, dir, "status", "--short"); status != "" {
		t.Errorf("uncommitted: %s", status)
	}

	blame := annals(t, dir, "blame", demo.File)
	for text, want := range map[string]string{
		"def split": "attempt ag-7f3a", "key=claim": "tests_derived ag-7f3a", "amount > total": "tests_derived ag-21c9",
		"tie_rank =": "human_edit ", "max(total, 1)": "later_fix ag-5be0",
	} {
		line := "lines." + strconv.Itoa(lineOf(t, dir, text)-1)
		if got := at(blame, line+".label") + " " + at(blame, line+".agent_session"); got != want {
			t.Errorf("the line with %q is %q, want %q", text, got, want)
		}
	}
	// Some of these lines were written along with the rejected plan, which has all of the question's words.
	for _, text := range []string{"def split", "cents: int", "# Floor each share", "key=claim", "tie_rank ="} {
		asked := annals(t, dir, "why", demo.File+":"+strconv.Itoa(lineOf(t, dir, text)), "--ask", "why does card get the leftover cent?")
		if got := encode(t, asked); !strings.Contains(at(asked, "answer.0.text")+at(asked, "answer.1.text"), "whole units") {
			t.Errorf("from the line with %q: %s", text, got)
		}
	}
	expect(t, annals(t, dir, "rejected"), "total", 2)
	expect(t, annals(t, dir, "caught"), "caught.count", 1)
	expect(t, annals(t, dir, "caught"), "session_stops.len", 1)
	expect(t, annals(t, dir, "list", "--recurring", "--path", demo.File), "items.0.occurrences.len", 2)
	expect(t, annals(t, dir, "list", "--learnt"), "items.0.occurrences.len", 3)
	expect(t, annals(t, dir, "outdated"), "items.0.reference", "by_hand.py")
	told := encode(t, annals(t, dir, "told"))
	for _, want := range []string{`"about":"undone fix"`, `"kind":"refusal"`} {
		if !strings.Contains(told, want) {
			t.Errorf("no agent was told with %s", want)
		}
	}
	expect(t, annals(t, dir, "list", "--type", "task", "--status", "blocked"), "total", 1)
	expect(t, annals(t, dir, "list", "--type", "contradiction", "--status", "open"), "total", 2)
	expect(t, annals(t, dir, "show", "Refund Service"), "depends_on.len", 2)
	for _, view := range []string{"prd", "features", "tasks", "decisions"} {
		if at(annals(t, dir, "view", view), "sections.0.statements.0.text") == "absent" {
			t.Errorf("the %s view is empty", view)
		}
	}
	expect(t, annals(t, dir, "verify"), "ok", true)
}

func TestDemoLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted here")
	}
	tmp := testenv.Dir(t)
	cmd := command(tmp, "demo", "--no-open")
	cmd.Env = append(cmd.Env, "TMPDIR="+tmp)
	web := startDemo(t, cmd)
	expect(t, web.request(t, http.MethodPost, "/api/v1/session.list", nil), "total", 4)
	if len(names(t, tmp)) == 0 {
		t.Error("the demo is not in the temporary folder")
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
	if left := names(t, tmp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDemoRefuses(t *testing.T) {
	t.Parallel()
	needPython(t)
	dir, onlyGit := testenv.Dir(t), testenv.Dir(t)
	testenv.Write(t, dir, "mine.txt", "mine")
	git, err := exec.LookPath("git")
	must(t, err)
	if err := os.Symlink(git, filepath.Join(onlyGit, filepath.Base(git))); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		code, path string
		args       []string
	}{
		{"usage", os.Getenv("PATH"), nil},
		{"dir_not_empty", os.Getenv("PATH"), []string{"--dir", "."}},
		{"bad_dir", os.Getenv("PATH"), []string{"--dir", "mine.txt"}},
		{"no_python", onlyGit, []string{"--dir", "new"}},
		{"no_git", dir, []string{"--dir", "new"}},
	} {
		cmd := command(dir, append([]string{"demo", "--no-serve"}, c.args...)...)
		cmd.Env = append(cmd.Env, "PATH="+c.path, "TMPDIR="+dir)
		refusal, _ := answer(t, cmd)
		expect(t, refusal, "error.code", c.code)
		if got := names(t, dir); !slices.Equal(got, []string{"mine.txt"}) {
			t.Errorf("after %s the folder holds %v", c.code, got)
		}
	}
}

func TestPagesRefuse(t *testing.T) {
	t.Parallel()
	const secret = "for nobody's eyes"
	outer := testenv.Dir(t)
	dir := filepath.Join(outer, "shop")
	web := startDemo(t, keptDemo(t, dir))
	testenv.Write(t, outer, "outside.txt", secret)
	testenv.Write(t, dir, ".env", secret)
	testenv.Write(t, dir, "__pycache__/kept.txt", secret)
	testenv.Write(t, dir, ".git/kept.txt", secret)
	for link, target := range map[string]string{"out.txt": "../outside.txt", "up": "..", "env.txt": ".env"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Log(err) // then its cases ask for what is absent
		}
	}
	send := func(method, path, form string, header http.Header) (status int, body string) {
		request, err := http.NewRequestWithContext(t.Context(), method, web.origin+path, strings.NewReader(form))
		must(t, err)
		request.Header, request.Host = header.Clone(), header.Get("Host")
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		read, err := io.ReadAll(response.Body)
		must(t, err)
		return response.StatusCode, html.UnescapeString(string(read))
	}
	cookie := "annals-" + web.origin[strings.LastIndex(web.origin, ":")+1:] + "="
	own := http.Header{"Cookie": {cookie + web.token}}
	with := func(name, value string) http.Header {
		header := own.Clone()
		header.Set(name, value)
		return header
	}

	const form = "type=question&title=Allowed&fields.asked=Whether"
	for _, c := range []struct {
		header http.Header
		want   int
	}{
		{http.Header{}, http.StatusUnauthorized},
		{with("Cookie", cookie+"wrong"), http.StatusUnauthorized},
		{with("Origin", "http://other.test"), http.StatusForbidden},
		{with("Origin", "null"), http.StatusForbidden},
		{with("Sec-Fetch-Site", "same-site"), http.StatusForbidden},
		{with("Host", "other.test"), http.StatusForbidden},
		{with("Origin", web.origin), http.StatusOK},
	} {
		read, _ := send(http.MethodGet, "/why/"+demo.File, "", c.header)
		written, _ := send(http.MethodPost, "/do/add", form, c.header)
		if read != c.want || written != c.want {
			t.Errorf("with %v: %d for a page and %d for a form, want %d", c.header, read, written, c.want)
		}
		if c.want != http.StatusOK {
			expect(t, annals(t, dir, "list", "--type", "question"), "total", 1)
		}
	}
	expect(t, annals(t, dir, "list", "--type", "question"), "total", 2)

	for _, path := range []string{"../outside.txt", filepath.Join(outer, "outside.txt"), "..", "up/outside.txt", ".env", "__pycache__/kept.txt", ".git/kept.txt"} {
		escaped := strings.ReplaceAll(url.PathEscape(path), ".", "%2E")
		if status, body := send(http.MethodGet, "/why/"+escaped, "", own); status/100 != 4 || strings.Contains(body, secret) {
			t.Errorf("the page of %s: status %d, shown: %t", path, status, strings.Contains(body, secret))
		}
		if at(web.request(t, http.MethodPost, "/api/v1/blame", object{"file": path}), "error") == "absent" {
			t.Errorf("blame answers for %s", path)
		}
	}
	// A link may be shown as one, and a folder may be listed, but not what is behind them.
	for _, path := range []string{"", "out.txt", "env.txt", "up", "__pycache__", ".git"} {
		if _, body := send(http.MethodGet, "/why/"+path, "", own); strings.Contains(body, secret) || strings.Contains(body, "kept.txt") || strings.Contains(body, "/why/.env") {
			t.Errorf("the page of %q shows what is ignored or outside", path)
		}
	}
}
