package payload_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"annals/internal/agent"
	"annals/internal/agent/payload"
)

// in returns a run whose input has a session id and the given members.
func in(via agent.Name, event, members string) run {
	return run{via, event, `{` + strings.TrimPrefix(members+`,"session_id":"s"}`, ",")}
}

var understood = []struct {
	name string
	run  run
	want string
}{
	{"an agent's name for the event", in(agent.Claude, "SessionStart", ``), `claude start can-tell`},
	{"another spelling", in(agent.Claude, "session-end", ``), `claude end`},
	{"the payload's name wins", in(agent.Claude, "stop", `"hook_event_name":"PreCompact"`), `claude compact`},
	{"start after compaction", in(agent.Codex, "start", `"source":"compact"`), `codex start forgot can-tell`},
	{"start after clear", in(agent.Gemini, "start", `"source":"clear"`), `gemini start forgot can-tell`},
	{"resume forgets nothing", in(agent.Claude, "start", `"source":"resume"`), `claude start can-tell`},
	{"Gemini's real compaction", in(agent.Gemini, "compact", `"trigger":"manual"`), `gemini compact`},
	{"Claude's automatic compaction", in(agent.Claude, "compact", `"trigger":"auto"`), `claude compact`},
	{"a field of another type", in(agent.Claude, "prompt", `"source":{},"prompt":"hi"`), `claude prompt can-tell "hi"`},
	{"a byte order mark", run{agent.Cursor, "stop", "\uFEFF" + `{"conversation_id":"s"}`}, `cursor stop`},
	{
		"a prompt that only mentions hook context", in(agent.Gemini, "prompt", `"prompt":"what is </hook_context> for"`),
		`gemini prompt can-tell "what is </hook_context> for"`,
	},
	{"Gemini's stop without a transcript", in(agent.Gemini, "stop", `"prompt_response":"ok"`), `gemini stop "ok"`},
	{"Cursor runs Claude's settings", in(agent.Claude, "prompt", `"cursor_version":"2","prompt":"hi"`), `cursor prompt via=claude "hi"`},
	{"Claude with a timestamp", in(agent.Claude, "stop", `"timestamp":1,"permission_mode":"default"`), `claude stop`},
	{
		"Cursor's subagent has no id",
		in(agent.Cursor, "subagentStop", `"summary":"ok","transcript_path":"/t/s.jsonl","agent_transcript_path":"/t/a1.jsonl"`),
		`cursor say subagent=a1 transcript=a1.jsonl "ok"`,
	},
	{"a nameless subagent", in(agent.Codex, "SubagentStop", `"transcript_path":"/t/s.jsonl"`), `codex say subagent=subagent`},
	{
		"Cursor's file edit", in(agent.Cursor, "afterFileEdit", `"file_path":"a","edits":[{"old_string":"x","new_string":"y"}]`),
		`cursor post-tool edit(Write) a "x">"y" output=""`,
	},
	{
		"Cursor's time-out",
		in(agent.Cursor, "postToolUseFailure", `"tool_name":"Shell","tool_input":{"command":"make"},"error_message":"late","failure_type":"timeout"`),
		`cursor post-tool can-tell command(Shell) "make" output="late" failed unfinished`,
	},
	{
		"an interrupt",
		in(agent.Claude, "PostToolUseFailure", `"tool_name":"Bash","tool_input":{"command":"make"},"error":"cut","is_interrupt":true`),
		`claude post-tool can-tell command(Bash) "make" output="cut" failed unfinished`,
	},
	{
		"Copilot's arguments as a string", in(agent.Copilot, "pre-tool", `"toolName":"bash","toolArgs":"{\"command\":\"make\"}"`),
		`copilot pre-tool can-tell command(bash) "make"`,
	},
	{"generic prompt", in(agent.Generic, "prompt", `"text":"hi"`), `generic prompt can-tell "hi"`},
	{
		"generic subagent", in(agent.Generic, "stop", `"subagent":"a","transcript_path":"a.log","text":"ok"`),
		`generic say subagent=a transcript=a.log "ok"`,
	},
	{
		"generic read", in(agent.Generic, "pre-tool", `"tool":{"id":"1","name":"read","input":{"path":"a","start":3,"end":9}}`),
		`generic pre-tool can-tell read(read) id=1 a:3-9`,
	},
	{
		"generic edit", in(agent.Generic, "post-tool", `"tool":{"name":"edit","input":{"path":"a","old":"x","new":"y"},"failed":true}`),
		`generic post-tool can-tell edit(edit) a "x">"y" output="" failed`,
	},
	{
		"generic write", in(agent.Generic, "pre-tool", `"tool":{"name":"write","input":{"path":"a","content":""}}`),
		`generic pre-tool can-tell edit(write) a whole`,
	},
	{
		"generic command",
		in(agent.Generic, "post-tool", `"tool":{"name":"command","input":{"command":"make","cwd":"sub"},"output":"no","exit_code":2}`),
		`generic post-tool can-tell command(command) "make" in=sub output="no" exit=2 failed`,
	},
	{"generic unknown tool", in(agent.Generic, "pre-tool", `"tool":{"name":"Bash"}`), `generic pre-tool can-tell unknown(Bash)`},
	{
		"generic in Claude's shape", in(agent.Generic, "pre-tool", `"tool_name":"Bash","tool_input":{"command":"make"}`),
		`generic pre-tool can-tell command(Bash) "make"`,
	},
	{"OpenCode's prompt", in(agent.OpenCode, "prompt", `"text":"hi"`), `opencode prompt can-tell "hi"`},
	{
		"OpenCode's command",
		in(agent.OpenCode, "post-tool", `"tool":{"name":"bash","input":{"command":"make"},"output":"no","metadata":{"exit":2}}`),
		`opencode post-tool can-tell command(bash) "make" output="no" exit=2 failed`,
	},
}

