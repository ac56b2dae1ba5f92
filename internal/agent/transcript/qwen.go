package transcript

import (
	"cmp"
	"context"
	"path/filepath"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Qwen Code writes lines like Claude Code's, around messages like Gemini CLI's.

func qwenFormat() format {
	return format{agent: agent.Qwen, describe: describeQwen, decode: decodeQwen, find: findQwen, subagents: func(s Source) string {
		if dir := filepath.Dir(s.Path); filepath.Base(dir) == "chats" && filepath.IsLocal(s.Session) {
			return filepath.Join(dir, "..", "subagents", s.Session)
		}
		return ""
	}}
}

func findQwen(ctx context.Context, s search) (found []Source) {
	projects := s.place(cmp.Or(s.getenv("QWEN_RUNTIME_DIR"), s.getenv("QWEN_HOME")), ".qwen", "projects")
	for _, project := range children(projects, s.mayName) {
		found = append(found, withSubagents(ctx, s.below(ctx, filepath.Join(project, "chats")))...)
	}
	return found
}

func describeQwen(s *Source, line loose.Object) bool {
	isQwens := line.Has("systemPayload") || line.Object("message").Has("parts")
	if !isQwens || line.Text("sessionId") == "" || !line.Has("uuid") {
		return false
	}
	s.Session, s.Subagent = line.Text("sessionId"), claudeSubagent(line)
	s.Dir, s.Branch, s.Started = line.Text("cwd"), line.Text("gitBranch"), timeOf(line.Get("timestamp"))
	return true
}

func decodeQwen(q *queue, line loose.Object) {
	q.time, q.dir, q.subagent = timeOf(line.Get("timestamp")), line.Text("cwd"), claudeSubagent(line)
	id, message := line.Text("uuid"), line.Object("message")
	switch line.Text("type") {
	case "user":
		if kind := line.Text("subtype"); kind == "" || kind == "mid_turn_user_message" {
			q.text(agent.EventPrompt, q.id(id, 0), typed(message.Get("parts"), "<qwen:", "<system-reminder>", "<task-notification>"))
		}
	case "assistant":
		for i, part := range message.Objects("parts") {
			switch call := part.Object("functionCall"); {
			case call != nil:
				q.call(call.Text("id"), q.id(id, i), call.Text("name"), call.Get("args"))
			case part.Bool("thought"):
				q.text(agent.EventThink, q.id(id, i), part.Text("text"))
			default:
				q.text(agent.EventSay, q.id(id, i), part.Text("text"))
			}
		}
	case "tool_result":
		q.finish(line.Object("toolCallResult").Text("callId"), line.Get("toolCallResult"), false)
	}
}
