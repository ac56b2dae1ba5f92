package transcript

import (
	"context"
	"slices"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Pi writes a header and then a line for each message. The lines form a tree, of which every branch happened.

func piFormat() format {
	return format{agent: agent.Pi, describe: describePi, decode: decodePi, find: findPi}
}

func findPi(ctx context.Context, s search) (found []Source) {
	for _, project := range children(s.place(s.getenv("PI_CODING_AGENT_DIR"), ".pi/agent", "sessions"), s.mayName) {
		found = append(found, s.below(ctx, project)...)
	}
	return slices.Concat(found, s.below(ctx, s.getenv("PI_CODING_AGENT_SESSION_DIR")))
}

func describePi(s *Source, header loose.Object) bool {
	if header.Text("type") != "session" || header.Text("id") == "" || !header.Has("cwd") {
		return false
	}
	s.Session, s.Dir, s.Started = header.Text("id"), header.Text("cwd"), timeOf(header.Get("timestamp"))
	return true
}

func decodePi(q *queue, line loose.Object) {
	q.time = timeOf(line.Get("timestamp"))
	id, message := line.Text("id"), line.Object("message")
	switch message.Text("role") {
	case "user":
		q.text(agent.EventPrompt, q.id(id, 0), typed(message.Get("content")))
	case "assistant":
		for i, block := range message.Objects("content") {
			switch block.Text("type") {
			case "thinking":
				q.text(agent.EventThink, q.id(id, i), block.Text("thinking"))
			case "text":
				q.text(agent.EventSay, q.id(id, i), block.Text("text"))
			case "toolCall":
				q.call(block.Text("id"), q.id(id, i), block.Text("name"), block.Get("arguments"))
			}
		}
	case "toolResult":
		q.finish(message.Text("toolCallId"), line.Get("message"), message.Bool("isError"))
	}
}
