package rule

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/agent/shell"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/store/worktree"
)

// scriptsOf returns the work tree's files that a command runs as programs, each with a digest of its content.
// They are part of the check, as the files that it only reads are not, nor installed programs, which differ from clone to clone.
func scriptsOf(repo git.Repo, command string) map[string]string {
	scripts := map[string]string{}
	for _, name := range shell.Programs(command) {
		if sum := scriptDigest(repo, path.Clean(name)); sum != "" && !worktree.IsInstalled(name) {
			scripts[path.Clean(name)] = sum
		}
	}
	return scripts
}

func scriptDigest(repo git.Repo, name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	content := worktree.Bytes(repo, name)
	if content == nil {
		return ""
	}
	return digest(content)
}

func digest(script []byte) string {
	return event.Digest(strings.ReplaceAll(string(script), "\r\n", "\n"))
}

// ScriptsStandAt reports whether a commit holds a proven rule's scripts as they were proven.
func ScriptsStandAt(ctx context.Context, repo git.Repo, it item.Item, commit string) bool {
	for name, proven := range FactsOf(it).Proof.Scripts {
		if content, err := repo.Blob(ctx, commit+":"+name); err != nil || digest(content) != proven {
			return false
		}
	}
	return true
}

// AsItStands returns a rule as it stands in a work tree: unproven, if a script that was proven with it has changed.
func AsItStands(repo git.Repo, it item.Item) item.Item {
	facts := FactsOf(it)
	if facts == nil || it.Status != Proven {
		return it
	}
	for _, name := range slices.Sorted(maps.Keys(facts.Proof.Scripts)) {
		if scriptDigest(repo, name) != facts.Proof.Scripts[name] {
			lapsed := *facts
			lapsed.Lapse = name + " has changed since it was proven"
			it.Status, it.Detail = Unproven, &lapsed
			break
		}
	}
	return it
}
