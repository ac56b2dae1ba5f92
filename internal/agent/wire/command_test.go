//go:build unix

package wire

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"annals/internal/agent"
)

// onPath returns a folder in which each program is a script.
func onPath(t *testing.T, scripts tree) string {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		write(t, dir, tree{name: "#!/bin/sh\n" + script})
	}
	return dir
}

// command returns a command that knows of nothing but the given PATH.
func command(t *testing.T, path string, argv ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + path, "HOME=" + cmd.Dir}
	return cmd
}

func expectOutput(t *testing.T, cmd *exec.Cmd, input, want string) {
	t.Helper()
	cmd.Stdin = strings.NewReader(input)
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("%v\n got %s, %v\nwant %s", cmd.Args, got, err, want)
	}
}

func TestServerIsTheBinaryWhereThereIsOne(t *testing.T) {
	expectOutput(t, command(t, onPath(t, tree{"annals": `echo "$*"`}), serverCommand()...), "", "mcp\n")
}

func TestStandInServesARealClient(t *testing.T) {
	plan, err := Install(Options{Root: t.TempDir()}, []agent.Name{agent.Gemini})
	must(t, err)
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	must(t, json.Unmarshal(plan.Changes[0].Content, &settings))
	server := settings.MCPServers[serverName]
	transport := &mcp.CommandTransport{Command: command(t, "", append([]string{server.Command}, server.Args...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	must(t, session.Ping(t.Context(), nil))
	list, err := session.ListTools(t.Context(), nil)
	must(t, err)
	if len(list.Tools) > 0 {
		t.Errorf("tools = %v", list.Tools)
	}
	must(t, session.Close())
}

func TestStandInAnswersEachRequestByItsID(t *testing.T) {
	expectOutput(t, command(t, "", serverCommand()...),
		`{"method":"ping","params":{},"id":"a *"}`+"\n"+`{"method":"notifications/initialized"}`+"\n"+`{"id": 0, "method": "x"}`+"\n",
		`{"jsonrpc":"2.0","id":"a *","result":{}}`+"\n"+
			`{"jsonrpc":"2.0","id": 0,"error":{"code":-32601,"message":"annals is not installed"}}`+"\n")
}

func TestStartCommandPassesThePromptWhole(t *testing.T) {
	const prompt = "it's \"$HOME\"\n`x`"
	cmd := command(t, onPath(t, tree{"gemini": `printf '[%s]' "$@"`})+":/bin", "sh", "-c", StartCommand(agent.Gemini, "hand over.md"))
	write(t, cmd.Dir, tree{"hand over.md": prompt})
	expectOutput(t, cmd, "", "[--prompt-interactive]["+prompt+"]")
}
