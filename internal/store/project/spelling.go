package project

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// asSpelledOnDisk returns a repository-relative path with its accents composed or decomposed as the
// work tree has them. The two look alike, so nobody who types a path can tell which it needs.
func (p *Project) asSpelledOnDisk(rel string) string {
	if norm.NFD.String(rel) == rel && norm.NFC.String(rel) == rel {
		return rel
	}
	spelled := "."
	for name := range strings.SplitSeq(rel, "/") {
		spelled = path.Join(spelled, spellingIn(filepath.Join(p.Root, spelled), name))
	}
	return spelled
}

// spellingIn returns the spelling of a name that a folder has. Where the file system takes either, git uses the composed one.
func spellingIn(dir, name string) string {
	composed := norm.NFC.String(name)
	asComposed, err := os.Lstat(filepath.Join(dir, composed))
	if asGiven, missing := os.Lstat(filepath.Join(dir, name)); missing == nil {
		if err == nil && os.SameFile(asGiven, asComposed) {
			return composed
		}
		return name
	}
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	for _, entry := range entries {
		if norm.NFC.String(entry.Name()) == composed {
			return entry.Name()
		}
	}
	return name
}
