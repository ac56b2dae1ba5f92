package transcript

import (
	"cmp"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Copilot CLI writes a line for each event. Those of subagents are in the same file.

func describeCopilot(s *Source, line loose.Object) bool {
	data := line.Object("data")
	if line.Text("type") != "session.start" || data.Text("sessionId") == "" {
		return false
	}
	where := data.Object("context")
	s.Session, s.Started = data.Text("sessionId"), timeOf(data.Get("startTime"))
	s.Dir, s.Commit, s.Branch = where.Text("cwd"), where.Text("headCommit"), where.Text("branch")
	return true
}

func decodeCopilot(q *queue, line loose.Object) {
	data := line.Object("data")
	q.time, q.subagent = timeOf(line.Get("timestamp")), cmp.Or(line.Text("agentId"), data.Text("parentToolCallId"))
	switch id := line.Text("id"); line.Text("type") {
	case "session.resume":
		q.dir = data.Object("context").Text("cwd")
	case "session.context_changed":
		q.dir = data.Text("cwd")
	case "user.message":
		if source := data.Text("source"); source == "" || source == "user" || q.subagent != "" {
			q.text(agent.EventPrompt, q.id(id, 0), typed(data.Get("content"), "<system_notification>", "<skill-context"))
		}
	case "assistant.message":
		q.text(agent.EventThink, q.id(id, 0), data.Text("reasoningText"))
		q.text(agent.EventSay, q.id(id, 1), data.Text("content"))
	case "tool.execution_start":
		q.call(data.Text("toolCallId"), q.id(id, 0), data.Text("toolName"), data.Get("arguments"))
	case "tool.execution_complete":
		q.finish(data.Text("toolCallId"), data.Get("result", "error"), !data.Bool("success"))
	}
}
