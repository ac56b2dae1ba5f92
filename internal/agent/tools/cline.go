package tools

import (
	"cmp"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishCline reads the results of a call, which has one for each file or command that it was given.
func finishCline(call *agent.Call, v loose.Value) {
	r, output := call.Result, v.Object().Get("output", "content")
	if output.IsString() && loose.Of([]byte(output.Text())).Object().Has("success") {
		output = loose.Of([]byte(output.Text()))
	}
	results := []loose.Object{output.Object()}
	for item := range output.Items() {
		results = append(results, item.Object())
	}
	for _, result := range results {
		if result.Has("success") {
			clineResult(call, result)
		}
	}
	r.Output = cmp.Or(r.Output, output.Prose())
	r.Unfinished = r.Unfinished || (call.Kind == agent.CallCommand && r.Exit == nil)
}

func clineResult(call *agent.Call, result loose.Object) {
	r := call.Result
	text := cmp.Or(result.Text("result"), result.Text("error"))
	code, exited := strings.CutPrefix(result.Text("error"), exitedWith)
	switch {
	case call.Kind != agent.CallCommand:
	case exited:
		text, r.Exit = strings.TrimPrefix(text, "["+exitedWith+code+"]\n"), exitCode(code)
	case result.Bool("success"):
		r.Exit = cmp.Or(r.Exit, new(0))
	default:
		r.Unfinished = true
	}
	r.Failed = r.Failed || !result.Bool("success")
	r.Output = joinLines(r.Output, text)
}
