package mcpserver

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/app/registry"
)

// addPrompts offers the request to read the documents. The two tools that it needs are listed once it is made.
func addPrompts(server *mcp.Server, caller app.Caller) {
	prompt := &mcp.Prompt{Name: "read_documents", Description: "Read this project's documents, and check them for contradictions."}
	server.AddPrompt(prompt, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		for _, c := range registry.All() {
			if strings.HasPrefix(c.Name, "extract.") {
				addTool(server, c, caller)
			}
		}
		request := agent.ReadDocuments + "\n\nThe tools extract_next, extract_submit and list do the same as these commands."
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: request}}}}, nil
	})
}
