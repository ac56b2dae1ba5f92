package rename

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

// Depth is how many commits are read.
type Depth int

// The depths.
const (
	Hurried Depth = 300 // for a hook
	Usual   Depth = 10_000
	Whole   Depth = math.MaxInt32
)

// hurriedPatience is how long a hook lets git take.
const hurriedPatience = 500 * time.Millisecond

// None returns a log with no renames.
func None(repo git.Repo) Log { return Log{root: repo.Root} }

// Read reads all of HEAD's history and the index. It uses no cache, and writes nothing.
func Read(ctx context.Context, repo git.Repo) (Log, error) {
	var c cache
	err := c.update(ctx, repo, Whole)
	return Log{repo.Root, c.renames}, err
}

// Cached returns the log from the checkout's private folder. It starts git only
// if HEAD or the index has been written since, and then reads only the commits that
// differ. If git fails it returns what it has, and only a deeper call tries again at once.
func Cached(ctx context.Context, p *project.Project, depth Depth) Log {
	c, stamp := load(p), stampOf(p.Repo)
	if c.stamp == stamp && c.depth >= depth {
		return Log{p.Root, c.renames}
	}
	if depth == Hurried {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, hurriedPatience)
		defer cancel()
	}
	if c.depth < depth {
		c.head = ""
	}
	c.stamp = stamp
	if c.update(ctx, p.Repo, depth) != nil {
		c.head, c.depth = "", Hurried
	}
	if file := cacheFile(p); file != "" {
		_ = project.WriteFile(file, c.encode(), 0o600) // failing costs only time
	}
	return Log{p.Root, c.renames}
}

// IsCached reports whether Cached has been called in this checkout.
func IsCached(p *project.Project) bool {
	_, err := os.Stat(cacheFile(p))
	return err == nil
}

// cache is the renames in the last depth commits up to head, and those staged on it.
// It is a plain file, so that a hook with nothing to tell opens no database.
type cache struct {
	stamp, head string
	depth       Depth
	renames     []rename
}

func cacheFile(p *project.Project) string {
	if _, dir := p.StateDirs(); dir != "" {
		return filepath.Join(dir, "renames-1")
	}
	return ""
}

// stampOf changes whenever HEAD moves or something is staged.
func stampOf(repo git.Repo) string {
	var stamp []byte
	for _, name := range []string{"index", "logs/HEAD", "reftable/tables.list"} {
		if info, err := os.Stat(filepath.Join(repo.GitDir, name)); err == nil {
			stamp = fmt.Appendf(stamp, "%d %d ", info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

const headFields, renameFields = 3, 4

func (c *cache) encode() []byte {
	out := fmt.Appendf(nil, "%s\x00%s\x00%d", c.stamp, c.head, c.depth)
	for _, r := range c.renames {
		out = fmt.Appendf(out, "\x00%s\x00%s\x00%s\x00%d", r.from, r.to, r.commit, r.when)
	}
	return out
}

// load returns an empty cache in place of one that is absent or damaged.
func load(p *project.Project) cache {
	data, _ := os.ReadFile(cacheFile(p))
	rest, separators := string(data), bytes.Count(data, []byte{0})
	next := func() (field string) {
		field, rest, _ = strings.Cut(rest, "\x00")
		return field
	}
	number := func() int64 {
		n, _ := strconv.ParseInt(next(), 10, 64)
		return n
	}
	c := cache{next(), next(), Depth(number()), make([]rename, separators/renameFields)}
	cutShort := (separators+1)%renameFields != headFields
	badHead := c.head != "" && !git.IsID(c.head)
	if cutShort || badHead {
		return cache{}
	}
	for i := range c.renames {
		c.renames[i] = rename{next(), next(), next(), number()}
	}
	return c
}

func (c *cache) update(ctx context.Context, repo git.Repo, depth Depth) error {
	head := repo.Commit(ctx)
	if head == "" {
		c.head, c.depth, c.renames = "", depth, nil
		return nil
	}
	if head != c.head {
		err := c.catchUp(ctx, repo, head, depth)
		if err != nil && c.head != "" { // git may have dropped the old head
			c.head = ""
			err = c.catchUp(ctx, repo, head, depth)
		}
		if err != nil {
			return err
		}
	}
	staged, err := diff(ctx, repo, "", "diff-index", "--cached", head)
	c.renames = slices.DeleteFunc(c.renames, func(r rename) bool { return r.commit == "" })
	for _, r := range staged {
		r.when = math.MaxInt64
		c.renames = append(c.renames, r)
	}
	return err
}

// catchUp adds the renames of commits that head has gained, and drops those of commits that it has lost.
func (c *cache) catchUp(ctx context.Context, repo git.Repo, head string, depth Depth) error {
	span := head
	if c.head != "" {
		span = c.head + "..." + head
	}
	lines, err := repo.Lines(ctx, "rev-list", "--left-right", "--timestamp", "--no-merges", fmt.Sprint("--max-count=", depth), span, "--")
	if err != nil {
		return err
	}
	var gained strings.Builder
	times := map[string]int64{}
	for _, line := range lines {
		when, marked, _ := strings.Cut(line, " ")
		commit := strings.TrimLeft(marked, "<>")
		times[commit], _ = strconv.ParseInt(when, 10, 64)
		if !strings.HasPrefix(marked, "<") {
			gained.WriteString(commit + "\n")
		}
	}
	found, err := diff(ctx, repo, gained.String(), "diff-tree", "--stdin", "-r")
	if err != nil {
		return err
	}
	c.renames = slices.DeleteFunc(c.renames, func(r rename) bool {
		_, differs := times[r.commit]
		return differs || c.head == ""
	})
	for _, r := range found {
		r.when = times[r.commit]
		c.renames = append(c.renames, r)
	}
	if c.head == "" || len(lines) == int(depth) {
		c.depth = depth
	}
	c.head = head
	return nil
}

// diff runs one of git's plumbing diffs, and returns its renames.
func diff(ctx context.Context, repo git.Repo, stdin string, args ...string) ([]rename, error) {
	run := func(likeness string) ([]byte, error) {
		cmd := repo.Command(ctx, append(args, likeness, "-l1000", "--diff-filter=R", "--name-status", "-z", "--", ":(exclude)"+project.Dir)...)
		cmd.Stdin = strings.NewReader(stdin)
		return git.Run(git.Offline(cmd))
	}
	out, err := run("-M")
	if err != nil { // a partial clone lacks the contents, and can still tell a file that moved unchanged
		out, err = run("-M100%")
	}
	var renames []rename
	commit := ""
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[1:] {
		if git.IsID(fields[0]) {
			commit = fields[0]
			continue
		}
		renames = append(renames, rename{from: fields[1], to: fields[2], commit: commit})
		fields = fields[2:]
	}
	return renames, err
}
