package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/project"
)

// maxIgnored is how many ignored files and folders are looked at.
const maxIgnored = 10_000

// IgnoredDigest changes when an ignored file that may bear on a command does: a setting such as .env, generated
// code, or an installed package. Logs, caches and editors' folders do not count. Of packages, and of the largest kinds
// of build output, only the top of the folder is looked at. It is "" if there are too many files to tell.
func IgnoredDigest(ctx context.Context, repo git.Repo) (string, error) {
	names, err := repo.Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return "", err
	}
	l := ignoredList{root: repo.Root}
	for _, name := range names {
		l.add(path.Clean(name), -1)
	}
	if len(l.stamps) > maxIgnored {
		return "", nil
	}
	return event.Digest(append(l.stamps, "ignored")...), nil
}

type ignoredList struct {
	root   string
	stamps []string
}

// add notes a file, or what a folder holds down to a depth. A negative depth is any.
func (l *ignoredList) add(name string, depth int) {
	full := filepath.Join(l.root, name)
	info, err := os.Lstat(full)
	if err != nil || len(l.stamps) > maxIgnored || isByproduct(name) {
		return
	}
	if info.Mode()&fs.ModeSymlink != 0 { // as when worktrees share one .env
		if target, err := os.Stat(full); err == nil && !target.IsDir() {
			info = target
		}
	}
	if !info.IsDir() || depth == 0 {
		l.stamps = append(l.stamps, fmt.Sprintf("%s %d %d %o", name, info.Size(), info.ModTime().UnixNano(), info.Mode()))
		return
	}
	if depth < 0 {
		depth = depthOf(path.Base(name))
	}
	entries, _ := os.ReadDir(full) // one that cannot be read holds nothing that a command could read
	for _, entry := range entries {
		l.add(path.Join(name, entry.Name()), depth-1)
	}
}

// depthOf returns how far below a folder its changes show, or a negative number for all the way.
func depthOf(folder string) int {
	switch folder {
	case ".venv", "venv", ".tox":
		return 4 // lib/python3/site-packages/NAME
	case "node_modules", "vendor", "target", ".next":
		return 1
	}
	return -1
}

// isByproduct reports whether an ignored file or folder is one that tools write and that no result depends on.
func isByproduct(name string) bool {
	base := path.Base(name)
	folders := []string{
		project.Dir, ".git", ".claude", ".codex", ".cursor", ".gemini", ".idea", ".vscode", ".DS_Store",
		"__pycache__", ".coverage", "coverage", "htmlcov", ".hypothesis", ".gradle", ".turbo", ".vite", ".nyc_output", "log", "logs",
	}
	isCache := strings.HasPrefix(base, ".") && strings.HasSuffix(base, "cache")
	return isCache || slices.Contains(folders, base) || slices.Contains([]string{".log", ".pyc", ".swp", ".tsbuildinfo"}, path.Ext(base))
}
