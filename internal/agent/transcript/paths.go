package transcript

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/text"
)

// anywhere is the filter that lets everything through.
func anywhere(string) bool { return true }

func hasExtension(extension string) func(name string) bool {
	return func(name string) bool { return filepath.Ext(name) == extension }
}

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

// slug returns what survives of a path in every way of naming a folder after it: its ASCII letters and digits.
func slug(path string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if text.IsASCIIAlphanumeric(r) {
			return r
		}
		return -1
	}, path))
}

// stem returns the name of a file without its folder and extension.
func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// climb returns the first of path and the folders above it, short of the top, that fits, or "".
func climb(path string, fits func(dir string) bool) string {
	for ; path != "" && path != filepath.Dir(path); path = filepath.Dir(path) {
		if fits(path) {
			return path
		}
	}
	return ""
}
