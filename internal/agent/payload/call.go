package payload

import (
	"cmp"
	"encoding/json"

	"annals/internal/agent"
	"annals/internal/agent/tools"
)

// call returns the tool call that the message is about, or nil if it names none.
func (m *message) call(sender agent.Name, h hook) *agent.Call {
	name := cmp.Or(m.ToolName, m.CopilotToolName)
	switch {
	case h.fileEdit && m.FilePath != "":
		return m.fileEdit()
	case m.Tool != nil && m.Tool.Name != "":
		return m.Tool.call(sender, h.kind == agent.EventPostTool)
	case name == "":
		return nil
	case sender == agent.Generic:
		sender = agent.Claude // whose shape it has borrowed
	case sender == agent.Copilot:
		name = copilotTool(name)
	}
	c := tools.Call(sender, name, first(m.ToolInput, m.CopilotToolArgs))
	c.ID = cmp.Or(m.ToolCallID, m.ToolID) // Qwen Code sends both, and its transcript has the first
	if h.kind == agent.EventPostTool {
		// Copilot CLI's payload does not name its event, so only the error shows a failure.
		failure := first(m.ErrorMessage, m.Error)
		response := first(m.ToolResponse, m.ToolOutput, m.ToolResult, m.CopilotToolResult, failure)
		tools.Finish(sender, &c, response, h.failed || failure != nil)
		if m.Interrupted || m.FailureType == "timeout" || m.FailureType == "permission_denied" {
			c.Result.Unfinished = true
		}
	}
	return &c
}

// fileEdit returns the edit that Cursor's afterFileEdit reports.
func (m *message) fileEdit() *agent.Call {
	edit := agent.Edit{Path: m.FilePath}
	for _, e := range m.Edits {
		edit.Replacements = append(edit.Replacements, agent.Replacement{Old: e.Old, New: e.New})
	}
	return &agent.Call{Tool: "Write", Kind: agent.CallEdit, Edits: []agent.Edit{edit}, Result: &agent.Result{}}
}

// copilotTool returns Copilot CLI's own name for a tool. It uses Claude Code's names for hooks
// in Claude Code's settings, and one call must look the same from every hook and the transcript.
func copilotTool(name string) string {
	own := map[string]string{
		"Bash": "bash", "Read": "view", "Edit": "edit", "Write": "create", "Grep": "grep", "Glob": "glob", "Agent": "task",
		"WebFetch": "web_fetch", "WebSearch": "web_search", "AskUserQuestion": "ask_user", "TodoWrite": "update_todo",
	}
	return cmp.Or(own[name], name)
}

// first returns the first value that is present and not null.
func first(values ...json.RawMessage) json.RawMessage {
	for _, v := range values {
		if len(v) > 0 && string(v) != "null" {
			return v
		}
	}
	return nil
}
