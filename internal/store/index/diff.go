package index

import (
	"context"
	"hash/crc32"
	"io/fs"
	"maps"
	"slices"
	"time"

	"annals/internal/store/ledger"
)

const (
	// minReliableAge is how old a file or folder must be when it is looked at
	// for its modification time to be reliable. Anything younger may be
	// written again within the same tick of the file system's clock.
	minReliableAge = 2 * time.Second
	// smallLedger is the number of files up to which each is looked at on every
	// read. Beyond it, an edit in place is seen only by `verify`, `doctor` and `pack`.
	smallLedger = 200
	// minTouchedFiles is how many files must have reached that age before that alone is worth a write.
	minTouchedFiles = 32
)

// scope says how hard diff must look.
type scope struct {
	everyByte bool          // read every file, whatever its size and time
	written   []ledger.Name // the index was current until this process added these, so look no further
}

type folderRow struct {
	mtime          int64
	timeIsReliable bool // see minReliableAge; stored as "settled"
	files          int
	names          int64 // a digest of the files' names, in any order
}

func (f *folderRow) count(names ...ledger.Name) {
	for _, name := range names {
		f.files++
		f.names += int64(crc32.ChecksumIEEE([]byte(name)))
	}
}

type fileRow struct {
	size, mtime int64
	sum         uint32
	fresh       bool
}

// changes is how the ledger differs from what the index reflects.
type changes struct {
	folders map[string]*folderRow   // nil for a folder that is gone
	touched map[ledger.Name]fileRow // the same bytes, with another time or now old enough to be judged by it
	read    []ledger.Name           // new or changed
	gone    []ledger.Name
}

func (c changes) worthWriting() bool {
	return len(c.folders)+len(c.read)+len(c.gone) > 0 || len(c.touched) >= minTouchedFiles
}

// diff compares the ledger with the index, and writes nothing.
func (ix *Index) diff(ctx context.Context, s scope) (changes, error) {
	c := changes{folders: map[string]*folderRow{}, touched: map[ledger.Name]fileRow{}}
	known, total, err := ix.knownFolders(ctx)
	if err != nil {
		return c, err
	}
	present, err := ix.src.Ledger.Folders()
	if err != nil {
		return c, err
	}
	watched, err := ix.knownFiles(ctx, "WHERE fresh OR damage != ''")
	if err != nil {
		return c, err
	}
	all := append(slices.Collect(maps.Keys(known)), present...)
	slices.Sort(all)
	for _, folder := range slices.Compact(all) {
		old := known[folder]
		now, names, err := ix.diffFolder(folder, old, s, s.everyByte || total <= smallLedger)
		if err != nil {
			return c, err
		}
		switch {
		case !slices.Contains(present, folder):
			c.folders[folder] = nil
		case now != old:
			c.folders[folder] = &now
		}
		if names == nil {
			continue
		}
		// "0" follows "/", so this is every name in the folder.
		rows, err := ix.knownFiles(ctx, "WHERE name > ? AND name < ?", folder+"/", folder+"0")
		if err != nil {
			return c, err
		}
		maps.Copy(watched, rows)
		for _, name := range names {
			if _, ok := rows[name]; !ok {
				c.read = append(c.read, name)
			}
		}
	}
	for name, row := range watched {
		ix.diffFile(&c, name, row, s.everyByte)
	}
	c.read = append(c.read, s.written...)
	slices.Sort(c.read)
	c.read = slices.Compact(c.read)
	return c, nil
}

// diffFolder returns a folder's present state and, if its files have to be
// compared one by one, their names.
func (ix *Index) diffFolder(folder string, old folderRow, s scope, thorough bool) (folderRow, []ledger.Name, error) {
	now := old
	info, err := ix.src.Ledger.Stat(folder)
	if err != nil {
		return now, []ledger.Name{}, ledger.AbsentIsEmpty(err)
	}
	now.mtime, now.timeIsReliable = info.ModTime().UnixNano(), timeIsReliable(info)
	if s.written != nil {
		now.count(slices.DeleteFunc(slices.Clone(s.written), func(n ledger.Name) bool { return n.Folder() != folder })...)
		if now.files == old.files {
			return old, nil, nil
		}
		now.timeIsReliable = false
		return now, nil, nil
	}
	unchanged := now.mtime == old.mtime && !thorough
	if unchanged && old.timeIsReliable {
		return old, nil, nil
	}
	names, err := ix.src.Ledger.List(folder)
	now.files, now.names = 0, 0
	now.count(names...)
	sameFiles := unchanged && now.names == old.names
	if err != nil || sameFiles {
		return now, nil, err
	}
	return now, append([]ledger.Name{}, names...), nil
}

func (ix *Index) diffFile(c *changes, name ledger.Name, old fileRow, everyByte bool) {
	info, err := ix.src.Ledger.Stat(string(name))
	if err != nil {
		c.gone = append(c.gone, name)
		return
	}
	if !everyByte && !old.fresh && info.Size() == old.size && info.ModTime().UnixNano() == old.mtime {
		return
	}
	data, _ := ix.src.Ledger.Bytes(name) // reading it in reports the error
	switch now := describeFile(info, data); {
	case now.size != old.size || now.sum != old.sum:
		c.read = append(c.read, name)
	case now != old:
		c.touched[name] = now
	}
}

func describeFile(info fs.FileInfo, data []byte) fileRow {
	return fileRow{size: info.Size(), mtime: info.ModTime().UnixNano(), sum: crc32.ChecksumIEEE(data), fresh: !timeIsReliable(info)}
}

func timeIsReliable(info fs.FileInfo) bool { return time.Since(info.ModTime()).Abs() >= minReliableAge }

func (ix *Index) knownFolders(ctx context.Context) (folders map[string]folderRow, files int, err error) {
	folders = map[string]folderRow{}
	var name string
	var f folderRow
	err = ix.db.Each(ctx, "SELECT name, mtime, settled, files, names FROM folders", nil,
		[]any{&name, &f.mtime, &f.timeIsReliable, &f.files, &f.names}, func() error {
			folders[name] = f
			files += f.files
			return nil
		})
	return folders, files, err
}

func (ix *Index) knownFiles(ctx context.Context, where string, args ...any) (map[ledger.Name]fileRow, error) {
	files := map[ledger.Name]fileRow{}
	var name string
	var f fileRow
	err := ix.db.Each(ctx, "SELECT name, size, mtime, sum, fresh FROM files "+where, args,
		[]any{&name, &f.size, &f.mtime, &f.sum, &f.fresh}, func() error {
			files[ledger.Name(name)] = f
			return nil
		})
	return files, err
}
