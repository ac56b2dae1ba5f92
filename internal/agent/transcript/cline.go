package transcript

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Cline keeps a folder for each session: a manifest, and a document of messages for the session and for each subagent.

func clineFormat() format {
	return format{agent: agent.Cline, describe: describeCline, decode: decodeCline, find: findCline, workDir: clineDir}
}

func findCline(ctx context.Context, s search) (found []Source) {
	data := cmp.Or(s.getenv("CLINE_DATA_DIR"), s.place(s.getenv("CLINE_DIR"), ".cline", "data"))
	if data == "" {
		return nil
	}
	for _, session := range children(filepath.Join(data, "sessions"), anywhere) {
		for _, file := range children(session, func(name string) bool { return strings.HasSuffix(name, ".messages.json") }) {
			found = append(found, s.below(ctx, file)...)
		}
	}
	return found
}

func describeCline(s *Source, head loose.Object) bool {
	if head.Text("sessionId") == "" || !head.Has("messages") || !head.Has("agent") || !head.Has("updated_at") {
		return false
	}
	s.Session = head.Text("sessionId")
	if origin := head.Object("origin"); origin.Has("parentThreadId") {
		s.Subagent, s.Session = cmp.Or(origin.Text("subagent"), s.Session), origin.Text("parentThreadId")
	}
	return true
}

// clineDir returns the working folder of s, which only the manifest beside it tells.
func clineDir(_ context.Context, s Source, _ io.ReaderAt) string {
	manifest, _ := os.ReadFile(filepath.Join(filepath.Dir(s.Path), filepath.Base(s.Session)+".json"))
	return loose.Of(manifest).Object().Text("cwd", "workspace_root")
}

func decodeCline(q *queue, message loose.Object) {
	q.time = timeOf(message.Get("ts"))
	id := message.Text("id")
	if message.Text("role") == "assistant" {
		claudeReply(q, id, message)
		return
	}
	for block := range message.Get("content").Items() {
		if result := block.Object(); result.Text("type") == "tool_result" {
			q.finish(result.Text("tool_use_id"), block, result.Bool("is_error"))
		}
	}
	// What a person typed is in an element that has attributes.
	if _, input, ok := strings.Cut(typed(message.Get("content"), "<hook_context"), "<user_input"); ok {
		_, input, _ = strings.Cut(input, ">")
		q.text(agent.EventPrompt, q.id(id, 0), strings.TrimSuffix(input, "</user_input>"))
	}
}
