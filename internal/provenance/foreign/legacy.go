package foreign

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/git"
)

// Early versions of git-ai described a session only in the first note that named it. Its own
// reader looks for such a key in all the other notes, and so does this.

// isLegacyKey reports whether a key has the form of those early sessions' hashes.
func isLegacyKey(key string) bool {
	const shortest, longest = 7, 16
	return shortest <= len(key) && len(key) <= longest && strings.Trim(key, "0123456789abcdef") == ""
}

// legacyKeys is what a search of all the notes has found. It is kept, since a search reads every one.
type legacyKeys struct {
	Found map[string]noteAgent `json:"found"`
	// Absent holds the keys that no note described when the notes' refs were at Tips.
	Absent []string `json:"absent"`
	Tips   []string `json:"tips"`
}

// findLegacy returns the agent of each key that some note describes, given a commit that uses each.
func (r *Reader) findLegacy(ctx context.Context, usedIn map[string]string) map[string]noteAgent {
	keys := slices.Sorted(maps.Keys(usedIn))
	if len(keys) == 0 {
		return nil
	}
	file := filepath.Join(string(cacheOf(r.repo)), "git-ai-keys-1")
	var known legacyKeys
	content, _ := os.ReadFile(file)
	if json.Unmarshal(content, &known) != nil || known.Found == nil {
		known = legacyKeys{Found: map[string]noteAgent{}}
	}
	if !slices.Equal(known.Tips, r.refs.notes) {
		known.Tips, known.Absent = r.refs.notes, nil
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return known.Found[key].Tool != "" || slices.Contains(known.Absent, key) })
	if len(keys) == 0 {
		return known.Found
	}
	for _, key := range slices.Clone(keys) {
		if slices.Contains(keys, key) {
			keys = r.searchAncestors(ctx, usedIn[key], key, keys, known.Found)
		}
	}
	for _, tip := range r.refs.notes {
		keys = r.searchNotes(ctx, tip, keys, known.Found)
	}
	if ctx.Err() == nil {
		known.Absent = append(known.Absent, keys...)
		content, _ = json.Marshal(known) // strings always encode
		cacheOf(r.repo).write(file, content)
	}
	return known.Found
}

// searchAncestors looks for a key where it mostly is, in the notes of the commits just before one
// that uses it. It adds to found any of keys that it meets, and returns the rest.
func (r *Reader) searchAncestors(ctx context.Context, commit, key string, keys []string, found map[string]noteAgent) []string {
	ancestors, _ := r.repo.Lines(ctx, "rev-list", "--max-count=60", commit, "--") // without them, all notes are searched
	for _, id := range ancestors {
		if n, _ := r.readNote(id); n != nil {
			keys = r.takeDescribed(n, keys, found)
		}
		if !slices.Contains(keys, key) {
			break
		}
	}
	return keys
}

// searchNotes adds to found the keys that the notes under one ref describe, and returns the rest.
func (r *Reader) searchNotes(ctx context.Context, tip string, keys []string, found map[string]noteAgent) []string {
	if len(keys) == 0 {
		return nil
	}
	args := []string{"grep", "--files-with-matches", "-z", "--no-color", "--fixed-strings", "--text"}
	for _, key := range keys {
		args = append(args, "-e", `"`+key+`"`)
	}
	out, _ := git.Run(git.Offline(r.repo.Command(ctx, append(args, tip, "--")...))) // it exits with 1 when it finds nothing
	for name := range strings.SplitSeq(string(out), "\x00") {
		content, _ := r.objects.read(name)
		if n, err := parseNote(string(content)); err == nil {
			keys = r.takeDescribed(n, keys, found)
		}
		if len(keys) == 0 {
			break
		}
	}
	return keys
}

// takeDescribed adds to found the keys that a note describes, and returns the rest.
func (r *Reader) takeDescribed(n *note, keys []string, found map[string]noteAgent) (rest []string) {
	for _, key := range keys {
		if s := n.Prompts[key]; s.Agent.Tool != "" {
			found[key] = r.shortened(s).Agent
		} else {
			rest = append(rest, key)
		}
	}
	return rest
}
