package foreign

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// Old notes hold whole transcripts, often megabytes of them, which would cost far more to read than git blame takes.

// largeNote is the size in bytes from which a note is kept in the cache without them.
const largeNote = 32 << 10

// noteText returns a note, or a shorter one that makes the same claims.
func (r *Reader) noteText(id string) (string, error) {
	known := cacheOf(r.repo)
	file := filepath.Join(string(known), "git-ai-1-"+id)
	if kept, err := os.ReadFile(file); err == nil && strings.HasSuffix(string(kept), "\n}") {
		return string(kept), nil
	}
	content, err := r.objects.read(id)
	if err != nil || len(content) < largeNote {
		return string(content), err
	}
	list, metadata, _ := strings.Cut(string(content), noteDivider+"\n{")
	var m noteMetadata
	if json.Unmarshal([]byte("{"+withoutTranscripts(metadata)), &m) != nil {
		return string(content), nil //nolint:nilerr // whoever parses it reports the damage
	}
	for _, sessions := range []map[string]noteSession{m.Prompts, m.Sessions} {
		for key, s := range sessions {
			sessions[key] = r.shortened(s)
		}
	}
	encoded, _ := json.MarshalIndent(m, "", " ") // strings and numbers always encode
	short := list + noteDivider + "\n" + string(encoded)
	known.write(file, []byte(short))
	return short, nil
}

// shortened returns all that is read of a session, redacted.
func (r *Reader) shortened(s noteSession) noteSession {
	c := r.clean(s.claim())
	short := noteSession{Agent: noteAgent{Tool: c.Agent, ID: c.AgentSession, Model: c.Model}}
	if c.Prompt != "" {
		short.Messages = []noteMessage{{Type: "user", Text: c.Prompt}}
	}
	return short
}

// withoutTranscripts empties each list of messages that has several prompts, since none of those is given for a line.
// Git-ai indents its JSON and no string holds a line end, so a list's end is found without decoding it.
func withoutTranscripts(metadata string) string {
	const opener, closer, prompt = "\n      \"messages\": [\n", "\n      ]", "\n          \"type\": \"user\""
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(metadata, opener)
		messages, after, found := strings.Cut(rest, closer)
		if !found {
			return out.String() + metadata
		}
		if strings.Count(messages, prompt) > 1 {
			messages = ""
		}
		out.WriteString(before + opener + messages + closer)
		metadata = after
	}
}
