package tools

import (
	"cmp"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishCopilot reads a hook's result in either spelling, or a transcript's result or error.
func finishCopilot(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	r.Output = cmp.Or(v.Prose(), o.Text("textResultForLlm", "text_result_for_llm", "content", "message", "error"))
	r.Output = withoutGuidance(r.Output)
	if kind := o.Text("resultType", "result_type"); kind != "" && kind != "success" {
		r.Failed, r.Unfinished = true, kind != "failure"
	}
	if call.Kind != agent.CallCommand && call.Tool != "read_bash" && call.Tool != "read_powershell" {
		return
	}
	if call.Tool == "run_in_terminal" {
		vsCodeCommand(r)
		return
	}
	before, last := lastLine(strings.TrimRight(r.Output, "\n"))
	if !strings.HasSuffix(last, ">") || !startsWithAny(last, "<shellId", "<exited ", "<command ") {
		return
	}
	_, code, ended := strings.Cut(strings.TrimSuffix(last, ">"), "exit code ")
	r.Output, r.Exit, r.Unfinished = before, exitCode(code), !ended
	if !ended || call.Kind != agent.CallCommand {
		r.Job = copilotJob(last)
	}
}

// vsCodeCommand reads what VS Code says around a command's output. It gives an exit code only if that is
// not 0 and the terminal reports it, so a command without one may have failed.
func vsCodeCommand(r *agent.Result) {
	if strings.HasPrefix(r.Output, "Note: The tool simplified the command") {
		_, r.Output, _ = strings.Cut(r.Output, "\n")
	}
	r.Unfinished = startsWithAny(r.Output, "Command is running in terminal", "Note: Command timed out", "Note: This terminal execution was moved",
		"The user chose to skip", "The user cancelled")
	before, last := lastLine(strings.TrimRight(r.Output, "\n"))
	if code, exited := strings.CutPrefix(last, exitedWith); exited {
		r.Output, r.Exit = strings.TrimRight(before, "\n"), exitCode(code)
	}
}

// withoutGuidance removes what hooks, ours among them, have added to a result.
func withoutGuidance(s string) string {
	if before, _, ok := strings.Cut(s, ". Additional guidance from postToolUse"); ok {
		if result, last := lastLine(before); strings.HasPrefix(last, `Tool "`) {
			return strings.TrimSuffix(result, "\n")
		}
	}
	return s
}
