package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"annals/internal/app"
	"annals/internal/testenv"
)

// workbench is a checkout in which tasks are done, by a verify command that passes when state.txt says so.
type workbench struct {
	t   *testing.T
	dir string
}

func (w workbench) start(title string, flags ...string) string {
	w.t.Helper()
	return at(annals(w.t, w.dir, append([]string{"task", "start", "--title", title}, flags...)...), "id")
}

// startRed starts a task, and changes a file so that its verify command fails.
func (w workbench) startRed(title string, flags ...string) string {
	w.t.Helper()
	id := w.start(title, append(flags, "--verify", "git grep --quiet green -- state.txt")...)
	testenv.Write(w.t, w.dir, "state.txt", "red, for "+title)
	return id
}

func (w workbench) mend() { testenv.Write(w.t, w.dir, "state.txt", "green") }

func (w workbench) finish(accepted bool, flags ...string) {
	w.t.Helper()
	v, _ := answer(w.t, command(w.dir, append([]string{"finish"}, flags...)...))
	expect(w.t, v, "accepted", accepted)
}

func newWorkbench(t *testing.T) workbench {
	t.Helper()
	w := workbench{t, initialized(t)}
	w.mend()
	testenv.Commit(t, w.dir, "Begin")
	return w
}

func (w workbench) worktree(branch string) workbench {
	dir := filepath.Join(testenv.Dir(w.t), branch)
	testenv.Git(w.t, w.dir, "worktree", "add", "--quiet", "-b", branch, dir)
	return workbench{w.t, dir}
}

// importLines imports lines of a Majordomus ledger.
func (w workbench) importLines(lines ...string) (any, int) {
	w.t.Helper()
	cmd := command(w.dir, "import", "-")
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	return answer(w.t, cmd)
}

// segments returns the files of the ledger.
func (w workbench) segments() []string {
	files, err := filepath.Glob(filepath.Join(w.dir, ".annals", "ledger", "*", "*.jsonl"))
	must(w.t, err)
	return files
}

// taskLines counts the ledger's task events without the program's help.
func (w workbench) taskLines() (n int) {
	for _, file := range w.segments() {
		data, err := os.ReadFile(file)
		must(w.t, err)
		n += strings.Count(string(data), `"op":"task.`)
	}
	return n
}

func expectTally(t *testing.T, v any, path string, count int, tasks ...string) {
	t.Helper()
	slices.Sort(tasks)
	expect(t, v, path, fmt.Sprintf(`{"count":%d,"tasks":%s}`, count, encode(t, append([]string{}, tasks...))))
}

const (
	oldStart   = `{"ts":"2020-01-01T10:00:00Z","event":"task.started","task_id":"t-1","scope":"lib docs"}`
	oldRefusal = `{"ts":"2020-01-01T10:01:00Z","event":"task.refused","task_id":"t-1","outcome":"completed","refused":["majordomus.scope-integrity"]}`
	oldFinish  = `{"ts":"2020-01-01T10:06:00Z","event":"task.finished","task_id":"t-1","outcome":"completed","contract":{"scope_integrity":"pass"}}`
)

func TestCaughtClasses(t *testing.T) {
	t.Parallel()
	first := newWorkbench(t)

	// These two are committed, and so are in every worktree's ledger.
	honest := first.start("honest")
	first.finish(true)
	caught := first.startRed("caught")
	first.finish(false, "--check") // a forecast
	first.finish(false)
	first.finish(false)
	first.mend()
	first.finish(true)
	testenv.Commit(t, first.dir, "Two tasks")
	second, third := first.worktree("second"), first.worktree("third")

	// The same content fails and then passes, for a reason outside the repository.
	outside := testenv.Dir(t)
	weather := "sh " + filepath.ToSlash(filepath.Join(outside, "weather.sh"))
	forecast := func(script string) { testenv.Write(t, outside, "weather.sh", script) }
	unanswered := second.start("unanswered", "--verify", weather)
	forecast("exit 1")
	second.finish(false)
	forecast("exit 0")
	second.finish(true)

	// Only a known flake failed, so the change that followed answered nothing.
	annals(t, second.dir, "import", writeFlake(t, outside))
	flaked := second.start("flaked", "--verify", weather)
	second.touch("before")
	forecast("cat <<'END'\n" + redLog + "END\nexit 1")
	second.finish(false)
	forecast("exit 0")
	second.touch("after")
	second.finish(true)

	waived := second.startRed("waived")
	second.finish(false)
	annals(t, second.dir, "task", "waive", waived, "verification", "--why", "the check is wrong")
	second.finish(true)

	downgraded := third.startRed("downgraded")
	third.finish(false)
	third.finish(true, "--outcome", "partial", "--note", "it is still red")
	third.importLines(oldStart, oldRefusal, oldFinish)
	imported := at(annals(t, third.dir, "show", "t-1"), "id")

	// This refusal is in the local store alone.
	pending := first.startRed("pending", "--scope", "docs")
	first.finish(false)

	file := third.segments()[0]
	data, err := os.ReadFile(file)
	must(t, err)
	must(t, os.Remove(file))
	must(t, os.WriteFile(file, append(data, "{half a line\n"...), 0o644))

	v := annals(t, first.dir, "caught")
	expect(t, v, "observed", true)
	expectTally(t, v, "accepted", 6, honest, caught, unanswered, flaked, waived, imported)
	expectTally(t, v, "refused_then_accepted", 5, caught, unanswered, flaked, waived, imported)
	expectTally(t, v, "caught", 1, caught)
	expectTally(t, v, "never_accepted", 2, downgraded, pending)
	expectTally(t, v, "stops", 0)
	expectTally(t, v, "by_doctrine.verification", 7, caught, unanswered, flaked, waived, downgraded, pending)
	expectTally(t, v, "by_doctrine.scope", 2, imported, pending)
	expect(t, v, "time_to_acceptance.tasks", at(v, "refused_then_accepted.tasks"))
	refusals := [][2]string{
		{imported, "digest_unknown"},
		{caught, "caught"},
		{caught, "caught"},
		{unanswered, "unanswered"},
		{flaked, "unanswered"},
		{waived, "unanswered"},
		{downgraded, "downgraded"},
		{pending, "pending"},
	}
	expect(t, v, "refusals.len", len(refusals))
	for i, want := range refusals {
		expect(t, v, fmt.Sprint("refusals.", i, ".task"), want[0])
		expect(t, v, fmt.Sprint("refusals.", i, ".class"), want[1])
	}
	expect(t, v, "ledgers.len", 4) // the last is the local store
	for _, l := range v.(object)["ledgers"].([]any)[:3] {
		w := workbench{t, filepath.Dir(filepath.Dir(at(l, "path")))}
		expect(t, l, "task_lines", w.taskLines())
		expect(t, l, "corrupt_lines", map[string]int{first.dir: 0, second.dir: 0, third.dir: 1}[w.dir])
	}

	web := serve(t, first.dir)
	conforms(t, web.request(t, http.MethodGet, "/openapi.json", nil), "caught", v)
	for transport, got := range map[string]any{
		"HTTP": web.request(t, http.MethodPost, app.RoutePrefix+"caught", object{}),
		"MCP":  callTool(t, connect(t, first.dir, "--all"), "caught", nil),
	} {
		if !reflect.DeepEqual(got, v) {
			t.Errorf("over %s:\n got %v\nwant %v", transport, got, v)
		}
	}
	expect(t, annals(t, third.dir, "caught"), "refusals", at(v, "refusals"))

	recent := annals(t, first.dir, "caught", "--since", "2020-01-02")
	expectTally(t, recent, "refused_then_accepted", 4, caught, unanswered, flaked, waived)
	expectTally(t, recent, "by_doctrine.scope", 1, pending)
}

