package tools

import (
	"cmp"
	"fmt"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishGemini reads a hook's tool_response, or a transcript's record of the whole call. Qwen Code's are of the same kind.
func finishGemini(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	s := cmp.Or(v.Prose(), o.Get("llmContent").Prose(), o.Object("resultDisplay").Text("text"), o.Object("error").Text("message"))
	for _, part := range o.Objects("result") {
		s = joinLines(s, part.Object("functionResponse").Object("response").Text("output", "error"))
	}
	r.Failed = r.Failed || o.Has("error") || o.Text("status") == "error" || o.Text("status") == "cancelled"
	r.Unfinished = o.Text("status") == "cancelled"

	if i := strings.LastIndex(s, "\n\n<hook_context>"); i >= 0 {
		s = s[:i]
	}
	if inner, ok := strings.CutPrefix(s, "<untrusted_context>"); ok {
		s = strings.Trim(strings.TrimSuffix(strings.TrimSpace(inner), "</untrusted_context>"), "\n")
	}
	r.Output = s

	switch call.Kind {
	case agent.CallCommand:
		geminiCommand(r)
		if shown := o.Object("resultDisplay"); shown.Text("type") == "shell_result" { // which is free of what hooks added
			r.Output, r.Exit = shown.Text("output"), exitCode(string(shown.Get("exitCode")))
			r.Unfinished = r.Exit == nil
		}
	case agent.CallRead:
		if _, status, ok := strings.Cut(s, "\nStatus: Showing lines "); ok && strings.HasPrefix(strings.TrimSpace(s), "IMPORTANT:") {
			var start, end int
			_, _ = fmt.Sscanf(status, "%d-%d", &start, &end) // sawLines ignores what is not a range
			sawLines(call, start, end)
		}
	case agent.CallEdit:
		if shown := o.Object("returnDisplay", "resultDisplay"); !shown.Bool("isNewFile") {
			sawContent(call, shown.Get("originalContent"), shown.Get("newContent"))
		}
	}
}

// geminiCommand takes the labelled lines from around a command's output.
func geminiCommand(r *agent.Result) {
	s := r.Output
	if strings.HasPrefix(s, "Command: ") { // older versions repeat it
		if i := strings.Index(s, "\nOutput: "); i >= 0 {
			s = s[i+1:]
		}
	}
	s, ok := strings.CutPrefix(s, "Output: ")
	if !ok { // it was cancelled, timed out or was sent to the background
		r.Unfinished = r.Unfinished || startsWithAny(s, "Command was ", "Command moved to background", "Command is running in background")
		return
	}
	if !r.Failed {
		r.Exit = new(0) // which goes without saying
	}
	// The labels come in a fixed order, so a line of output that looks like one mostly stays.
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"} {
		before, last := lastLine(s)
		value, ok := strings.CutPrefix(last, label)
		if !ok || before == "" {
			continue
		}
		s = before
		switch {
		case label == "Exit Code: ":
			r.Exit = exitCode(value)
		case label == "Signal: " && value != "(none)" && value != "0":
			r.Exit, r.Unfinished = nil, true
		}
	}
	r.Output = s
	if s == "(empty)" {
		r.Output = ""
	}
}
