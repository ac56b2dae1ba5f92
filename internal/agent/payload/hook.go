package payload

import (
	"strings"
	"unicode"

	"annals/internal/agent"
)

// hook is what an event's name tells. Its zero value is an event of no use.
type hook struct {
	kind     agent.EventKind
	failed   bool // a tool reported an error
	subagent bool // it is a subagent that stops
	fileEdit bool // Cursor's account of an edit, which names no tool
}

// hookNamed looks up an event by its kind or by any agent's name for it, ignoring case and punctuation.
func hookNamed(name string) hook {
	switch strings.Map(lowerLetter, name) {
	case "start", "sessionstart":
		return hook{kind: agent.EventStart}
	case "prompt", "userpromptsubmit", "userpromptsubmitted", "beforeagent", "beforesubmitprompt":
		return hook{kind: agent.EventPrompt}
	case "pretool", "pretooluse", "beforetool":
		return hook{kind: agent.EventPreTool}
	case "posttool", "posttooluse", "aftertool":
		return hook{kind: agent.EventPostTool}
	case "posttoolusefailure":
		return hook{kind: agent.EventPostTool, failed: true}
	case "afterfileedit":
		return hook{kind: agent.EventPostTool, fileEdit: true}
	case "think", "afteragentthought":
		return hook{kind: agent.EventThink}
	case "say", "afteragentresponse":
		return hook{kind: agent.EventSay}
	case "subagentstop":
		return hook{kind: agent.EventStop, subagent: true}
	case "compact", "precompact", "precompress":
		return hook{kind: agent.EventCompact}
	case "stop", "afteragent", "agentstop":
		return hook{kind: agent.EventStop}
	case "end", "sessionend":
		return hook{kind: agent.EventEnd}
	}
	return hook{}
}

// lowerLetter is a mapping for [strings.Map] that keeps only letters, in lower case.
func lowerLetter(r rune) rune {
	if !unicode.IsLetter(r) {
		return -1
	}
	return unicode.ToLower(r)
}
