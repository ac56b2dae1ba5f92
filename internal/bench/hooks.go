//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

// workplace is a repository in which an agent's hooks are measured.
type workplace struct {
	*bench
	dir        string
	files      int
	transcript string
}

// recorded is how many files of a workplace have records, in a ledger of any size.
const recorded = 10

func workFile(n int) string {
	if n < recorded {
		return sourceFile(n)
	}
	return strings.Replace(sourceFile(n), "file", "other", 1)
}

// workplaceOf fills a repository with source files and commits them.
func (b *bench) workplaceOf(dir string, files int) workplace {
	w := workplace{bench: b, dir: dir, files: files}
	w.fill()
	b.do(dir, b.annals, "init", "--agent", "claude", "--no-learn")
	b.commit(dir)
	time.Sleep(2 * time.Second)
	b.do(dir, "git", "status") // so that git trusts its index
	b.do(dir, b.annals, "list")
	return w
}

// ladenWorkplace has all that must not matter, at once: 100,000 records, 10,000 files, 100,000 ignored ones and 1,000 sessions.
func (b *bench) ladenWorkplace() workplace {
	if b.laden != nil {
		return *b.laden
	}
	w := b.workplaceOf(b.ledgerOf(100_000).dir, 10_000)
	for n := range 100_000 {
		writeFile(filepath.Join(w.dir, "node_modules", fmt.Sprint(n%1000), fmt.Sprint(n)), "")
	}
	for n := range 1000 {
		b.measure(command{dir: w.dir, args: []string{b.annals, "hook", "claude", "stop"},
			stdin: fmt.Sprintf(`{"session_id":"old%d","hook_event_name":"Stop","last_assistant_message":"Done."}`, n)})
	}
	b.laden = &w
	return w
}

// fill writes the source files.
func (w workplace) fill() {
	for n := range w.files {
		writeFile(filepath.Join(w.dir, workFile(n)), strings.Repeat(fmt.Sprintf("// line of file %d, which is of an ordinary length\n", n), 60))
	}
	writeFile(filepath.Join(w.dir, ".gitignore"), "node_modules/\n")
}

func writeFile(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}

// moment is one hook of a turn. Its function does what the agent would have done since the last, and gives its payload.
type moment struct {
	name, word string
	light      bool // a read or an edit
	payload    func(w workplace, run int) object
}

func tool(native, name string, run int, input object, more object) object {
	fields := object{"hook_event_name": native, "tool_name": name, "tool_input": input, "tool_use_id": fmt.Sprint(name, run, input["command"])}
	maps.Copy(fields, more)
	return fields
}

// file returns one of the files that have no records, spread over the index.
func (w workplace) file(n int) string {
	return filepath.Join(w.dir, workFile(recorded+n*157%(w.files-recorded)))
}

func (w workplace) edit(run int) object {
	return object{"file_path": w.file(2*run + 1), "old_string": "// line", "new_string": fmt.Sprint("// edit ", run)}
}

var (
	goTest = object{"command": "go test ./..."}
	goVet  = object{"command": "go vet ./..."}
)

const (
	firstCommand = "before a turn's first command"
	laterCommand = "before a later command"
)

// turn is what an agent does in one turn: each run of the benchmark is another. It starts after a compaction, so every file is new to it.
var turn = []moment{
	{"start", "start", false, func(_ workplace, _ int) object { return object{"hook_event_name": "SessionStart", "source": "compact"} }},
	{"prompt", "prompt", false, func(_ workplace, run int) object {
		return object{"hook_event_name": "UserPromptSubmit", "prompt": fmt.Sprint("mend bug ", run)}
	}},
	{"read", "post-tool", true, func(w workplace, run int) object {
		return tool("PostToolUse", "Read", run, object{"file_path": w.file(2 * run)}, object{"tool_response": object{}})
	}},
	{"first read of a file with records", "post-tool", true, func(w workplace, run int) object {
		return tool("PostToolUse", "Read", -1-run, object{"file_path": filepath.Join(w.dir, workFile(run%recorded))}, object{"tool_response": object{}})
	}},
	{"before an edit", "pre-tool", true, func(w workplace, run int) object { return tool("PreToolUse", "Edit", run, w.edit(run), nil) }},
	{"after an edit", "post-tool", true, func(w workplace, run int) object {
		path := w.file(2*run + 1)
		writeFile(path, strings.Replace(string(must(os.ReadFile(path))), "// line", fmt.Sprint("// edit ", run), 1))
		return tool("PostToolUse", "Edit", run, w.edit(run), object{"tool_response": object{}})
	}},
	{firstCommand, "pre-tool", false, func(_ workplace, run int) object { return tool("PreToolUse", "Bash", run, goTest, nil) }},
	{"after a failed command", "post-tool", false, func(_ workplace, run int) object {
		return tool("PostToolUseFailure", "Bash", run, goTest, object{"error": "Exit code 1\n" + trace(6*(run%16))})
	}},
	{laterCommand, "pre-tool", false, func(_ workplace, run int) object { return tool("PreToolUse", "Bash", run, goVet, nil) }},
	{"after a command that passed", "post-tool", false, func(_ workplace, run int) object {
		return tool("PostToolUse", "Bash", run, goVet, object{"tool_response": object{"stdout": ""}})
	}},
	{"stop", "stop", false, func(w workplace, run int) object {
		if w.transcript != "" {
			appendTranscript(w.transcript, run, 20<<10)
		}
		return object{"hook_event_name": "Stop", "last_assistant_message": "Done."}
	}},
}

