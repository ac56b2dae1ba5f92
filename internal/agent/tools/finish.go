package tools

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
	"annals/internal/text"
)

// maxOutput bounds Result.Output, in bytes.
const maxOutput = 1 << 20

// exitedWith is how several agents begin the line that gives a command's exit code.
const exitedWith = "Command exited with code "

// Finish sets call.Result from what a hook or transcript holds of the call's
// end: a string, or that agent's result object. Failed says that the agent
// reported an error. Where the response tells what a file held or which lines
// were read, it completes call.Edits and call.Reads.
func Finish(a agent.Name, call *agent.Call, response json.RawMessage, failed bool) {
	call.Result = &agent.Result{Failed: failed}
	switch v := loose.Of(response); a {
	case agent.Claude:
		finishClaude(call, v)
	case agent.Codex:
		finishCodex(call, v)
	case agent.Pi:
		finishPi(call, v)
	case agent.Cline:
		finishCline(call, v)
	case agent.Gemini, agent.Qwen:
		finishGemini(call, v)
	case agent.Copilot:
		finishCopilot(call, v)
	case agent.OpenCode:
		finishOpenCode(call, v)
	default:
		finishPlain(call, v)
	}
	r := call.Result
	if r.Exit != nil && *r.Exit != 0 {
		r.Failed = true
	}
	r.Output = Shorten(r.Output)
}

// Shorten keeps the head and tail of an output that is too long for a Result.
func Shorten(output string) string {
	const gap = "\n[…]\n"
	if len(output) <= maxOutput {
		return output
	}
	const half = (maxOutput - len(gap)) / 2
	tail := output[len(output)-half:]
	for tail != "" && !utf8.RuneStart(tail[0]) {
		tail = tail[1:]
	}
	return text.Cut(output, half) + gap + tail
}

// finishPlain reads Cursor's responses, and any other agent's: text, or an
// object with the usual names, which may come inside a string.
func finishPlain(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	if o == nil {
		r.Output = v.Prose()
		o = loose.Of([]byte(r.Output)).Object()
		if !o.Has("exitCode", "exit_code") {
			return
		}
	}
	r.Output = joinLines(o.Get("output", "stdout", "content").Prose(), o.Text("stderr", "error"))
	r.Exit = exitCode(string(o.Get("exitCode", "exit_code")))
}

// exitCode returns the number that s is, or nil.
func exitCode(s string) *int {
	n, err := strconv.Atoi(strings.TrimSpace(s))
	if err != nil {
		return nil
	}
	return &n
}

// joinLines starts b on a new line after a.
func joinLines(a, b string) string {
	if a == "" || b == "" || strings.HasSuffix(a, "\n") {
		return a + b
	}
	return a + "\n" + b
}

// lastLine splits s before its last line.
func lastLine(s string) (before, last string) {
	i := strings.LastIndexByte(s, '\n')
	return s[:max(i, 0)], s[i+1:]
}

func startsWithAny(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// sawLines notes which lines a read really returned.
func sawLines(call *agent.Call, start, end int) {
	if len(call.Reads) == 1 && 0 < start && start <= end {
		call.Reads[0].Start, call.Reads[0].End = start, end
	}
}

// sawContent notes what an edit's file held before and after it, as far as these are given.
func sawContent(call *agent.Call, before, after loose.Value) {
	if len(call.Edits) != 1 {
		return
	}
	edit := &call.Edits[0]
	edit.Before = before.Optional()
	if content := after.Optional(); content != nil {
		// The tool may have matched loosely, or the user may have changed the edit.
		if got, ok := edit.Apply(before.Text()); !ok || got != *content {
			edit.Content, edit.Replacements = content, nil
		}
	}
}
