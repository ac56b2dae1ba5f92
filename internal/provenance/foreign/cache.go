package foreign

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"annals/internal/store/git"
	"annals/internal/store/project"
)

// cacheFormat changes whenever the same checkpoints would give other claims.
const cacheFormat = 1

// cache is a folder of what checkpoints were found to say of versions, since a
// session's transcript is repeated whole in each and is slow to read. It may be deleted at any time.
type cache string

// cached is one file of the cache.
type cached struct {
	Lines  int     `json:"lines"`
	Claims []Claim `json:"claims"`
}

func cacheOf(repo git.Repo) cache { return cache(filepath.Join(project.CommonState(repo), "foreign")) }

// file names the entry for a version after all that its claims depend on.
func (c cache) file(l linked, path string) string {
	return filepath.Join(string(c), digest(fmt.Sprintln(cacheFormat, l.id, l.parent, l.checkpoints, path)))
}

// load returns the writers of a version, and whether they were there and whole.
func (c cache) load(l linked, path string) (writers, bool) {
	var entry cached
	content, _ := os.ReadFile(c.file(l, path))
	if json.Unmarshal(content, &entry) != nil || entry.Lines < 0 || entry.Lines > maxObject {
		return nil, false
	}
	w := make(writers, entry.Lines)
	for _, claim := range entry.Claims {
		start, end := claim.Start, claim.End
		claim.Start, claim.End = 0, 0
		for i := max(start, 1) - 1; i < min(end, len(w)); i++ {
			w[i] = &claim
		}
	}
	return w, true
}

// save keeps the writers of a version.
func (c cache) save(l linked, path string, w writers) {
	content, _ := json.Marshal(cached{len(w), w.runs()}) // strings and numbers always encode
	c.write(c.file(l, path), content)
}

// write keeps a file if it can. It leaves nothing in a clone where Annals has no folder yet.
func (c cache) write(file string, content []byte) {
	_ = os.Mkdir(string(c), 0o700)
	_ = os.WriteFile(file, content, 0o600) // half a file is no JSON, and is made again
}
