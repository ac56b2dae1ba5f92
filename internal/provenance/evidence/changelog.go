package evidence

import (
	"os"
	"path"
	"slices"
	"strings"

	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/text"
)

// Entry is an entry in a changelog.
type Entry struct{ Path, Text string }

// maxEntries is the most entries that one change adds. More are a release's notes, and about other commits.
const maxEntries = 6

// IsChangelog reports whether a file is a changelog, or one entry's file in a folder of them.
func IsChangelog(file string) bool {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	if !slices.Contains([]string{"", ".md", ".rst", ".txt", ".adoc", ".bugfix", ".feature"}, extension) {
		return false
	}
	names := []string{"changes", "changelog", "news", "history", "releases", "release-notes", "release_notes", "releasenotes"}
	return slices.Contains(names, strings.TrimSuffix(name, extension)) || isFragment(file)
}

func isFragment(file string) bool {
	folders := []string{"changelog", "changelogs", "changelog.d", ".changeset", ".changes", "newsfragments", "news", "news.d"}
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(folder string) bool { return slices.Contains(folders, folder) })
}

// Changelogs returns the changelogs, and the folders of entries, at the top of a work tree.
func Changelogs(root string) (names []string) {
	found, _ := os.ReadDir(root) // what cannot be listed has none
	for _, f := range found {
		name := f.Name()
		if f.IsDir() {
			name += "/entry"
		}
		if IsChangelog(name) {
			names = append(names, f.Name())
		}
	}
	return names
}

// ChangelogEntries returns the entries that a commit added.
func ChangelogEntries(objects *git.Objects, c git.Commit) (entries []Entry) {
	files := slices.DeleteFunc(slices.Clone(c.Files), func(f git.FileShift) bool { return !IsChangelog(f.Path) })
	if len(files) > maxEntries {
		return nil
	}
	for _, f := range ReadVersions(objects, files) {
		for _, entry := range addedEntries(f) {
			entries = append(entries, Entry{f.Path, entry})
		}
	}
	if len(entries) > maxEntries {
		return nil
	}
	return entries
}

func addedEntries(f Versions) (entries []string) {
	var entry strings.Builder
	finish := func() {
		const minWords = 4 // fewer are a heading or a version
		if len(text.Words(entry.String(), "._-")) >= minWords {
			entries = append(entries, strings.TrimSpace(entry.String()))
		}
		entry.Reset()
	}
	before, after := mark.Lines(string(f.Before)), mark.Lines(string(f.After))
	had, lines := before.Counts(), strings.Split(string(f.After), "\n")
	oneEntry := isFragment(f.Path)
	for _, change := range mark.Diff(before, after) {
		for i := change.New.Start; i < change.New.End; i++ {
			line := strings.TrimSpace(lines[i])
			item, isItem := cutBullet(line)
			endsEntry := isItem || line == ""
			if endsEntry && !oneEntry {
				finish()
			}
			switch {
			case line == "":
				endSentence(&entry)
			case had[after[i]] == 0 && !isDecoration(line):
				entry.WriteString(item + " ")
			}
		}
		finish()
	}
	return entries
}

// endSentence puts a full stop after a title that has none, which would otherwise run into the text below it.
func endSentence(entry *strings.Builder) {
	said := strings.TrimSpace(entry.String())
	if said != "" && !strings.ContainsAny(said[len(said)-1:], ".:!?") {
		entry.Reset()
		entry.WriteString(said + ". ")
	}
}

func cutBullet(line string) (string, bool) {
	for _, bullet := range []string{"- ", "* ", "+ "} {
		if rest, found := strings.CutPrefix(line, bullet); found {
			return strings.TrimSpace(rest), true
		}
	}
	return line, false
}

// isDecoration reports whether a line of a changelog is a heading, a rule, a bare link or a changeset's package.
func isDecoration(line string) bool {
	isLink := strings.HasPrefix(line, "http") && !strings.Contains(line, " ")
	isBump := slices.ContainsFunc([]string{": patch", ": minor", ": major"}, func(end string) bool { return strings.HasSuffix(line, end) })
	return isLink || isBump || strings.HasPrefix(line, "#") || mark.Of(line).Trivial()
}
