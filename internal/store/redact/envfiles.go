package redact

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/text/charset"
)

// The bounds of the search for .env files.
const (
	maxEnvDepth   = 2
	maxEnvFolders = 40
	maxEnvEntries = 1500 // in all folders together
	maxEnvFiles   = 16
	maxEnvBytes   = 64 << 10 // of each file
)

var (
	// foreignFolders hold what a project fetches or builds, not its own settings.
	foreignFolders = wordList{"__pycache__", "build", "dist", "node_modules", "target", "testdata", "third_party", "vendor", "venv"}
	// appFolders are the likeliest to hold .env files.
	appFolders = wordList{"api", "app", "apps", "backend", "client", "config", "docker", "frontend", "packages", "server", "services", "web"}
)

// envFiles returns the paths of the regular .env* files. It searches root, then
// the appFolders with what is in them, then the other folders, level by level.
func envFiles(root string) []string {
	type folder struct {
		path  string
		depth int
	}
	var files []string
	likely, unlikely := []folder{{root, 0}}, []folder(nil)
	budget := maxEnvEntries
	for range maxEnvFolders {
		queue := &likely
		if len(likely) == 0 {
			queue = &unlikely
		}
		if len(*queue) == 0 || budget == 0 {
			break
		}
		dir := (*queue)[0]
		*queue = (*queue)[1:]
		here, folders, read := listFolder(dir.path, budget)
		files, budget = append(files, here...), budget-read
		for _, name := range folders {
			switch sub := (folder{filepath.Join(dir.path, name), dir.depth + 1}); {
			case sub.depth > maxEnvDepth:
			case appFolders.has(name), dir.depth > 0 && queue == &likely:
				likely = append(likely, sub)
			default:
				unlikely = append(unlikely, sub)
			}
		}
	}
	return files[:min(len(files), maxEnvFiles)]
}

// listFolder reads up to limit entries of dir. It returns the paths of its .env*
// files, the names of the folders worth searching, and how many entries it read.
func listFolder(dir string, limit int) (files, folders []string, read int) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, nil, 0
	}
	defer f.Close()
	entries, _ := f.ReadDir(limit) // what was read before an error still counts
	for _, e := range entries {
		switch name := e.Name(); {
		case e.Type().IsRegular() && strings.HasPrefix(name, ".env"):
			files = append(files, filepath.Join(dir, name))
		case e.IsDir() && name[0] != '.' && !foreignFolders.has(name):
			folders = append(folders, name)
		}
	}
	if len(entries) == limit { // the usual names may be among the entries not read
		for _, name := range []string{".env", ".env.local"} {
			path := filepath.Join(dir, name)
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, path)
			}
		}
	}
	slices.Sort(files)
	slices.Sort(folders)
	return slices.Compact(files), folders, len(entries)
}

// readStart returns as much of the first maxEnvBytes of a file as can be read.
func readStart(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxEnvBytes))
	return charset.Decode(data)
}
