package transcript

import (
	"cmp"
	"context"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// OpenCode keeps messages that are made of parts, in a database or exported as
// one document. A tool's part holds both the call and its result.

func openCodeFormat() format {
	return format{agent: agent.OpenCode, describe: describeOpenCode, decode: decodeOpenCode, find: findOpenCode}
}

func findOpenCode(ctx context.Context, s search) (found []Source) {
	for _, database := range children(s.place(s.getenv("XDG_DATA_HOME"), ".local/share", "opencode"), hasExtension(".db")) {
		found = append(found, s.below(ctx, database)...)
	}
	return found
}

func describeOpenCode(s *Source, head loose.Object) bool {
	info := head.Object("info")
	if !head.Has("messages") || info.Text("id") == "" || !info.Has("directory", "time") {
		return false
	}
	s.Session, s.Dir, s.Started = info.Text("id"), info.Text("directory"), timeOf(info.Object("time").Get("created"))
	if parent := info.Text("parentID"); parent != "" {
		s.Subagent, s.Session = s.Session, parent
	}
	return true
}

func decodeOpenCode(q *queue, message loose.Object) {
	m := openCodeMessage{info: message.Object("info")}
	m.id = m.info.Text("id")
	for i, part := range message.Objects("parts") {
		m.part(q, cmp.Or(part.Text("id"), q.id(m.id, i+1)), part)
	}
	m.end(q)
}

// openCodeMessage is a message whose parts are being decoded.
type openCodeMessage struct {
	id    string
	info  loose.Object
	typed []string // the parts of a user's message, which make one prompt
}

func (m *openCodeMessage) part(q *queue, id string, part loose.Object) {
	state := part.Object("state")
	started := cmp.Or(timeOf(part.Object("time").Get("start")), timeOf(state.Object("time").Get("start")))
	q.time, q.dir = cmp.Or(started, timeOf(m.info.Object("time").Get("created"))), m.info.Object("path").Text("cwd")
	switch kind := part.Text("type"); {
	case part.Bool("synthetic") || part.Bool("ignored") || m.info.Bool("summary"):
		// OpenCode's own words, or a compaction's
	case kind == "text" && m.info.Text("role") == "user":
		m.typed = append(m.typed, part.Text("text"))
	case kind == "text":
		q.text(agent.EventSay, id, strings.TrimSpace(part.Text("text")))
	case kind == "reasoning":
		q.text(agent.EventThink, id, part.Text("text"))
	case kind == "tool":
		callID := cmp.Or(part.Text("callID"), id)
		q.call(callID, "", part.Text("tool"), state.Get("input"))
		if status := state.Text("status"); status == "completed" || status == "error" {
			q.finish(callID, part.Get("state"), false)
		}
	}
}

// end follows the message's last part.
func (m *openCodeMessage) end(q *queue) {
	q.text(agent.EventPrompt, q.id(m.id, 0), strings.Join(m.typed, "\n"))
}
