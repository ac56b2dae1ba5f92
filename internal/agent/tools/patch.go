package tools

import (
	"strings"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

// parsePatch returns the edits of a patch in the format of apply_patch, or nil if it is none.
func parsePatch(patch string) []agent.Edit {
	_, body, _ := strings.Cut(strings.ReplaceAll(patch, "\r\n", "\n"), "*** Begin Patch")
	body, _, _ = strings.Cut(body, "\n*** End Patch")

	var all []agent.Edit
	for section := range strings.SplitSeq(body, "\n*** ") {
		header, lines, _ := strings.Cut(section+"\n", "\n")
		verb, path, _ := strings.Cut(header, ":")
		path = strings.TrimSpace(path)
		switch {
		case path == "":
			if verb == "End of File" && all != nil { // which ends a hunk, not always the last
				last := &all[len(all)-1]
				last.Replacements = append(last.Replacements, hunks(lines)...)
			}
		case verb == "Add File":
			all = append(all, agent.Edit{Path: path, Content: new(hunk(lines).New)})
		case verb == "Delete File":
			all = append(all, agent.Edit{Path: path, Delete: true})
		case verb == "Update File":
			all = append(all, agent.Edit{Path: path, Replacements: hunks(lines)})
		case verb == "Move to" && all != nil:
			last := &all[len(all)-1]
			last.MoveTo, last.Replacements = path, hunks(lines)
		}
	}
	return all
}

// parseChanges returns the edits in Codex's record of what a patch did to each file.
func parseChanges(changes loose.Object) []agent.Edit {
	var all []agent.Edit
	for path, value := range changes.All() {
		change := value.Object()
		edit := agent.Edit{Path: path, MoveTo: change.Text("move_path"), Replacements: hunks(change.Text("unified_diff"))}
		edit.Delete = change.Text("type") == "delete"
		if edit.Delete {
			edit.Before = change.Get("content").Optional()
		} else {
			edit.Content = change.Get("content").Optional()
		}
		all = append(all, edit)
	}
	return all
}

// hunks returns the replacements for one file. A line that is named after "@@"
// becomes one that changes nothing, so that the hunk is sought below it.
func hunks(lines string) []agent.Replacement {
	var all []agent.Replacement
	for section := range strings.SplitSeq("\n"+strings.TrimRight(lines, "\n"), "\n@@") {
		anchor, body, _ := strings.Cut(section+"\n", "\n")
		anchor = strings.TrimSpace(anchor)
		if anchor != "" && !strings.Contains(anchor, "@@") {
			all = append(all, agent.Replacement{Old: anchor, New: anchor})
		}
		if r := hunk(body); r.Old != r.New {
			all = append(all, r)
		}
	}
	return all
}

// hunk returns the two sides of a run of lines that are marked as in a diff.
func hunk(lines string) agent.Replacement {
	var before, after strings.Builder
	for line := range strings.Lines(lines) {
		lines = lines[len(line):]
		if strings.HasPrefix(lines, `\ No newline`) && line != "\n" {
			line = strings.TrimSuffix(line, "\n")
		}
		switch line[0] {
		case '-':
			before.WriteString(line[1:])
		case '+':
			after.WriteString(line[1:])
		case ' ', '\n':
			line = strings.TrimPrefix(line, " ")
			before.WriteString(line)
			after.WriteString(line)
		}
	}
	return agent.Replacement{Old: before.String(), New: after.String()}
}
