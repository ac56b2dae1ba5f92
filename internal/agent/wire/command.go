package wire

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"annals/internal/agent"
)

// The commands here are committed, and run by people who may not have Annals. Codex and
// Gemini ask for approval again when one changes, so change them only for a good reason.

func hookCall(a agent.Name, e agent.EventKind) string { return fmt.Sprintf("annals hook %s %s", a, e) }

// posixHook is silent without the binary. It exits with 0 even after a crash, since other codes block the agent.
func posixHook(a agent.Name, e agent.EventKind) string {
	return "command -v annals >/dev/null && " + hookCall(a, e) + " || true"
}

func powerShellHook(a agent.Name, e agent.EventKind) string {
	return "if (Get-Command annals -ErrorAction SilentlyContinue) { " + hookCall(a, e) + " }; exit 0"
}

// cmdHook can be run from both of Windows' shells.
func cmdHook(a agent.Name, e agent.EventKind) string {
	return `cmd /d /c "where /q annals && ` + hookCall(a, e) + ` & exit 0"`
}

// nativeHook is for agents that give one command to each system's own shell. On Windows it
// has no guard: PowerShell's would be a syntax error, and so a block, for a teammate with sh.
func nativeHook(a agent.Name, e agent.EventKind) string {
	if runtime.GOOS == "windows" {
		return hookCall(a, e) + "; exit 0"
	}
	return posixHook(a, e)
}

// isOurHook reports whether a command is one of ours, of any age. A user's own that also does something else is not.
func isOurHook(command string) bool {
	const scaffolding = "command -v annals /dev/null 2 1 true exec exit 0 if then fi"
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" ;&|>", r) })
	i := slices.Index(words, "hook")
	if i < 1 || words[i-1] != "annals" || len(words) < i+3 {
		return false
	}
	return !slices.ContainsFunc(slices.Delete(words, i, i+3), func(w string) bool {
		return !slices.Contains(strings.Fields(scaffolding), w)
	})
}

// seconds returns how long an agent should wait for a hook. A stop may run the project's checks.
func seconds(e agent.EventKind) int {
	if e == agent.EventStop {
		return 90
	}
	return 10
}

const execServer = "exec annals mcp"

// serverScript runs the MCP server or, without the binary, stands in for one that has no tools.
// It lists one prompt, which no model sees, since Gemini CLI reports a server that offers nothing as failed.
//
// It needs only what is built into sh. It cuts a request at commas and braces, and echoes the "id" and
// "protocolVersion" members whole. It has no ${...}, which agents would expand as their own variables.
const serverScript = `command -v annals >/dev/null && ` + execServer + `; set -f; IFS=',{}'; ` +
	`while read -r req; do rid=; for kv in $req; do case $kv in *'"id":'*) rid=$kv;; *'"protocolVersion":'*) ver=$kv;; esac; done; ` +
	`case $req in ` +
	`*'"initialize"'*) res='"result":{'"$ver"',"capabilities":{"tools":{},"prompts":{}},"serverInfo":{"name":"annals","version":"not installed"}}';; ` +
	`*'"tools/list"'*) res='"result":{"tools":[]}';; ` +
	`*'"prompts/list"'*) res='"result":{"prompts":[{"name":"annals-is-not-installed"}]}';; ` +
	`*'"ping"'*) res='"result":{}';; ` +
	`*) res='"error":{"code":-32601,"message":"annals is not installed"}';; esac; ` +
	`[ -z "$rid" ] || printf '{"jsonrpc":"2.0",%s,%s}\n' "$rid" "$res"; done`

func plainServer() []string { return []string{"annals", "mcp"} }

// serverCommand returns the program and arguments that an agent runs as the MCP server.
func serverCommand() []string {
	if runtime.GOOS == "windows" {
		return plainServer()
	}
	return []string{"sh", "-c", serverScript}
}
