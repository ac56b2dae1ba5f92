package mcpserver

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"annals/internal/app"
	"annals/internal/problem"
	"annals/internal/store/git"
	"annals/internal/workflow/presence"
	"annals/internal/workspace"
)

// A server stays in the folder that it was started in, while its agent may go on to another worktree.

// checkoutInput is the input by which a caller names the worktree that it works in.
const checkoutInput = "checkout"

// judgesWorkTree reports whether a tool would give a wrong verdict in the wrong checkout. Such a tool takes checkoutInput.
func judgesWorkTree(c app.Capability) bool {
	return c.RunsStored || c.Name == "task.start" || c.Name == "task.pause"
}

func inputSchema(c app.Capability) *jsonschema.Schema {
	s := c.InputSchema(app.MCP)
	if !judgesWorkTree(c) {
		return s
	}
	if s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	s.Properties[checkoutInput] = &jsonschema.Schema{Type: "string", Description: "your worktree"}
	return s
}

// placeCall returns the folder that a call acts in, given the server's own, and its arguments without checkoutInput.
func placeCall(ctx context.Context, c app.Capability, dir string, arguments json.RawMessage) (string, json.RawMessage, error) {
	server, err := git.Discover(ctx, dir)
	if err != nil {
		return dir, arguments, nil //nolint:nilerr // the capability says what is wrong with the folder
	}
	var input map[string]json.RawMessage
	var named string
	if judgesWorkTree(c) && json.Unmarshal(arguments, &input) == nil && json.Unmarshal(input[checkoutInput], &named) == nil {
		delete(input, checkoutInput)
		arguments, _ = json.Marshal(input) // it was JSON
	}
	if named != "" {
		root, err := namedCheckout(ctx, server, named)
		return root, arguments, err
	}
	roots := presence.Checkouts(server, c.Tool())
	if roots == nil && judgesWorkTree(c) {
		if roots, err = withInnerWorktrees(ctx, server); err != nil {
			return dir, arguments, err
		}
	}
	switch {
	case len(roots) == 1 && roots[0] != server.Root:
		return roots[0], arguments, nil
	case len(roots) > 1 && judgesWorkTree(c):
		return dir, arguments, problem.Invalid("checkout_unclear", "it is not clear which worktree you work in: %s", strings.Join(roots, " or ")).
			WithHint("call it again with its path as %q", checkoutInput)
	}
	return dir, arguments, nil
}

func namedCheckout(ctx context.Context, server git.Repo, named string) (string, error) {
	if !filepath.IsAbs(named) {
		named = filepath.Join(server.Root, named)
	}
	repo, err := git.Discover(ctx, named)
	if err != nil || repo.CommonDir != server.CommonDir || !workspace.Exists(named, ".") {
		return "", problem.Invalid("not_a_checkout", "%s is no worktree of this repository", named).WithHint("`git worktree list` shows them")
	}
	return repo.Root, nil
}

// withInnerWorktrees returns a checkout and the worktrees inside it. That is where agents make theirs, and with no word from a hook any may be meant.
func withInnerWorktrees(ctx context.Context, server git.Repo) ([]string, error) {
	checkouts, err := server.Checkouts(ctx)
	roots := []string{server.Root}
	for _, repo := range checkouts {
		if strings.HasPrefix(repo.Root, server.Root+string(filepath.Separator)) {
			roots = append(roots, repo.Root)
		}
	}
	return roots, err
}
