// Package ledger reads and writes the committed files under .annals/ledger.
// Files are only ever added or deleted, never changed, and no two writers pick
// the same name, so git merges ledgers without help.
package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"annals/internal/store/project"
)

// Size limits, for writers and readers alike.
const (
	MaxSegmentBytes = 10_000_000
	MaxPackBytes    = 64_000_000 // before compression
)

const (
	segmentSuffix = ".jsonl"
	packSuffix    = ".jsonl.gz"
	stampLayout   = "20060102T150405Z"
)

// Name is a ledger file's path below the ledger's folder, such as
// "2026-03/20260301T120000Z-<128 random bits>-2.jsonl". The last number is how
// many events the file holds.
type Name string

func newName(month string, at time.Time, events int, suffix string) Name {
	return Name(fmt.Sprintf("%s/%s-%s-%d%s", month, at.UTC().Format(stampLayout), project.RandomHex(16), events, suffix))
}

// ParseName returns the Name of a repository-relative path, if it is a ledger file.
func ParseName(rel string) (Name, bool) {
	name, ok := strings.CutPrefix(rel, project.LedgerDir+"/")
	return Name(name), ok && strings.Count(name, "/") == 1 && isLedgerFile(name)
}

func isLedgerFile(name string) bool {
	return strings.HasSuffix(name, segmentSuffix) || strings.HasSuffix(name, packSuffix)
}

// Path returns the file's path relative to the repository's root.
func (n Name) Path() string { return project.LedgerDir + "/" + string(n) }

// Folder returns the name of the month's folder that the file is in.
func (n Name) Folder() string { return path.Dir(string(n)) }

// Packed reports whether the file is compressed.
func (n Name) Packed() bool { return strings.HasSuffix(string(n), packSuffix) }

// Count returns how many events the name promises, if it says.
func (n Name) Count() (int, bool) {
	stem, _, _ := strings.Cut(path.Base(string(n)), ".")
	count, err := strconv.Atoi(stem[strings.LastIndexByte(stem, '-')+1:])
	return count, err == nil
}

// Ledger is the ledger of one checkout. It need not exist yet.
type Ledger struct {
	project *project.Project
	dir     string
}

// Open returns the ledger of p. It touches no file.
func Open(p *project.Project) *Ledger {
	return &Ledger{project: p, dir: p.Path(project.LedgerDir)}
}

// Folders returns the names of the month folders, sorted.
func (l *Ledger) Folders() ([]string, error) {
	entries, err := os.ReadDir(l.dir)
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		}
	}
	return folders, AbsentIsEmpty(err)
}

// List returns the ledger files of one folder, in no particular order.
func (l *Ledger) List(folder string) ([]Name, error) {
	dir, err := os.Open(filepath.Join(l.dir, folder))
	if err != nil {
		return nil, AbsentIsEmpty(err)
	}
	defer dir.Close()
	entries, err := dir.Readdirnames(0)
	names := make([]Name, 0, len(entries))
	for _, entry := range entries {
		if isLedgerFile(entry) {
			names = append(names, Name(folder+"/"+entry))
		}
	}
	return names, AbsentIsEmpty(err)
}

// Stat describes a file or folder of the ledger without following a symlink.
func (l *Ledger) Stat(name string) (fs.FileInfo, error) {
	return os.Lstat(filepath.Join(l.dir, name))
}

// AbsentIsEmpty drops the error for a folder that does not exist, or that git has just removed.
func AbsentIsEmpty(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
