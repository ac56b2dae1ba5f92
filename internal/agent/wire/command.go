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

// A hookForm is one way to write the command for an event.
type hookForm func(agent.Name, agent.EventKind) string

func hookCall(a agent.Name, e agent.EventKind) string { return fmt.Sprintf("annals hook %s %s", a, e) }

// Each form below is silent without the binary, and exits with 0 even after a crash, since other codes block the agent.

// posixHook is for agents that have another field for Windows.
func posixHook(a agent.Name, e agent.EventKind) string {
	return "command -v annals >/dev/null && " + hookCall(a, e) + " || true"
}

// bracedHook is for Claude Code, which has sh on every system, and whose settings other agents run too.
// The braces take the here-document that Cursor appends. To PowerShell they make a block that is not run.
func bracedHook(a agent.Name, e agent.EventKind) string {
	return "{ " + hookCall(a, e) + " 2>/dev/null; true; }"
}

// portableHook is for agents that give one command to sh or to PowerShell. No guard can be written in both,
// but a plain call of git can, and git runs an alias in sh on every system. In a linked worktree it
// sets GIT_DIR for the alias, which would mislead every git that the hook starts in another folder.
func portableHook(a agent.Name, e agent.EventKind) string {
	return "git -c 'alias.annals-hook=!unset GIT_DIR; " + hookCall(a, e) + " 2>/dev/null; true' annals-hook"
}

func powerShellHook(a agent.Name, e agent.EventKind) string {
	return "if (Get-Command annals -ErrorAction SilentlyContinue) { " + hookCall(a, e) + " }; exit 0"
}

// cmdHook can be run from both of Windows' shells.
func cmdHook(a agent.Name, e agent.EventKind) string {
	return `cmd /d /c "where /q annals && ` + hookCall(a, e) + ` & exit 0"`
}

// formerWindowsHook is what the first release wrote on Windows for Gemini CLI and Cursor.
func formerWindowsHook(a agent.Name, e agent.EventKind) string { return hookCall(a, e) + "; exit 0" }

// isWrittenHook reports whether a command is, to the letter, one that some release writes. Only such a one is safe to run.
func isWrittenHook(command string) bool {
	_, call, _ := strings.Cut(command, "annals hook ")
	words := strings.FieldsFunc(call, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') })
	if len(words) < 2 {
		return false
	}
	forms := []hookForm{hookCall, posixHook, bracedHook, portableHook, powerShellHook, cmdHook, formerWindowsHook}
	return slices.ContainsFunc(forms, func(form hookForm) bool { return command == form(agent.Name(words[0]), agent.EventKind(words[1])) })
}

// isOurHook reports whether a command only calls a hook, even if it was edited. A user's own that also does something else is not.
func isOurHook(command string) bool {
	if isWrittenHook(command) {
		return true
	}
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
