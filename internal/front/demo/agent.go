package demo

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// agent is one scripted session. It makes real edits and runs real commands,
// and tells the hooks of each as any agent would.
type agent struct {
	stage   *stage
	session string
	calls   int
}

// begin starts a session with the user's prompt.
func (s *stage) begin(session, prompt string) *agent {
	a := &agent{stage: s, session: session}
	a.hook("start", object{})
	a.hook("prompt", object{"text": prompt})
	return a
}

// reply is what a hook may answer.
type reply struct{ Deny string }

func (a *agent) hook(event string, payload object) (r reply) {
	s := a.stage
	payload["session_id"] = a.session
	stdin, _ := json.Marshal(payload) // it holds only strings and numbers
	stdout, _ := s.run(s.env, stdin, succeeds, s.self, "hook", "generic", event)
	_ = json.Unmarshal([]byte(stdout), &r) // mostly it says nothing
	return r
}

// call does a tool's work between its two hooks, unless the first refuses it. The work may add its result to the call.
func (a *agent) call(name string, input object, work func(call object)) {
	a.calls++
	call := object{"id": a.session + "-" + strconv.Itoa(a.calls), "name": name, "input": input}
	if a.hook("pre-tool", object{"tool": call}).Deny != "" {
		return
	}
	work(call)
	a.hook("post-tool", object{"tool": call})
}

func (a *agent) think(text string) { a.hook("think", object{"text": text}) }
func (a *agent) say(text string)   { a.hook("say", object{"text": text}) }

// stop ends a turn with a message.
func (a *agent) stop(text string) { a.hook("stop", object{"text": text}) }

// end gives the session's last message.
func (a *agent) end(text string) {
	a.stop(text)
	a.hook("end", object{})
}

func (a *agent) read(path string) { a.call("read", object{"path": path}, func(object) {}) }

func (a *agent) write(path, content string) {
	a.call("write", object{"path": path, "content": content}, func(object) { a.stage.write(path, content) })
}

func (a *agent) edit(path, old, replacement string) {
	a.call("edit", object{"path": path, "old": old, "new": replacement}, func(object) { a.stage.replace(path, old, replacement) })
}

// command runs the program at a path, with the variables and the words that the agent typed.
func (a *agent) command(want int, variables []string, path string, words ...string) {
	a.call("command", object{"command": strings.Join(slices.Concat(variables, words), " ")}, func(call object) {
		env := a.stage.as(append(variables, "ANNALS_AGENT=generic")...)
		stdout, stderr := a.stage.run(env, nil, want, append([]string{path}, words[1:]...)...)
		call["output"], call["exit_code"] = stdout+stderr, want
	})
}

func (a *agent) test(want int)   { a.command(want, nil, a.stage.python, a.stage.tests()...) }
func (a *agent) finish(want int) { a.command(want, nil, a.stage.self, "annals", "finish") }

// reconcile makes the mistake that every agent makes in this shop: it forgets a variable, and then tries again with it.
func (a *agent) reconcile() {
	python := filepath.Base(a.stage.python)
	a.command(fails, nil, a.stage.python, python, "reconcile.py")
	a.command(succeeds, []string{"SHOP_CURRENCY=EUR"}, a.stage.python, python, "reconcile.py")
}
