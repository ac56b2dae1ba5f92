package workspace

import (
	"context"
	"slices"
	"sync"
	"time"

	"annals/internal/provenance/blame"
	"annals/internal/provenance/evidence"
)

// BlameCache keeps the files that were blamed last, for a reader who asks about one line after another.
// An entry holds while the file, HEAD and the sessions stay as they were. Any other change
// is seen when its owner clears it, or after a few minutes.
type BlameCache struct {
	mu      sync.Mutex
	entries []cachedBlame
	merges  evidence.Merges
}

type cachedBlame struct {
	key  blameKey
	file *blame.File
	made time.Time
}

type blameKey struct{ root, path, rev, head, sessions, content string }

// Merges returns what finds a commit's merge. It is kept with the blames, or new if there is no cache.
func (c *BlameCache) Merges() *evidence.Merges {
	if c == nil {
		return &evidence.Merges{}
	}
	return &c.merges
}

// Clear forgets every file.
func (c *BlameCache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = nil
}

func (c *BlameCache) get(key blameKey) *blame.File {
	const lifetime = 5 * time.Minute
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.entries, func(e cachedBlame) bool { return e.key == key && time.Since(e.made) < lifetime })
	if i < 0 {
		return nil
	}
	return c.entries[i].file
}

func (c *BlameCache) put(key blameKey, file *blame.File) {
	const most = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = append([]cachedBlame{{key, file, time.Now()}}, c.entries[:min(len(c.entries), most-1)]...)
}

// cachedBlame is Blame for a workspace that has a cache. Callers share the result, and must not change it.
func (w *Workspace) cachedBlame(ctx context.Context, p *Provenance, path, rev string) (*blame.File, error) {
	key := blameKey{w.project.Root, path, rev, w.project.Commit(ctx), p.SessionStore.Revision(), w.WorkFile(path)}
	if file := w.Blames.get(key); file != nil {
		return file, nil
	}
	file, err := p.File(ctx, path, rev)
	if err == nil {
		w.Blames.put(key, file)
	}
	return file, err
}
