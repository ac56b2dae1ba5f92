package store_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"annals/internal/store"
	"annals/internal/store/project"
	"annals/internal/testenv"
)

// damages are what happens to files, each given a file's bytes and another file's.
var damages = []func(r *rand.Rand, data, other []byte) []byte{
	func(r *rand.Rand, data, _ []byte) []byte { return data[:r.IntN(len(data)+1)] },
	func(r *rand.Rand, data, _ []byte) []byte { return data[r.IntN(len(data)+1):] },
	func(r *rand.Rand, data, _ []byte) []byte {
		return slices.Insert(data, r.IntN(len(data)+1), byte(r.IntN(256)))
	},
	func(_ *rand.Rand, data, _ []byte) []byte { return make([]byte, len(data)) },
	func(_ *rand.Rand, data, other []byte) []byte {
		return fmt.Appendf(nil, "<<<<<<< ours\n%s=======\n%s>>>>>>> theirs\n", data, other)
	},
	func(r *rand.Rand, data, _ []byte) []byte { return fmt.Appendf(data, "a note by hand, %d\n", r.Int()) },
	func(r *rand.Rand, _, _ []byte) []byte {
		return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%064x\nsize 9\n", r.Uint64())
	},
	func(r *rand.Rand, _, _ []byte) []byte { return fmt.Appendf(nil, "\x00GITCRYPT\x00%x", r.Uint64()) },
}

// contents returns the bytes of each file below dir, which need not exist.
func contents(dir string) map[string][]byte {
	files := map[string][]byte{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = must(os.ReadFile(path))
		}
		return err
	})
	return files
}

func TestRestoreLeavesEveryByteInPlaceOrSetAside(t *testing.T) {
	t.Parallel()
	origin := testenv.Repo(t, "--template=")
	for i := range 4 {
		save(t, origin, decision(fmt.Sprint("a", i), "why"), decision(fmt.Sprint("b", i), "why"))
		if i == 1 {
			pack(t, origin)
		}
		if i < 3 {
			testenv.Commit(t, origin, "Decide")
		}
	}
	for seed := range uint64(8) {
		r, dir := rand.New(rand.NewPCG(seed, 0)), testenv.Dir(t)
		check(t, os.CopyFS(dir, os.DirFS(origin)))
		ledgerDir, asideDir := filepath.Join(dir, project.LedgerDir), filepath.Join(dir, ".git", "annals", "damaged")
		if seed%2 == 0 { // as in a fresh clone, which has no copy of its own
			check(t, os.RemoveAll(filepath.Dir(asideDir)))
		}
		for round := range 3 {
			files := contents(ledgerDir)
			paths := slices.Sorted(maps.Keys(files))
			for _, path := range paths {
				if r.IntN(2) == 0 {
					other := files[paths[r.IntN(len(paths))]]
					check(t, os.WriteFile(path, damages[r.IntN(len(damages))](r, slices.Clone(files[path]), other), 0o644))
				}
			}
			if r.IntN(3) == 0 {
				testenv.Git(t, dir, "add", "--all")
				testenv.Git(t, dir, "commit", "--quiet", "--allow-empty", "--message", "Commit the damage")
			}
			before, asideBefore := contents(ledgerDir), contents(asideDir)
			var restored store.Restored
			run(t, dir, func(s *store.Store) (err error) { restored, err = s.Restore(t.Context()); return err })

			after, aside := contents(ledgerDir), contents(asideDir)
			for path, data := range before {
				now, inPlace := after[path]
				if inPlace && bytes.Equal(now, data) {
					continue
				}
				isCopy := func(kept []byte) bool { return bytes.Equal(kept, data) }
				if restored.SetAside != asideDir || !slices.ContainsFunc(slices.Collect(maps.Values(aside)), isCopy) {
					t.Fatalf("seed %d, round %d: the bytes of %s are gone, after %+v", seed, round, path, restored)
				}
			}
			for path, data := range asideBefore {
				if !bytes.Equal(aside[path], data) {
					t.Fatalf("seed %d, round %d: %s, which was set aside, has changed", seed, round, path)
				}
			}
			if harm := harms(t, dir); (len(harm) == 0) != (len(restored.Left) == 0) {
				t.Fatalf("seed %d, round %d: verify finds %v, and restore says that it left %v", seed, round, harm, restored.Left)
			}
		}
	}
}
