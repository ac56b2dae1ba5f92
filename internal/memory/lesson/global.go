package lesson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"annals/internal/problem"
	"annals/internal/store/event"
	"annals/internal/store/item"
	"annals/internal/store/project"
	"annals/internal/text"
)

// Global is a user's own lessons: a folder with a JSON file for each.
type Global struct{ dir string }

// UserGlobal returns the store in the user's config folder. It need not exist.
func UserGlobal() (Global, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return Global{}, problem.Unavailable("no_home", "find the global store: %w", err).WithHint("set HOME or XDG_CONFIG_HOME")
	}
	return Global{filepath.Join(dir, "annals", "lessons")}, nil
}

// File returns where a lesson is kept.
func (g Global) File(id event.ItemID) string { return filepath.Join(g.dir, string(id)+".json") }

// Put keeps a lesson, in place of any earlier copy.
func (g Global) Put(l Lesson) error {
	if err := os.MkdirAll(g.dir, 0o700); err != nil {
		return err
	}
	return project.WriteFile(g.File(l.ID), append(encode(l), '\n'), 0o600)
}

// All returns the lessons, and a warning for each file that could not be read.
func (g Global) All() (lessons []Lesson, warnings []string) {
	entries, err := os.ReadDir(g.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		warnings = append(warnings, fmt.Sprintf("the global store was passed over: %v", err))
	}
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || !event.IsItemID(id) {
			continue
		}
		var l Lesson
		file := g.File(event.ItemID(id))
		if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &l) != nil || string(l.ID) != id {
			warnings = append(warnings, file+" is not a lesson, and was passed over; delete it")
			continue
		}
		lessons = append(lessons, l)
	}
	return lessons, warnings
}

// Promotion is a lesson as it would leave its repository.
type Promotion struct {
	Lesson Lesson
	// LocalPaths are its paths, and those in its text, that other repositories will not have.
	LocalPaths []string
	// Dropped names the fields that hold commands, which stay behind.
	Dropped []string
}

// Promote returns a lesson's text alone: no route, link, rule or command goes with it.
func (t *Tree) Promote(l Lesson) Promotion {
	p := Promotion{Lesson: Lesson{ID: l.ID, Title: l.Title, Fields: map[string]string{}, Recorded: l.Recorded}}
	for _, name := range l.fieldOrder() {
		if holdsCommand(name) {
			p.Dropped = append(p.Dropped, name)
		} else if known(l.Fields[name]) {
			p.Lesson.Fields[name] = l.Fields[name]
		}
	}
	paths := slices.Clone(l.Paths)
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`'\"(),;:", r) }
	for word := range strings.FieldsFuncSeq(p.Lesson.prose(), endsWord) {
		word = strings.TrimRight(strings.TrimPrefix(word, "./"), ".")
		if t.namesOwnPath(word) {
			paths = append(paths, word)
		}
	}
	p.LocalPaths = distinct(slices.DeleteFunc(paths, isCommonPath))
	return p
}

// namesOwnPath reports whether a word is a path in this checkout, absolute or relative.
func (t *Tree) namesOwnPath(word string) bool {
	if strings.HasPrefix(word, t.repo.Root) {
		return true
	}
	return strings.ContainsAny(word, "/.") && filepath.IsLocal(word) && !item.IsGlob(word) && t.renames.Exists(word)
}

// Text returns all that would be kept, as a person should read it first.
func (p Promotion) Text() string {
	var out strings.Builder
	out.WriteString(oneLine(p.Lesson.Title) + "\n")
	for _, name := range p.Lesson.fieldOrder() {
		fmt.Fprintf(&out, "  %s: %s\n", oneLine(label(name)), strings.ReplaceAll(text.Safe(p.Lesson.Fields[name]), "\n", "\n    "))
	}
	return out.String()
}

func holdsCommand(field string) bool {
	return slices.ContainsFunc(strings.Split(field, "_"), func(word string) bool {
		return slices.Contains(strings.Fields("command commands cmd check verify forbid run script exec shell hook repro reproduce"), word)
	})
}

// isCommonPath reports whether a path means the same in any repository: a glob from the root, or a name that a tool dictates.
func isCommonPath(p string) bool {
	return item.Stem(p) == "." || slices.Contains(strings.Fields(`go.mod go.sum package.json package-lock.json tsconfig.json pyproject.toml
		requirements.txt setup.py Cargo.toml Cargo.lock pom.xml build.gradle Gemfile Makefile CMakeLists.txt Dockerfile README.md
		.gitignore .gitattributes .env .github/workflows`), item.Stem(p))
}
