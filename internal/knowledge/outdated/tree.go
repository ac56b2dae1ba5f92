package outdated

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/code"
	"annals/internal/knowledge/source"
)

// maxFileBytes is the size of the largest file that is searched for a name.
const maxFileBytes = 2 << 20

// tree is the work tree as it is now.
type tree struct {
	Checkout
	// paths holds its files and folders, and tails every end of those that starts at a name.
	paths, tails map[string]bool
	// spelt holds the paths that its code spells out, which a program may make or read when it runs.
	spelt map[name]bool
}

func newTree(c Checkout) *tree {
	t := &tree{Checkout: c, paths: map[string]bool{}, tails: map[string]bool{}, spelt: map[name]bool{}}
	for _, file := range c.Files {
		for p := file; p != "." && !t.paths[p]; p = path.Dir(p) {
			t.paths[p] = true
			for _, tail := range tailsOf(p) {
				t.tails[tail] = true
			}
		}
	}
	return t
}

// tailsOf returns "a/b/c", "b/c" and "c" for the first.
func tailsOf(p string) (tails []string) {
	for more := true; more; _, p, more = strings.Cut(p, "/") {
		tails = append(tails, p)
	}
	return tails
}

// places returns the paths in the repository that a name may mean in full.
func (n name) places() []string {
	places := []string{path.Join(n.dir, n.text)}
	if !n.isLink && n.dir != "." {
		places = append(places, n.text)
	}
	return slices.DeleteFunc(places, func(p string) bool { return !filepath.IsLocal(p) })
}

func (t *tree) has(p string) bool {
	if t.paths[p] {
		return true
	}
	// What git does not track counts too, but not a folder that a removal has left empty.
	full := filepath.Join(t.Repo.Root, p)
	info, err := os.Lstat(full)
	if err != nil || !info.IsDir() {
		return err == nil
	}
	entries, _ := os.ReadDir(full)
	return len(entries) > 0
}

// absent returns the names that the work tree does not have.
func (t *tree) absent(references []reference) (absent []name) {
	sought := newFinder()
	met := map[name]bool{}
	for _, r := range references {
		if met[r.name] {
			continue
		}
		met[r.name] = true
		isFileHere := r.kind == File && slices.ContainsFunc(r.places(), t.has)
		isTaskHere := r.kind == Script && t.hasFileTask(r.text)
		if isFileHere || isTaskHere {
			continue
		}
		absent = append(absent, r.name)
		sought.add(r.name)
	}
	present := map[name]bool{}
	for _, file := range t.Files {
		if sought.isEmpty() || !isCode(file) {
			continue
		}
		data, err := t.Read(file)
		if err != nil || len(data) > maxFileBytes || slices.Contains(data[:min(len(data), 512)], 0) {
			continue
		}
		f := &codeFile{path: file, text: string(data)}
		for _, n := range sought.candidates(f.text) {
			isOnlyConfigured := n.kind == File && isSettings(file)
			if isOnlyConfigured || !f.has(n) {
				continue
			}
			sought.remove(n)
			if n.kind == File {
				t.spelt[n] = true
			} else {
				present[n] = true
			}
		}
	}
	return slices.DeleteFunc(absent, func(n name) bool { return present[n] })
}

// hasFileTask reports whether mise has a task of some name in a file of its own.
func (t *tree) hasFileTask(task string) bool {
	file := strings.ReplaceAll(task, ":", "/")
	return t.tails["mise-tasks/"+file] || t.tails["tasks/"+file] || t.tails["mise-tasks/"+file+".sh"]
}

// isSettings reports whether a file only configures tools, and so makes none of the files that it names.
func isSettings(file string) bool {
	return slices.Contains([]string{".json", ".yml", ".yaml", ".toml"}, path.Ext(file))
}

// isCode reports whether a file's naming something shows that the project still has it.
func isCode(file string) bool {
	isTranslation := slices.Contains([]string{".po", ".pot"}, path.Ext(file)) // which lags behind the code that it cites
	if isTranslation || code.IsProse(file) || source.IsDocument(file) {
		return false
	}
	skip := source.SkipName(file)
	return skip == nil || !slices.Contains([]string{"changelog", "own_output", "minified"}, skip.Reason)
}
