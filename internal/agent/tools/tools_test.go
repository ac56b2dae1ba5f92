package tools_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"annals/internal/agent"
	"annals/internal/agent/tools"
)

func marshal(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

func command(line, dir string) agent.Call {
	return agent.Call{Kind: agent.CallCommand, Command: line, Dir: dir}
}

func reading(start, end int) agent.Call {
	return agent.Call{Kind: agent.CallRead, Reads: []agent.Read{{Path: "f", Start: start, End: end}}}
}

func editing(edits ...agent.Edit) agent.Call { return agent.Call{Kind: agent.CallEdit, Edits: edits} }

func replacing(all ...agent.Replacement) agent.Call {
	return editing(agent.Edit{Path: "f", Replacements: all})
}

func TestCall(t *testing.T) {
	ab, allAB := agent.Replacement{Old: "a", New: "b"}, agent.Replacement{Old: "a", New: "b", All: true}
	harmless, unknown := agent.Call{Kind: agent.CallHarmless}, agent.Call{Kind: agent.CallUnknown}
	for _, c := range []struct {
		agent       agent.Name
		tool, input string
		want        agent.Call
	}{
		{agent.Claude, "Bash", `{"command":"make"}`, command("make", "")},
		{agent.Codex, "exec_command", `"{\"cmd\":\"make\",\"workdir\":\"web\"}"`, command("make", "web")},
		{agent.Codex, "shell", `{"command":["/bin/bash","-lc","make"]}`, command("make", "")},
		{agent.Codex, "shell", `{"command":["echo","it's",""],"cwd":"file:///C:/src"}`, command(`echo 'it'\''s' ''`, "C:/src")},
		{agent.Claude, "Bash", `{"command":7}`, agent.Call{Kind: agent.CallUnknown, Input: "command=7"}},

		{agent.Claude, "Read", `{"file_path":"f"}`, reading(1, 0)},
		{agent.Claude, "Read", `{"file_path":"f","offset":"10","limit":5}`, reading(10, 14)},
		{agent.Gemini, "read_file", `{"file_path":"f","offset":10,"limit":5}`, reading(11, 15)},
		{agent.Gemini, "read_file", `{"file_path":"f","start_line":2,"end_line":3}`, reading(2, 3)},
		{agent.Copilot, "view", `{"path":"f","view_range":[4,-1]}`, reading(4, 0)},
		{agent.Copilot, "str_replace_editor", `{"command":"view","path":"f"}`, reading(1, 0)},

		{agent.Claude, "MultiEdit", `{"file_path":"f","edits":[{"old_string":"a","new_string":"b"},{"old_string":"a","new_string":"b","replace_all":true}]}`, replacing(ab, allAB)},
		{agent.Claude, "NotebookEdit", `{"notebook_path":"f","new_source":"x"}`, replacing()},
		{agent.Gemini, "replace", `{"file_path":"f","old_string":"a","new_string":"b","expected_replacements":2}`, replacing(allAB)},
		{agent.Copilot, "Edit", `{"path":"f","old_str":"a","new_str":"b"}`, replacing(ab)},
		{agent.OpenCode, "edit", `{"filePath":"f","oldString":"a","newString":"b","replaceAll":true}`, replacing(allAB)},
		{agent.Cursor, "Write", `{"path":"f","contents":""}`, editing(agent.Edit{Path: "f", Content: new("")})},
		{agent.Cursor, "Delete", `{"path":"f"}`, editing(agent.Edit{Path: "f", Delete: true})},
		{agent.Copilot, "Edit", `"*** Begin Patch\n*** Delete File: f\n*** End Patch"`, editing(agent.Edit{Path: "f", Delete: true})},

		{agent.Claude, "Grep", `{"pattern": "x", "-n": true}`, agent.Call{Kind: agent.CallHarmless, Input: "pattern=x -n=true"}},
		{agent.Claude, "mcp__annals__add", ``, harmless},
		{agent.Gemini, "mcp_annals_add", ``, harmless},
		{agent.Copilot, "annals-add", ``, harmless},
		{agent.OpenCode, "annals_add", ``, harmless},
		{agent.Claude, "mcp__annals2__add", ``, unknown},
		{agent.Claude, "exec", ``, unknown},
		{agent.Codex, "write_stdin", `{"chars":"y"}`, agent.Call{Kind: agent.CallUnknown, Input: "chars=y"}},
	} {
		c.want.Tool = c.tool
		if got := tools.Call(c.agent, c.tool, json.RawMessage(c.input)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %s %s:\n got %+v\nwant %+v", c.agent, c.tool, c.input, got, c.want)
		}
	}
}

const patch = `*** Begin Patch
*** Add File: new
+*** one
+
*** Update File: old
*** Move to: moved
@@ func b
-	x
+	y

 end
*** End of File
*** Delete File: gone
*** End Patch
`

func TestPatchInEveryWrapping(t *testing.T) {
	for tool, input := range map[string]json.RawMessage{
		"apply_patch": marshal(map[string]string{"command": patch}),
		"ApplyPatch":  marshal(strings.ReplaceAll(patch, "\n", "\r\n")),
		"patch":       json.RawMessage(patch),
		"shell":       marshal(map[string][]string{"command": {"apply_patch", patch}}),
	} {
		edits := tools.Call(agent.Codex, tool, input).Edits
		if len(edits) != 3 || *edits[0].Content != "*** one\n\n" || edits[1].MoveTo != "moved" || !edits[2].Delete {
			t.Fatalf("%s: got %+v", tool, edits)
		}
		if got, _ := edits[1].Apply("func a\n\tx\n\nend\nfunc b\n\tx\n\nend\n"); got != "func a\n\tx\n\nend\nfunc b\n\ty\n\nend\n" {
			t.Errorf("%s: the hunk made %q", tool, got)
		}
	}
}

func TestFinishCommand(t *testing.T) {
	passed := agent.Result{Output: "out", Exit: new(0)}
	failed := agent.Result{Output: "out", Exit: new(2), Failed: true}
	running := agent.Result{Output: "out", Unfinished: true}
	for _, c := range []struct {
		agent    agent.Name
		response string
		failed   bool
		want     agent.Result
	}{
		{agent.Claude, `{"stdout":"out","stderr":"err"}`, false, agent.Result{Output: "out\nerr"}},
		{agent.Claude, `"Exit code 2\nout"`, true, failed},
		{agent.Claude, `"Exit code 2"`, false, agent.Result{Output: "Exit code 2"}},
		{agent.Claude, `{"stdout":"out","backgroundTaskId":"b"}`, false, agent.Result{Output: "out", Unfinished: true, Job: "b"}},
		{agent.Claude, `"<tool_use_error>out</tool_use_error>"`, true, agent.Result{Output: "out", Failed: true, Unfinished: true}},
		{agent.Codex, `"Exit code: 2\nWall time: 1 seconds\nOutput:\nout"`, false, failed},
		{agent.Codex, `"Exit code: 2\nis all it printed"`, false, agent.Result{Output: "Exit code: 2\nis all it printed"}},
		{agent.Codex, `"Chunk ID: a\nProcess running with session ID 7\nOutput:\nout"`, false, running},
		{agent.Codex, `"{\"output\":\"out\",\"metadata\":{\"exit_code\":2}}"`, false, failed},
		{agent.Gemini, `{"llmContent":"<untrusted_context>\nOutput: out\nExit Code: 2\nProcess Group PGID: 1\n</untrusted_context>"}`, false, failed},
		{agent.Gemini, `{"llmContent":"Output: out\nProcess Group PGID: 1"}`, false, passed},
		{agent.Gemini, `{"llmContent":"Output: out\nSignal: 9\nProcess Group PGID: 1"}`, false, running},
		{agent.Cursor, `"{\"exitCode\":2,\"stdout\":\"out\"}"`, false, failed},
		{agent.Cursor, `"{\"a\":1}"`, false, agent.Result{Output: `{"a":1}`}},
		{agent.Copilot, `{"resultType":"success","textResultForLlm":"out\n<shellId: 0 completed with exit code 2>"}`, false, failed},
		{agent.Copilot, `{"content":"out\n<exited with exit code 2>\n\nTool \"bash\" succeeded. Additional guidance from postToolUse hooks:\nA fix."}`, false, failed},
		{agent.Copilot, `{"text_result_for_llm":"out\n<command with shellId: 3 is still running after 30 seconds>"}`, false, agent.Result{Output: "out", Unfinished: true, Job: "3"}},
		{agent.OpenCode, `{"output":"out\n\nA fix.","metadata":{"output":"out","exit":2}}`, false, failed},
		{agent.OpenCode, `{"output":"out","metadata":{"output":"out","exit":null}}`, false, running},
		{agent.Generic, `{"output":"out","exit_code":0}`, false, passed},
	} {
		call := command("make", "")
		if tools.Finish(c.agent, &call, json.RawMessage(c.response), c.failed); !reflect.DeepEqual(*call.Result, c.want) {
			t.Errorf("%s %s: got %s", c.agent, c.response, marshal(call.Result))
		}
	}
}

func TestFinishCompletesReadsAndEdits(t *testing.T) {
	ab := agent.Replacement{Old: "a", New: "b"}
	for _, c := range []struct {
		agent      agent.Name
		response   string
		call, want agent.Call
	}{
		{agent.Claude, `{"file":{"startLine":3,"numLines":2}}`, reading(3, 0), reading(3, 4)},
		{agent.Gemini, `{"llmContent":"\nIMPORTANT: cut.\nStatus: Showing lines 1-20 of 99 total lines."}`, reading(1, 0), reading(1, 20)},
		{agent.Claude, `{"type":"create","originalFile":""}`, replacing(), replacing()},
		{agent.Claude, `{"type":"update","originalFile":""}`, replacing(), editing(agent.Edit{Path: "f", Before: new("")})},
		{agent.Claude, `{"userModified":true,"oldString":"a","newString":"c"}`, replacing(ab), replacing(agent.Replacement{Old: "a", New: "c"})},
		{agent.Gemini, `{"returnDisplay":{"originalContent":"A","newContent":"b"}}`, replacing(ab), editing(agent.Edit{Path: "f", Before: new("A"), Content: new("b")})},
	} {
		tools.Finish(c.agent, &c.call, json.RawMessage(c.response), false)
		if c.call.Result = nil; !reflect.DeepEqual(c.call, c.want) {
			t.Errorf("%s %s: got %s", c.agent, c.response, marshal(c.call))
		}
	}
}

func TestLongOutputKeepsItsEnds(t *testing.T) {
	call := command("make", "")
	tools.Finish(agent.Claude, &call, marshal("first"+strings.Repeat("€", 1<<20)+"last"), false)
	if s := call.Result.Output; len(s) > 1<<20 || !utf8.ValidString(s) || !strings.HasPrefix(s, "first") || !strings.HasSuffix(s, "last") {
		t.Errorf("got %d bytes: %.20q", len(s), s)
	}
}

func TestAHugeInputIsAnUnknownTools(t *testing.T) {
	for size, want := range map[int]agent.CallKind{7 << 20: agent.CallEdit, 9 << 20: agent.CallUnknown} {
		call := tools.Call(agent.Claude, "Write", json.RawMessage(`{"file_path":"a","content":"`+strings.Repeat("x", size)+`"}`))
		if call.Kind != want || len(call.Input) > 1100 {
			t.Errorf("%d bytes give a call of kind %v, with an input of %d", size, call.Kind, len(call.Input))
		}
	}
}

func FuzzCallAndFinish(f *testing.F) {
	f.Add("apply_patch", patch, `"Exit code: 1\nOutput:\n"`)
	f.Add("Bash", `{"command":["sh","-c","x"],"cwd":"file:///x"}`, `{"llmContent":"Output: x\nExit Code: 1"}`)
	f.Add("run_commands", `{"commands":["a",{"command":"b","args":["c"]}]}`, `{"output":[{"success":false,"error":"Command exited with code 1"}]}`)
	f.Add("multi_replace_string_in_file", `{"replacements":[{"filePath":"f","oldString":"a"}]}`, `""`)
	f.Add("view", `{"path":"f","view_range":[1,2]}`, `{"output":"1: x"}`)
	f.Fuzz(func(t *testing.T, tool, input, response string) {
		for _, a := range agent.Known() {
			call := tools.Call(a, tool, json.RawMessage(input))
			tools.Finish(a, &call, json.RawMessage(response), false)
			if (call.Kind == agent.CallEdit) != (len(call.Edits) > 0) || (call.Kind == agent.CallCommand) != (call.Command != "") || call.Result == nil {
				t.Errorf("%s: got %+v", a, call)
			}
		}
	})
}