func TestParse(t *testing.T) {
	for _, c := range understood {
		if got := describe(c.run.parse()); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestParseTellsIgnoredFromBroken(t *testing.T) {
	for _, c := range []struct {
		run     run
		ignored bool
	}{
		{in(agent.Claude, "Notification", ``), true},
		{in(agent.Claude, "start", `"hook_event_name":"SubagentStart"`), true},
		{in(agent.Cursor, "post-tool", `"hook_event_name":"afterShellExecution"`), true},
		{in(agent.Gemini, "compact", `"trigger":"auto"`), true},
		{in(agent.Claude, "pre-tool", ``), false},
		{in("nobody", "start", ``), false},
		{run{agent.Claude, "start", ``}, false},
		{run{agent.Claude, "start", `null`}, false},
		{run{agent.Claude, "start", `[1]`}, false},
		{run{agent.Claude, "start", `{"session_id":7}`}, false},
		{run{agent.Claude, "start", `{"session_id":"s"`}, false},
	} {
		if _, err := c.run.parse(); err == nil || errors.Is(err, payload.ErrIgnored) != c.ignored {
			t.Errorf("%v: got %v, want an error with ignored=%t", c.run, err, c.ignored)
		}
	}
}

func TestParseDropsTheUsersAddress(t *testing.T) {
	for _, r := range recordings(t)["testdata/cursor"] {
		e, _ := r.parse()
		if kept := fmt.Sprint(e, e.Call); strings.Contains(kept, "@example.com") {
			t.Errorf("kept %s", kept)
		}
	}
}

func TestRender(t *testing.T) {
	const (
		tool   = `"tool_name":"t"`
		nested = `{"hookSpecificOutput":{"additionalContext":"fact","hookEventName":%q}}`
	)
	for _, c := range []struct {
		run  run
		want string
	}{
		{in(agent.Claude, "start", ``), fmt.Sprintf(nested, "SessionStart")},
		{in(agent.Claude, "post-tool", tool+`,"hook_event_name":"PostToolUseFailure"`), fmt.Sprintf(nested, "PostToolUseFailure")},
		{in(agent.Codex, "pre-tool", tool), fmt.Sprintf(nested, "PreToolUse")},
		{in(agent.Gemini, "post-tool", tool+`,"hook_event_name":"AfterTool"`), fmt.Sprintf(nested, "AfterTool")},
		{in(agent.Cursor, "start", ``), `{"additional_context":"fact"}`},
		{in(agent.Copilot, "post-tool", tool), `{"additionalContext":"fact"}`},
		{in(agent.Claude, "start", `"timestamp":"now"`), `{"additionalContext":"fact"}`},
		{in(agent.Copilot, "start", `"hook_event_name":"SessionStart"`), `{"additionalContext":"fact",` + fmt.Sprintf(nested, "SessionStart")[1:]},
		{
			in(agent.Copilot, "stop", `"hook_event_name":"Stop"`),
			`{"decision":"block","hookSpecificOutput":{"decision":"block","hookEventName":"Stop","reason":"go on"},"reason":"go on"}`,
		},
		{in(agent.Qwen, "pre-tool", tool), ``},
		{in(agent.OpenCode, "start", ``), `{"context":"fact"}`},
		{in(agent.Generic, "prompt", ``), `{"context":"fact"}`},

		{in(agent.Claude, "stop", ``), `{"decision":"block","reason":"go on"}`},
		{in(agent.Codex, "stop", ``), `{"decision":"block","reason":"go on"}`},
		{in(agent.Copilot, "stop", ``), `{"decision":"block","reason":"go on"}`},
		{in(agent.Gemini, "stop", ``), `{"decision":"deny","reason":"go on"}`},
		{in(agent.Cursor, "stop", ``), `{"followup_message":"go on"}`},
		{in(agent.Generic, "stop", ``), `{"block":"go on"}`},

		{in(agent.Claude, "SubagentStop", ``), ``},
		{in(agent.Claude, "compact", ``), ``},
		{in(agent.Claude, "end", ``), ``},
		{in(agent.Gemini, "pre-tool", tool), ``},
		{in(agent.Cursor, "pre-tool", tool), ``},
		{in(agent.Cursor, "prompt", ``), ``},
		{in(agent.OpenCode, "pre-tool", tool), ``},
		{in(agent.OpenCode, "post-tool", `"tool":{"name":"read","failed":true}`), ``},
		{in(agent.Gemini, "post-tool", tool+`,"tool_response":{"error":{"message":"no"}}`), ``},
	} {
		e, err := c.run.parse()
		if err != nil {
			t.Fatal(err)
		}
		if got := payload.Render(e, agent.Reply{Context: "fact", Block: "go on"}); strings.TrimSpace(string(got)) != c.want {
			t.Errorf("%v:\n got %s\nwant %s", c.run, got, c.want)
		}
		if got := payload.Render(e, agent.Reply{}); got != nil {
			t.Errorf("%v: got %s for an empty reply", c.run, got)
		}
	}
}

func TestRenderDeniesOnlyBeforeATool(t *testing.T) {
	const (
		tool   = `"tool_name":"t"`
		nested = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"tried\n\nfact"}}`
	)
	for name, want := range map[agent.Name]string{
		agent.Claude:   nested,
		agent.Codex:    nested,
		agent.Gemini:   `{"decision":"deny","reason":"tried\n\nfact"}`,
		agent.Cursor:   `{"agent_message":"tried\n\nfact","permission":"deny","user_message":"tried\n\nfact"}`,
		agent.Copilot:  `{"permissionDecision":"deny","permissionDecisionReason":"tried\n\nfact"}`,
		agent.Qwen:     nested,
		agent.Pi:       `{"deny":"tried\n\nfact"}`,
		agent.Cline:    `{"deny":"tried\n\nfact"}`,
		agent.OpenCode: `{"deny":"tried\n\nfact"}`,
		agent.Generic:  `{"deny":"tried\n\nfact"}`,
	} {
		e, _ := in(name, "pre-tool", tool).parse()
		if got := payload.Render(e, agent.Reply{Deny: "tried", Context: "fact"}); !e.CanDeny || string(got) != want+"\n" {
			t.Errorf("%s: CanDeny is %t\n got %s\nwant %s", name, e.CanDeny, got, want)
		}
		for _, event := range []string{"start", "prompt", "post-tool", "stop"} {
			e, _ := in(name, event, tool).parse()
			if got := payload.Render(e, agent.Reply{Deny: "tried"}); e.CanDeny || got != nil {
				t.Errorf("%s %s: CanDeny is %t, and the answer is %s", name, event, e.CanDeny, got)
			}
		}
	}
}

// FuzzParse checks the promises of Parse and Render on any input.
func FuzzParse(f *testing.F) {
	for _, c := range understood {
		f.Add(string(c.run.via), c.run.event, c.run.stdin)
	}
	for _, runs := range recordings(f) {
		for _, r := range runs {
			f.Add(string(r.via), r.event, r.stdin)
		}
	}
	f.Fuzz(func(t *testing.T, via, event, stdin string) {
		e, err := run{agent.Name(via), event, stdin}.parse()
		if err != nil {
			return
		}
		ended := e.Kind == agent.EventPostTool
		switch {
		case e.Kind == "" || e.Session == "":
			t.Errorf("no kind or session: %+v", e)
		case (e.Call != nil) != (ended || e.Kind == agent.EventPreTool):
			t.Errorf("%s has call %+v", e.Kind, e.Call)
		case e.Call != nil && (e.Call.Result != nil) != ended:
			t.Errorf("%s has result %+v", e.Kind, e.Call.Result)
		case e.Kind == agent.EventStop && e.Subagent != "":
			t.Error("a subagent stopped the session")
		}
		out := payload.Render(e, agent.Reply{Context: stdin, Block: stdin})
		if heard := e.CanTell || e.Kind == agent.EventStop; heard != json.Valid(out) {
			t.Errorf("%+v is answered with %q", e, out)
		}
	})
}
