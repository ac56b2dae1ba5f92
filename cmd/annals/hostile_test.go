//go:build unix

package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"annals/internal/app"
	"annals/internal/app/page"
	"annals/internal/app/registry"
	"annals/internal/store/event"
	"annals/internal/testenv"
)

const (
	// steering is a colour, a window's title, an 8-bit escape and a change of direction. The last two may be in a branch's name.
	steering    = "\x1b[35m\x1b]0;t\a" + refSteering
	refSteering = "\u009b2J\u202e"
	// option is text that git would act on.
	option = "--output=planted"
)

// hostile returns a repository in which every text that someone else can choose is
// hostile, and inputs that make each capability that shows text show it.
func hostile(t *testing.T) (dir string, inputs map[string][]object) {
	t.Helper()
	dir = initialized(t)
	file, word := option+steering+".py", "refund"+steering
	testenv.Git(t, dir, "switch", "--quiet", "--create", "topic"+refSteering)
	testenv.Git(t, dir, "config", "user.name", "Name"+steering+"s")
	commit := func(subject string) {
		testenv.Git(t, dir, "add", "--all")
		testenv.Git(t, dir, "commit", "--quiet", "--author", "Author"+steering+"s <a@example.com>", "--message", subject+word)
	}
	testenv.Write(t, dir, file, "def split():\n    return 1\n")
	testenv.Write(t, dir, option+".md", "# Design \u009b2J\n\nThe refund \x1b[35m must never exceed the payment that it returns.\n")
	commit("Start ")
	base := testenv.Git(t, dir, "rev-parse", "HEAD")

	red := strings.NewReplacer("TestSplit", "TestSplit"+refSteering, "got", word).Replace(redLog)
	testenv.Write(t, dir, "red.log", red)
	failure := at(annals(t, dir, addArgs("failure", word, "--output", "red.log", "--path", "./"+file, "--note", word)...), "id")
	task := at(annals(t, dir, "task", "start", "--title", word, "--scope", "./"+file, "--criterion", word, "--verify", "cat red.log; false # "+word), "id")
	annals(t, dir, "ingest")

	p := &player{session: option + steering, dir: dir, env: command(dir).Env}
	must(t, p.hook("prompt", "UserPromptSubmit", object{"prompt": "Mend the " + word}))
	must(t, p.edit(filepath.Join(dir, file), "return 1", "return round(total / parts)  # "+word))
	must(t, p.shell("cat red.log; false # go test "+word))
	must(t, p.edit(filepath.Join(dir, file), "round(total / parts)", "divide_evenly(amount)"))
	must(t, p.hook("stop", "Stop", object{"last_assistant_message": word}))
	commit("Fix ")
	session := at(annals(t, dir, "session", "list"), "items.0.id")
	annals(t, dir, "session", "reject", session, "--step", "2", "--why", word)
	atom := at(annals(t, dir, "list", "--type", "atom"), "items.0.id")

	return dir, map[string][]object{
		"finish": {{"check": true}}, "scan": {{"ci": []string{"red.log"}}}, "distil": {{}}, "refresh": {{}}, "promote": {{"id": failure, "yes": true}},
		"view": {{"name": "prd"}, {"name": "summary"}, {"name": "changes"}}, "ingest": {{}},
		"recall": {{"output": red}}, "brief": {{"explain": true}}, "search": {{"query": "refund"}},
		"list": {{}, {"type": "task"}, {"type": "atom"}}, "show": {{"id": failure}, {"id": task}, {"id": atom}}, "excerpts": {{"id": atom}},
		"lessons": {{"paths": []string{file}}}, "caught": {{}}, "report": {{"base": base}},
		"told": {{}}, "commit.list": {{}}, "outdated": {{}}, "commit.show": {{"rev": "HEAD"}},
		"why": {{"target": file + ":1-2"}, {"target": file + ":2", "ask": "why the refund?"}}, "blame": {{"file": file}}, "rejected": {{}}, "files": {{}},
		"session.list": {{}}, "session.show": {{"id": session}, {"id": session, "step": 2}}, "session.file": {{"id": session, "path": file}},
		"status": {{}}, "verify": {{}}, "doctor": {{}}, "capabilities": {{}}, "version": {{}},
		"export": {{}, {"format": "csv"}, {"format": "git-ai"}, {"format": "agent-trace"}},
	}
}

// shown calls a capability, and returns its answer and all that a terminal could be sent of it.
func shown(t *testing.T, c app.Capability, dir string, input object) (app.Answer, string) {
	t.Helper()
	var out bytes.Buffer
	caller := app.Caller{Transport: app.CLI, Dir: dir, Actor: event.Actor{Kind: event.Person}, Stdin: strings.NewReader(""), Stdout: &out, Stderr: &out}
	a := c.InvokeJSON(t.Context(), caller, []byte(encode(t, input)))
	if out.Write(a.JSON()); a.Err == nil {
		// These two give exact bytes to a pipe or a file.
		a.Output.Render(&page.Page{W: &out, Terminal: c.Name == "export" || c.Name == "session.file"})
	}
	return a, out.String()
}

func TestHostileText(t *testing.T) {
	dir, inputs := hostile(t)
	trace := filepath.Join(testenv.Dir(t), "trace")
	t.Setenv("GIT_TRACE", trace)

	t.Run("stored text steers no terminal", func(t *testing.T) {
		for _, c := range registry.All() {
			if !c.Writes && inputs[c.Name] == nil {
				t.Errorf("%s reads, and has no input here", c.Name)
			}
			for _, input := range inputs[c.Name] {
				a, out := shown(t, c, dir, input)
				if a.Err != nil && a.Err.Answer == nil {
					t.Errorf("%s %q: %v", c.Name, input, a.Err)
				} else if i := strings.IndexAny(out, "\x1b\a\u009b\u202e"); i >= 0 {
					t.Errorf("%s %q prints %q", c.Name, input, out[max(i-60, 0):i+1])
				}
			}
		}
	})

	// Each text parameter of every capability is given an option in turn, with the others sound.
	testenv.Git(t, dir, "remote", "add", "origin", testenv.Repo(t, "--bare"))
	inputs["session.fork"] = []object{{"id": inputs["session.show"][0]["id"], "step": 2, "dir": filepath.Join(testenv.Dir(t), "fork")}}
	inputs["rule.prove"] = []object{{"id": at(annals(t, dir, "distil", inputs["promote"][0]["id"].(string), "--as", "rule", "--why", "It recurs", "--command", "test -f red.log", "--path", "."), "id")}}
	for _, c := range registry.All() {
		for _, param := range c.Params() {
			value := map[reflect.Type]any{reflect.TypeFor[string](): option, reflect.TypeFor[[]string](): []string{option}}[param.Type]
			if value == nil || c.Audience == app.Terminal {
				continue
			}
			input := object{}
			if sound := inputs[c.Name]; sound != nil {
				input = maps.Clone(sound[len(sound)-1])
			}
			input[param.Name] = value
			shown(t, c, dir, input)
		}
	}

	t.Run("no text is an option to git", func(t *testing.T) {
		log, err := os.ReadFile(trace)
		must(t, err)
		ends, begins, passed := regexp.MustCompile(` (--|--end-of-options) `), regexp.MustCompile(` '?`+option), 0
		for line := range strings.Lines(string(log)) {
			if !strings.Contains(line, "built-in: git ") || !begins.MatchString(line) {
				continue
			}
			if passed++; begins.MatchString(ends.Split(line, 2)[0]) {
				t.Errorf("it ran %q", line)
			}
		}
		if passed == 0 {
			t.Error("the text never reached git")
		}
	})
}
