package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Difference is a path at which the work tree or the index differs from HEAD.
type Difference struct {
	Path      string
	HeadBlob  string // "" if HEAD has no such file
	HeadMode  string
	Untracked bool
	Unmerged  bool
}

// Status returns what differs from HEAD, untracked files included, outside some folders.
func (r Repo) Status(ctx context.Context, except ...string) ([]Difference, error) {
	return r.status(ctx, "all", except)
}

// TrackedStatus is Status without untracked files.
func (r Repo) TrackedStatus(ctx context.Context, except ...string) ([]Difference, error) {
	return r.status(ctx, "no", except)
}

func (r Repo) status(ctx context.Context, untracked string, except []string) ([]Difference, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--untracked-files=" + untracked, "--no-renames", "--ignore-submodules=all", "--no-ahead-behind", "--"}
	for _, folder := range except {
		args = append(args, ":(exclude,literal)"+folder)
	}
	records, err := r.Fields(ctx, args...)
	var all []Difference
	for _, record := range records {
		switch record[0] {
		case '?':
			all = append(all, Difference{Path: record[2:], Untracked: true})
		case '1': // 1 XY sub modeHead modeIndex modeTree blobHead blobIndex path
			if f := strings.SplitN(record, " ", 9); len(f) == 9 {
				all = append(all, Difference{Path: f[8], HeadBlob: blobOrNone(f[6]), HeadMode: f[3]})
			}
		case 'u': // u XY sub mode1 mode2 mode3 modeTree blob1 blob2 blob3 path, of which 2 is ours
			if f := strings.SplitN(record, " ", 11); len(f) == 11 {
				all = append(all, Difference{Path: f[10], HeadBlob: blobOrNone(f[8]), HeadMode: f[4], Unmerged: true})
			}
		}
	}
	return all, err
}

func blobOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Shift is how one file differs between two commits. A blob is "" where there is no file.
type Shift struct{ From, To string }

// Shifts returns the files that differ between two commits. From may be "", for none.
func (r Repo) Shifts(ctx context.Context, from, to string) (map[string]Shift, error) {
	if from == "" {
		from = r.Format().ObjectID("tree", nil)
	}
	records, err := r.Fields(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules", "--end-of-options", from, to, "--")
	return maps.Collect(rawDiff(records)), err
}

// rawDiff yields the entries of a raw diff, which come as ":mode mode blob blob status" and then the path.
func rawDiff(records []string) func(yield func(string, Shift) bool) {
	return func(yield func(string, Shift) bool) {
		for pair := range slices.Chunk(records, 2) {
			meta := strings.Fields(pair[0])
			if len(pair) == 2 && len(meta) == 5 && !yield(pair[1], Shift{blobOrNone(meta[2]), blobOrNone(meta[3])}) {
				return
			}
		}
	}
}

// Format is a repository's hash function.
type Format string

// The formats.
const (
	SHA1   Format = "sha1"
	SHA256 Format = "sha256"
)

// Format returns the repository's object format.
func (r Repo) Format() Format {
	if r.configHas("objectformat = sha256") {
		return SHA256
	}
	return SHA1
}

// IsBlobless reports whether this is a partial clone that fetches old versions of files only when they are asked for.
func (r Repo) IsBlobless() bool {
	return r.configHas("partialclonefilter = blob:none", "partialclonefilter = tree:")
}

// configHas reports, without starting git, whether the clone's config holds any of some settings, given in lower case.
func (r Repo) configHas(settings ...string) bool {
	config, _ := os.ReadFile(filepath.Join(r.CommonDir, "config"))
	config = bytes.ToLower(config)
	return slices.ContainsFunc(settings, func(setting string) bool { return bytes.Contains(config, []byte(setting)) })
}

// BlobID returns the id of a blob with exactly these bytes.
func (f Format) BlobID(content []byte) string { return f.ObjectID("blob", content) }

// ObjectID returns the id of an object of a kind, such as "commit".
func (f Format) ObjectID(kind string, content []byte) string {
	h := sha1.New()
	if f == SHA256 {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", kind, len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}
