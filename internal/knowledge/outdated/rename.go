package outdated

import (
	"context"
	"maps"
	"slices"
	"strings"

	"annals/internal/text"
)

// newPath returns where a removed file or folder is now, or "" if it was not moved or is gone from there too.
func (h *history) newPath(ctx context.Context, r *Removal) string {
	const mostMoves = 5
	for range mostMoves {
		moved := movedTo(h.renamesIn(ctx, r), r.Path)
		if moved == "" || h.now.paths[moved] {
			return moved
		}
		next := h.Repo.Value(ctx, "log", "--max-count=1", "--no-show-signature", "--no-renames", "--diff-filter=D", "--format=%H", h.head, "--", ":(literal)"+moved)
		r = &Removal{Commit: next, Path: moved}
	}
	return ""
}

// renamesIn returns the new path of each file that a removal's change moved.
func (h *history) renamesIn(ctx context.Context, r *Removal) map[string]string {
	if known := h.renames[r.Commit]; known != nil {
		return known
	}
	args := []string{"diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", h.parent(r), r.Commit}
	if r.Commit == "" {
		args = []string{"diff-index", "-z", "-M", "--name-status", "--diff-filter=R", h.head}
	}
	fields, _ := h.Repo.Fields(ctx, args...) // without them, no new name is given
	renames := map[string]string{}
	for entry := range slices.Chunk(fields, 3) {
		if len(entry) == 3 {
			renames[entry[1]] = entry[2]
		}
	}
	h.renames[r.Commit] = renames
	return renames
}

// movedTo returns a file's new path, or the folder that most of a folder's moved files went to.
func movedTo(renames map[string]string, old string) string {
	if moved, found := renames[old]; found {
		return moved
	}
	votes, moved := map[string]int{}, 0
	for from, to := range renames {
		if inside, found := strings.CutPrefix(from, old+"/"); found {
			moved++
			if folder, kept := strings.CutSuffix(to, "/"+inside); kept {
				votes[folder]++
			}
		}
	}
	for folder, n := range votes {
		if 2*n > moved {
			return folder
		}
	}
	return ""
}

// newName returns what a name was renamed to: the one new name that stands where it stood, on lines that are otherwise the same.
func (h *history) newName(r *Removal, n name) string {
	const leastContext = 4 // bytes
	before, _ := h.before(r, r.Path)
	after := h.after(r, r.Path)
	isPart := func(c rune) bool {
		switch c {
		case '-':
			return n.kind == Script || n.kind == Flag
		case ':':
			return n.kind == Script
		}
		return isNameRune(c)
	}
	replacements := map[string]bool{}
	for old := range strings.Lines(before) {
		head, tail, found := strings.Cut(strings.TrimSpace(old), n.text)
		hasContext := len(head)+len(tail) >= leastContext || n.kind == Script
		if !found || !hasContext || !hasWhole(old, n.text) {
			continue
		}
		for line := range strings.Lines(after) {
			line = strings.TrimSpace(line)
			rest, hasHead := strings.CutPrefix(line, head)
			if !hasHead {
				continue
			}
			middle := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isPart))]
			isAlike := line == head+middle+tail || line == strings.ReplaceAll(head+n.text+tail, n.text, middle)
			isNew := func() bool { return n.kind == Script || n.kind == Flag || !hasWhole(before, middle) }
			if middle != "" && isAlike && isNew() && !strings.Contains(before, line) {
				replacements[middle] = true
			}
		}
	}
	renamed := mostAlike(n.text, slices.Sorted(maps.Keys(replacements)))
	if renamed == "" {
		return ""
	}
	if now, err := h.Read(r.Path); err == nil && !hasWhole(string(now), renamed) {
		return "" // it has changed again
	}
	if n.kind == Flag {
		return "--" + renamed
	}
	return renamed
}

// mostAlike returns the only candidate, or of several the only one that has all the words of the old name. Otherwise it returns "".
func mostAlike(old string, candidates []string) string {
	if len(candidates) > 1 {
		words := text.SetOf(old)
		needed := len(words) - 1 // less the whole name, which is a term too
		candidates = slices.DeleteFunc(candidates, func(c string) bool { return words.Shared(text.SetOf(c)) < needed })
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}
