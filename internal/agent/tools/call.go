// Package tools knows each agent's tools: what a call's input asks for, and
// what its response says came of it. Hooks and transcripts are both read
// through it, so one call looks the same from either.
package tools

import (
	"cmp"
	"encoding/json"
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
	"annals/internal/text"
)

// Bounds in bytes.
const (
	maxInput      = 1000    // of Call.Input
	maxUnderstood = 8 << 20 // of an input that is read for its command or edits
)

// Call describes a use of a tool, without its ID and Result. The input is an
// object, a JSON string that holds one, or the text of a patch. A tool that is
// not known, or a command or edit whose input is not understood, is CallUnknown.
func Call(a agent.Name, tool string, input json.RawMessage) agent.Call {
	if len(input) > maxUnderstood {
		return agent.Call{Tool: tool, Kind: agent.CallUnknown, Input: text.Line(string(input[:4*maxInput]), maxInput)}
	}
	raw := loose.Of(input)
	if raw.IsString() {
		raw = loose.Of([]byte(raw.Text()))
	}
	args := raw.Object()

	call := agent.Call{Tool: tool, Kind: agent.CallUnknown}
	switch purposeOf(a, tool, args) {
	case runs:
		call.Dir = LocalPath(args.Text("workdir", "working_directory", "dir_path", "directory", "cwd"))
		call.Command, call.Edits = commandOf(args)
	case reads:
		call.Kind, call.Reads = agent.CallHarmless, readsOf(a, args)
	case edits:
		call.Edits = editsOf(args)
	case editsSeveral:
		call.Edits = editsAcrossFiles(args)
	case deletes:
		if path := pathOf(args); path != "" {
			call.Edits = []agent.Edit{{Path: path, Delete: true}}
		}
	case patches:
		if args == nil {
			call.Edits = parsePatch(string(raw))
		} else {
			call.Edits = append(parsePatch(args.Text("command", "input", "patch", "patchText")), parseChanges(args.Object("changes"))...)
		}
	case harmless:
		call.Kind = agent.CallHarmless
	}

	switch {
	case call.Command != "":
		call.Kind = agent.CallCommand
	case call.Edits != nil:
		call.Kind = agent.CallEdit
	case call.Reads != nil:
		call.Kind = agent.CallRead
	default:
		call.Input = account(raw, args)
	}
	return call
}

// account sums up an input on one line, whatever the spacing of its JSON.
func account(raw loose.Value, args loose.Object) string {
	if args == nil {
		return text.Line(string(raw), maxInput)
	}
	var parts []string
	for key, value := range args.All() {
		parts = append(parts, key+"="+text.Cut(cmp.Or(value.Text(), string(value)), maxInput))
	}
	return text.Line(strings.Join(parts, " "), maxInput)
}
