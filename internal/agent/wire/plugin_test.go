//go:build unix

package wire

import (
	"os/exec"
	"testing"

	"annals/internal/agent"
)

// playSession runs the plugin under node, checks what the model is given, and returns the folder that it ran in.
func playSession(t *testing.T, path, want string) string {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip(err)
	}
	cmd := command(t, path, "node", "opencode.mjs")
	write(t, cmd.Dir, tree{"annals.mjs": string(pluginOf(agent.OpenCode)), "opencode.mjs": read(t, "testdata")["opencode.mjs"]})
	expectOutput(t, cmd, "", want)
	return cmd.Dir
}

func TestPluginIsSilentWithoutTheBinary(t *testing.T) {
	playSession(t, t.TempDir(), "\n\nboom\n\n")
}

func TestPluginSurvivesABrokenBinary(t *testing.T) {
	playSession(t, onPath(t, tree{"annals": "echo panic; echo panic >&2; exit 2"}), "\n\nboom\n\n")
}

func TestPluginRefusesACall(t *testing.T) {
	path := onPath(t, tree{"annals": `read -r input; echo '{"deny":"tried before"}'`})
	playSession(t, path, "\n\nrefused: tried before\nboom\n\n")
}

func TestPluginReportsASession(t *testing.T) {
	path := onPath(t, tree{"annals": `read -r input; echo "$3 $input" >>log
case $3$input in
*compact*) echo '{"context":"again"}';;
start*) echo '{"context":"brief"}';;
post-tool*) echo '{"context":"known fix"}';;
esac`})
	dir := playSession(t, path, "brief\nbrief\nboom\n\nknown fix\nagain\n")
	const want = `start {"session_id":"s","cwd":".","source":"startup"}
prompt {"session_id":"s","cwd":".","text":"fix it"}
think {"session_id":"s","cwd":".","text":"hm"}
pre-tool {"session_id":"s","cwd":".","subagent":"child","tool":{"id":"c","name":"bash","input":{"command":"make"}}}
post-tool {"session_id":"s","cwd":".","subagent":"child","tool":{"id":"c","name":"bash","input":{"command":"make"},"output":"boom","exit_code":2,"failed":true,"metadata":{"exit":2}}}
post-tool {"session_id":"s","cwd":".","tool":{"id":"e","name":"edit","input":{},"output":"no match","failed":true}}
start {"session_id":"s","cwd":".","source":"compact"}
say {"session_id":"s","cwd":".","text":"done"}
stop {"session_id":"s","cwd":"."}
`
	if got := read(t, dir)["log"]; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
