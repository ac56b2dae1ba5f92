package blame

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/problem"
	"annals/internal/provenance/mark"
	"annals/internal/store/git"
	"annals/internal/store/redact"
	"annals/internal/store/worktree"
	"annals/internal/text"
)

const ignoreRevsFile = ".git-blame-ignore-revs"

// open reads a file, and returns it with no line's provenance known.
func (b Blamer) open(ctx context.Context, path, rev string) (f *File, content string, err error) {
	f = &File{Path: path, Paths: []string{path}, Commits: map[string]*Commit{}}
	if rev != "" {
		f.Rev, err = b.Project.Resolve(ctx, rev)
		if err != nil {
			return nil, "", err
		}
	}
	content, err = b.read(ctx, path, f.Rev)
	if err != nil {
		return nil, "", err
	}
	if text.IsBinary(content) {
		return nil, "", problem.Invalid("binary_file", "%s is binary, or UTF-16, and has no lines to git", path).WithHint("`git log -- FILE` gives its history")
	}
	const maxLines = 200_000
	if strings.Count(content, "\n") > maxLines {
		return nil, "", problem.Invalid("file_too_large", "%s has more than %d lines, the most that are followed", path, maxLines).WithHint("`git blame` has no such limit")
	}
	f.Marks = mark.Lines(content)
	f.Lines = make([]Line, 0, len(f.Marks))
	for line := range strings.Lines(content) {
		f.Lines = append(f.Lines, Line{Line: len(f.Lines) + 1, Writer: Writer{Origin: Unknown}, Basis: Git, Text: strings.ToValidUTF8(strings.TrimRight(line, "\r\n"), "\uFFFD")})
	}
	return f, content, nil
}

func (b Blamer) read(ctx context.Context, path, commit string) (string, error) {
	tooLarge := problem.Invalid("file_too_large", "%s is larger than %d MB, the most whose lines are followed", path, worktree.MaxFileBytes>>20).
		WithHint("`git blame` has no such limit")
	notFile := problem.Invalid("not_a_file", "%s is not a plain file", path).WithHint("name a file, and not a folder or a link")
	if commit != "" {
		entry := strings.Fields(b.Project.Value(ctx, "ls-tree", "--long", commit, "--", ":(literal)"+path)) // mode, type, id, size
		if len(entry) < 4 {
			return "", problem.NotFound("no_such_file", "commit %.12s has no file %s", commit, path).WithHint("`git log -- FILE` lists the commits that have it")
		}
		if size, _ := strconv.Atoi(entry[3]); size > worktree.MaxFileBytes {
			return "", tooLarge
		} else if !strings.HasPrefix(entry[0], "100") || path == "." {
			return "", notFile
		}
		content, err := b.Project.Blob(ctx, entry[2])
		return string(content), err
	}
	name, err := b.Project.Contain(path)
	if err != nil {
		return "", err
	}
	switch info, err := os.Lstat(filepath.Join(b.Project.Root, path)); {
	case errors.Is(err, fs.ErrNotExist):
		return "", problem.NotFound("no_such_file", "there is no file %s", path).WithHint("for one that was deleted, give a commit that has it with --rev")
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", notFile
	case info.Size() > worktree.MaxFileBytes:
		return "", tooLarge
	case b.Project.IgnoredUntracked(ctx, path):
		return "", problem.Forbidden("ignored_file", "%s is ignored by git, so nothing is kept about its lines", path).WithHint("name a file of the project")
	}
	content, err := os.ReadFile(name)
	return string(content), err
}

// place is where git says that a line first stood: a line of a file in a commit, or in the work tree.
type place struct {
	commit, path string
	line         int // from 0
}

// unblamed returns the places of a file that git does not know.
func unblamed(f *File) []place {
	places := make([]place, len(f.Lines))
	for i := range places {
		places[i] = place{path: f.Path, line: i}
	}
	return places
}

// gitBlame gives each line its commit and author.
func (b Blamer) gitBlame(ctx context.Context, f *File, content string) ([]place, error) {
	places := unblamed(f)
	noCommits := f.Rev == "" && b.Project.Commit(ctx) == ""
	if content == "" || noCommits {
		return places, nil
	}
	run := func(options ...string) ([]byte, error) {
		args := append([]string{"blame", "--incremental", "--no-textconv", "--encoding=UTF-8"}, options...)
		if f.Rev != "" {
			args = append(args, f.Rev)
		}
		return b.Project.Output(ctx, nil, append(args, "--", f.Path)...)
	}
	var options []string
	if _, err := os.Stat(filepath.Join(b.Project.Root, ignoreRevsFile)); err == nil {
		options = []string{"--ignore-revs-file", ignoreRevsFile}
	}
	out, err := run(options...)
	if err != nil && strings.Contains(err.Error(), "no such path") {
		return places, nil // untracked
	}
	if err != nil && lacksObject(err) {
		f.readBlame(string(out), places)
		if b.blameAround(ctx, f, places, run) {
			return places, nil
		}
	}
	if err != nil {
		first := err
		out, err = run("--no-ignore-revs-file")
		if err != nil {
			return nil, first
		}
		b.Warn("the list of commits to ignore was passed over: %v", first)
	}
	f.readBlame(string(out), places)
	shallow, _ := os.ReadFile(filepath.Join(b.Project.CommonDir, "shallow"))
	for id := range strings.FieldsSeq(string(shallow)) {
		if f.Commits[id] != nil {
			b.Warn("this clone is shallow, so lines given to %.7s may be older; `git fetch --unshallow` brings the rest", id)
		}
	}
	return places, nil
}

// readBlame reads git's incremental format: for each run of lines a head, the commit's details if they are new, and a file name.
func (f *File) readBlame(out string, places []place) {
	var c *Commit
	var from, to, n int
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch numbers := strings.Fields(value); {
		case c == nil && git.IsID(key) && len(numbers) == 3:
			from, to, n = atoi(numbers[0])-1, atoi(numbers[1])-1, atoi(numbers[2])
			c = f.Commits[key]
			if c == nil {
				c = &Commit{ID: key, First: true}
			}
		case c == nil:
		case key == "author":
			c.Author = strings.ToValidUTF8(value, "\uFFFD")
		case key == "author-time":
			c.Time = time.Unix(int64(atoi(value)), 0).UTC()
		case key == "summary":
			c.Subject = redact.New().Secrets(strings.ToValidUTF8(value, "\uFFFD"))
		case key == "previous":
			c.First = false
		case key == "filename":
			c.Path = git.Unquote(value)
			if !slices.Contains(f.Paths, c.Path) {
				f.Paths = append(f.Paths, c.Path)
			}
			for i := 0; i < n && to+i < len(places) && strings.Trim(c.ID, "0") != ""; i++ {
				if line := &f.Lines[to+i]; line.Commit == "" {
					f.Commits[c.ID], places[to+i] = c, place{c.ID, c.Path, from + i}
					line.Commit, line.Author, line.PathThen, line.LineThen = c.ID, c.Author, c.Path, from+i
				}
			}
			c = nil
		}
	}
}

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}
