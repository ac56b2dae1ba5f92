package tools

import (
	"cmp"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishCodex reads a tool's output, with or without the header that the model
// is given, or the record of a command's or patch's end.
func finishCodex(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	if o != nil {
		status := o.Text("status")
		r.Output = cmp.Or(o.Get("aggregated_output", "output", "content").Prose(), joinLines(o.Text("stdout"), o.Text("stderr")))
		r.Exit = exitCode(string(o.Get("exit_code")))
		r.Failed = r.Failed || status == "failed" || status == "declined" || string(o.Get("success")) == "false" || o.Bool("isError")
		r.Unfinished = status == "declined" || status == "in_progress"
		return
	}
	s := v.Prose()
	if old := loose.Of([]byte(s)).Object(); old.Object("metadata").Has("exit_code") {
		r.Output, r.Exit = old.Text("output"), exitCode(string(old.Object("metadata").Get("exit_code")))
		return
	}
	h, output := codexHeader(s)
	r.Output, r.Exit = output, h.exit
	_, last := lastLine(s)
	r.Unfinished = h.process != "" || startsWithAny(output, "command timed out") || startsWithAny(last, "aborted by user")
	if h.exit == nil && startsWithAny(s, "apply_patch verification failed", "patch rejected", "exec_command failed",
		"exec command rejected", "failed to parse function arguments", "unsupported call", "unsupported custom tool call") {
		r.Failed, r.Unfinished = true, call.Kind == agent.CallCommand
	}
}

// RunningProcess returns the id by which Codex polls a command that its response
// says is still running, or "".
func RunningProcess(response loose.Value) string {
	h, _ := codexHeader(response.Prose())
	return h.process
}

// header is what Codex puts before a command's output.
type header struct {
	exit    *int
	process string
}

// codexHeader splits the header off s. Text that has none is returned whole.
func codexHeader(s string) (header, string) {
	var h header
	for rest := s; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		value := line[strings.LastIndexByte(line, ' ')+1:]
		switch {
		case line == "Output:" && !strings.HasPrefix(s, line):
			return h, rest
		case startsWithAny(line, "Exit code: ", "Process exited with code "):
			h.exit = exitCode(value)
		case startsWithAny(line, "Process running with session ID "):
			h.process = value
		case !startsWithAny(line, "Chunk ID: ", "Wall time: ", "Original token count: ", "Total output lines: "):
			return header{}, s
		}
	}
	return header{}, s
}
