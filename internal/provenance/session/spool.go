package session

import (
	"os"
	"path/filepath"
)

// spoolDir is where a session keeps files' content, by blob id, until it is sealed.
// It is plain files, since compressing them would cost a hook more than all else that it does.
const spoolDir = "spool"

func (r *Recorder) spooled(blob string) string { return filepath.Join(r.dir, spoolDir, blob) }

func (r *Recorder) keep(blob string, content []byte) error {
	if _, err := os.Lstat(r.spooled(blob)); err == nil {
		return nil
	}
	return replace(r.spooled(blob), content)
}

// keepText spools content that an agent reported, and returns its blob id.
func (r *Recorder) keepText(content string) (string, error) {
	blob := r.format().BlobID([]byte(content))
	return blob, r.keep(blob, []byte(content))
}

// readSpool returns spooled content. No blob is an empty file.
func (r *Recorder) readSpool(blob string) (string, bool) {
	if blob == "" {
		return "", true
	}
	content, err := os.ReadFile(r.spooled(blob))
	return string(content), err == nil
}

// cleanSpool empties the spool of all that no later step can start from. Every step must be sealed.
func (r *Recorder) cleanSpool() {
	needed := map[string]bool{}
	for _, f := range r.state.Files {
		needed[f.Blob] = true
	}
	for _, f := range r.state.Rebuilt {
		needed[f.Blob] = true
	}
	for _, path := range r.watchFiles() {
		for _, d := range loadWatch(path).Snapshot.Dirty {
			needed[d.Blob] = true
		}
	}
	entries, _ := os.ReadDir(filepath.Join(r.dir, spoolDir))
	for _, entry := range entries {
		if !needed[entry.Name()] {
			_ = os.Remove(r.spooled(entry.Name())) // the next seal tries again
		}
	}
}
