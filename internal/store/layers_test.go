package store_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"annals/internal/testenv"
)

var parts = []string{"memory", "provenance", "knowledge", "gate"}

// layers lists cmd and the folders of internal from top to bottom. Imports point down, or stay within a layer.
var layers = [][]string{
	{"cmd", "bench"},
	{"hubserver"}, // out of reach of all that annals links
	{"front"},
	{"app/registry"},
	{"app"},
	{"workflow/hook"}, // no other workflow speaks to an agent
	{"workflow"},
	{"workspace"},
	{"hub"}, // its protocol carries what an extractor reads and finds
	parts,
	{"agent", "llm", "testrun", "code", "text/commitmsg", "text/unidiff"},
	{"store"},
	{"text"}, // the store reads users' files and prints commands too
	{"problem", "testenv"},
}

// layerOf returns the folder that a path of the module belongs to, and its depth in layers or -1.
func layerOf(rel string) (string, int) {
	for depth, layer := range layers {
		for _, folder := range layer {
			if strings.HasPrefix(strings.TrimPrefix(rel, "internal/")+"/", folder+"/") {
				return folder, depth
			}
		}
	}
	return "", -1
}

// Test files are exempt, so that they can use the real parts.
func TestImportsPointDown(t *testing.T) {
	checked := 0
	visit := func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == "testdata" {
			return fs.SkipDir
		}
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		from, depth := layerOf(file)
		if depth < 0 {
			t.Errorf("%s is in no layer: add its folder to the list", file)
		}
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), filepath.Join(testenv.Module(), file), nil, parser.ImportsOnly)).Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "annals/")
			to, toDepth := layerOf(imported)
			if !ours || to == from {
				continue
			}
			checked++
			if aloof := slices.Contains(parts, from) || depth == len(layers)-1; toDepth < depth || toDepth == depth && aloof {
				t.Errorf("%s imports %s", file, imported)
			}
		}
		return nil
	}
	for _, root := range []string{"cmd", "internal"} {
		check(t, fs.WalkDir(os.DirFS(testenv.Module()), root, visit))
	}
	if checked == 0 {
		t.Error("found no imports")
	}
}
