package hook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
	"annals/internal/testenv"
	"annals/internal/workflow/catchup"
	"annals/internal/workflow/route"
	"annals/internal/workspace"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// repository is a checkout with a memory.
type repository struct {
	*testing.T
	root string
}

func newRepository(t *testing.T) repository {
	t.Helper()
	r := repository{t, testenv.Repo(t)}
	repo, err := git.Discover(t.Context(), r.root)
	r.check(err)
	r.check(project.Open(repo).Setup(workspace.NewConfig(nil)))
	r.check(catchup.Allow(project.Open(repo), false)) // it would start this test binary again
	r.commit("start", map[string]string{"price.py": "def price(cents):\n    return cents - 10\n"})
	return r
}

func (r repository) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r repository) commit(message string, files map[string]string) {
	r.Helper()
	for name, content := range files {
		testenv.Write(r, r.root, name, content)
	}
	testenv.Commit(r, r.root, message)
}

// call calls a capability as a person would, and returns its answer's JSON.
func (r repository) call(name, input string) map[string]any {
	r.Helper()
	all := registry.All()
	capability := all[slices.IndexFunc(all, func(c app.Capability) bool { return c.Name == name })]
	caller := app.Caller{Transport: app.CLI, Dir: r.root, Actor: event.Actor{Kind: event.Person, Name: "Dev"}}
	answer := capability.InvokeJSON(r.Context(), caller, []byte(input))
	if answer.Err != nil {
		r.Fatalf("%s %s: %v", name, input, answer.Err)
	}
	var out map[string]any
	r.check(json.Unmarshal(answer.JSON(), &out))
	return out
}

// testAgent plays one session's events through the hook, in this process.
type testAgent struct {
	repository
	id, subagent string
	advisers     []adviser
	calls        *int
}

// session returns an agent whose hook has only the given advisers, or with none given all.
func (r repository) session(id string, only ...adviser) testAgent {
	if len(only) == 0 {
		only = advisers()
	}
	return testAgent{repository: r, id: id, advisers: only, calls: new(0)}
}

// within returns a subagent of the same session.
func (a testAgent) within(subagent string) testAgent {
	a.subagent = subagent
	return a
}

func (a testAgent) send(e agent.Event) agent.Reply {
	a.Helper()
	e.Agent, e.Via, e.Session, e.Subagent, e.Dir = agent.Generic, agent.Generic, a.id, a.subagent, a.root
	e.CanTell = e.Kind != agent.EventStop && e.Kind != agent.EventCompact
	e.CanDeny = e.Kind == agent.EventPreTool
	reply, err := handle(a.Context(), a.advisers, route.Existing(a.Context(), a.root), e, func(time.Duration) {})
	a.check(err)
	return reply
}

func (a testAgent) start() agent.Reply   { return a.send(agent.Event{Kind: agent.EventStart}) }
func (a testAgent) compact() agent.Reply { return a.send(agent.Event{Kind: agent.EventCompact}) }

func (a testAgent) prompt(words string) agent.Reply {
	return a.send(agent.Event{Kind: agent.EventPrompt, Text: words})
}

func (a testAgent) stop(lastMessage string) agent.Reply {
	return a.send(agent.Event{Kind: agent.EventStop, Text: lastMessage})
}

// use plays a tool call, unless it is refused, and returns the two replies as one.
func (a testAgent) use(call agent.Call, act func() agent.Result) agent.Reply {
	a.Helper()
	*a.calls++
	call.ID = fmt.Sprint("call", *a.calls)
	reply := a.send(agent.Event{Kind: agent.EventPreTool, Call: &call})
	if reply.Deny != "" {
		return reply
	}
	time.Sleep(2 * time.Millisecond) // steps' times are in milliseconds
	call.Result = new(act())
	reply.Context = joinLines(reply.Context, a.send(agent.Event{Kind: agent.EventPostTool, Call: &call}).Context)
	return reply
}

func (a testAgent) read(path string) agent.Reply {
	a.Helper()
	call := agent.Call{Tool: "read", Kind: agent.CallRead, Reads: []agent.Read{{Path: path}}}
	return a.use(call, func() agent.Result { return agent.Result{} })
}

func (a testAgent) write(path, content string) agent.Reply {
	a.Helper()
	call := agent.Call{Tool: "write", Kind: agent.CallEdit, Edits: []agent.Edit{{Path: path, Content: &content}}}
	return a.use(call, func() agent.Result {
		testenv.Write(a, a.root, path, content)
		return agent.Result{}
	})
}

// run plays a command with a given result. The command itself is not run.
func (a testAgent) run(command string, exit int, output string) agent.Reply {
	a.Helper()
	call := agent.Call{Tool: "shell", Kind: agent.CallCommand, Command: command}
	return a.use(call, func() agent.Result { return agent.Result{Output: output, Exit: &exit, Failed: exit != 0} })
}

// says fails unless what was said holds the words.
func (r repository) says(said, words string) {
	r.Helper()
	if !strings.Contains(said, words) {
		r.Errorf("want %q in:\n%s", words, said)
	}
}

// silent fails unless the reply is empty.
func (r repository) silent(reply agent.Reply) {
	r.Helper()
	if reply != (agent.Reply{}) {
		r.Errorf("want silence, got %+v", reply)
	}
}
