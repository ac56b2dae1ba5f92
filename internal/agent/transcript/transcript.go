// Package transcript finds and reads the logs that coding agents keep of their
// sessions. No agent promises a format, so whatever is not understood is passed
// over. Files are streamed: memory does not grow with their size or their lines'.
package transcript

import (
	"context"
	"errors"
	"io"
	"time"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// ErrNotTranscript says that a file is not the transcript of any known agent.
var ErrNotTranscript = errors.New("not the transcript of a known agent")

// Source is the transcript of one session, or of one of its subagents.
type Source struct {
	Path     string
	Agent    agent.Name
	Session  string // the agent's own id, as its hooks send it; for a subagent, the parent's
	Subagent string // "" for the session itself
	Dir      string // the folder that the agent worked in, or "" if that cannot be told
	// Commit and Branch are what was checked out at the start, if recorded.
	Commit, Branch string
	Started        time.Time
	// Size and Modified are the session's own, also in a file that holds many.
	// While both stay the same there is nothing new to read.
	Size     int64
	Modified time.Time
}

// Entry is one thing that happened in a session.
type Entry struct {
	// ID is the same at every reading, is unique in the session and has no spaces.
	// For a call with an id of its own, it is that id.
	ID       string
	Kind     agent.EventKind // EventPrompt, EventThink, EventSay, or EventPostTool for a call
	Time     time.Time       // zero if not recorded
	Dir      string
	Subagent string
	Text     string // at most 64 KB, and never blank, except for a call
	Call     *agent.Call
}

// format is how one agent writes its transcripts.
type format struct {
	agent agent.Name
	// describe fills in s, whose Path is set, and reports true if record shows the file to be in this format.
	describe func(s *Source, record loose.Object) bool
	// decode puts what a record tells into q. A record is a line, or one message of a document.
	decode func(q *queue, record loose.Object)
	// find describes the transcripts in the agent's usual places.
	find func(context.Context, search) []Source

	// workDir, if set, returns the working folder of s, whose file is f and does not give it.
	workDir func(ctx context.Context, s Source, f io.ReaderAt) string
	// subagents, if set, returns the folder that holds only the transcripts of a session's subagents, or "".
	subagents func(s Source) string
}

// formats returns every format, each ready to decode one transcript. Qwen Code's would pass for Claude Code's, and so comes first.
func formats() []format {
	return []format{
		qwenFormat(), claudeFormat(), codexFormat(), geminiFormat(), cursorFormat(), copilotFormat(), openCodeFormat(), piFormat(), clineFormat(),
	}
}

// formatOf returns an agent's format, or the zero value.
func formatOf(name agent.Name) format {
	for _, f := range formats() {
		if f.agent == name {
			return f
		}
	}
	return format{}
}

// timeOf reads a time in RFC 3339 or in milliseconds since 1970. Anything else is the zero time.
func timeOf(v loose.Value) time.Time {
	if ms, ok := v.Int(); ok {
		return time.UnixMilli(ms).UTC()
	}
	t, _ := time.Parse(time.RFC3339, v.Text())
	return t
}
