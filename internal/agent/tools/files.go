package tools

import (
	"slices"

	"annals/internal/agent"
	"annals/internal/agent/tools/loose"
)

func pathOf(args loose.Object) string {
	return args.Text("file_path", "filePath", "path", "absolute_path", "target_file", "notebook_path", "target_notebook")
}

// readsOf returns the lines that a reading tool was asked for, or nil if it names no file.
func readsOf(a agent.Name, args loose.Object) []agent.Read {
	path := pathOf(args)
	if path == "" {
		return nil
	}
	start, end := args.Int("start_line", "offset"), args.Int("end_line")
	if a == agent.Gemini && args.Has("offset") {
		start++ // only Gemini counts from 0
	}
	if span := slices.Collect(args.Get("view_range").Items()); len(span) == 2 {
		first, _ := span[0].Int()
		last, _ := span[1].Int()
		start, end = int(first), int(last)
	}
	start = max(start, 1)
	if limit := args.Int("limit"); limit > 0 {
		end = start + limit - 1
	}
	if end < start {
		end = 0
	}
	return []agent.Read{{Path: path, Start: start, End: end}}
}

// editsOf returns what a writing tool was asked to do, or nil if it names no file.
// Where the input does not tell the file's new text, as for a notebook's cell, the edit has only its path.
func editsOf(args loose.Object) []agent.Edit {
	edit := agent.Edit{Path: pathOf(args), Content: args.Get("content", "contents", "file_text").Optional()}
	if edit.Path == "" {
		return nil
	}
	if !args.Has("target_notebook") {
		edit.Replacements = replacementsOf(args)
	}
	for _, each := range args.Objects("edits") {
		edit.Replacements = append(edit.Replacements, replacementsOf(each)...)
	}
	return []agent.Edit{edit}
}

// replacementsOf returns the one replacement that args spell out, or nil.
func replacementsOf(args loose.Object) []agent.Replacement {
	old := args.Get("old_string", "oldString", "old_str")
	if !old.IsString() {
		return nil
	}
	return []agent.Replacement{{
		Old: old.Text(),
		New: args.Text("new_string", "newString", "new_str"),
		All: args.Bool("replace_all", "replaceAll", "allow_multiple") || args.Int("expected_replacements") > 1,
	}}
}
