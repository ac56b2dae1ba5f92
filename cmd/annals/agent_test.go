package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"annals/internal/provenance/session"
	"annals/internal/testenv"
)

// nextCall numbers tool calls.
var nextCall atomic.Int64

var errDenied = errors.New("the hook refused the call")

// player acts as Claude Code does: it runs the real hooks around real edits and commands.
type player struct {
	session, dir string
	env          []string
	told         strings.Builder
	transcript   string // where it logs what it does, or ""
}

// log adds a message to the player's own transcript, if it keeps one.
func (p *player) log(role string, content any) error {
	if p.transcript == "" {
		return nil
	}
	f, err := os.OpenFile(p.transcript, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	line := object{"type": role, "uuid": fmt.Sprint("u", nextCall.Add(1)), "sessionId": p.session, "cwd": p.dir, "timestamp": time.Now(), "message": object{"role": role, "content": content}}
	return errors.Join(json.NewEncoder(f).Encode(line), f.Close())
}

// hook runs one hook, and keeps what it tells the model.
func (p *player) hook(event, native string, fields object) error {
	payload := object{"session_id": p.session, "cwd": p.dir, "hook_event_name": native}
	for _, entry := range p.env {
		name, value, _ := strings.Cut(entry, "=")
		if key, ok := map[string]string{"TRANSCRIPT": "transcript_path", "SUBAGENT": "agent_id"}[name]; ok && value != "" {
			payload[key] = value
		}
	}
	if maps.Copy(payload, fields); p.transcript != "" {
		payload["transcript_path"] = p.transcript
	}
	stdin, _ := json.Marshal(payload)
	cmd := exec.Command(program, "hook", "claude", event)
	cmd.Dir, cmd.Env, cmd.Stdin = p.dir, p.env, bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil || len(out) == 0 {
		return err
	}
	var reply struct {
		HookSpecificOutput    struct{ AdditionalContext, PermissionDecisionReason string }
		Reason, SystemMessage string
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return fmt.Errorf("the %s hook printed %q", event, out)
	}
	p.told.WriteString(reply.HookSpecificOutput.AdditionalContext + "\n")
	if reason := reply.HookSpecificOutput.PermissionDecisionReason; reason != "" {
		p.told.WriteString("denied: " + reason + "\n")
		return errDenied
	}
	if reply.Reason != "" {
		p.told.WriteString("blocked: " + reply.Reason + "\n")
	}
	if reply.SystemMessage != "" {
		p.told.WriteString("warned: " + reply.SystemMessage + "\n")
	}
	return nil
}

// call is a tool call under way.
type call struct {
	*player
	fields object
}

func (p *player) begin(id, tool string, input object) (call, error) {
	if id == "" {
		id = fmt.Sprint("toolu_", nextCall.Add(1))
	}
	c := call{p, object{"tool_name": tool, "tool_input": input, "tool_use_id": id}}
	return c, errors.Join(p.log("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}}), p.hook("pre-tool", "PreToolUse", c.fields))
}

func (c call) end(response any) error {
	c.fields["tool_response"] = response
	return c.done("PostToolUse")
}

func (c call) done(native string) error {
	result := object{"type": "tool_result", "tool_use_id": c.fields["tool_use_id"], "content": ""}
	return errors.Join(c.hook("post-tool", native, c.fields), c.log("user", []object{result}))
}

// run runs a command as the call's work, and ends the call.
func (c call) run(command string) error {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = c.dir, c.env
	out, err := cmd.CombinedOutput()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		c.fields["error"] = fmt.Sprintf("Exit code %d\n%s", exit.ExitCode(), out)
		return c.done("PostToolUseFailure")
	}
	return errors.Join(err, c.end(object{"stdout": string(out), "stderr": ""}))
}

func (p *player) shell(command string) error {
	c, err := p.begin("", "Bash", object{"command": command})
	if err != nil {
		return err
	}
	return c.run(command)
}

func (p *player) write(path, content string) error {
	c, err := p.begin("", "Write", object{"file_path": path, "content": content})
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644), c.end(object{}))
}

func (p *player) edit(path, old, replacement string) error {
	c, err := p.begin("", "Edit", object{"file_path": path, "old_string": old, "new_string": replacement})
	if err != nil {
		return err
	}
	content, readErr := os.ReadFile(path)
	if !bytes.Contains(content, []byte(old)) {
		return fmt.Errorf("%s does not hold %q: %w", path, old, readErr)
	}
	return errors.Join(os.WriteFile(path, bytes.Replace(content, []byte(old), []byte(replacement), 1), 0o644), c.end(object{}))
}

