package transcript

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"annals/internal/agent"
	"annals/internal/agent/tools"
	"annals/internal/agent/tools/loose"
)

// Copilot CLI writes a line for each event. Those of subagents are in the same file.
// VS Code's agent writes the same lines, without the tools' results.

func copilotFormat() format {
	return format{agent: agent.Copilot, describe: describeCopilot, decode: decodeCopilot, find: findCopilot, workDir: copilotDir}
}

func findCopilot(ctx context.Context, s search) (found []Source) {
	for _, path := range children(s.place(s.getenv("COPILOT_HOME"), ".copilot", "session-state"), anywhere) {
		if filepath.Ext(path) != ".jsonl" { // older versions kept a file where there is now a folder
			path = filepath.Join(path, "events.jsonl")
		}
		found = append(found, s.below(ctx, path)...)
	}
	for _, user := range agent.VSCodeUserFolders() {
		for _, workspace := range children(s.place("", user, "workspaceStorage"), anywhere) {
			found = append(found, s.below(ctx, filepath.Join(workspace, "GitHub.copilot-chat", "transcripts"))...)
		}
	}
	return found
}

// copilotDir returns the working folder of s. VS Code may name it only for the workspace in whose storage s lies.
func copilotDir(ctx context.Context, s Source, _ io.ReaderAt) string {
	if s.Dir != "" {
		return s.Dir
	}
	workspace, _ := os.ReadFile(filepath.Join(s.Path, "..", "..", "..", "workspace.json"))
	if folder := loose.Of(workspace).Object().Text("folder"); folder != "" {
		return tools.LocalPath(folder)
	}
	return mentionsOf(ctx, s).common()
}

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
