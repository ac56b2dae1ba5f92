package tools

import (
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// purpose is what a tool is for.
type purpose int

const (
	unknown purpose = iota
	runs
	reads
	edits
	editsSeveral
	deletes
	patches
	harmless
)

// server is the name under which agents know our own MCP server.
const server = "annals"

// purposeOf looks a tool up. The agents share one list, since they borrow each
// other's names and, case and underscores aside, mean the same by them.
func purposeOf(a agent.Name, tool string, args loose.Object) purpose {
	if isOurs(a, tool) {
		return harmless
	}
	switch strings.ToLower(strings.ReplaceAll(tool, "_", "")) {
	case "bash", "powershell", "shell", "shellcommand", "localshell", "execcommand", "container.exec",
		"runshellcommand", "runterminalcmd", "runinterminal", "runcommands":
		return runs
	case "read", "readfile", "readfiles", "view", "viewimage", "notebookread":
		return reads
	case "write", "writefile", "create", "edit", "multiedit", "replace", "strreplace", "searchreplace",
		"notebookedit", "editnotebook", "editor", "createfile", "replacestringinfile", "inserteditintofile", "editnotebookfile":
		if pathOf(args) == "" { // to Claude's hooks, Copilot calls a patch an edit
			return patches
		}
		return edits
	case "multireplacestringinfile":
		return editsSeveral
	case "delete", "deletefile":
		return deletes
	case "applypatch", "patch":
		return patches
	case "strreplaceeditor":
		if args.Text("command") == "view" {
			return reads
		}
		return edits
	case "writestdin": // with nothing to write, it only waits for output
		return harmlessIf(args.Text("chars") == "")
	case "exec", "wait": // Codex's scripts, which act only through calls that are reported apart
		return harmlessIf(a == agent.Codex)
	case "callmcptool":
		return harmlessIf(args.Text("server") == server || strings.HasSuffix(args.Text("server"), "-"+server))

	case "grep", "rg", "glob", "ls", "list", "listdir", "listdirectory", "grepfiles", "grepsearch", "searchfilecontent",
		"readmanyfiles", "codesearch", "codebasesearch", "semanticsearch", "toolsearch", "lsp", "readlints",
		"listmcpresources", "listmcpresourcetemplates", "readmcpresource", "listmcpresourcestool", "readmcpresourcetool",
		"find", "searchcodebase", "filesearch", "testsearch", "searchworkspacesymbols", "getsearchviewresults", "readprojectstructure",
		"geterrors", "getchangedfiles", "testfailure", "listcodeusages", "vscodelistcodeusages", "copilotgetnotebooksummary", "readnotebookcelloutput":
		return harmless // searches
	case "webfetch", "websearch", "googlewebsearch", "fetchcopilotclidocumentation", "getinternaldocs",
		"fetchwebpage", "fetchwebcontent", "githubrepo", "getvscodeapi", "getprojectsetupinfo":
		return harmless // the web
	case "todowrite", "todoread", "writetodos", "updatetodo", "updateplan", "createplan", "enterplanmode", "exitplanmode",
		"switchmode", "taskcreate", "taskupdate", "taskget", "tasklist", "taskcomplete", "completetask", "reportintent",
		"updatetopic", "skill", "activateskill", "askuser", "askuserquestion", "askquestion", "question", "requestuserinput",
		"managetodolist", "vscodeaskquestions", "switchagent", "memory", "createdirectory", "skills", "submitandexit", "getgoal", "updategoal":
		return harmless // plans and questions
	case "task", "agent", "subagent", "spawnagent", "waitagent", "closeagent", "resumeagent", "sendinput", "sendmessage",
		"readagent", "listagents", "invokeagent", "delegatetoagent", "codebaseinvestigator",
		"runsubagent", "searchsubagent", "executionsubagent":
		return harmless // subagents, whose own calls are reported apart
	case "bashoutput", "taskoutput", "taskstop", "killshell", "killbash", "readbash", "stopbash", "listbash",
		"readpowershell", "stoppowershell", "listpowershell",
		"getterminaloutput", "awaitterminal", "killterminal", "terminallastcommand", "terminalselection", "gettaskoutput":
		return harmless // looks at commands that run in the background
	}
	return unknown
}

func harmlessIf(is bool) purpose {
	if is {
		return harmless
	}
	return unknown
}

// isOurs reports whether tool is the agent's name for one of our own MCP tools.
func isOurs(a agent.Name, tool string) bool {
	switch {
	case strings.HasPrefix(tool, "mcp__"+server+"__"):
		return true
	case a == agent.Gemini:
		return strings.HasPrefix(tool, "mcp_"+server+"_") || strings.HasPrefix(tool, server+"__")
	case a == agent.Copilot:
		return strings.HasPrefix(tool, server+"-") || strings.HasPrefix(tool, "mcp_"+server+"_")
	case a == agent.Cline:
		return strings.HasPrefix(tool, server+"__")
	default:
		return a == agent.OpenCode && strings.HasPrefix(tool, server+"_")
	}
}