// hooks returns a series for each event of a turn, and last one for git status.
func (w workplace) hooks() []series {
	var all []series
	for _, e := range turn {
		all = append(all, func(run int) command {
			payload := e.payload(w, run)
			payload["session_id"], payload["cwd"], payload["transcript_path"] = "measured", w.dir, w.transcript
			return command{dir: w.dir, args: []string{w.annals, "hook", "claude", e.word}, stdin: string(must(json.Marshal(payload)))}
		})
	}
	return append(all, fixed(command{dir: w.dir, args: []string{"git", "--no-optional-locks", "status"}}))
}

// appendTranscript adds about size bytes of Claude Code's transcript: thoughts, commands and their output.
func appendTranscript(path string, seed, size int) {
	f := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644))
	w, c := bufio.NewWriter(f), newCorpus(uint64(seed))
	const outputWords = 2500
	for i := 0; size > 0; i++ {
		id := fmt.Sprint(seed, "-", i)
		for n, m := range []struct {
			role    string
			content object
		}{
			{"assistant", object{"type": "thinking", "thinking": c.words(60)}},
			{"assistant", object{"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": "make " + c.words(2)}}},
			{"user", object{"type": "tool_result", "tool_use_id": id, "content": strings.ReplaceAll(c.words(outputWords), "error ", "\n")}},
		} {
			line := must(json.Marshal(object{
				"type": m.role, "uuid": fmt.Sprint(id, "-", n), "sessionId": "measured", "cwd": "/srv/shop", "timestamp": "2026-03-01T10:00:00Z",
				"message": object{"role": m.role, "content": []object{m.content}},
			}))
			size -= must(w.Write(append(line, '\n')))
		}
	}
	check(w.Flush())
	check(f.Close())
}

func hooksSuite(b *bench) {
	withLedger := func(name string, files int) workplace {
		dir, rows := b.repo(name), filepath.Join(b.dir, "rows.jsonl")
		writeRows(rows, 100)
		b.do(dir, b.annals, "init", "--agent", "none")
		b.do(dir, b.annals, "import", rows)
		return b.workplaceOf(dir, files)
	}
	small, large := withLedger("hooks-20", 20), withLedger("hooks-10000", 10_000)
	laden := b.ladenWorkplace()
	for i, w := range []*workplace{&small, &large, &laden} {
		w.transcript = filepath.Join(b.dir, fmt.Sprint("transcript-", i, ".jsonl"))
		appendTranscript(w.transcript, 1000, []int{1, 1, 70 << 20}[i])
	}

	costs := b.compare(append(append(small.hooks(), large.hooks()...), laden.hooks()...)...)
	n := len(turn) + 1
	status := costs[2*n-1]
	for i, e := range turn {
		if e.light {
			b.ratio("hook, "+e.name+", against git status", costs[n+i], status, 0.25)
			b.ratio("hook, "+e.name+", 10,000 files against 20", costs[n+i], costs[i], 1.3)
		} else {
			b.ratio("hook, "+e.name+", against git status", costs[n+i], status, 2)
		}
		b.ratio("hook, "+e.name+", laden against plain", costs[2*n+i], costs[n+i], 1.5)
	}
	b.comparePairs("generated files", costs[n:2*n])
	for _, w := range []workplace{small, large, laden} {
		w.checkLog()
	}
}

// checkLog ends the program if a hook has logged a fault.
func (w workplace) checkLog() {
	if log, err := os.ReadFile(filepath.Join(w.dir, ".git", "annals", "hook.log")); err == nil {
		check(fmt.Errorf("hooks left work undone, so their figures mean nothing:\n%s", log))
	}
}

// pairsSuite measures both hooks of a call together, in a real tree, and then with a crowd of untracked files.
func pairsSuite(b *bench) {
	w := b.workplaceOf(b.goSource("pairs"), 100)
	plain := b.compare(w.hooks()...)
	b.comparePairs("Go's src", plain)

	for n := range 100_000 {
		writeFile(filepath.Join(w.dir, "data", fmt.Sprint(n%1000), fmt.Sprint(n)), "")
	}
	crowded := b.compare(w.hooks()...)
	for _, first := range []string{firstCommand, laterCommand} {
		b.ratio("hooks, "+first+" and after, 100,000 untracked files against none", pair(crowded, first), pair(plain, first), 1.5)
	}
	w.checkLog()
}

// comparePairs sets both hooks of each kind of call against git status, given the costs of a workplace's hooks.
func (b *bench) comparePairs(where string, costs []cost) {
	status := costs[len(turn)]
	b.ratio("hooks, both of an edit, against git status: "+where, pair(costs, "before an edit"), status, 0.35)
	b.ratio("hooks, both of a later command that passed, against git status: "+where, pair(costs, laterCommand), status, 1.5)
	b.ratio("hooks, both of a first command that failed, against git status: "+where, pair(costs, firstCommand), status, 1.5)
}

// pair adds up the costs of one of a turn's hooks and the next.
func pair(costs []cost, first string) cost {
	i := slices.IndexFunc(turn, func(e moment) bool { return e.name == first })
	return cost{CPU: costs[i].CPU + costs[i+1].CPU}
}

func transcriptSuite(b *bench) {
	dir, path := b.repo("import"), filepath.Join(b.dir, "huge.jsonl")
	b.do(dir, b.annals, "init", "--agent", "none")
	appendTranscript(path, 1, 300<<20)
	b.memory("session import, a 300 MB transcript", b.measure(command{dir: dir, args: []string{b.annals, "session", "import", path}}), 200)
}
