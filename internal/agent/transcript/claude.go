package transcript

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Claude Code writes a line for each block of a message, and a file for each subagent.

func claudeFormat() format {
	return format{agent: agent.Claude, describe: describeClaude, decode: decodeClaude, find: findClaude, subagents: func(s Source) string {
		return filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents")
	}}
}

func findClaude(ctx context.Context, s search) (found []Source) {
	for _, project := range children(s.place(s.getenv("CLAUDE_CONFIG_DIR"), ".claude", "projects"), s.mayName) {
		for _, file := range children(project, hasExtension(".jsonl")) {
			found = append(found, withSubagents(ctx, s.below(ctx, file))...)
		}
	}
	return found
}

func describeClaude(s *Source, line loose.Object) bool {
	if line.Text("sessionId") == "" || !line.Has("uuid") || !line.Has("cwd", "message") {
		return false
	}
	s.Session, s.Subagent = line.Text("sessionId"), claudeSubagent(line)
	// A fork may start with lines copied from its parent, but its file bears its own id.
	if name := stem(s.Path); s.Subagent == "" && len(name) == len(s.Session) && strings.Count(name, "-") == 4 {
		s.Session = name
	}
	s.Dir, s.Branch, s.Started = line.Text("cwd"), line.Text("gitBranch"), timeOf(line.Get("timestamp"))
	return true
}

func claudeSubagent(line loose.Object) string {
	if !line.Bool("isSidechain") {
		return ""
	}
	return cmp.Or(line.Text("agentId"), "sidechain") // early versions gave them no id
}

func decodeClaude(q *queue, line loose.Object) {
	q.time, q.dir, q.subagent = timeOf(line.Get("timestamp")), line.Text("cwd"), claudeSubagent(line)
	switch id := line.Text("uuid"); line.Text("type") {
	case "assistant":
		if message := line.Object("message"); message.Text("model") != "<synthetic>" {
			claudeReply(q, id, message)
		}
	case "user":
		message := line.Object("message")
		if !claudeResults(q, line, message) && !line.Bool("isMeta") && !line.Bool("isCompactSummary") {
			q.text(agent.EventPrompt, q.id(id, 0), claudePrompt(message.Get("content")))
		}
	case "attachment": // what is typed while the agent works
		if a := line.Object("attachment"); a.Text("type") == "queued_command" && a.Text("commandMode") == "prompt" && !a.Bool("isMeta") {
			q.text(agent.EventPrompt, q.id(id, 0), claudePrompt(a.Get("prompt")))
		}
	}
}

func claudeReply(q *queue, id string, message loose.Object) {
	q.text(agent.EventSay, q.id(id, 0), message.Text("content"))
	for i, block := range message.Objects("content") {
		switch block.Text("type") {
		case "thinking":
			q.text(agent.EventThink, q.id(id, i), block.Text("thinking"))
		case "text":
			q.text(agent.EventSay, q.id(id, i), block.Text("text"))
		case "tool_use":
			q.call(block.Text("id"), q.id(id, i), block.Text("name"), block.Get("input"))
		}
	}
}

// claudeResults finishes the calls that a user's line answers, and reports whether it answers any.
func claudeResults(q *queue, line, message loose.Object) bool {
	var results []loose.Object
	for _, block := range message.Objects("content") {
		if block.Text("type") == "tool_result" {
			results = append(results, block)
		}
	}
	for _, result := range results {
		response := result.Get("content")
		if rich := line.Get("toolUseResult"); len(results) == 1 && rich.Object() != nil {
			response = rich // which is also what hooks get
		}
		q.finish(result.Text("tool_use_id"), response, result.Bool("is_error"))
	}
	return results != nil
}

// claudePrompt returns what a person typed of a user's message.
func claudePrompt(content loose.Value) string {
	return typed(content, "<command-name>", "<command-message>", "<local-command-", "<bash-input>", "<bash-stdout>",
		"<bash-stderr>", "<system-reminder>", "<task-notification>", "<user-prompt-submit-hook>", "<session-start-hook>",
		"<ide_opened_file>", "<ide_selection>", "[Request interrupted by user", "Stop hook feedback:",
		"Caveat: The messages below were generated", "This session is being continued from a previous conversation")
}
