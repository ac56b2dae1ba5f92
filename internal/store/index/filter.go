package index

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"annals/internal/store/item"
	"annals/internal/store/ledger"
	"annals/internal/store/local"
	"annals/internal/store/project"
	"annals/internal/store/sqlite"
)

// An agent reads file after file that nothing is recorded about, and opening
// two databases to learn that is a third of a hook's cost. So the index can leave
// a filter file beside itself: a Bloom filter of its items' paths, and their globs, under a
// stamp of the stores that they came from. The filter can only say "nothing".

const filterFile = File + ".gist"

// pathFilter is a Bloom filter of every path that an item has ever had here.
type pathFilter [16 << 10]byte

func (f *pathFilter) bits(p string) [2]uint32 {
	const size = uint32(len(f)) * 8
	h := crc32.ChecksumIEEE([]byte(item.Composed(p)))
	return [2]uint32{h % size, h * 0x9E3779B1 >> 15 % size}
}

func (f *pathFilter) add(p string) {
	for _, bit := range f.bits(p) {
		f[bit/8] |= 1 << (bit % 8)
	}
}

func (f *pathFilter) mayHave(p string) bool {
	bits := f.bits(p)
	return !slices.ContainsFunc(bits[:], func(bit uint32) bool { return f[bit/8]&(1<<(bit%8)) == 0 })
}

func (ix *Index) pathFilter(ctx context.Context) (*pathFilter, error) {
	var f pathFilter
	stored, err := sqlite.Value[[]byte](ctx, ix.db, "SELECT value FROM state WHERE key = 'paths'")
	copy(f[:], stored)
	return &f, err
}

func (u *update) notePaths(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	f, err := u.pathFilter(ctx)
	if err != nil {
		return err
	}
	for _, p := range paths {
		f.add(p)
	}
	return u.db.Exec(ctx, "INSERT OR REPLACE INTO state VALUES ('paths', ?)", f[:])
}

// Stamp stands for the state of the ledger and the local stores. It is "" while that cannot be told cheaply.
type Stamp string

// StampOf returns a checkout's stamp. This process must have none of its stores open.
func StampOf(p *project.Project) Stamp {
	l := ledger.Open(p)
	folders, err := l.Folders()
	if err != nil || p.Mode != project.Normal {
		return ""
	}
	stamp := []byte(local.Revision(project.CommonState(p.Repo)) + local.Revision(project.SandboxState(p.Repo)))
	for _, folder := range folders {
		info, err := l.Stat(folder)
		if err != nil || !timeIsReliable(info) {
			return ""
		}
		stamp = fmt.Appendf(stamp, " %q%d", folder, info.ModTime().UnixNano())
	}
	return Stamp(stamp) + "\n"
}

// Silent reports that no item concerns any of these files, and whether the filter
// is current. It opens no database, and may fail to know.
func Silent(p *project.Project, stamp Stamp, files []string) (silent, current bool) {
	stored, _ := os.ReadFile(filepath.Join(project.CheckoutState(p.Repo), filterFile))
	stored, current = bytes.CutPrefix(stored, []byte(stamp))
	if stamp == "" || !current || len(stored) < len(pathFilter{}) {
		return false, false
	}
	filter, globs := (*pathFilter)(stored), string(stored[len(pathFilter{}):])
	for _, file := range files {
		for name := file; name != "." && name != "/"; name = path.Dir(name) {
			if filter.mayHave(name) {
				return false, true
			}
		}
		for glob := range strings.Lines(globs) {
			if item.Overlap(strings.TrimSuffix(glob, "\n"), file) {
				return false, true
			}
		}
	}
	return true, true
}

// WriteFilter writes the filter file, under a stamp that was taken before the stores were opened.
func (ix *Index) WriteFilter(ctx context.Context, stamp Stamp) error {
	if stamp == "" {
		return nil
	}
	return ix.Snapshot(ctx, func() error {
		filter, err := ix.pathFilter(ctx)
		if err != nil {
			return err
		}
		globs, err := sqlite.Column[string](ctx, ix.db, "SELECT DISTINCT value FROM keys WHERE kind = ?", keyGlob)
		if err != nil {
			return err
		}
		name := filepath.Join(filepath.Dir(ix.path), filterFile)
		temp := name + project.RandomHex(4)
		defer os.Remove(temp)
		if err := os.WriteFile(temp, slices.Concat([]byte(stamp), filter[:], []byte(strings.Join(globs, "\n"))), 0o600); err != nil {
			return err
		}
		return os.Rename(temp, name)
	})
}
