package transcript

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Find describes the transcripts that agents have left, in their usual places,
// of work in or below any of the roots, parents before their subagents. A
// folder's name only narrows the search: what counts is the working folder
// that a transcript shows. Whatever cannot be read is passed over.
func Find(ctx context.Context, home string, getenv func(string) string, roots []string) ([]Source, error) {
	// place returns a path below base, if that is set, or else below the usual folder in home.
	place := func(base, usual, below string) string {
		if base == "" && home == "" {
			return ""
		}
		return filepath.Join(cmp.Or(base, filepath.Join(home, usual)), below)
	}
	c := checkouts(withResolved(roots))
	return inOrder(slices.Concat(
		c.claude(ctx, place(getenv("CLAUDE_CONFIG_DIR"), ".claude", "projects")),
		describeAll(ctx, place(getenv("CODEX_HOME"), ".codex", "sessions"), c.hold),
		describeAll(ctx, place(getenv("CODEX_HOME"), ".codex", "archived_sessions"), c.hold),
		c.gemini(ctx, place(getenv("GEMINI_CLI_HOME"), "", ".gemini/tmp")),
		c.cursor(ctx, place("", ".cursor", "projects")),
		c.copilot(ctx, place(getenv("COPILOT_HOME"), ".copilot", "session-state")),
		c.openCode(ctx, place(getenv("XDG_DATA_HOME"), ".local/share", "opencode")),
	)), ctx.Err()
}

// checkouts is the folders whose sessions are sought.
type checkouts []string

// hold reports whether dir is in or below one of them.
func (c checkouts) hold(dir string) bool {
	return slices.ContainsFunc(c, func(root string) bool { return within(root, dir) })
}

// mayName reports whether an agent may have made name from a folder that they hold.
func (c checkouts) mayName(name string) bool {
	const kept = 200 // Claude Code cuts a longer name, and adds a hash
	return slices.ContainsFunc(c, func(root string) bool {
		return strings.HasPrefix(slug(name), slug(root[:min(len(root), kept)]))
	})
}

func (c checkouts) claude(ctx context.Context, projects string) (found []Source) {
	for _, project := range children(projects, c.mayName) {
		for _, file := range children(project, hasExtension(".jsonl")) {
			found = append(found, withSubagents(ctx, describeAll(ctx, file, c.hold))...)
		}
	}
	return found
}

func (c checkouts) gemini(ctx context.Context, tmp string) (found []Source) {
	if tmp == "" {
		return nil
	}
	projects := geminiProjects(tmp, c)
	for _, project := range children(tmp, anywhere) {
		if root := geminiRoot(project, projects); c.hold(root) {
			for _, s := range describeAll(ctx, filepath.Join(project, "chats"), anywhere) {
				s.Dir = root
				found = append(found, s)
			}
		}
	}
	return found
}

func (c checkouts) cursor(ctx context.Context, projects string) (found []Source) {
	for _, project := range children(projects, c.mayName) {
		found = append(found, describeAll(ctx, filepath.Join(project, cursorTranscripts), c.hold)...)
	}
	return found
}

func (c checkouts) copilot(ctx context.Context, sessions string) (found []Source) {
	for _, path := range children(sessions, anywhere) {
		if filepath.Ext(path) != ".jsonl" { // older versions kept a file where there is now a folder
			path = filepath.Join(path, "events.jsonl")
		}
		found = append(found, describeAll(ctx, path, c.hold)...)
	}
	return found
}

func (c checkouts) openCode(ctx context.Context, data string) (found []Source) {
	for _, database := range children(data, hasExtension(".db")) {
		found = append(found, describeAll(ctx, database, c.hold)...)
	}
	return found
}
