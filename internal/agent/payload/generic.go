package payload

import (
	"encoding/json"

	"annals/internal/agent"
	"annals/internal/agent/tools"
)

// genericTool is a tool call in the format that docs/agents.md offers to any agent.
type genericTool struct {
	ID       string          `json:"id"`
	Name     string          `json:"name"`
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output"`
	Exit     *int            `json:"exit_code"`
	Failed   bool            `json:"failed"`
	Metadata json.RawMessage `json:"metadata"`
}

// call translates the tool call, with its result if it has ended.
func (t *genericTool) call(sender agent.Name, ended bool) *agent.Call {
	c := t.request(sender)
	c.ID = t.ID
	if !ended {
		return &c
	}
	response, _ := json.Marshal(map[string]any{"output": t.Output, "metadata": t.Metadata}) // both were just decoded
	tools.Finish(sender, &c, response, t.Failed)
	if t.Exit != nil {
		c.Result.Exit, c.Result.Failed = t.Exit, t.Failed || *t.Exit != 0
	}
	return &c
}

// request returns what the call asks for. A plugin passes on its agent's own tools.
func (t *genericTool) request(sender agent.Name) agent.Call {
	if sender != agent.Generic {
		return tools.Call(sender, t.Name, t.Input)
	}
	var in struct {
		Path, Old, New, Command, Cwd string
		Start, End                   int
		Content                      *string
	}
	_ = json.Unmarshal(t.Input, &in) // input that makes no sense makes an unknown tool
	c := agent.Call{Tool: t.Name, Kind: agent.CallEdit}
	switch {
	case t.Name == "read" && in.Path != "":
		c.Kind, c.Reads = agent.CallRead, []agent.Read{{Path: in.Path, Start: max(in.Start, 1), End: max(in.End, 0)}}
	case t.Name == "edit" && in.Path != "":
		c.Edits = []agent.Edit{{Path: in.Path, Replacements: []agent.Replacement{{Old: in.Old, New: in.New}}}}
	case t.Name == "write" && in.Path != "":
		c.Edits = []agent.Edit{{Path: in.Path, Content: in.Content}}
	case t.Name == "command" && in.Command != "":
		c.Kind, c.Command, c.Dir = agent.CallCommand, in.Command, in.Cwd
	default:
		c = tools.Call(sender, "", t.Input) // for its account of the input
		c.Tool = t.Name
	}
	return c
}
