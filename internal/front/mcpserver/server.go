// Package mcpserver offers the capabilities to agents as MCP tools.
package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"annals/internal/app"
	"annals/internal/app/registry"
	"annals/internal/store/event"
)

const instructions = "Annals is this repository's memory. search finds records, documents and past sessions. why says why a line is there. " +
	"recall takes a failing command's output and gives the recorded fix. " +
	"When a person corrects you in a way that should hold beyond this task, record it with add, as a decision in their words; " +
	"not if it is only about the task in hand. Also add a failure or surprise that was costly to find out, " +
	"or accept the candidate that Annals kept of it, with its root_cause. finish checks that the work is done."

// Serve answers one client on in and out until it hangs up. It lists the
// everyday tools, which cost an agent little context, or all of them.
func Serve(ctx context.Context, in io.Reader, out io.Writer, caller app.Caller, all bool) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "annals", Version: app.Version()}, &mcp.ServerOptions{Instructions: instructions})
	for _, c := range registry.All() {
		if c.OfferedOn(app.MCP) && (all || c.Everyday) {
			addTool(server, c, caller)
		}
	}
	addPrompts(server, caller)
	err := server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func addTool(server *mcp.Server, c app.Capability, caller app.Caller) {
	server.AddTool(&mcp.Tool{
		Name:        c.Tool(),
		Description: c.Summary + ".",
		InputSchema: inputSchema(c),
		Annotations: hints(c),
	}, handle(c, caller))
}

func handle(c app.Capability, caller app.Caller) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		caller := caller
		caller.Actor.Kind = event.Agent
		client := ""
		if params := request.Session.InitializeParams(); params != nil && params.ClientInfo != nil {
			client = params.ClientInfo.Name
		}
		caller.Actor.Name = cmp.Or(caller.Actor.Name, client)
		arguments := request.Params.Arguments
		if isAgent(client) {
			arguments = withShortList(c, arguments)
		}
		answer := invoke(ctx, c, caller, arguments)
		object := answer.JSON()
		if isAgent(client) {
			object = app.EscapeUnsafe(shorten(object))
		}
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.TextContent{Text: string(object)}},
			StructuredContent: json.RawMessage(object),
			IsError:           answer.Err != nil,
		}, nil
	}
}

// invoke carries a call out in the checkout where its caller works.
func invoke(ctx context.Context, c app.Capability, caller app.Caller, arguments json.RawMessage) app.Answer {
	dir, arguments, err := placeCall(ctx, c, caller.Dir, arguments)
	if err != nil {
		return app.Failed(err)
	}
	caller.Dir = dir
	return c.InvokeJSON(ctx, caller, arguments)
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }
