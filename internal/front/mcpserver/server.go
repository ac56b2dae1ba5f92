// Package mcpserver offers the capabilities to agents as MCP tools.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/store/event"
)

const instructions = "Annals is this repository's memory. brief gives what is worth knowing before work starts. " +
	"recall takes a failing command's output and gives the recorded fix. " +
	"add records a failure, decision or surprise that was costly to find out. task_start notes what is to be done, and finish checks that it is."

// Serve answers one client on in and out until it hangs up. It lists the
// everyday tools, which cost an agent little context, or all of them.
func Serve(ctx context.Context, in io.Reader, out io.Writer, caller app.Caller, all bool) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "annals", Version: app.Version()}, &mcp.ServerOptions{Instructions: instructions})
	for _, c := range registry.All() {
		if c.OfferedOn(app.MCP) && (all || c.Everyday) {
			server.AddTool(&mcp.Tool{
				Name:        c.Tool(),
				Description: c.Summary + ".",
				InputSchema: c.InputSchema(app.MCP),
				Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !c.Writes, DestructiveHint: new(false), OpenWorldHint: new(false)},
			}, handle(c, caller))
		}
	}
	err := server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func handle(c app.Capability, caller app.Caller) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		caller := caller
		caller.Actor.Kind = event.Agent
		if params := request.Session.InitializeParams(); caller.Actor.Name == "" && params != nil && params.ClientInfo != nil {
			caller.Actor.Name = params.ClientInfo.Name
		}
		answer := c.InvokeJSON(ctx, caller, request.Params.Arguments)
		object := answer.JSON()
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: string(object)}},
			StructuredContent: json.RawMessage(object),
			IsError:           answer.Err != nil,
		}, nil
	}
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }
