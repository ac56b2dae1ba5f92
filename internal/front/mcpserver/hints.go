package mcpserver

import (
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"annals/internal/app"
)

// hints tells a client what a tool may do, by which it decides whether to ask its user first.
// A tool that writes counts as destructive unless it is known only to add.
func hints(c app.Capability) *mcp.ToolAnnotations {
	onlyAdds := []string{
		"add", "occurred", "answer", "link", "split", "accept", "scan", "distil", "learn", "save", "restore", "import", "sync",
		"task.add", "task.start", "task.pause", "task.adopt", "session.fork", "session.reject", "session.import", "session.pull",
		"extract.next", "extract.submit", "regress.run",
	}
	// These may call the user's model, a hub or a git remote. A stored command may do anything.
	reachesOut := []string{"why", "ingest", "regress.run", "sync", "session.pull"}
	return &mcp.ToolAnnotations{
		ReadOnlyHint:    !c.Writes,
		DestructiveHint: new(c.Writes && !slices.Contains(onlyAdds, c.Name)),
		OpenWorldHint:   new(c.RunsStored || slices.Contains(reachesOut, c.Name)),
	}
}
