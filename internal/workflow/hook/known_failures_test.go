package hook

import (
	"testing"

	"annals/internal/agent"
)

const recordedFix = "give one share the remainder"

func (r repository) occurrences(id string) int {
	r.Helper()
	return len(r.call("show", `{"id":"`+id+`"}`)["occurrences"].([]any))
}

func TestOutputCountsWhenItArrives(t *testing.T) {
	background := func(a testAgent) {
		a.use(agent.Call{Kind: agent.CallCommand, Command: "go test ./shop"}, func() agent.Result { return agent.Result{Job: "b1", Unfinished: true} })
	}
	look := func(call agent.Call, result agent.Result) func(testAgent) agent.Reply {
		return func(a testAgent) agent.Reply { return a.use(call, func() agent.Result { return result }) }
	}
	shown := agent.Result{Output: redOutput}
	for name, c := range map[string]struct {
		start  func(testAgent)
		look   func(testAgent) agent.Reply
		counts bool
	}{
		"its end":        {background, look(agent.Call{Kind: agent.CallHarmless}, agent.Result{Job: "b1", Output: redOutput, Exit: new(1), Failed: true}), true},
		"its file":       {background, look(agent.Call{Kind: agent.CallRead, Reads: []agent.Read{{Path: "/tmp/tasks/b1.output"}}}, shown), true},
		"its file's end": {background, look(agent.Call{Kind: agent.CallCommand, Command: "sleep 5 && tail -20 /tmp/tasks/b1.output"}, shown), true},
		"another's file": {background, look(agent.Call{Kind: agent.CallCommand, Command: "cat /tmp/tasks/b2.output"}, shown), false},
		"a redirection": {
			func(a testAgent) { a.run("go test ./shop > /tmp/run.log 2>&1", 1, "") },
			look(agent.Call{Kind: agent.CallCommand, Command: "cat /tmp/run.log"}, shown), true,
		},
		"a run that was repeated since": {
			func(a testAgent) { background(a); a.run("go test ./shop", 0, greenOutput) },
			look(agent.Call{Kind: agent.CallCommand, Command: "cat /tmp/tasks/b1.output"}, shown), false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			id := r.recordFailure(redOutput)
			r.commit("break it again", map[string]string{"price.py": "broken\n"})
			a := r.session("s", knownFailures())
			c.start(a)
			want := 1
			if reply := c.look(a); c.counts {
				r.says(reply.Context, recordedFix)
				want++
			} else {
				r.silent(reply)
			}
			r.silent(c.look(a))
			if got := r.occurrences(id); got != want {
				t.Errorf("got %d occurrences, want %d", got, want)
			}
		})
	}
}

func TestAnOldLogIsNotCounted(t *testing.T) {
	for command, want := range map[string]int{
		"gh run view 12 --log-failed | tail -40": 1,
		"kubectl logs job/ci | tail":             1,
		"python3 show.py":                        1,
		"./verify.sh | tail":                     2,
		"go test ./shop || true":                 2,
	} {
		r := newRepository(t)
		id := r.recordFailure(redOutput)
		r.commit("change something", map[string]string{"price.py": "changed\n"})
		if reply := r.session("s", knownFailures()).run(command, 0, redOutput); command == "python3 show.py" {
			r.says(reply.Context, recordedFix)
		}
		if got := r.occurrences(id); got != want {
			t.Errorf("%s: got %d occurrences, want %d", command, got, want)
		}
	}
}
