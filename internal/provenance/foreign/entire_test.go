package foreign_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"annals/internal/provenance/foreign"
	"annals/internal/testenv"
)

const (
	branch  = "refs/heads/entire/checkpoints/v1"
	trailer = "Change\n\nEntire-Checkpoint: ab0123456789"
	folder  = "ab/0123456789/"
)

type object = map[string]any

var serial atomic.Int64

// line is a line of a transcript of Claude Code's, from a machine where the repository was /src/shop.
func line(kind string, content any) string {
	out, _ := json.Marshal(object{"type": kind, "sessionId": "s1", "uuid": fmt.Sprint(serial.Add(1)), "cwd": "/src/shop", "message": object{"content": content}})
	return string(out) + "\n"
}

func prompt(text string) string { return line("user", text) }

func call(id, tool string, input object, failed bool) string {
	id = cmp.Or(id, fmt.Sprint("call", serial.Add(1)))
	return line("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}}) +
		line("user", []object{{"type": "tool_result", "tool_use_id": id, "content": "", "is_error": failed}})
}

func write(path, content string) string {
	return call("", "Write", object{"file_path": "/src/shop/" + path, "content": content}, false)
}

func edit(old, replacement string) string {
	return call("", "Edit", object{"file_path": "/src/shop/a.go", "old_string": old, "new_string": replacement}, false)
}

func TestOnlyWhatTheTranscriptWroteIsClaimed(t *testing.T) {
	const (
		a = "func a() {\n\treturn x + y\n}\n"
		b = "func b() {\n\treturn largestRemainder(z)\n}\n"
		c = "func c() {\n\tlog(w)\n}\n"
	)
	for name, test := range map[string]struct{ before, transcript, after, want string }{
		"each edit has its prompt": {a, prompt("one") + edit("x + y", "x * y") + prompt("two") + edit("}\n", "}\n"+b),
			strings.Replace(a, "+", "*", 1) + b, "2-2 one; 3-5 two"}, // git takes the last brace for the old one
		"a person's line among the agent's": {"", write("a.go", a), "func a() {\n\tcheck()\n\treturn x + y\n}\n", "1-1; 3-4"},
		"a person changes the agent's line": {a, edit("x +", "x *"), strings.Replace(a, "x + y", "x * q", 1), ""},
		"a rewrite of the whole file":       {a, write("a.go", a+b), a + b, "4-6"},
		"an edit for an earlier commit":     {a + b, edit("y\n}\n", "y\n}\n"+b), a + b + b, ""},
		"an edit after the commit":          {a, prompt("one") + edit("x + y", "x * y") + prompt("two") + edit("x * y", "0"), strings.Replace(a, "+", "*", 1), "2-2 one"},
		"a brace of what was thrown away":   {a, write("a.go", a+b), a + c, ""},
		"a failed edit":                     {a, call("", "Write", object{"file_path": "/src/shop/a.go", "content": a + b}, true), a + b, ""},
		"a file of the same name":           {a, write("lib/a.go", a+b), a + b, ""},
		"an unrecorded change before":       {a, edit(c, c+b), a + c + b, "8-8"},
		"other line ends":                   {"", write("a.go", a), strings.ReplaceAll(a, "\n", "\r\n"), "1-3"},
		"lines that look like a patch":      {"-- a\n", write("a.go", "++ b\n@@ c\n"), "++ b\n@@ c\n", "1-2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			if test.before != "" {
				r.commit("Start", files{"a.go": test.before})
			}
			v := foreign.Version{Commit: r.commit(trailer, files{"a.go": test.after}), Path: "a.go"}
			r.store(branch, files{folder + "0/full.jsonl": test.transcript})
			claims, err := readWhole(t.Context(), r.Repo, []foreign.Version{v})
			if got := strings.ReplaceAll(show(claims[v]), " entire claude s1", ""); err != nil || got != test.want {
				t.Errorf("got %q and error %v, want %q", got, err, test.want)
			}
		})
	}
}

