package tools

import (
	"cmp"
	"strconv"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishOpenCode reads what a plugin is handed after a call, or the state of a transcript's tool part.
func finishOpenCode(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	metadata := o.Object("metadata")
	r.Output = cmp.Or(v.Prose(), o.Get("output", "error", "content").Prose())
	r.Failed = r.Failed || o.Text("status") == "error"
	aborted := r.Failed && r.Output == "Tool execution aborted"
	r.Unfinished = metadata.Bool("interrupted") || aborted

	switch call.Kind {
	case agent.CallCommand:
		r.Exit = exitCode(string(metadata.Get("exit")))
		timedOut := metadata.Has("output") && r.Exit == nil
		r.Unfinished = r.Unfinished || timedOut
		// Plugins, ours among them, add their notes to the output but not to this copy of it.
		if own := metadata.Get("output"); own.IsString() && strings.HasPrefix(r.Output, own.Text()) && !metadata.Bool("truncated") {
			r.Output = own.Text()
		}
	case agent.CallRead:
		start, end := numberedLines(r.Output)
		sawLines(call, start, end)
	case agent.CallEdit:
		if diff := metadata.Object("filediff"); string(diff.Get("before")) != `""` {
			sawContent(call, diff.Get("before"), diff.Get("after"))
		}
	}
}

// numberedLines returns the first and last number of the run of lines in s that start like "12: ".
func numberedLines(s string) (first, last int) {
	for line := range strings.Lines(s) {
		label, _, _ := strings.Cut(strings.TrimPrefix(line, "<content>"), ":")
		if n, err := strconv.Atoi(label); err == nil && (first == 0 || n == last+1) {
			first, last = cmp.Or(first, n), n
		}
	}
	return first, last
}
