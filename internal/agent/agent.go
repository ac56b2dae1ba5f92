// Package agent describes what coding agents do, in terms that are the same for
// all of them. Its sub-packages know each agent's own formats: tools (tool
// calls), payload (hooks), transcript (the logs they leave), wire (their
// settings) and shell (the commands they run).
package agent

// Name is an agent's name on the command line.
type Name string

// The agents.
const (
	Claude   Name = "claude"
	Codex    Name = "codex"
	Gemini   Name = "gemini"
	Cursor   Name = "cursor"
	Copilot  Name = "copilot" // its command line, and VS Code's agent
	OpenCode Name = "opencode"
	Qwen     Name = "qwen"
	Pi       Name = "pi"
	Cline    Name = "cline"
	Generic  Name = "generic" // any other, speaking the documented JSON
)

// Known lists the agents whose settings and transcripts are understood.
func Known() []Name { return []Name{Claude, Codex, Gemini, Cursor, Copilot, OpenCode, Qwen, Pi, Cline} }

// VSCodeUserFolders lists where, below a home, VS Code may keep what is its user's.
func VSCodeUserFolders() []string {
	folders := []string{".vscode-server/data/User"}
	for _, config := range []string{".config", "Library/Application Support", "AppData/Roaming"} {
		folders = append(folders, config+"/Code/User", config+"/Code - Insiders/User")
	}
	return folders
}

// CallKind says what a tool call can do to files.
type CallKind string

// The kinds of call.
const (
	CallRead     CallKind = "read"     // reads the files in Reads
	CallEdit     CallKind = "edit"     // writes the files in Edits
	CallCommand  CallKind = "command"  // runs Command in a shell
	CallHarmless CallKind = "harmless" // is known to change no file itself: a search, a plan, a subagent
	CallUnknown  CallKind = "unknown"  // may change any file
)

// Call is one use of a tool. Its paths are as the agent gave them: absolute, or
// relative to Dir, or else to the folder that the agent works in.
type Call struct {
	ID      string // the agent's own, or "" if it gives none
	Tool    string // the agent's name for the tool
	Kind    CallKind
	Dir     string
	Command string
	Reads   []Read
	Edits   []Edit
	Input   string  // a short account of the input, for the other kinds
	Result  *Result // nil before the call has ended, or where none was recorded
}

// Read is a look at a file. Lines count from 1; an End of 0 is the file's end.
type Read struct {
	Path       string
	Start, End int
}

// Result is how a call ended.
type Result struct {
	Output string // without the agent's own wrapping
	Exit   *int   // a command's exit code, where the agent gives it
	Failed bool   // it exited with another code than 0, or the tool reported an error
	// Unfinished says that it was interrupted or is still running, so that its output proves nothing.
	Unfinished bool
	// Job is the id of the command in the background that the call started or looked at, or "".
	Job string
}

// EventKind says when a hook runs. It is the last word of the hook's command line.
type EventKind string

// The kinds of event.
const (
	EventStart    EventKind = "start"
	EventPrompt   EventKind = "prompt"
	EventPreTool  EventKind = "pre-tool"
	EventPostTool EventKind = "post-tool" // whether it succeeded or failed
	EventThink    EventKind = "think"
	EventSay      EventKind = "say"
	EventCompact  EventKind = "compact" // the model is losing its context
	EventStop     EventKind = "stop"    // a turn has ended
	EventEnd      EventKind = "end"
)

// Event is one run of a hook.
type Event struct {
	Kind EventKind
	// Native is the agent's own name for the event, which some replies must repeat. Only package payload reads it.
	Native string
	// Agent is the agent that is really running. Via is the one whose settings
	// held the hook: some agents run each other's.
	Agent, Via Name
	Session    string   // the agent's own id; inside a subagent, the parent's
	Subagent   string   // "" outside one
	Dir        string   // where the agent works, or ""
	Roots      []string // the folders of the editor's workspace, where it names them
	Stamp      string   // the time that the agent gave the event, if any: the same for every hook that it runs for it
	Transcript string   // the path of the session's or subagent's transcript, or ""
	// Forgot is set on a start after which the model no longer has what it was told.
	Forgot bool
	Text   string // the prompt, thought or message; at a stop, the last message if given
	Call   *Call
	// CanTell says that a Reply's Context reaches the model from this event.
	CanTell bool
	// CanDeny says that a Reply's Deny refuses Call, and reaches the model.
	CanDeny bool
}

// Reply is what a hook answers. Its zero value says nothing.
type Reply struct {
	Context string // facts for the model
	Deny    string // before a tool call, the reason to refuse that one call; Context goes with it
	Block   string // at a stop, the reason to go on; it begins with SentBack
	Warning string // at a stop, a word for the user, where the agent shows one
}

// ProbeSession is the session of a payload that only asks whether a hook is heard. Nothing of it
// is recorded, and it is answered with ProbeAnswer as context, whatever the event.
const (
	ProbeSession = "annals-doctor"
	ProbeAnswer  = "Annals heard this hook."
)

// SentBack begins the reason that a stop is answered with, so that it is never taken for the user's prompt.
const SentBack = "Annals checked this stop:"
