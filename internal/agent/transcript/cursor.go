package transcript

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Cursor records no ids, results, times or working folder. What little is known
// of a session is in its path: <project>/agent-transcripts/<id>/<id>.jsonl.

const cursorTranscripts = "agent-transcripts"

func cursorFormat() format {
	return format{agent: agent.Cursor, describe: describeCursor, decode: decodeCursor, find: findCursor, workDir: cursorDir, subagents: func(s Source) string {
		if dir := filepath.Dir(s.Path); filepath.Base(dir) == s.Session {
			return filepath.Join(dir, "subagents")
		}
		return ""
	}}
}

func findCursor(ctx context.Context, s search) (found []Source) {
	for _, project := range children(s.place("", ".cursor", "projects"), s.mayName) {
		found = append(found, s.below(ctx, filepath.Join(project, cursorTranscripts))...)
	}
	return found
}

func describeCursor(s *Source, line loose.Object) bool {
	isMessage := line.Text("role") == "user" || line.Text("role") == "assistant"
	if !isMessage || !line.Object("message").Has("content") {
		return false
	}
	s.Session = stem(s.Path)
	if dir := filepath.Dir(s.Path); filepath.Base(dir) == "subagents" {
		s.Subagent, s.Session = s.Session, filepath.Base(filepath.Dir(dir))
	}
	return true
}

func decodeCursor(q *queue, line loose.Object) {
	switch message := line.Object("message"); line.Text("role") {
	case "user":
		content := message.Get("content")
		prompt, ok := element(content.Prose(), "user_query")
		if !ok {
			prompt = typed(content, "<")
		}
		q.text(agent.EventPrompt, q.id("", 0), strings.TrimSpace(prompt))
	case "assistant":
		for i, block := range message.Objects("content") {
			switch block.Text("type") {
			case "text":
				q.text(agent.EventSay, q.id("", i), strings.TrimSpace(strings.TrimSuffix(block.Text("text"), "[REDACTED]")))
			case "tool_use":
				q.call("", q.id("", i), block.Text("name"), block.Get("input"))
			}
		}
	}
}

// cursorDir returns the working folder of s. In Cursor's own folders, that is
// the mentioned path which the project is named after; elsewhere, a guess.
func cursorDir(ctx context.Context, s Source, _ io.ReaderAt) string {
	transcripts := climb(s.Path, func(dir string) bool { return filepath.Base(dir) == cursorTranscripts })
	if transcripts == "" {
		return mentionsOf(ctx, s).common()
	}
	project := filepath.Dir(transcripts)
	name := slug(filepath.Base(project))
	if dir := mentionsOf(ctx, s).find(func(dir string) bool { return slug(dir) == name }); dir != "" {
		return dir
	}
	trust, _ := os.ReadFile(filepath.Join(project, ".workspace-trusted")) // only the command line writes it
	return loose.Of(trust).Object().Text("workspacePath")
}
