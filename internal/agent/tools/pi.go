package tools

import (
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishPi reads what Pi's extension passes on, or the message that holds a result in its transcript.
func finishPi(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	r.Output = o.Text("output")
	for _, block := range o.Objects("content") {
		r.Output = block.Text("text") // later blocks are what extensions, ours among them, have added
		break
	}
	if call.Kind != agent.CallCommand {
		return
	}
	if !r.Failed {
		r.Exit = new(0)
		return
	}
	before, last := lastLine(r.Output)
	code, exited := strings.CutPrefix(last, exitedWith)
	if exited {
		r.Output, r.Exit = strings.TrimSuffix(before, "\n"), exitCode(code)
	}
	r.Unfinished = !exited // it was refused, aborted or timed out
}
