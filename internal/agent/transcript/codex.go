package transcript

import (
	"cmp"
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools"
	"annals/internal/agent/tools/loose"
)

// Codex logs most things twice: as an item of the model's conversation, and as
// an event for the user's screen. Prompts are taken from events, which leave
// out injected context, and the rest from items. Events add the commands and
// patches that have no item because a script made them.

func codexFormat() format {
	return format{agent: agent.Codex, describe: describeCodex, decode: newCodex().decode, find: findCodex}
}

func findCodex(ctx context.Context, s search) (found []Source) {
	for _, folder := range []string{"sessions", "archived_sessions"} {
		found = append(found, s.below(ctx, s.place(s.getenv("CODEX_HOME"), ".codex", folder))...)
	}
	return found
}

func describeCodex(s *Source, line loose.Object) bool {
	if line.Text("type") != "session_meta" {
		return false
	}
	meta := line.Object("payload")
	s.Session, s.Dir, s.Started = meta.Text("id"), meta.Text("cwd"), timeOf(meta.Get("timestamp"))
	s.Commit, s.Branch = meta.Object("git").Text("commit_hash"), meta.Object("git").Text("branch")
	spawn := meta.Object("source").Object("subagent").Object("thread_spawn")
	if parent := cmp.Or(meta.Text("parent_thread_id"), spawn.Text("parent_thread_id")); parent != "" {
		s.Subagent, s.Session = s.Session, parent
		if root := meta.Text("session_id"); root != "" && root != s.Subagent {
			s.Session = root
		}
	}
	return s.Session != ""
}

// codex joins the output of a long command, which the model polls for, to its call.
type codex struct {
	running map[string]string // the id of the call that started each process
	polls   map[string]string // the process that each awaited poll asks about
}

func newCodex() codex { return codex{map[string]string{}, map[string]string{}} }

func (c codex) decode(q *queue, line loose.Object) {
	q.time = timeOf(line.Get("timestamp"))
	switch payload := line.Object("payload"); line.Text("type") {
	case "turn_context":
		q.dir = payload.Text("cwd")
	case "response_item":
		c.item(q, payload)
	case "event_msg":
		codexEvent(q, line.Get("payload"), payload)
	}
}

func (c codex) item(q *queue, item loose.Object) {
	switch id := item.Text("call_id"); item.Text("type") {
	case "message":
		if item.Text("role") == "assistant" {
			q.text(agent.EventSay, q.id("", 0), item.Get("content").Prose())
		}
	case "reasoning":
		q.text(agent.EventThink, q.id("", 0), cmp.Or(item.Get("summary").Prose(), item.Get("content").Prose()))
	case "function_call", "custom_tool_call":
		if name := codexTool(item); name == "exec" || name == "wait" {
			return // a script: hooks see only the calls that it makes, and events log those
		}
		input := item.Get("arguments", "input")
		q.call(id, q.id("", 0), codexTool(item), input)
		if item.Text("name") == "write_stdin" {
			c.polls[id] = string(loose.Of([]byte(input.Text())).Object().Get("session_id"))
		}
	case "local_shell_call":
		q.call(id, q.id("", 0), "local_shell", item.Get("action"))
	case "web_search_call":
		q.call("", q.id("", 0), "web_search", item.Get("action"))
	case "function_call_output", "custom_tool_call_output":
		c.output(q, id, item.Get("output"))
	}
}

// codexTool returns a tool's name as hooks give it, which for one of an MCP server includes the server's.
func codexTool(item loose.Object) string {
	if space := item.Text("namespace"); opensWith(space, "mcp__") {
		return strings.TrimSuffix(space, "__") + "__" + item.Text("name")
	}
	return item.Text("name")
}

func (c codex) output(q *queue, id string, output loose.Value) {
	process, isPoll := c.polls[id]
	delete(c.polls, id)
	h := q.finish(id, output, false)
	switch {
	case h == nil:
	case isPoll:
		if started := q.waiting[c.running[process]]; started != nil {
			result := *h.Call.Result
			result.Output = tools.Shorten(started.Call.Result.Output + result.Output)
			result.Unfinished = result.Exit == nil
			started.Call.Result = &result
			if !result.Unfinished {
				delete(q.waiting, started.Call.ID)
				delete(c.running, process)
			}
		}
	case h.Call.Result.Unfinished:
		if process := tools.RunningProcess(output); process != "" {
			c.running[process], q.waiting[id] = id, h
		}
	}
}

// codexEvent decodes an event of the older layout, or the item that one of the newer layout wraps.
func codexEvent(q *queue, whole loose.Value, event loose.Object) {
	if event.Text("type") == "item_completed" {
		whole = event.Get("item")
		event = whole.Object()
	}
	id := cmp.Or(event.Text("call_id", "id"), q.id("", 0))
	switch event.Text("type") {
	case "user_message", "UserMessage":
		prompt := typed(event.Get("message", "content"), "<hook_prompt", "<subagent_notification>", "<turn_aborted>")
		q.text(agent.EventPrompt, q.id("", 0), prompt)
	case "exec_command_end", "CommandExecution":
		if source := event.Text("source"); source != "unified_exec_interaction" && source != "user_shell" {
			q.call(id, "", "exec_command", whole)
			q.finish(id, whole, false)
		}
	case "patch_apply_end", "FileChange":
		q.call(id, "", "apply_patch", whole)
		q.finish(id, whole, false)
	}
}
