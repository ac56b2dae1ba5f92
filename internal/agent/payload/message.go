package payload

import (
	"cmp"
	"encoding/json"
	"strings"

	"annals/internal/agent"
)

// message is the union of all agents' payloads. They borrow so much from each other that no
// key has two meanings. Cursor's user_email has no field, and so is never kept.
type message struct {
	// Claude Code's keys, most of which the others share.
	Event           string          `json:"hook_event_name"`
	SessionID       string          `json:"session_id"`
	AgentID         string          `json:"agent_id"`
	Cwd             string          `json:"cwd"`
	Transcript      string          `json:"transcript_path"`
	AgentTranscript string          `json:"agent_transcript_path"`
	Source          string          `json:"source"`
	PermissionMode  string          `json:"permission_mode"`
	Trigger         string          `json:"trigger"`
	Prompt          string          `json:"prompt"`
	LastMessage     string          `json:"last_assistant_message"`
	ToolID          string          `json:"tool_use_id"`
	ToolName        string          `json:"tool_name"`
	ToolInput       json.RawMessage `json:"tool_input"`
	ToolResponse    json.RawMessage `json:"tool_response"`
	Error           json.RawMessage `json:"error"`
	Interrupted     bool            `json:"is_interrupt"`

	// Gemini CLI's.
	PromptResponse string `json:"prompt_response"`

	// Qwen Code's.
	ToolCallID string `json:"tool_call_id"`

	// Cursor's.
	CursorVersion  string          `json:"cursor_version"`
	ConversationID string          `json:"conversation_id"`
	WorkspaceRoots []string        `json:"workspace_roots"`
	SubagentID     string          `json:"subagent_id"`
	Summary        string          `json:"summary"`
	ToolOutput     json.RawMessage `json:"tool_output"`
	ErrorMessage   json.RawMessage `json:"error_message"`
	FailureType    string          `json:"failure_type"`
	FilePath       string          `json:"file_path"`
	Edits          []struct {
		Old string `json:"old_string"`
		New string `json:"new_string"`
	} `json:"edits"`

	// Copilot CLI's, when it runs Claude Code's settings and when it runs its own. VS Code sends Claude Code's and a timestamp.
	Timestamp         json.RawMessage `json:"timestamp"`
	ToolResult        json.RawMessage `json:"tool_result"`
	ParentAgentID     string          `json:"parent_agent_id"`
	CopilotParentID   string          `json:"parentAgentId"`
	CopilotSessionID  string          `json:"sessionId"`
	CopilotAgentID    string          `json:"agentId"`
	CopilotTranscript string          `json:"transcriptPath"`
	CopilotToolName   string          `json:"toolName"`
	CopilotToolArgs   json.RawMessage `json:"toolArgs"`
	CopilotToolResult json.RawMessage `json:"toolResult"`
	Response          string          `json:"response"`

	// The generic format's.
	Subagent string       `json:"subagent"`
	Text     string       `json:"text"`
	Tool     *genericTool `json:"tool"`
}

// sender returns the agent that sent the message. Cursor and Copilot CLI run the hooks in
// Claude Code's settings as well as their own, and only their keys give them away.
func (m *message) sender(via agent.Name) agent.Name {
	copilotAsClaude := m.Timestamp != nil && m.PermissionMode == ""
	switch {
	case via != agent.Claude:
		return via
	case m.CursorVersion != "" || m.ConversationID != "":
		return agent.Cursor
	case m.CopilotSessionID != "" || copilotAsClaude:
		return agent.Copilot
	}
	return via
}

// session returns the id of the session. Copilot CLI gives a subagent a session id of its own, and the parent's beside it.
func (m *message) session() string {
	return cmp.Or(m.ParentAgentID, m.CopilotParentID, m.ConversationID, m.SessionID, m.CopilotSessionID)
}

// subagent returns the id of the subagent that acts, or "" if the session itself does, and the
// transcript of whichever it is. It never passes off the session's transcript as a subagent's.
func (m *message) subagent(h hook) (id, transcript string) {
	id = cmp.Or(m.AgentID, m.CopilotAgentID, m.SubagentID)
	if id == "" && !h.subagent {
		return m.Subagent, cmp.Or(m.Transcript, m.CopilotTranscript)
	}
	// Where Cursor gives no id, the transcript's name is one.
	file := m.AgentTranscript[strings.LastIndexAny(m.AgentTranscript, `/\`)+1:]
	stem, _, _ := strings.Cut(file, ".")
	return cmp.Or(id, m.Subagent, stem, "subagent"), m.AgentTranscript
}

// dir returns the folder that the agent works in, or "".
func (m *message) dir() string {
	if m.Cwd == "" && len(m.WorkspaceRoots) == 1 {
		return m.roots()[0]
	}
	return m.Cwd
}

// roots returns the folders of Cursor's workspace. On Windows it writes them as in a URL: /c:/src.
func (m *message) roots() []string {
	var roots []string
	for _, root := range m.WorkspaceRoots {
		if strings.IndexByte(root, ':') == 2 {
			root = strings.TrimPrefix(root, "/")
		}
		roots = append(roots, root)
	}
	return roots
}
