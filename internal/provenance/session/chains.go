package session

import (
	"slices"
	"sync"
)

// chain is the steps that lead to a commit, the first first. A commit never changes, and so neither does this.
type chain struct {
	session ID
	tip     string
	steps   []stored
}

// chainCache holds the chains that were read last. A step costs two trips to git, and
// one file's page asks again and again about the few sessions that wrote it.
type chainCache struct {
	mu     sync.Mutex
	latest []chain // the latest first
}

var chains chainCache

// get returns the chain of a session that was read last, or the empty one.
func (c *chainCache) get(id ID) chain {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.latest, func(known chain) bool { return known.session == id })
	if i < 0 {
		return chain{}
	}
	return c.latest[i]
}

// put keeps a chain, and as many of the others as fit.
func (c *chainCache) put(fresh chain) {
	const mostSessions, mostSteps = 32, 6000
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, steps := []chain{fresh}, len(fresh.steps)
	for _, known := range c.latest {
		if known.session != fresh.session && len(kept) < mostSessions && steps+len(known.steps) <= mostSteps {
			kept, steps = append(kept, known), steps+len(known.steps)
		}
	}
	c.latest = kept
}
