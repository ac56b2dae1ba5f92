package exchange

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/text/charset"
)

// A layout is a place where a ledger's files may lie, seen from the folder that
// the user named.
type layout struct {
	format  Format
	pattern string
}

// layouts are tried in order, and the first that holds a record is read.
var layouts = [...]layout{
	{Akinator, ".ai/ledger/*/*.md"},
	{Akinator, "ledger/*/*.md"},
	{Akinator, "*/*.md"},
	{Akinator, "*.md"},
	{AKMS, "lessons/*.json"},
	{AKMS, "lessons.json"},
	{AKMS, "*.json"},
}

// sniffBytes is how much of a file is read to tell whether it is a ledger's.
const sniffBytes = 16 << 10

// A folderFile is a regular file inside the imported folder.
type folderFile struct {
	path string // as the system knows it
	name string // relative to the folder, with forward slashes
	size int64
}

func (r Reader) readFolder(dir string) (Batch, error) {
	var unreadable error
	for _, l := range layouts {
		if r.Format != "" && r.Format != l.format {
			continue
		}
		files, err := glob(dir, "", l.pattern)
		if err != nil {
			// The folder in the way may have nothing to do with the ledger.
			unreadable = err
			continue
		}
		if slices.ContainsFunc(files, l.recognises) {
			return Reader{l.format, r.Encoding}.readFiles(files)
		}
	}
	if unreadable != nil {
		return Batch{}, unreadable
	}
	return Batch{}, fmt.Errorf("%w: name a JSON Lines or CSV file, or a folder that holds "+
		"Akinator's .ai/ledger or AKMS's lessons", ErrUnknownFormat)
}

// recognises reports whether file is in the layout's format. One that cannot be
// read may be, and reading it in earnest will say what is wrong.
func (l layout) recognises(file folderFile) bool {
	start, err := readAtMost(file.path, sniffBytes)
	return err != nil || detect(charset.Decode(start)) == l.format
}

// glob returns the regular files under dir/sub that match pattern, in name order
// and without READMEs. Unlike [filepath.Glob], it follows no symbolic link and
// reports a folder that cannot be read.
func glob(dir, sub, pattern string) ([]folderFile, error) {
	entries, err := os.ReadDir(filepath.Join(dir, sub))
	if err != nil {
		return nil, err
	}
	first, rest, deeper := strings.Cut(pattern, "/")
	var files []folderFile
	for _, entry := range entries {
		if !matches(first, entry) {
			continue
		}
		name := path.Join(sub, entry.Name())
		switch {
		case deeper && entry.IsDir():
			found, err := glob(dir, name, rest)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		case !deeper && entry.Type().IsRegular():
			info, err := entry.Info()
			if err != nil {
				return nil, err
			}
			files = append(files, folderFile{filepath.Join(dir, name), name, info.Size()})
		}
	}
	return files, nil
}

// matches reports whether entry is called pattern, which may start with a star.
// As in a shell, the star passes over hidden names, such as macOS's "._" files.
func matches(pattern string, entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
		return strings.HasSuffix(name, suffix) && name[0] != '.' && name != "readme.md"
	}
	return name == pattern
}

func (r Reader) readFiles(files []folderFile) (Batch, error) {
	var total int64
	for _, file := range files {
		total += file.size
	}
	if total > MaxBytes {
		return Batch{}, ErrTooLarge
	}
	all := Batch{Format: r.Format}
	for _, file := range files {
		b, err := r.readFile(file.path)
		if err != nil {
			return Batch{}, fmt.Errorf("%s: %w", file.name, err)
		}
		all.Guess = cmp.Or(all.Guess, b.Guess)
		for _, row := range b.Rows {
			row.File = file.name
			all.keep(row)
		}
		for _, fault := range b.Faults {
			fault.File = file.name
			all.note(fault)
		}
	}
	return all, nil
}
