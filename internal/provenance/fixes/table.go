package fixes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
)

// A table is a file of fixes that an edit's n-grams are looked up in, with a few small reads however large it is.
// It is not SQLite, because opening that would cost an edit's hook more than all the rest.
//
// It holds, with numbers of 4 bytes: where each of its buckets starts and the last ends; the buckets, of
// pairs of a key and the offset of a fix; and from there on JSON values, each after its length. The first is a header, and the rest are fixes.
type table struct {
	io.ReaderAt
	size int64
}

const (
	buckets       = 1 << 12
	directorySize = 4 * (buckets + 1)
	entrySize     = 8
)

var errDamaged = errors.New("the index of fixes is damaged")

// withTable calls read with the table in a file.
func withTable(name string, read func(table) error) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return read(table{f, info.Size()})
}

// keys returns what a fix is found by: the lines that it changed and the n-grams that it added, or if it only took code out, those too. Of a long hunk it gives a sample.
func (f Fix) keys() Hashes {
	const always, oneIn = 12, 3
	var keys []uint32
	for _, h := range f.Hunks {
		if len(h.RemovedLines) > 0 {
			keys = append(keys, h.AddedLines...)
		}
		grams := h.Added
		if len(h.AddedTerms) == 0 {
			grams = slices.Concat(h.Added, inverted(h.Removed))
		}
		for i, gram := range grams {
			if i < always || gram%oneIn == 0 {
				keys = append(keys, gram)
			}
		}
	}
	return slices.Compact(sorted(keys))
}

// keys returns the keys of the fixes that an edit may undo.
func (e Edit) keys() Hashes {
	return slices.Compact(sorted(slices.Concat(e.net.Removed, e.net.RemovedLines, inverted(e.net.Added))))
}

// inverted gives n-grams that a fix took out other keys than those that it put in.
func inverted(grams Hashes) (keys Hashes) {
	for _, gram := range grams {
		keys = append(keys, ^gram)
	}
	return keys
}

func encodeTable(header any, fixes []Fix) []byte {
	var values []byte
	add := func(value any) {
		encoded, _ := json.Marshal(value) // strings and numbers always encode
		values = binary.BigEndian.AppendUint32(values, uint32(len(encoded)))
		values = append(values, encoded...)
	}
	add(header)
	entries := make([][]byte, buckets)
	for _, f := range fixes {
		for _, key := range f.keys() {
			bucket := &entries[key%buckets]
			*bucket = binary.BigEndian.AppendUint32(*bucket, key)
			*bucket = binary.BigEndian.AppendUint32(*bucket, uint32(len(values)))
		}
		add(f)
	}
	start := directorySize
	directory := binary.BigEndian.AppendUint32(nil, uint32(start))
	for _, bucket := range entries {
		start += len(bucket)
		directory = binary.BigEndian.AppendUint32(directory, uint32(start))
	}
	return slices.Concat(directory, bytes.Join(entries, nil), values)
}

func (t table) bytes(offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || offset+n > t.size {
		return nil, errDamaged
	}
	content := make([]byte, n)
	if n == 0 {
		return content, nil
	}
	_, err := t.ReadAt(content, offset)
	return content, err
}

func number(b []byte) int64 { return int64(binary.BigEndian.Uint32(b)) }

// value decodes the value at an offset, and returns the offset of the next.
func (t table) value(offset int64, into any) (next int64, err error) {
	length, err := t.bytes(offset, 4)
	if err != nil {
		return 0, err
	}
	encoded, err := t.bytes(offset+4, number(length))
	if err != nil {
		return 0, err
	}
	if json.Unmarshal(encoded, into) != nil {
		return 0, errDamaged
	}
	return offset + 4 + number(length), nil
}

// header decodes the header, and returns the offset of the first fix.
func (t table) header(into any) (int64, error) {
	start, err := t.bytes(directorySize-4, 4)
	if err != nil {
		return 0, err
	}
	return t.value(number(start), into)
}

// all decodes the header, and returns every fix.
func (t table) all(header any) (fixes []Fix, err error) {
	offset, err := t.header(header)
	for err == nil && offset < t.size {
		var f Fix
		offset, err = t.value(offset, &f)
		fixes = append(fixes, f)
	}
	return fixes, err
}

// find returns the fixes that have any of some keys. Those that share the rarest come first, and the rest may be left out.
func (t table) find(keys Hashes) ([]Fix, error) {
	directory, err := t.bytes(0, directorySize)
	if err != nil {
		return nil, err
	}
	weights := map[int64]float64{}
	for _, key := range keys {
		bounds := directory[4*(key%buckets):]
		bucket, err := t.bytes(number(bounds), number(bounds[4:])-number(bounds))
		if err != nil {
			return nil, err
		}
		var offsets []int64
		for ; len(bucket) >= entrySize; bucket = bucket[entrySize:] {
			if number(bucket) == int64(key) {
				offsets = append(offsets, number(bucket[4:]))
			}
		}
		for _, offset := range offsets {
			weights[offset] += 1 / float64(len(offsets))
		}
	}
	offsets := slices.SortedFunc(maps.Keys(weights), func(a, b int64) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
	const fewest, keysToAFix = 12, 16
	fixes := make([]Fix, min(len(offsets), fewest+len(keys)/keysToAFix))
	for i := range fixes {
		if _, err := t.value(number(directory[directorySize-4:])+offsets[i], &fixes[i]); err != nil {
			return nil, err
		}
	}
	return fixes, nil
}
