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
		return severalReads(a, args.Get("files", "paths", "file_paths"))
	}
	start, end := args.Int("start_line", "startLine", "offset"), args.Int("end_line", "endLine")
	countsFromZero := a == agent.Gemini || a == agent.Qwen
	if countsFromZero && args.Has("offset") {
		start++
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

// severalReads is readsOf for a tool that takes a list of files, each by its name or with its lines.
func severalReads(a agent.Name, files loose.Value) (reads []agent.Read) {
	for file := range oneOrMany(files) {
		if file.Text() != "" {
			reads = append(reads, agent.Read{Path: file.Text(), Start: 1})
		} else if pathOf(file.Object()) != "" {
			reads = append(reads, readsOf(a, file.Object())...)
		}
	}
	return reads
}

// editsAcrossFiles returns the edits of a tool that takes a list of replacements, each with its file.
func editsAcrossFiles(args loose.Object) (edits []agent.Edit) {
	for _, each := range args.Objects("replacements") {
		path := pathOf(each)
		i := slices.IndexFunc(edits, func(e agent.Edit) bool { return e.Path == path })
		if i >= 0 {
			edits[i].Replacements = append(edits[i].Replacements, replacementsOf(each)...)
		} else {
			edits = append(edits, editsOf(each)...)
		}
	}
	return edits
}

// editsOf returns what a writing tool was asked to do, or nil if it names no file.
// Where the input does not tell the file's new text, as for a notebook's cell, the edit has only its path.
func editsOf(args loose.Object) []agent.Edit {
	edit := agent.Edit{Path: pathOf(args), Content: args.Get("content", "contents", "file_text").Optional()}
	if edit.Path == "" {
		return nil
	}
	if !args.Has("old_text", "insert_line") && args.Has("new_text") { // as Cline makes a file
		edit.Content = args.Get("new_text").Optional()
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
	old := args.Get("old_string", "oldString", "old_str", "oldText", "old_text")
	if !old.IsString() {
		return nil
	}
	return []agent.Replacement{{
		Old: old.Text(),
		New: args.Text("new_string", "newString", "new_str", "newText", "new_text"),
		All: args.Bool("replace_all", "replaceAll", "allow_multiple") || args.Int("expected_replacements") > 1,
	}}
}
