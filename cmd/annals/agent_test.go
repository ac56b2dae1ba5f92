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

	"github.com/rogpeppe/go-internal/testscript"

	"annals/internal/provenance/session"
	"annals/internal/testenv"
)

// nextCall numbers tool calls.
var nextCall atomic.Int64

// player acts as Claude Code does: it runs the real hooks around real edits and commands.
type player struct {
	session, dir string
	env          []string
	told         strings.Builder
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
	maps.Copy(payload, fields)
	stdin, _ := json.Marshal(payload)
	cmd := exec.Command(program, "hook", "claude", event)
	cmd.Dir, cmd.Env, cmd.Stdin = p.dir, p.env, bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil || len(out) == 0 {
		return err
	}
	var reply struct {
		HookSpecificOutput    struct{ AdditionalContext string }
		Reason, SystemMessage string
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return fmt.Errorf("the %s hook printed %q", event, out)
	}
	p.told.WriteString(reply.HookSpecificOutput.AdditionalContext + "\n")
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
	return c, p.hook("pre-tool", "PreToolUse", c.fields)
}

func (c call) end(response any) error {
	c.fields["tool_response"] = response
	return c.hook("post-tool", "PostToolUse", c.fields)
}

// run runs a command as the call's work, and ends the call.
func (c call) run(command string) error {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = c.dir, c.env
	out, err := cmd.CombinedOutput()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		c.fields["error"] = fmt.Sprintf("Exit code %d\n%s", exit.ExitCode(), out)
		return c.hook("post-tool", "PostToolUseFailure", c.fields)
	}
	return errors.Join(err, c.end(object{"stdout": string(out), "stderr": ""}))
}

func (p *player) shell(command string) error {
	c, err := p.begin("", "Bash", object{"command": command})
	return errors.Join(err, c.run(command))
}

func (p *player) write(path, content string) error {
	c, err := p.begin("", "Write", object{"file_path": path, "content": content})
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644), c.end(object{}))
}

func (p *player) edit(path, old, replacement string) error {
	c, err := p.begin("", "Edit", object{"file_path": path, "old_string": old, "new_string": replacement})
	content, readErr := os.ReadFile(path)
	if !bytes.Contains(content, []byte(old)) {
		return fmt.Errorf("%s does not hold %q: %w", path, old, readErr)
	}
	return errors.Join(err, os.WriteFile(path, bytes.Replace(content, []byte(old), []byte(replacement), 1), 0o644), c.end(object{}))
}

// cmdAgent plays one action of a session, and prints what the hooks told the
// model, with a stop's reason after "blocked:" and its warning after "warned:".
// $TRANSCRIPT and $SUBAGENT go into the payloads. The actions:
//
//	start [SOURCE], prompt TEXT, stop [MESSAGE]
//	read FILE [OFFSET LIMIT], write FILE TEXT, edit FILE OLD NEW
//	run COMMAND                  a shell command
//	begin ID COMMAND, end ID COMMAND   its two halves; it runs at the end
//	tool NAME COMMAND            a tool that Annals does not know, which does what the command does
func cmdAgent(ts *testscript.TestScript, args []string) {
	p := &player{session: args[0], dir: ts.MkAbs(".")}
	for _, entry := range slices.Concat(testenv.Env(""), passedOn, []string{"TRANSCRIPT=", "SUBAGENT="}) {
		name, _, _ := strings.Cut(entry, "=")
		p.env = append(p.env, name+"="+ts.Getenv(name))
	}
	a := slices.Concat(args[2:], []string{"", "", ""})
	var err error
	switch args[1] {
	case "start":
		err = p.hook("start", "SessionStart", object{"source": a[0]})
	case "prompt":
		err = p.hook("prompt", "UserPromptSubmit", object{"prompt": a[0]})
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
	ts.Check(err)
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
