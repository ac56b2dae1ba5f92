//go:build unix

package main

import (
	"encoding/json"
	"fmt"
)

// stops measures stops that claim a pass, and a finish with no task, in a session that has run the tests 100 times before.
func (w workplace) stops() {
	hook := func(word string, payload object) command {
		payload["session_id"], payload["cwd"] = "stopping", w.dir
		return command{dir: w.dir, args: []string{w.annals, "hook", "claude", word}, stdin: string(must(json.Marshal(payload)))}
	}
	calls := 0
	runTests := func(pass bool) {
		calls++
		if pass {
			w.measure(hook("post-tool", tool("PostToolUse", "Bash", calls, goTest, object{"tool_response": object{"stdout": "ok  \tshop\t0.1s\n"}})))
			return
		}
		w.measure(hook("post-tool", tool("PostToolUseFailure", "Bash", calls, goTest, object{"error": "Exit code 1\n" + trace(calls)})))
	}
	turn := func(pass bool) command {
		calls++
		w.measure(hook("prompt", object{"hook_event_name": "UserPromptSubmit", "prompt": fmt.Sprint("mend bug ", calls)}))
		content := fmt.Sprint("var n = ", calls)
		input := object{"file_path": w.file(calls), "content": content}
		w.measure(hook("pre-tool", tool("PreToolUse", "Write", calls, input, nil)))
		writeFile(w.file(calls), content)
		w.measure(hook("post-tool", tool("PostToolUse", "Write", calls, input, object{"tool_response": object{}})))
		runTests(pass)
		return hook("stop", object{"hook_event_name": "Stop", "last_assistant_message": fmt.Sprint("All ", calls, " tests pass.")})
	}
	for range 100 {
		runTests(false)
	}
	costs := w.compare(
		func(int) command { return turn(false) },
		func(int) command { return turn(true) },
		func(int) command { return command{dir: w.dir, args: []string{w.annals, "finish"}} },
		func(run int) command {
			w.do(w.dir, w.annals, "task", "start", "--title", fmt.Sprint("stopped ", run), "--scope", "**/*.go")
			return turn(true)
		},
		func(int) command { return turn(false) },
		func(int) command {
			w.do(w.dir, w.annals, "task", "pause")
			return command{dir: w.dir, args: []string{"git", "status"}}
		},
	)
	status := costs[5]
	w.ratio("a stop with a true claim, against git status in 10,000 files", costs[1], status, 2)
	w.ratio("a stop that is sent back for a false one", costs[0], status, 2)
	w.ratio("a stop with a true claim and a task", costs[3], status, 2)
	w.ratio("a stop that is sent back, with a task", costs[4], status, 2)
	w.ratio("finish with no task, against the same", costs[2], status, 5)
}
