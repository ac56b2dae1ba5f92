package transcript

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"annals/internal/agent"
)

// Find describes the transcripts that agents have left, in their usual places,
// of work in or below any of the roots, parents before their subagents. A
// folder's name only narrows the search: what counts is the working folder
// that a transcript shows. Whatever cannot be read is passed over.
func Find(ctx context.Context, home string, getenv func(string) string, roots []string) ([]Source, error) {
	return FindSince(ctx, home, getenv, roots, nil)
}

// FindSince is Find for the agents in since, and opens no file that was last written before the agent's time there.
// A nil map stands for every agent and all time.
func FindSince(ctx context.Context, home string, getenv func(string) string, roots []string, since map[agent.Name]time.Time) ([]Source, error) {
	s := search{home: home, getenv: getenv, roots: withResolved(roots)}
	var found []Source
	for _, f := range formats() {
		after, wanted := since[f.agent]
		if wanted || since == nil {
			s.after = after
			found = append(found, f.find(ctx, s)...)
		}
	}
	return inOrder(found), ctx.Err()
}

// search says whose transcripts are sought, and of which folders.
type search struct {
	home   string
	getenv func(string) string
	roots  []string
	after  time.Time
}

// place returns a path below base, if that is set, or else below the usual folder in the home. With neither it returns "".
func (s search) place(base, usual, below string) string {
	if base == "" && s.home == "" {
		return ""
	}
	return filepath.Join(cmp.Or(base, filepath.Join(s.home, usual)), below)
}

// holds reports whether dir is in or below one of the roots.
func (s search) holds(dir string) bool {
	return slices.ContainsFunc(s.roots, func(root string) bool { return within(root, dir) })
}

// mayName reports whether an agent may have made name from a folder that the roots hold.
func (s search) mayName(name string) bool {
	const kept = 200 // Claude Code cuts a longer name, and adds a hash
	return slices.ContainsFunc(s.roots, func(root string) bool {
		return strings.HasPrefix(slug(name), slug(root[:min(len(root), kept)]))
	})
}

// below describes the transcripts at or below path that are sought.
func (s search) below(ctx context.Context, path string) []Source {
	return describeAll(ctx, path, s.after, s.holds)
}
