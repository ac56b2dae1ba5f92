package tools

import (
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// finishClaude reads a tool's result object, or else the text that the model was given.
func finishClaude(call *agent.Call, v loose.Value) {
	r, o := call.Result, v.Object()
	switch {
	case o == nil:
		claudeText(call, v.Prose())
	case call.Kind == agent.CallCommand:
		r.Output = joinLines(o.Text("stdout"), o.Text("stderr"))
		r.Unfinished = o.Bool("interrupted") || o.Has("backgroundTaskId")
		r.Job = o.Text("backgroundTaskId")
	case call.Kind == agent.CallRead:
		file := o.Object("file")
		sawLines(call, file.Int("startLine"), file.Int("startLine")+file.Int("numLines")-1)
		if mayBeLog(file.Text("filePath")) {
			r.Output = file.Text("content")
		}
	case call.Kind == agent.CallEdit:
		before := o.Get("originalFile", "originalFileContents", "original_file")
		editedNothing := !o.Has("type") && string(before) == `""`
		if o.Text("type") == "create" || editedNothing {
			before = nil
		}
		sawContent(call, before, o.Get("content", "updated_file"))
		if o.Bool("userModified") && len(call.Edits) == 1 && o.Has("oldString") {
			call.Edits[0].Replacements = replacementsOf(o)
		}
	case claudeJob(r, o):
	default:
		r.Output = o.Get("content", "result", "stdout", "filenames").Prose()
	}
}

func claudeText(call *agent.Call, s string) {
	r := call.Result
	if r.Failed {
		first, rest, _ := strings.Cut(strings.TrimPrefix(s, "Error: "), "\n")
		if code, ok := strings.CutPrefix(first, "Exit code "); ok {
			r.Exit, s = exitCode(code), rest
		}
	}
	_, last := lastLine(s)
	for _, line := range []string{s, last} {
		r.Unfinished = r.Unfinished || startsWithAny(line, "Command running in background", "Command timed out",
			"Command was manually backgrounded", "Command did not complete within", "[Request interrupted",
			"The user doesn't want to proceed", "Permission to use", "Claude requested permissions", "<tool_use_error>")
	}
	r.Output = strings.TrimSuffix(strings.TrimPrefix(s, "<tool_use_error>"), "</tool_use_error>")
}
