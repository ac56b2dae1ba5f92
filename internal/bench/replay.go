//go:build unix

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/transcript"
	"annals/internal/testenv"
)

var (
	replayTranscripts = flag.String("transcripts", "", "for the suite replay, a folder of one project's transcripts")
	replayClone       = flag.String("clone", "", "for the suite replay, a clone of that project, which is left as it is")
)

// replaySuite imports the earlier half of a project's sessions, and plays the later half through the hooks with its
// recorded output. No command is run and no edit is made, and the agent goes on as it did whatever it is told.
func replaySuite(b *bench) {
	if *replayTranscripts == "" || *replayClone == "" {
		log.Print("skipped: it needs -transcripts DIR and -clone DIR")
		return
	}
	sessions := sessionsIn(must(filepath.Abs(*replayTranscripts)))
	earlier, later := sessions[:len(sessions)/2], sessions[len(sessions)/2:]
	root := filepath.Join(b.dir, "replay")
	b.do(b.dir, "git", "clone", "--quiet", "--shared", must(filepath.Abs(*replayClone)), root)
	b.do(root, b.annals, "init", "--agent", "none")

	score := newReplayScore()
	paths := []string{}
	for _, sources := range earlier {
		for _, src := range sources {
			paths = append(paths, src.Path)
		}
		score.begin()
		eachEntry(sources, func(e transcript.Entry) { score.see(e, false) })
	}
	b.do(root, append([]string{b.annals, "session", "import"}, slices.Compact(paths)...)...)

	for n, sources := range later {
		if n%20 == 0 {
			log.Printf("replaying session %d of %d…", n+1, len(later))
		}
		score.begin()
		p := &player{bench: b, root: root, recordedRoot: sources[0].Dir, session: sources[0].Session, score: score}
		p.hook("start", object{"hook_event_name": "SessionStart", "source": "startup"})
		eachEntry(sources, p.play)
		p.stop()
	}
	score.print(b, len(later))
	if faults, err := os.ReadFile(filepath.Join(root, ".git", "annals", "hook.log")); err == nil {
		log.Printf("%d hooks left work undone, the last:\n%s", strings.Count(string(faults), "\n"), faults[max(len(faults)-500, 0):])
	}
}

// sessionsIn returns each session's transcripts, its own before its subagents', in the order in which the sessions began.
func sessionsIn(dir string) [][]transcript.Source {
	sources := must(transcript.Open(context.Background(), dir))
	slices.SortStableFunc(sources, func(a, b transcript.Source) int { return a.Started.Compare(b.Started) })
	var sessions [][]transcript.Source
	at := map[string]int{}
	for _, src := range sources {
		if _, known := at[src.Session]; !known {
			at[src.Session] = len(sessions)
			sessions = append(sessions, nil)
		}
		sessions[at[src.Session]] = append(sessions[at[src.Session]], src)
	}
	return sessions
}

func eachEntry(sources []transcript.Source, visit func(transcript.Entry)) {
	for _, src := range sources {
		_, _, err := src.Read(context.Background(), 0, 0, func(e transcript.Entry) error {
			visit(e)
			return nil
		})
		check(err)
	}
}

// player plays one session as Claude Code would have sent it.
type player struct {
	*bench
	root, recordedRoot string
	session            string
	score              *replayScore

	entry  transcript.Entry
	inTurn bool
}

// here moves the paths in a text from the checkout where it was recorded to the one where it is played.
func (p *player) here(s string) string {
	if p.recordedRoot == "" {
		return s
	}
	return strings.ReplaceAll(s, p.recordedRoot, p.root)
}

// hook runs one hook, and returns what it told the model and why it refused.
func (p *player) hook(word string, payload object) (told, refusal string) {
	payload["session_id"], payload["cwd"] = p.session, p.root
	if dir := p.here(p.entry.Dir); strings.HasPrefix(dir, p.root) {
		check(os.MkdirAll(dir, 0o755))
		payload["cwd"] = dir
	}
	if p.entry.Subagent != "" {
		payload["agent_id"] = p.entry.Subagent
	}
	cmd := exec.Command(p.annals, "hook", "claude", word)
	cmd.Dir, cmd.Env, cmd.Stdin = p.root, testenv.Env(p.dir), strings.NewReader(string(must(json.Marshal(payload))))
	var reply struct {
		HookSpecificOutput struct{ AdditionalContext, PermissionDecisionReason string }
	}
	if out := must(cmd.Output()); len(strings.TrimSpace(string(out))) > 0 {
		check(json.Unmarshal(out, &reply))
	}
	told, refusal = reply.HookSpecificOutput.AdditionalContext, reply.HookSpecificOutput.PermissionDecisionReason
	p.score.tell(told + refusal)
	return told, refusal
}

func (p *player) stop() {
	if p.inTurn {
		p.entry = transcript.Entry{}
		p.hook("stop", object{"hook_event_name": "Stop"})
	}
	p.inTurn = false
}

func (p *player) play(e transcript.Entry) {
	if e.Kind == agent.EventPrompt && e.Subagent == "" {
		p.stop()
		told, _ := p.hook("prompt", object{"hook_event_name": "UserPromptSubmit", "prompt": e.Text})
		p.score.prompt(told != "")
	}
	p.entry, p.inTurn = e, true
	if e.Call == nil || e.Call.Result == nil {
		return
	}
	if e.Call.Kind == agent.CallCommand {
		p.playCommand(e)
	}
	if e.Call.Result.Failed {
		return
	}
	for _, read := range e.Call.Reads {
		p.hook("post-tool", p.tool("PostToolUse", "Read", object{"file_path": p.here(read.Path)}))
	}
	for _, edit := range e.Call.Edits {
		name, input := "Edit", object{"file_path": p.here(edit.Path)}
		if len(edit.Replacements) > 0 {
			input["old_string"], input["new_string"] = edit.Replacements[0].Old, edit.Replacements[0].New
		} else if edit.Content != nil {
			name, input["content"] = "Write", *edit.Content
		}
		p.hook("pre-tool", p.tool("PreToolUse", name, input))
		p.hook("post-tool", p.tool("PostToolUse", name, input))
	}
}

func (p *player) tool(native, name string, input object) object {
	return object{"hook_event_name": native, "tool_name": name, "tool_input": input, "tool_use_id": fmt.Sprint(p.entry.ID, input["file_path"])}
}

func (p *player) playCommand(e transcript.Entry) {
	input, result := object{"command": p.here(e.Call.Command)}, e.Call.Result
	before, refusal := p.hook("pre-tool", p.tool("PreToolUse", "Bash", input))
	sound := p.score.see(e, true)

	payload := p.tool("PostToolUse", "Bash", input)
	payload["tool_response"] = object{"stdout": p.here(result.Output), "interrupted": result.Unfinished}
	if result.Failed {
		payload = p.tool("PostToolUseFailure", "Bash", input)
		payload["error"], payload["is_interrupt"] = p.here(result.Output), result.Unfinished
		if result.Exit != nil {
			payload["error"] = fmt.Sprintf("Exit code %d\n%s", *result.Exit, p.here(result.Output))
		}
	}
	after, _ := p.hook("post-tool", payload)
	if sound {
		p.score.soundCommand(before+after != "", refusal != "")
	}
}