// cmdAgent plays one action of a session, and prints what the hooks told the
// model, with a stop's reason after "blocked:" and its warning after "warned:".
// A call that is refused is not made, and the reason follows "denied:". $TRANSCRIPT and
// $SUBAGENT go into the payloads. With $THINKS set, it keeps a transcript of its own. The actions:
//
//	start [SOURCE], prompt TEXT, think TEXT, stop [MESSAGE]
//	read FILE [OFFSET LIMIT], write FILE TEXT, edit FILE OLD NEW
//	run COMMAND                  a shell command
//	begin ID COMMAND, end ID COMMAND   its two halves; it runs at the end
//	tool NAME COMMAND            a tool that Annals does not know, which does what the command does
func cmdAgent(ts *testscript.TestScript, args []string) {
	p := &player{session: args[0], dir: ts.MkAbs(".")}
	for _, entry := range slices.Concat(testenv.Env(""), passedOn, []string{"TRANSCRIPT=", "SUBAGENT=", "CLAUDE_PROJECT_DIR="}) {
		name, _, _ := strings.Cut(entry, "=")
		p.env = append(p.env, name+"="+ts.Getenv(name))
	}
	a := slices.Concat(args[2:], []string{"", "", ""})
	if ts.Getenv("THINKS") != "" {
		p.transcript = filepath.Join(ts.Getenv("WORK"), p.session+".jsonl")
	}
	var err error
	switch args[1] {
	case "think":
		err = p.log("assistant", []object{{"type": "thinking", "thinking": a[0]}})
	case "start":
		err = p.hook("start", "SessionStart", object{"source": a[0]})
	case "prompt":
		err = errors.Join(p.hook("prompt", "UserPromptSubmit", object{"prompt": a[0]}), p.log("user", a[0]))
	case "stop":
		err = p.hook("stop", "Stop", object{"last_assistant_message": a[0]})
	case "read":
		input := object{"file_path": ts.MkAbs(a[0])}
		if a[1] != "" {
			input["offset"], input["limit"] = json.Number(a[1]), json.Number(a[2])
		}
		err = call{p, object{"tool_name": "Read", "tool_input": input, "tool_use_id": fmt.Sprint("toolu_", nextCall.Add(1))}}.end(object{})
	case "write":
		err = p.write(ts.MkAbs(a[0]), unescape(ts, a[1]))
	case "edit":
		err = p.edit(ts.MkAbs(a[0]), unescape(ts, a[1]), unescape(ts, a[2]))
	case "run":
		err = p.shell(a[0])
	case "begin":
		_, err = p.begin(a[0], "Bash", object{"command": a[1]})
	case "end":
		err = call{p, object{"tool_name": "Bash", "tool_input": object{"command": a[1]}, "tool_use_id": a[0]}}.run(a[1])
	case "tool":
		c, beginErr := p.begin("", a[0], object{})
		err = errors.Join(beginErr, c.run(a[1]))
	default:
		ts.Fatalf("unknown action %s", args[1])
	}
	if !errors.Is(err, errDenied) {
		ts.Check(err)
	}
	fmt.Fprint(ts.Stdout(), p.told.String())
}

// cmdSteps compares a session's steps, each written as its kind and then, where
// it has them, :PATH, :ORIGIN other than the kind's usual one, and :passed or :failed.
// A first step of ... stands for any number.
func cmdSteps(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("annals", "session", "show", "--json", args[0]))
	var s session.Session
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &s))
	got, want := describeSteps(s.Steps), args[1:]
	if len(want) > 0 && want[0] == "..." {
		want = want[1:]
		got = got[max(len(got)-len(want), 0):]
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		ts.Fatalf("the steps are: %s", strings.Join(describeSteps(s.Steps), " "))
	}
}

func describeSteps(steps []session.Step) (all []string) {
	for _, step := range steps {
		parts := []string{string(step.Kind), step.Path}
		if step.Origin != session.ByAgent && step.Origin != session.ByOutside {
			parts = append(parts, string(step.Origin))
		}
		parts = append(parts, strings.Trim(step.Outcome(), "()"))
		all = append(all, strings.Join(strings.Fields(strings.Join(parts, " ")), ":"))
	}
	return all
}
