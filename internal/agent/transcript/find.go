package transcript

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Find describes the transcripts that agents have left, in their usual places,
// of work in or below any of the roots, parents before their subagents. A
// folder's name only narrows the search: what counts is the working folder
// that a transcript shows. Whatever cannot be read is passed over.
func Find(ctx context.Context, home string, getenv func(string) string, roots []string) ([]Source, error) {
	roots = withResolved(roots)
	wanted := func(dir string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return within(root, dir) })
	}
	// place returns a path below the folder that a variable names, or else below its usual one in home.
	place := func(variable, usual string, below ...string) string {
		base := getenv(variable)
		if base == "" && home == "" {
			return ""
		}
		return filepath.Join(cmp.Or(base, filepath.Join(home, usual)), filepath.Join(below...))
	}
	mayBeOurs := func(name string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return mayNameOrBelow(name, root) })
	}

	var sources []Source
	add := func(path string) []Source {
		before := len(sources)
		sources = append(sources, describeAll(ctx, path, wanted)...)
		return sources[before:]
	}
	for _, project := range children(place("CLAUDE_CONFIG_DIR", ".claude", "projects"), mayBeOurs) {
		for _, file := range children(project, func(name string) bool { return filepath.Ext(name) == ".jsonl" }) {
			if found := add(file); len(found) == 1 { // its subagents belong to it, wherever they worked
				sources = append(sources, describeAll(ctx, subagentFolder(found[0]), anywhere)...)
			}
		}
	}
	add(place("CODEX_HOME", ".codex", "sessions"))
	add(place("CODEX_HOME", ".codex", "archived_sessions"))
	for _, project := range children(place("GEMINI_CLI_HOME", "", ".gemini", "tmp"), anywhere) {
		if root := geminiRoot(project, roots); wanted(root) {
			for _, s := range describeAll(ctx, filepath.Join(project, "chats"), anywhere) {
				s.Dir = root
				sources = append(sources, s)
			}
		}
	}
	for _, project := range children(place("CURSOR_DATA_DIR", ".cursor", "projects"), mayBeOurs) {
		add(filepath.Join(project, cursorTranscripts))
	}
	for _, session := range children(place("COPILOT_HOME", ".copilot", "session-state"), anywhere) {
		if filepath.Ext(session) != ".jsonl" { // as older versions kept it
			session = filepath.Join(session, "events.jsonl")
		}
		add(session)
	}
	for _, database := range children(place("XDG_DATA_HOME", ".local/share", "opencode"), func(name string) bool { return filepath.Ext(name) == ".db" }) {
		add(database)
	}
	return inOrder(sources), ctx.Err()
}

// anywhere is the filter that lets everything through.
func anywhere(string) bool { return true }

// children returns the paths of what lies in dir under a wanted name.
func children(dir string, wanted func(name string) bool) []string {
	entries, _ := os.ReadDir(dir) // most agents are not installed
	var paths []string
	for _, e := range entries {
		if wanted(e.Name()) {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// withResolved returns the roots both as given and with their links resolved, as an agent may record either.
func withResolved(roots []string) []string {
	all := slices.Clone(roots)
	for _, root := range roots {
		if resolved, err := filepath.EvalSymlinks(root); err == nil && resolved != root {
			all = append(all, resolved)
		}
	}
	return all
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && path != "" && filepath.IsLocal(rel)
}

// mayNameOrBelow reports whether an agent may have made name from root or from a folder below it.
func mayNameOrBelow(name, root string) bool {
	const kept = 200 // Claude Code cuts a longer name, and adds a hash
	return strings.HasPrefix(slug(name), slug(root[:min(len(root), kept)]))
}

// slug returns what survives of a path in every way of naming a folder after it: its ASCII letters and digits.
func slug(path string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, path))
}
