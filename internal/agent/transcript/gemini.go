package transcript

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// Gemini CLI writes a message again whenever it grows, so each of its parts has
// an ID that the queue lets through once. A rewind is ignored: what it takes out
// of the conversation still happened. Older versions wrote one document.

func geminiFormat() format {
	return format{agent: agent.Gemini, describe: describeGemini, decode: decodeGemini, find: findGemini, workDir: geminiDir, subagents: func(s Source) string {
		if dir := filepath.Dir(s.Path); filepath.Base(dir) == "chats" && filepath.IsLocal(s.Session) {
			return filepath.Join(dir, s.Session)
		}
		return ""
	}}
}

func findGemini(ctx context.Context, s search) (found []Source) {
	tmp := s.place(s.getenv("GEMINI_CLI_HOME"), "", ".gemini/tmp")
	if tmp == "" {
		return nil
	}
	projects := geminiProjects(tmp, s.roots)
	for _, project := range children(tmp, anywhere) {
		if root := geminiRoot(project, projects); s.holds(root) {
			for _, source := range describeAll(ctx, filepath.Join(project, "chats"), s.after, anywhere) {
				source.Dir = root
				found = append(found, source)
			}
		}
	}
	return found
}

func describeGemini(s *Source, head loose.Object) bool {
	if head.Text("sessionId") == "" || !head.Has("projectHash") {
		return false
	}
	s.Session, s.Started = head.Text("sessionId"), timeOf(head.Get("startTime"))
	if parent := filepath.Base(filepath.Dir(s.Path)); head.Text("kind") == "subagent" && parent != "chats" {
		s.Subagent, s.Session = s.Session, parent
	}
	return true
}

func decodeGemini(q *queue, record loose.Object) {
	geminiMessage(q, record)
	for _, message := range record.Object("$set").Objects("messages") {
		if strings.Contains(message.Get("content").Prose(), "<state_snapshot>") {
			return // a compaction, which repeats old messages under new ids
		}
		geminiMessage(q, message)
	}
}

func geminiMessage(q *queue, message loose.Object) {
	q.time = timeOf(message.Get("timestamp"))
	switch id := message.Text("id"); message.Text("type") {
	case "user":
		q.text(agent.EventPrompt, q.id(id, 0), geminiPrompt(message.Get("displayContent", "content")))
	case "gemini":
		var thoughts []string
		for _, thought := range message.Objects("thoughts") {
			thoughts = append(thoughts, strings.TrimSpace(thought.Text("subject")+"\n"+thought.Text("description")))
		}
		q.text(agent.EventThink, q.id(id, 0), strings.Join(thoughts, "\n\n"))
		q.text(agent.EventSay, q.id(id, 1), message.Text("content"))
		i := 2
		for whole := range message.Get("toolCalls").Items() {
			call := whole.Object()
			callID := cmp.Or(call.Text("id"), q.id(id, i))
			q.time = cmp.Or(timeOf(call.Get("timestamp")), q.time)
			q.call(callID, "", call.Text("name"), call.Get("args"))
			if call.Has("result") || slices.Contains([]string{"success", "error", "cancelled"}, call.Text("status")) {
				q.finish(callID, whole, false)
			}
			i++
		}
	}
}

func geminiPrompt(content loose.Value) string {
	for part := range content.Items() {
		if part.Object().Has("functionResponse") {
			return ""
		}
	}
	prompt := typed(content, "<session_context>", "<hook_context>", "<state_snapshot>", "System: Please continue.")
	if _, after, ok := strings.Cut(content.Prose(), "</hook_context>\n\n"); ok && prompt == "" {
		return after // without a terminal, the start hook's context goes before the prompt
	}
	return prompt
}

// geminiDir returns the working folder of s, whose file is f. The file holds only its hash.
func geminiDir(ctx context.Context, s Source, f io.ReaderAt) string {
	if chats := climb(s.Path, func(dir string) bool { return filepath.Base(dir) == "chats" }); chats != "" {
		project := filepath.Dir(chats)
		if root := geminiRoot(project, geminiProjects(filepath.Dir(project), nil)); root != "" {
			return root
		}
	}
	head, _ := documentHead(f)
	in := scannerAt(f, 0)
	if head == nil {
		head, _ = in.line()
	}
	hash := head.Text("projectHash")
	setup, _ := in.line()
	for _, message := range setup.Object("$set").Objects("messages") {
		if _, list, ok := strings.Cut(message.Get("content").Prose(), "Workspace Directories:**\n  - "); ok {
			dir, _, _ := strings.Cut(list, "\n")
			return dir
		}
	}
	return mentionsOf(ctx, s).find(func(dir string) bool { return geminiHash(dir) == hash })
}

// geminiRoot returns the working folder that a project's folder stands for, or "".
func geminiRoot(project string, projects map[string]string) string {
	marker, _ := os.ReadFile(filepath.Join(project, ".project_root")) // older versions wrote none
	return cmp.Or(strings.TrimSpace(string(marker)), projects[filepath.Base(project)])
}

// geminiProjects maps the names of the folders in tmp to working folders: those
// that Gemini has listed, and the candidates, which older versions named by a hash.
func geminiProjects(tmp string, candidates []string) map[string]string {
	projects := map[string]string{}
	for _, dir := range candidates {
		projects[geminiHash(dir)] = dir
	}
	list, _ := os.ReadFile(filepath.Join(tmp, "..", "projects.json")) // older versions wrote none
	for dir, name := range loose.Of(list).Object().Object("projects").All() {
		projects[name.Text()] = dir
	}
	return projects
}

func geminiHash(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}