func TestCheckpointLayouts(t *testing.T) {
	const ulid, path = "01JABCDEFGHJKMNPQRSTVWXYZ0", "src/é b.go"
	asked, wrote := prompt("add it"), write(path, "one\n")
	cursor := `{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"path":"C:\\shop\\src\\é b.go","contents":"one\n"}}]}}`
	r := newRepo(t)
	commit := r.commit(trailer+"\nEntire-Checkpoint: "+ulid, files{path: "one\n"})
	for _, test := range []struct {
		ref   string
		files files
		want  string
	}{
		{branch, files{folder + "full.jsonl": asked + wrote, folder + "metadata.json": `{"model":"m1"}`}, "1-1 entire claude s1 m1 add it"},
		{"refs/remotes/origin/entire/checkpoints/v1", files{folder + "0/full.jsonl": asked, folder + "1/full.jsonl": wrote}, "1-1 entire claude s1"},
		{"refs/entire/checkpoints/Z0/" + ulid, files{"0/full.jsonl": asked, "0/full.jsonl.001": wrote}, "1-1 entire claude s1 add it"},
		{branch, files{folder + "0/full.jsonl": asked + call("t1", "Agent", nil, false), folder + "tasks/t1/agent-1.jsonl": prompt("brief") + wrote}, "1-1 entire claude s1 add it"},
		{branch, files{folder + "0/full.jsonl": cursor, folder + "0/metadata.json": `{"session_id":"c1"}`}, "1-1 entire cursor c1"},
		{branch, files{folder + "0/full.jsonl": `{"type":"queue-operation","operation":"enqueue"}`, folder + "1/full.jsonl": wrote}, "1-1 entire claude s1"},
		{branch, files{"cd/0123456789/0/full.jsonl": wrote}, ""},
	} {
		r.store(test.ref, test.files)
		r.expect(commit, path, test.want)
		r.git("update-ref", "-d", test.ref)
	}

	r.store(branch, files{folder + "0/full.jsonl": "prose", folder + "1/full.jsonl": wrote})
	claims, err := readWhole(t.Context(), r.Repo, []foreign.Version{{Commit: commit, Path: path}})
	if err == nil || !strings.Contains(err.Error(), commit[:12]) || len(claims) != 1 {
		t.Errorf("with one session damaged: got %v and error %v", claims, err)
	}
}

func TestCheckpointsAreReadOnceUntilTheyChange(t *testing.T) {
	r := newRepo(t)
	testenv.Write(t, r.GitDir, "annals/keep", "")
	commit := r.commit(trailer, files{"a.go": "one\n"})
	for _, asked := range []string{"first", "second"} {
		r.store(branch, files{folder + "0/full.jsonl": prompt(asked) + write("a.go", "one\n")})
		r.expect(commit, "a.go", "1-1 entire claude s1 "+asked)
	}
	blob := r.git("rev-parse", branch+":"+folder+"0/full.jsonl")
	if err := os.Remove(filepath.Join(r.GitDir, "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	r.expect(commit, "a.go", "1-1 entire claude s1 second")
}

// BenchmarkRead reads 100 commits of one session, whose transcript grows by 20 KB with each.
func BenchmarkRead(b *testing.B) {
	r := newRepo(b)
	content, log, checkpoints := strings.Repeat("old line\n", 2000)+"end\n", "", files{}
	r.commit("Start", files{"a.go": content})
	var versions []foreign.Version
	for i := range 100 {
		added := fmt.Sprintf("line %d\nend\n", i)
		content = strings.Replace(content, "end\n", added, 1)
		log += prompt("go on") + line("assistant", strings.Repeat("talk ", 4000)) + edit("end\n", added)
		checkpoints[fmt.Sprintf("ab/%010d/0/full.jsonl", i)] = log
		commit := r.commit(fmt.Sprintf("Add\n\nEntire-Checkpoint: ab%010d", i), files{"a.go": content})
		versions = append(versions, foreign.Version{Commit: commit, Path: "a.go"})
	}
	r.store(branch, checkpoints)
	read := func(b *testing.B) {
		if claims, err := readWhole(b.Context(), r.Repo, versions); err != nil || len(claims) != len(versions) {
			b.Fatalf("%d versions have claims, and the error is %v", len(claims), err)
		}
	}
	for _, name := range []string{"first", "again"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read(b)
			}
		})
		testenv.Write(b, r.GitDir, "annals/keep", "") // so that there can be a cache
		read(b)
	}
}
