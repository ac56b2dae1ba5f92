package git

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// File is a file as some commit holds it.
type File struct {
	Path string // relative to the repository's root
	Blob string
}

// Tree returns the files that commit holds under dir.
func (r Repo) Tree(ctx context.Context, commit, dir string) ([]File, error) {
	records, err := r.Fields(ctx, "ls-tree", "-r", "-z", "--end-of-options", commit, dir)
	files := make([]File, 0, len(records))
	for _, record := range records {
		meta, path, _ := strings.Cut(record, "\t") // meta is "mode type blob"
		files = append(files, File{Path: path, Blob: meta[strings.LastIndexByte(meta, ' ')+1:]})
	}
	return files, err
}

// Versions returns every version of every file that HEAD's history has held
// under dir, newest first. There are none before the first commit.
func (r Repo) Versions(ctx context.Context, dir string) ([]File, error) {
	if r.Commit(ctx) == "" {
		return nil, nil
	}
	records, err := r.Fields(ctx, "log", "--format=", "--raw", "-z", "--root", "--no-abbrev", "--no-renames",
		"--no-show-signature", "--full-history", "--diff-filter=AM", "HEAD", "--", dir)
	var files []File
	for path, shift := range rawDiff(records) {
		files = append(files, File{Path: path, Blob: shift.To})
	}
	return files, err
}

// ReadBlobs calls visit with the content of each file, in order.
func (r Repo) ReadBlobs(ctx context.Context, files []File, visit func(File, []byte) error) error {
	objects := r.Objects(ctx)
	defer objects.Close()
	for _, f := range files {
		content, err := objects.Read(f.Blob)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		if err := visit(f, content); err != nil {
			return err
		}
	}
	return nil
}

// Has returns those of blobs that the repository holds.
func (r Repo) Has(ctx context.Context, blobs []string) (map[string]bool, error) {
	held := map[string]bool{}
	if len(blobs) == 0 {
		return held, nil
	}
	out, err := r.Output(ctx, strings.NewReader(strings.Join(blobs, "\n")+"\n"), "cat-file", "--batch-check=%(objectname)")
	for _, line := range split(out, '\n') {
		held[line] = true // the line for one that it lacks has a word added
	}
	return held, err
}

// Blob returns the content of a blob, named in any way that git knows, such as COMMIT:PATH.
func (r Repo) Blob(ctx context.Context, name string) ([]byte, error) {
	return r.Output(ctx, nil, "cat-file", "blob", "--end-of-options", name)
}

// Quote returns a path as git reads it from a line of its input.
func Quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(path) + `"`
}

// Unquote returns a path that git printed, which it quotes if it holds an unusual byte.
func Unquote(printed string) string {
	if path, err := strconv.Unquote(printed); err == nil && printed[0] == '"' {
		return path
	}
	return printed
}

// HashFiles returns the blob ids that the work tree's files would get if they were added.
func (r Repo) HashFiles(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var request bytes.Buffer
	for _, path := range paths {
		request.WriteString(Quote(path) + "\n")
	}
	out, err := r.Output(ctx, &request, "hash-object", "--stdin-paths")
	if err != nil {
		return nil, err
	}
	blobs := split(out, '\n')
	if len(blobs) != len(paths) {
		return nil, fmt.Errorf("git hash-object: %d ids for %d files", len(blobs), len(paths))
	}
	return blobs, nil
}