func (w workbench) touch(content string) { testenv.Write(w.t, w.dir, "notes.txt", content) }

// writeFlake writes a file that imports redLog as a known flake, and returns its path.
func writeFlake(t *testing.T, dir string) string {
	t.Helper()
	fields := object{"symptom": "a cent short", "trigger": "now and then", "root_cause": "unknown", "fix": "unknown"}
	testenv.Write(t, dir, "flake.jsonl", encode(t, object{"type": "failure", "title": "a flake", "fields": fields, "output": redLog, "flaky": true}))
	return filepath.Join(dir, "flake.jsonl")
}

func TestCaughtNotObserved(t *testing.T) {
	t.Parallel()
	dir := initialized(t)
	for _, lines := range []string{"none", "of other events"} {
		v := annals(t, dir, "caught")
		expect(t, v, "observed", false)
		expect(t, v, "ledgers.0.task_lines", 0)
		if len(v.(object)) != 3 || !strings.Contains(at(v, "counts_only"), "finish --check are not counted") {
			t.Errorf("with lines %s, want no figures: %v", lines, v)
		}
		annals(t, dir, addArgs("decision", "Cents")...)
	}
}

func TestMajordomusImport(t *testing.T) {
	t.Parallel()
	w := newWorkbench(t)

	v, exit := w.importLines(oldStart, `{"ts":"2020`, strings.Replace(oldFinish, "completed", "splendid", 1))
	if exit != 2 || w.taskLines() > 0 {
		t.Errorf("bad lines gave exit %d and %d task lines", exit, w.taskLines())
	}
	expect(t, v, "errors.0.line", 2)
	expect(t, v, "errors.1.line", 3)

	// The newer lines come first. Doctrines are spelled in two ways, and one that is not ours keeps its name.
	again := strings.NewReplacer("10:01", "10:02", `"majordomus.scope-integrity"`, `"scope_integrity","task_continuity"`).Replace(oldRefusal)
	w.importLines(oldFinish)
	for _, want := range []int{3, 0} {
		v, _ = w.importLines(oldStart, `{"ts":"2020-01-01T10:00:30Z","event":"plan_start"}`, oldRefusal, again, oldFinish)
		expect(t, v, "imported", want)
		expect(t, v, "skipped", 5-want)
	}
	shown := annals(t, w.dir, "show", "t-1")
	expect(t, shown, "status", "done")

	// Another clone imports some of the same lines, and is merged.
	other := workbench{t, filepath.Join(testenv.Dir(t), "clone")}
	testenv.Git(t, w.dir, "clone", "--quiet", ".", other.dir)
	other.importLines(oldStart, oldRefusal)
	testenv.Commit(t, other.dir, "Import")
	testenv.Git(t, w.dir, "pull", "--quiet", other.dir)

	v = annals(t, w.dir, "caught")
	expectTally(t, v, "refused_then_accepted", 1, at(shown, "id"))
	expectTally(t, v, "by_doctrine.scope", 2, at(shown, "id"))
	expectTally(t, v, "by_doctrine.task-continuity", 1, at(shown, "id"))
	expect(t, v, "refusals.1.class", "digest_unknown")
	expect(t, v, "time_to_acceptance.median_seconds", 300)
}

func TestMajordomusSample(t *testing.T) {
	t.Parallel()
	sample := testenv.SharedData(t, "imports/majordomus/ledger.excerpt.jsonl")
	dir := initialized(t)
	expect(t, annals(t, dir, "import", sample), "imported", 6)
	expect(t, annals(t, dir, "import", sample), "imported", 0)
	expect(t, annals(t, dir, "caught"), "accepted.count", 2)
	expect(t, annals(t, dir, "verify"), "ok", true)
}
